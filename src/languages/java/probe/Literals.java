package testloop.probe;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Turns values into those that a test can spell. Each says in `as` what it is in Java. Null means that none can. */
final class Literals {
  static final int MOST_ITEMS = 40;
  private static final int LONGEST_TEXT = 1500;
  private static final int DEEPEST = 3;
  private static final Pattern ADDRESS = Pattern.compile("[\\w;]@[0-9a-f]{5,8}\\b|\\$\\$Lambda|\\$Proxy\\d");

  private final Sight sight;
  /** The library types that are made from one text. */
  private final List<String> natives;

  Literals(Sight sight, List<String> natives) {
    this.sight = sight;
    this.natives = natives;
  }

  static Class<?> boxed(Class<?> type) {
    return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
  }

  static Json scalar(Object value) {
    if (value == null) return Json.of("t", "null");
    if (value instanceof String) return text((String) value);
    if (value instanceof Boolean) return Json.of("t", "bool", "v", value);
    if (value instanceof Character) return Json.of("t", "str", "v", value.toString(), "as", "char");
    if (value instanceof Integer) return Json.of("t", "int", "v", value.toString(), "as", "int");
    boolean isWhole = value instanceof Long || value instanceof Short || value instanceof Byte;
    if (!isWhole && !(value instanceof Double || value instanceof Float)) return null;
    String type = value.getClass().getSimpleName().toLowerCase(Locale.ROOT);
    return Json.of("t", isWhole ? "int" : "float", "v", value.toString(), "as", type);
  }

  /** Whether it is null, empty, zero or false. It runs no code of the project's. */
  static boolean isBlank(Object value) {
    if (value == null) return true;
    if (value.getClass().isArray()) return Array.getLength(value) == 0;
    if (!Sight.isJdk(value.getClass())) return false;
    if (value instanceof Collection) return ((Collection<?>) value).isEmpty();
    if (value instanceof Map) return ((Map<?, ?>) value).isEmpty();
    if (value instanceof Number) return ((Number) value).doubleValue() == 0;
    return value.equals("") || value.equals(false) || value.equals(Optional.empty());
  }

  static Json text(String text) {
    boolean isPortable = text.length() <= LONGEST_TEXT && (text.indexOf('@') < 0 || !ADDRESS.matcher(text).find());
    return isPortable ? Json.of("t", "str", "v", text) : null;
  }

  Json of(Object value) {
    return of(value, 0);
  }

  private Json of(Object value, int depth) {
    Json scalar = scalar(value);
    if (scalar != null || depth > DEEPEST) return scalar;
    if (value instanceof Enum) {
      Class<?> type = ((Enum<?>) value).getDeclaringClass();
      return sight.sees(type) ? variant(type.getName(), ((Enum<?>) value).name(), List.of()) : null;
    }
    if (value instanceof Optional) {
      Optional<?> optional = (Optional<?>) value;
      List<Json> items = all(optional.isPresent() ? List.of(optional.get()) : List.of(), depth);
      return items == null ? null : variant("java.util.Optional", items.isEmpty() ? "empty" : "of", items);
    }
    if (value.getClass().isArray()) return array(value, depth);
    if (value instanceof List) return list(all((List<?>) value, depth), "List");
    if (value instanceof Set) return list(sorted(all((Set<?>) value, depth)), "Set");
    if (value instanceof Collection) return depth == 0 ? list(all((Collection<?>) value, depth), "Collection") : null;
    return value instanceof Map ? map((Map<?, ?>) value, depth) : fromText(value);
  }

  private Json array(Object array, int depth) {
    String type = array.getClass().getTypeName();
    if (array instanceof byte[] || array instanceof char[]) {
      String text = array instanceof char[]
          ? new String((char[]) array) : new String((byte[]) array, StandardCharsets.ISO_8859_1);
      boolean isReadable = !text.isEmpty() && text(text) != null;
      for (char one : text.toCharArray()) isReadable &= one >= ' ' && one <= '~' || one == '\n' || one == '\r';
      if (isReadable) return text(text).with("as", type);
    }
    if (Array.getLength(array) > MOST_ITEMS || !sight.sees(array.getClass())) return null;
    // An array inside a collection is compared by identity.
    return depth == 0 ? list(arrayItems(array), type) : null;
  }

  private List<Json> arrayItems(Object array) {
    List<Json> items = new ArrayList<>();
    boolean isNested = array.getClass().getComponentType().isArray();
    for (int at = 0; at < Array.getLength(array); at++) {
      Object item = Array.get(array, at);
      items.add(item == array ? null : of(item, isNested ? 0 : 1));
    }
    return items.contains(null) ? null : items;
  }

  private Json map(Map<?, ?> map, int depth) {
    List<Json> keys = all(map.keySet(), depth);
    List<Json> values = all(map.values(), depth);
    if (keys == null || values == null || keys.size() > 10) return null;
    List<List<Json>> entries = new ArrayList<>();
    for (int at = 0; at < keys.size(); at++) entries.add(Arrays.asList(keys.get(at), values.get(at)));
    return Json.of("t", "map", "entries", sorted(entries));
  }

  private Json fromText(Object value) {
    if (value instanceof Class) {
      return sight.sees((Class<?>) value) ? made("java.lang.Class", ((Class<?>) value).getTypeName()) : null;
    }
    if (value instanceof Locale) return made("java.util.Locale", ((Locale) value).toLanguageTag());
    if (value.getClass() == Date.class) return made("java.util.Date", String.valueOf(((Date) value).getTime()));
    Class<?> type =
        value instanceof Charset ? Charset.class : value instanceof ZoneId ? ZoneId.class : value.getClass();
    boolean isComparable = natives.contains(type.getName()) && type != Pattern.class;
    return isComparable && text(value.toString()) != null ? made(type.getName(), value.toString()) : null;
  }

  private List<Json> all(Collection<?> values, int depth) {
    if (values.size() > MOST_ITEMS) return null;
    List<Json> items = new ArrayList<>();
    for (Object value : values) items.add(of(value, depth + 1));
    return items.contains(null) ? null : items;
  }

  private static <T> List<T> sorted(List<T> items) {
    if (items != null) items.sort(Comparator.comparing(Json::print));
    return items;
  }

  private static Json list(List<Json> items, String type) {
    return items == null ? null : Json.of("t", "list", "items", items, "as", type);
  }

  private static Json variant(String type, String name, List<Json> items) {
    return Json.of("t", "variant", "type", type, "name", name, "items", items);
  }

  private static Json made(String type, String text) {
    return Json.of("t", "native", "type", type, "v", text);
  }
}
