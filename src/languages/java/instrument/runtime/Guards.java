package testloop.runtime;

import java.lang.reflect.Executable;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** What rewritten bytecode calls, in every class of the project and of its libraries. */
public final class Guards {
  private static final int LONGEST_ARRAY = 4_000_000;
  private static final Map<Executable, Optional<Hazard>> reflected = new ConcurrentHashMap<>();

  private Guards() {}

  public static void beginLoading() {
    Run.initialisers++;
  }

  public static void endLoading() {
    if (Run.initialisers > 0) Run.initialisers--;
  }

  public static void meet(int index) {
    Hazard hazard = Hazard.ALL[index];
    boolean isLoading = Run.isLoading();
    if (hazard.kind == Hazard.Kind.VOLATILE) {
      if (!isLoading && Run.volatileRead == null) Run.volatileRead = hazard.detail;
    } else if (!isLoading || hazard.kind == Hazard.Kind.EFFECT && (hazard == Hazard.EXIT || !Run.allowsEffectsOnLoad)) {
      throw Run.abort(hazard.kind == Hazard.Kind.WAIT ? "waits" : "effect", hazard.detail);
    }
  }

  public static void reflect(Object method) {
    if (method == null) return;
    reflected
        .computeIfAbsent((Executable) method, one -> Optional.ofNullable(Hazard.of(one)))
        .ifPresent(hazard -> meet(hazard.ordinal()));
  }

  /** A framework reads its own settings through a URL, or a connection to one, that leads into a jar or a folder. */
  public static void open(Object place) {
    Object url = place instanceof java.net.URLConnection ? ((java.net.URLConnection) place).getURL() : place;
    if (!String.valueOf(url).matches("(?:jar:)?file:(?:///|/)[^/\\\\].*")) meet(Hazard.NETWORK.ordinal());
  }

  /** What an application's `now()` reads. */
  public static java.time.Clock clock() {
    if (Run.looking) meet(Hazard.CLOCK.ordinal());
    else Run.readsClock = true;
    return java.time.Clock.offset(java.time.Clock.systemDefaultZone(), Run.clockShift);
  }

  public static void allocate(int length) {
    if (length > LONGEST_ARRAY && !Run.isLoading()) throw Run.abort("waits", "needs more memory than a test should");
  }

  private static boolean isListening() {
    return Run.wantsHints && Run.initialisers == 0;
  }

  public static void compared(Object a, Object b) {
    if (isListening()) Hints.compared(a, b);
  }

  public static void sought(Object within, Object part) {
    if (isListening()) Hints.sought(within, part);
  }

  /** The text may be the input, or a list of the characters that the input's are looked up in. */
  public static void soughtChar(Object within, int part) {
    if (!isListening() || !(within instanceof String)) return;
    String text = (String) within;
    Hints.sought(text, (char) part);
    for (int i = 0; i < text.length(); i += 1 + text.length() / 3) Hints.compared((char) part, text.charAt(i));
  }

  public static void matched(Object regex, Object on) {
    if (isListening()) Hints.matched(regex, on);
  }

  public static void matchedBy(Object on, Object regex) {
    matched(regex, on);
  }

  public static void lookedUp(Object table, Object key) {
    if (isListening()) Hints.lookedUp(table, key);
  }
}
