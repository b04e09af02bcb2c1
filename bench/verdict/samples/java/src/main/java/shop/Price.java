package shop;

import java.util.Arrays;

final class Price {
  static int total(int... lines) {
    return Arrays.stream(lines).reduce(0, Money::add);
  }

  static int discounted(int cents, int percent) {
    return cents * (100 - percent) / 100;
  }
}
