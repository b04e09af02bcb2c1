package shop;

import java.util.concurrent.TimeoutException;

final class Jobs {
  static int drain(int pending) throws InterruptedException, TimeoutException {
    for (int polls = 0; polls < 20; polls++) {
      if (pending == 0) {
        return polls;
      }
      pending = pending - 1;
      Thread.sleep(5);
    }
    throw new TimeoutException("timed out after 100 ms while waiting for the queue");
  }
}
