package shop;

final class Money {
  static int add(int left, int right) {
    return left + right;
  }
}
