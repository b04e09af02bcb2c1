package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class JobsTest {
  @Test
  void drainsTheQueue() throws Exception {
    assertEquals(2, Jobs.drain(2));
  }
}
