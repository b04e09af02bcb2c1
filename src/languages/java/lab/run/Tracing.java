package testloop.lab;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import testloop.lab.Engine.Outcome;
import testloop.lab.Watch.Usage;

/** Replies with each test of a class, its lines and its cost. The lines of a class's set-up count for all its tests. */
final class Tracing implements Engine.Listener {
  private static final Usage TEST = new Usage(300_000_000, 5_000, 10_000);
  private static final Usage SET_UP = new Usage(1_000_000_000, 30_000, 30_000);

  private final Watch watch;
  /** For each container that is open, the lines that it has run outside its tests. */
  private final Deque<StringBuilder> around = new ArrayDeque<>(List.of(new StringBuilder()));
  private String key;
  private List<String> names;
  private Usage setUp;
  private long startNanos;

  Tracing(Watch watch) {
    this.watch = watch;
    Meter.takeHits();
    watch.allow(SET_UP);
  }

  @Override
  public void started(String newKey, List<String> newNames, boolean isTest) {
    String before = Meter.takeHits();
    if (around.peek().indexOf(before) < 0) around.peek().append(before);
    if (!isTest) {
      around.push(new StringBuilder());
      return;
    }
    key = newKey;
    names = newNames;
    setUp = watch.used();
    startNanos = System.nanoTime();
    watch.allow(TEST);
  }

  @Override
  public void finished(String finishedKey, boolean isTest, Outcome outcome) {
    if (isTest) report(Meter.isStopped ? "stopped" : outcome.name().toLowerCase(Locale.ROOT));
    else around.pop();
    if (outcome == Outcome.FAILED) watch.stopStray();
    if (isTest) watch.allow(SET_UP);
  }

  /** The test that is under way has crashed, or will not end. */
  void abandon() {
    if (report("stopped")) Wire.reply("cut");
  }

  private synchronized boolean report(String outcome) {
    if (key == null) return false;
    Usage used = watch.used();
    // An initialiser that has failed never says that it has ended.
    Meter.loading = 0;
    Wire.reply(
        "test", key, names.get(0), names.get(1), names.get(2), outcome, String.join("", around) + Meter.takeHits(),
        (System.nanoTime() - startNanos) / 1e6, used.turns, used.cpuMs, used.waitMs, setUp.turns, setUp.cpuMs, setUp.waitMs);
    key = null;
    return true;
  }
}
