package shop;

import java.io.IOException;

final class Store {
  static int save(int saved) throws IOException {
    Gateway.dial(0);
    return saved + 1;
  }
}
