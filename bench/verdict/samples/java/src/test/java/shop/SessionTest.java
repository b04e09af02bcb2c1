package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

@TestMethodOrder(MethodOrderer.MethodName.class)
class SessionTest {
  @Test
  void countsAVisit() {
    int before = Session.visitors();
    Session.enter();
    assertEquals(before + 1, Session.visitors());
    Session.leave();
  }

  @Test
  void startsWithNobody() {
    assertEquals(0, Session.visitors());
  }
}
