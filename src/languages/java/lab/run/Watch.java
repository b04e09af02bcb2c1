package testloop.lab;

import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Holds the tests' thread to an allowance. It measures work done and time spent waiting, which a busy machine leaves alone. */
final class Watch extends Thread {
  /** Calls and turns of loops, CPU time, and time asleep or blocked. */
  static final class Usage {
    final long turns;
    final long cpuMs;
    final long waitMs;

    Usage(long turns, long cpuMs, long waitMs) {
      this.turns = turns;
      this.cpuMs = cpuMs;
      this.waitMs = waitMs;
    }
  }

  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final ClassLoadingMXBean CLASSES = ManagementFactory.getClassLoadingMXBean();
  /** A library starts up once, in whichever test needs it first. */
  private static final int MS_FOR_A_CLASS = 3;
  private static final int TICK_MS = 20;
  /** How long a test that was told to stop may take over it. It is then in a library's code, or deaf. */
  private static final int PATIENCE_MS = 1500;
  /** A thread that waits for input counts as running, and uses no CPU. */
  private static final int WALL_FACTOR = 5;

  private final Thread tests = Thread.currentThread();
  private Usage allowance;
  private long cpuStart;
  private long classesStart;
  private long wallStart;
  private long waitMs;

  Watch() {
    setDaemon(true);
    start();
  }

  long cpuMs() {
    return THREADS.getThreadCpuTime(tests.getId()) / 1_000_000;
  }

  /** Null lifts the limits. */
  synchronized void allow(Usage next) {
    allowance = next;
    cpuStart = cpuMs();
    classesStart = CLASSES.getTotalLoadedClassCount();
    wallStart = System.nanoTime();
    waitMs = 0;
    if (Meter.isStopped) Thread.interrupted();
    Meter.allow(next == null ? Long.MAX_VALUE : next.turns);
  }

  synchronized Usage used() {
    return new Usage(Meter.burnt, cpuMs() - cpuStart, waitMs);
  }

  /** A test's own time limit leaves its thread running, which would burn the next test's fuel. */
  void stopStray() {
    Thread stray = Meter.burner;
    for (int tries = 0; tries < PATIENCE_MS && stray != null && stray != tests && stray.getState() == State.RUNNABLE; tries += TICK_MS) {
      Meter.stop();
      pause();
    }
  }

  @Override
  public void run() {
    while (true) {
      pause();
      try {
        if (isBeyondHelp()) Bench.giveUp();
      } catch (OutOfMemoryError whileATestHasItAll) {
        Meter.stop();
      }
    }
  }

  private synchronized boolean isBeyondHelp() {
    if (allowance == null) return false;
    if (tests.getState() != State.RUNNABLE) waitMs += TICK_MS;
    long wallMs = (System.nanoTime() - wallStart) / 1_000_000;
    long excess = Math.max(cpuMs() - cpuStart - allowance.cpuMs, waitMs - allowance.waitMs);
    excess = Math.max(excess, wallMs / WALL_FACTOR - allowance.cpuMs - allowance.waitMs);
    excess -= MS_FOR_A_CLASS * (CLASSES.getTotalLoadedClassCount() - classesStart);
    if (excess <= 0) return false;
    Meter.stop();
    tests.interrupt();
    return excess > PATIENCE_MS;
  }

  private static void pause() {
    try {
      Thread.sleep(TICK_MS);
    } catch (InterruptedException early) {
      // The caller looks again.
    }
  }
}
