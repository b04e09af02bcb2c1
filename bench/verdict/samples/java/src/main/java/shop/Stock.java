package shop;

final class Stock {
  static int remaining(int held, int sold) {
    return held - sold;
  }
}
