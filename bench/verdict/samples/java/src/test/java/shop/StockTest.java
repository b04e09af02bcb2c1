package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class StockTest {
  @Test
  void countsWhatIsLeft() {
    assertEquals(7, Stock.remaining(10, 3));
  }
}
