package testloop.runtime;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What the code compared, for the search to try next. Nothing here calls the project's code. */
final class Hints {
  private static final int MOST = 60;
  private static final int LONGEST = 120;
  private static final int KEYS_OFFERED = 6;
  private static final Set<List<Object>> known = new HashSet<>();

  private Hints() {}

  static synchronized void forget() {
    known.clear();
    Run.hints.clear();
  }

  private static synchronized void add(Object... hint) {
    if (Run.looking || !known.add(Arrays.asList(hint))) return;
    Run.hints.add(hint);
    Run.wantsHints = Run.hints.size() < MOST;
  }

  /** A character becomes a text, which is where most characters come from. */
  private static Object plain(Object value) {
    if (value instanceof String || value instanceof Character || value instanceof StringBuilder) {
      String text = value.toString();
      return text.length() <= LONGEST ? text : null;
    }
    if (value instanceof Double || value instanceof Float) {
      double number = ((Number) value).doubleValue();
      return Double.isFinite(number) ? (Object) number : null;
    }
    boolean isWhole = value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Byte;
    return isWhole ? (Object) ((Number) value).longValue() : null;
  }

  static void compared(Object first, Object second) {
    Object a = plain(first);
    Object b = plain(second);
    if (a != null && b != null && a.getClass() == b.getClass() && !a.equals(b)) add("compared", a, b);
  }

  static void sought(Object within, Object part) {
    Object text = plain(within);
    Object sought = plain(part);
    if (text instanceof String && sought instanceof String) add("sought", sought, text);
  }

  static void matched(Object regex, Object on) {
    Object text = plain(on);
    if (!(text instanceof String)) return;
    if (regex instanceof String) add("regex", forJavaScript((String) regex), "", text);
    if (!(regex instanceof Pattern)) return;
    Pattern pattern = (Pattern) regex;
    add("regex", forJavaScript(pattern.pattern()), (pattern.flags() & Pattern.CASE_INSENSITIVE) == 0 ? "" : "i", text);
  }

  /** The search samples a regex as JavaScript reads it. */
  private static String forJavaScript(String regex) {
    return regex
        .replaceAll("\\(\\?[idmsuxU]+\\)", "")
        .replaceAll("(?<!\\\\)([*+?}])\\+", "$1")
        .replace("(?>", "(?:")
        .replace("\\A", "^")
        .replace("\\z", "$")
        .replace("\\p{Alpha}", "[a-zA-Z]")
        .replace("\\p{Alnum}", "[a-zA-Z0-9]")
        .replace("\\p{Upper}", "[A-Z]")
        .replace("\\p{Lower}", "[a-z]")
        .replace("\\p{Digit}", "\\d")
        .replace("\\p{Space}", "\\s");
  }

  /** Compares a key with some from all along the table. */
  static void lookedUp(Object table, Object key) {
    // Reading a collection that the project wrote might change it.
    if (table == null || plain(key) == null || table.getClass().getClassLoader() != null) return;
    boolean wasLooking = Run.looking;
    Run.looking = true;
    Object[] keys;
    try {
      Collection<?> all = table instanceof Map ? ((Map<?, ?>) table).keySet() : (Collection<?>) table;
      keys = all.stream().limit(500).map(Hints::plain).filter(one -> one != null).toArray();
    } catch (RuntimeException unreadable) {
      return;
    } finally {
      Run.looking = wasLooking;
    }
    // Set.of and Map.of have another order in each process.
    Arrays.sort(keys, (a, b) -> a.toString().compareTo(b.toString()));
    for (int i = 0; i < keys.length; i += 1 + keys.length / KEYS_OFFERED) compared(key, keys[i]);
  }
}
