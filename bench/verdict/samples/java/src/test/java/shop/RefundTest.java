package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class RefundTest {
  @Test
  void neverGoesBelowZero() {
    assertEquals(0, Price.discounted(1000, 150));
  }
}
