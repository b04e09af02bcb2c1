package testloop.probe;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.BaseStream;
import testloop.runtime.Run;

/** Reads one value as a test could, into facts. A fact's path is the code that leads to it: `getLines()`, `get(0)`. */
final class Observer {
  private static final int DEEPEST = 2;
  private static final int MOST_FACTS = 48;
  private static final int FIRST_ITEMS = 2;
  private static final List<String> BLANKS = List.of("", "0", "0.0", "-1", "false");

  private final Manifest manifest;
  private final Map<Integer, Object> earlier;
  private final Json about;
  /** The getters that are not public. */
  private final List<String> internals = new ArrayList<>();
  private final List<Json> facts = new ArrayList<>();

  /** `about` holds what all the facts share. */
  Observer(Manifest manifest, Map<Integer, Object> earlier, Json about) {
    this.manifest = manifest;
    this.earlier = earlier;
    this.about = about;
  }

  /** The facts, those that say most first. */
  List<Json> read(Object value, Ty type) {
    Run.Obstacle obstacle = Run.obstacle;
    String volatileRead = Run.volatileRead;
    Run.looking = true;
    try {
      look(value, type, List.of(), 0);
    } catch (RuntimeException | Run.Abort | StackOverflowError | LinkageError unreadable) {
      facts.clear();
    } finally {
      Run.looking = false;
      Run.obstacle = obstacle;
      Run.volatileRead = volatileRead;
      Run.refuel();
    }
    facts.sort(Comparator.comparingInt(this::dullness));
    return facts;
  }

  /** Reads a lone result that can be read only once. Null where it is none. */
  List<Json> drain(Object value, Ty type) {
    boolean isStream = BaseStream.class.isAssignableFrom(type.raw);
    boolean isIterable = type.raw == Iterable.class && !(value instanceof Collection);
    if (value == null || !(isStream || isIterable || Iterator.class.isAssignableFrom(type.raw))) return null;
    Iterator<?> source = isStream ? ((BaseStream<?, ?>) value).iterator() : isIterable
        ? ((Iterable<?>) value).iterator() : (Iterator<?>) value;
    List<Object> items = new ArrayList<>();
    while (items.size() <= Literals.MOST_ITEMS && source.hasNext()) items.add(source.next());
    if (items.size() > Literals.MOST_ITEMS) return facts;
    Json literal = manifest.literals.of(items);
    note(literal == null ? List.of("size()") : List.of(), literal == null
        ? Literals.scalar(items.size()) : literal, int.class);
    facts.get(0).with("view", "items");
    return facts;
  }

  static boolean isBlank(List<Json> facts) {
    for (Json fact : facts) {
      Json value = fact.object("value");
      Object plain = value.text("t").equals("list") ? value.list("items").size() : value.get("v");
      if (!value.text("t").equals("null") && !BLANKS.contains(String.valueOf(plain))) return false;
    }
    return true;
  }

  private int dullness(Json fact) {
    boolean isBlank = isBlank(List.of(fact));
    List<String> path = fact.list("path");
    return (isBlank ? 6 : 0) + (path.stream().anyMatch(internals::contains) ? 7 : path.contains("toString()")
        ? 3 : 0) + path.size();
  }

  private void look(Object value, Ty type, List<String> path, int depth) {
    if (facts.size() >= MOST_FACTS) return;
    Json literal = manifest.literals.of(value);
    if (literal != null) {
      note(path, literal, type.raw);
      return;
    }
    if (!path.isEmpty() || about.text("about").equals("result")) {
      for (Map.Entry<Integer, Object> known : earlier.entrySet()) {
        if (known.getValue() != value) continue;
        note(path, Json.of("t", "ref", "step", known.getKey()), type.raw);
        return;
      }
    }
    if (value instanceof String) {
      boolean isCountable = type.raw == String.class && path.isEmpty() && ((String) value).indexOf('@') < 0;
      if (isCountable) look(((String) value).length(), new Ty(int.class), then(path, "length()"), depth);
    } else if (Sinks.holdsText(value)) {
      look(value.toString(), new Ty(String.class), then(path, "toString()"), depth);
    } else if (value instanceof ByteArrayOutputStream && about.text("about").equals("argument")) {
      look(((ByteArrayOutputStream) value).toByteArray(), new Ty(byte[].class), then(path, "toByteArray()"), depth);
    } else if (manifest.sight.sees(type.raw) && !lookInside(value, type, path, depth) && depth < DEEPEST) {
      lookThroughGetters(value, type, path, depth);
    }
  }

  private boolean lookInside(Object value, Ty type, List<String> path, int depth) {
    Ty number = new Ty(int.class);
    if (type.raw.isArray()) {
      look(Array.getLength(value), number, then(path, "length"), depth);
      for (int at = 0; at < Math.min(FIRST_ITEMS, Array.getLength(value)); at++) {
        look(Array.get(value, at), type.arg(0), then(path, "[" + at + "]"), depth);
      }
    } else if (type.raw == Optional.class) {
      look(((Optional<?>) value).get(), type.arg(0), then(path, "get()"), depth);
    } else if (Collection.class.isAssignableFrom(type.raw)) {
      look(((Collection<?>) value).size(), number, then(path, "size()"), depth);
      List<?> items = List.class.isAssignableFrom(type.raw) && depth < DEEPEST ? (List<?>) value : List.of();
      for (int at = 0; at < Math.min(FIRST_ITEMS, items.size()); at++) {
        look(items.get(at), type.as(List.class).arg(0), then(path, "get(" + at + ")"), depth);
      }
    } else if (Map.class.isAssignableFrom(type.raw)) {
      look(((Map<?, ?>) value).size(), number, then(path, "size()"), depth);
      look(((Map<?, ?>) value).keySet(), Ty.OBJECT, then(path, "keySet()"), DEEPEST);
    } else {
      return false;
    }
    return true;
  }

  private void lookThroughGetters(Object value, Ty type, List<String> path, int depth) {
    Class<?> actual = value.getClass();
    boolean isOfProject = !Sight.isJdk(actual) && !java.lang.reflect.Proxy.isProxyClass(actual);
    if (path.isEmpty() && actual != type.raw && isOfProject && manifest.sight.sees(actual)) {
      look(actual, new Ty(Class.class), then(path, "getClass()"), depth);
    }
    for (Getters.Getter getter : manifest.getters.of(type.raw)) {
      if (!getter.isPublic()) internals.add(getter.code);
      Run.obstacle = null;
      Run.volatileRead = null;
      Run.refuel();
      try {
        Object inner = getter.read(value);
        boolean isSound = Run.obstacle == null && Run.volatileRead == null;
        if (isSound && inner != value) look(inner, type.resolve(getter.type), then(path, getter.code), depth + 1);
      } catch (ReflectiveOperationException refused) {
        continue;
      }
    }
  }

  private void note(List<String> path, Json value, Class<?> declared) {
    Json fact = Json.of("path", path, "value", value.with("held", declared.getTypeName()));
    fact.putAll(about);
    boolean isDouble = "double".equals(value.get("as")) && Literals.boxed(declared) == Double.class;
    if (isDouble && value.text("v").length() > 12 && Math.abs(Double.parseDouble(value.text("v"))) < 1e5) {
      fact.with("approximate", true);
    }
    facts.add(fact);
  }

  private static List<String> then(List<String> path, String code) {
    List<String> longer = new ArrayList<>(path);
    longer.add(code);
    return longer;
  }
}
