package testloop.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The state of the case that is running. */
public final class Run {
  private static final int FUEL = 200_000;
  /** A class may fill large tables as it loads. */
  private static final int REFILLS_WHILE_LOADING = 2_000;

  /** Why a case can never be a test. */
  public static final class Obstacle {
    public final String kind;
    public final String detail;
    public final int point;

    Obstacle(String kind, String detail) {
      this.kind = kind;
      this.detail = detail;
      this.point = lastPoint;
    }
  }

  /** Ends a case. Code that catches it gains nothing: the case is marked, and has no fuel left. */
  public static final class Abort extends Error {
    private static final long serialVersionUID = 1;

    Abort(String detail) {
      super(detail, null, false, false);
    }
  }

  public static int[] hits = new int[0];
  public static final List<Object[]> hints = new ArrayList<>();
  public static Obstacle obstacle;
  /** What the case read that differs between runs. */
  public static String volatileRead;
  /** The case read the clock in a way that `clockShift` moves. */
  public static boolean readsClock;
  public static java.time.Duration clockShift = java.time.Duration.ZERO;
  public static int lastPoint;
  /** Set while the probe reads a value. A test that does not look must not be credited with those points. */
  public static boolean looking;

  /** A class was stopped while it loaded, and stays broken until there is a new `Loader`. */
  public static boolean isSpoiled;

  static int mutant = -1;
  static boolean wantsHints;
  static boolean allowsEffectsOnLoad;
  /** How many static initialisers are running. */
  static int initialisers;
  private static int fuel = FUEL;
  private static int refills;

  private Run() {}

  public static void setUp(int points, boolean allowEffectsOnLoad) {
    hits = new int[points];
    allowsEffectsOnLoad = allowEffectsOnLoad;
  }

  public static void begin(int mutantPoint, boolean withHints) {
    Arrays.fill(hits, 0);
    Hints.forget();
    mutant = mutantPoint;
    wantsHints = withHints;
    obstacle = null;
    volatileRead = null;
    readsClock = false;
    looking = false;
    lastPoint = 0;
    refuel();
  }

  public static void refuel() {
    fuel = FUEL;
    refills = 0;
  }

  /** Stands at the start of every method and in every loop, and ends them deterministically. */
  public static void burn() {
    if (--fuel >= 0) return;
    if (refills < REFILLS_WHILE_LOADING && isLoading()) {
      refills++;
      fuel = FUEL;
      return;
    }
    throw abort("hang", "does not finish: it loops or recurses without end");
  }

  /** Records a point, and says whether its mutant is switched on. */
  static boolean reach(int point) {
    if (!looking) hits[point]++;
    // A mutant in a static initialiser would outlive its case.
    return point == mutant && !isLoading();
  }

  public static void obstruct(String kind, String detail) {
    if (obstacle == null) obstacle = new Obstacle(kind, detail);
  }

  static Abort abort(String kind, String detail) {
    obstruct(kind, detail);
    isSpoiled |= isLoading();
    fuel = 0;
    refills = REFILLS_WHILE_LOADING;
    return new Abort(detail);
  }

  static boolean isLoading() {
    if (initialisers == 0) return false;
    // One that threw never said that it had ended.
    boolean found = StackWalker.getInstance().walk(all -> all.anyMatch(one -> one.getMethodName().equals("<clinit>")));
    if (!found) initialisers = 0;
    return found;
  }
}
