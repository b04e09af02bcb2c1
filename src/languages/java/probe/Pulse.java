package testloop.probe;

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import testloop.runtime.Loader;

/** Says so while classes keep loading. A framework loads thousands, some on its first request, and that is no hang. */
final class Pulse extends Thread {
  private static final long INTERVAL_NS = 200_000_000L;
  /** Until the probe has greeted, it beats this long in any case. */
  private static final int BEATS_WHILE_STARTING = 300;
  static volatile boolean hasStarted;

  interface Signal {
    void send() throws IOException;
  }

  private final Signal signal;

  Pulse(Signal signal) {
    this.signal = signal;
    setDaemon(true);
  }

  @Override
  public void run() {
    try {
      for (int seen = 0, beats = 0; ; LockSupport.parkNanos(INTERVAL_NS)) {
        if (seen != Loader.defined || !hasStarted && beats++ < BEATS_WHILE_STARTING) signal.send();
        seen = Loader.defined;
      }
    } catch (IOException closed) {
      return;
    }
  }
}
