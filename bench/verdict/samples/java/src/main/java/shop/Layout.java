package shop;

final class Layout {
  static int padding(int width, int used) {
    return width - used;
  }
}
