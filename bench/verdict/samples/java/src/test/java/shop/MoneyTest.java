package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class MoneyTest {
  @Test
  void addsTwoAmounts() {
    assertEquals(5, Money.add(2, 3));
  }
}
