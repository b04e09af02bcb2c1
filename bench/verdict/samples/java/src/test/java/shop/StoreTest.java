package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class StoreTest {
  @Test
  void savesARow() throws Exception {
    assertEquals(5, Store.save(4));
  }
}
