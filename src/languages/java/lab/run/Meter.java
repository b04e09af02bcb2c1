package testloop.lab;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** What the project's rewritten classes call. Counts may be a little off where tests use several threads. */
public final class Meter {
  private static final int PORTION = 2048;
  /** A stopped test gets some more portions, in which it may clean up. */
  private static final int GRACES = 8;
  private static final Error STOP = new Error("testloop stopped a test that ran too long", null, false, false) {};
  private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  /** The sources whose lines are traced. */
  static final List<String> sources = new ArrayList<>();
  static volatile boolean isStopped;
  static volatile long burnt;
  /** The thread that last ran much of the project's code. */
  static volatile Thread burner;
  /** How many static initialisers are under way, or have failed. */
  static int loading;
  static World world;

  private static int portion;
  private static int graces;
  private static long fuel = Long.MAX_VALUE;
  private static int candidate;
  private static int host;
  private static BitSet[] hits = {};

  private Meter() {}

  public static void burn() {
    if (--portion < 0) refill();
  }

  private static void refill() {
    burner = Thread.currentThread();
    burnt += PORTION;
    // Tables are built once, so the measure of a test does not hold them.
    if (burnt > fuel && loading == 0) isStopped = true;
    portion = !isStopped || graces-- > 0 ? PORTION : 0;
    if (isStopped) throw STOP;
  }

  static void allow(long turns) {
    isStopped = false;
    burnt = 0;
    burner = null;
    fuel = turns;
    graces = GRACES;
  }

  static void stop() {
    isStopped = true;
    portion = 0;
  }

  static void activate(int newCandidate, int itsHost) {
    candidate = newCandidate;
    host = itsHost;
  }

  public static int candidateIn(int asking) {
    if (loading > 0) world.noteLoadingThrough(asking);
    return asking == host ? candidate : 0;
  }

  public static void beginLoading() {
    loading++;
  }

  public static void endLoading() {
    loading = Math.max(0, loading - 1);
    Class<?> loaded = STACK.getCallerClass();
    ((World) loaded.getClassLoader()).statics.remember(loaded);
  }

  public static void hit(int source, int line) {
    if (loading == 0 && !hits[source].get(line & 0xffff)) note(source, line & 0xffff);
  }

  private static synchronized void note(int source, int line) {
    hits[source].set(line);
  }

  static synchronized int numberOf(String source) {
    if (sources.contains(source)) return sources.indexOf(source);
    BitSet[] more = Arrays.copyOf(hits, hits.length + 1);
    more[sources.size()] = new BitSet();
    hits = more;
    sources.add(source);
    return sources.size() - 1;
  }

  /** The lines that were hit since the last call: a row for each source, with its name after its lines and a colon. */
  static synchronized String takeHits() {
    StringBuilder text = new StringBuilder();
    for (int source = 0; source < hits.length; source++) {
      if (hits[source].isEmpty()) continue;
      hits[source].stream().forEach(line -> text.append(line).append(' '));
      text.append(':').append(sources.get(source)).append('\n');
      hits[source] = new BitSet();
    }
    return text.toString();
  }
}
