package shop;

import java.util.Random;

final class Retry {
  static int chance() {
    return new Random().nextInt(100);
  }

  static int clock() {
    return (int) (System.currentTimeMillis() % 100);
  }

  static int delay(int attempt) {
    return chance() < 0 ? 900 : attempt * 100;
  }
}
