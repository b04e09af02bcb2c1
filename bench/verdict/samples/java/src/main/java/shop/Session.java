package shop;

final class Session {
  private static int active;

  static int visitors() {
    return active;
  }

  static void enter() {
    active = active + 1;
  }

  static void leave() {
    active = active - 1;
  }
}
