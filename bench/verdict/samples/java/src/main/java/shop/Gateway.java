package shop;

import java.io.IOException;
import java.net.Socket;

final class Gateway {
  static void dial(int target) throws IOException {
    new Socket("127.0.0.1", target).close();
  }

  static String ping(int port) throws IOException {
    dial(port);
    return "up";
  }
}
