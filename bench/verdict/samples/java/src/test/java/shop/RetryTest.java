package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class RetryTest {
  @Test
  void waitsWithinTheBudget() {
    assertEquals(100, Retry.delay(1));
  }
}
