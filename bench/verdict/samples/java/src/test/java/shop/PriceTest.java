package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PriceTest {
  @Test
  void totalsTheLines() {
    assertEquals(350, Price.total(100, 250));
  }

  @Test
  void takesOffADiscount() {
    assertEquals(900, Price.discounted(1000, 10));
  }
}
