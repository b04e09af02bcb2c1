package testloop.lab;

import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import testloop.lab.Engine.Outcome;
import testloop.lab.Watch.Usage;

/** Runs the tests of one trial, and replies with each that passes. */
final class Attempt implements Engine.Listener {
  /** A test that the trial asks for. */
  private static final class Wanted {
    String owner;
    String key;
    Usage allowance;
  }

  /** The CPU time of all that was not a test. */
  long setUpMs;

  private final Watch watch;
  private final boolean isCold;
  private final Usage setUp;
  private final List<Wanted> waiting = new ArrayList<>();
  /** Those that JUnit has been given, and has not finished. */
  private final Map<String, Wanted> running = new LinkedHashMap<>();
  private int spare;

  /** Takes how many may fail and the allowance for set-up, then each test's class, key and allowance. */
  Attempt(Watch watch, Deque<String> request, boolean isCold) {
    this.watch = watch;
    this.isCold = isCold;
    spare = Wire.number(request);
    setUp = usageIn(request);
    while (!request.isEmpty()) {
      Wanted test = new Wanted();
      test.owner = request.remove();
      test.key = request.remove();
      test.allowance = usageIn(request);
      waiting.add(test);
    }
  }

  private static Usage usageIn(Deque<String> request) {
    return new Usage(Long.parseLong(request.remove()), Long.parseLong(request.remove()), Long.parseLong(request.remove()));
  }

  /** A start of JUnit costs more than most tests, so it gets ever more of them as the candidate holds up. */
  void run(Engine engine, World world) {
    for (int most = spare + 1; spare >= 0 && !waiting.isEmpty(); most *= 4) {
      String owner = waiting.get(0).owner;
      int room = most = Math.min(most, waiting.size());
      for (Wanted test : waiting) if (test.owner.equals(owner) && room-- > 0) running.put(test.key, test);
      waiting.removeIf(test -> running.get(test.key) == test);
      watch.allow(setUp);
      try {
        engine.run(world.loadClass(owner), new ArrayList<>(running.keySet()), this);
      } catch (Exception | Error crash) {
        // Those that did not finish have failed.
      }
      spare -= running.size();
      running.clear();
      watch.allow(null);
    }
  }

  @Override
  public void started(String key, List<String> names, boolean isTest) {
    if (!isTest) return;
    setUpMs += watch.used().cpuMs;
    Usage own = running.containsKey(key) ? running.get(key).allowance : setUp;
    watch.allow(isCold ? new Usage(own.turns + setUp.turns, own.cpuMs + setUp.cpuMs, own.waitMs) : own);
    if (spare < 0) Meter.stop();
  }

  @Override
  public void finished(String key, boolean isTest, Outcome outcome) {
    if (!isTest) return;
    boolean hasPassed = outcome == Outcome.PASSED && !Meter.isStopped;
    if (running.remove(key) != null && spare >= 0) {
      if (hasPassed) Wire.reply("passed", key);
      else spare--;
    }
    if (!hasPassed) watch.stopStray();
    watch.allow(setUp);
  }
}
