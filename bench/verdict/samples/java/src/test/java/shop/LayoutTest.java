package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class LayoutTest {
  @Test
  void padsToTheWidth() {
    assertEquals(7, Layout.padding(12, 5));
  }
}
