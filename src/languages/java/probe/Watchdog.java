package testloop.probe;

/** Interrupts a case that is blocked inside the JDK, where it burns no fuel. */
final class Watchdog extends Thread {
  private static final int POLL_MS = 20;
  private static volatile boolean interrupted;
  /** The number of the running case, or 0 between cases. */
  private static volatile long running;
  private static long cases;

  private final Thread worker;

  Watchdog(Thread worker) {
    this.worker = worker;
    setDaemon(true);
  }

  static void begin() {
    Thread.interrupted();
    interrupted = false;
    running = ++cases;
  }

  static void end() {
    running = 0;
  }

  static boolean hasInterrupted() {
    return interrupted;
  }

  @Override
  public void run() {
    for (long blocked = 0; ; ) {
      java.util.concurrent.locks.LockSupport.parkNanos(POLL_MS * 1_000_000L);
      long now = worker.getState() == State.WAITING || worker.getState() == State.TIMED_WAITING ? running : 0;
      if (now != 0 && now == blocked) {
        interrupted = true;
        worker.interrupt();
      }
      blocked = now;
    }
  }
}
