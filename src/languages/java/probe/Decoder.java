package testloop.probe;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;

/** Makes the arguments of one case, just as generator/spell.ts writes them. */
final class Decoder {
  private static final List<String> FACTORIES =
      List.of("parse", "fromString", "forName", "create", "forLanguageTag", "compile", "of", "getInstance",
          "getTimeZone");

  /** The result of each step, and its declared type. */
  final Map<Integer, Object> results = new LinkedHashMap<>();
  final Map<Integer, Ty> resultTypes = new HashMap<>();
  final List<Callback> callbacks = new ArrayList<>();
  /** Each collection that was made, and a copy of it. */
  private final List<Object[]> collections = new ArrayList<>();
  private final Manifest manifest;

  Decoder(Manifest manifest) {
    this.manifest = manifest;
  }

  /** Whether the code changed a collection that it was given, so that a test must give it one that can change. */
  boolean sawChange() {
    for (Object[] pair : collections) if (!contentOf(pair[0]).equals(pair[1])) return true;
    return false;
  }

  Object[] all(List<Json> values, List<Ty> types) throws ReflectiveOperationException {
    Object[] made = new Object[types.size()];
    for (int at = 0; at < made.length; at++) made[at] = decode(values.get(at), types.get(at));
    return made;
  }

  Object result(int step, Ty type) {
    if (results.get(step) == null || !type.accepts(resultTypes.get(step))) throw new IllegalArgumentException();
    return results.get(step);
  }

  Object decode(Json value, Ty type) throws ReflectiveOperationException {
    switch (value.text("t")) {
      case "bool":
        return value.get("v");
      case "int":
      case "float":
        return number(value.text("v"), value.text("t").equals("int"), type);
      case "str":
        return text(value.text("v"), type.raw);
      case "list":
        return list(value.list("items"), type);
      case "map":
        return map(value.list("entries"), type);
      case "native":
        return fromText(value.text("v"), manifest.type(value.text("type")).raw);
      case "variant":
        return variant(value, type);
      case "ref":
        return result(value.number("step"), type);
      case "callback":
        Method method = manifest.sight.lambdaOf(type);
        Callback callback = new Callback(value, type.resolve(method.getGenericReturnType()), this);
        callbacks.add(callback);
        return callback.as(type.raw, manifest.loader);
      default:
        return null;
    }
  }

  static Object number(String text, boolean isWhole, Ty type) {
    Class<?> box = Literals.boxed(type.raw);
    if (box == Long.class) return Long.valueOf(text);
    if (box == Short.class) return Short.valueOf(text);
    if (box == Byte.class) return Byte.valueOf(text);
    if (box == Float.class) return Float.valueOf(text);
    if (box == java.math.BigDecimal.class) return new java.math.BigDecimal(text);
    if (box == java.math.BigInteger.class) return new java.math.BigInteger(text);
    if (isWhole && box != Double.class) return Integer.valueOf(text);
    return Double.valueOf(text);
  }

  private static Object text(String text, Class<?> type) {
    // As a literal is.
    if (type.isAssignableFrom(String.class)) return text.intern();
    if (Literals.boxed(type) == Character.class) return text.charAt(0);
    if (type == char[].class) return text.toCharArray();
    if (type == StringBuffer.class) return new StringBuffer(text);
    if (type.isAssignableFrom(StringBuilder.class)) return new StringBuilder(text);
    if (type.isAssignableFrom(StringReader.class)) return new StringReader(text);
    if (type == java.io.BufferedReader.class) return new java.io.BufferedReader(new StringReader(text));
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    return type == byte[].class ? bytes : type == ByteBuffer.class
        ? ByteBuffer.wrap(bytes) : new ByteArrayInputStream(bytes);
  }

  private Object list(List<Json> values, Ty type) throws ReflectiveOperationException {
    List<Object> items = new ArrayList<>();
    for (Json value : values) items.add(decode(value, type.arg(0)));
    Class<?> raw = type.raw;
    if (raw.isArray()) {
      Object array = Array.newInstance(raw.getComponentType(), items.size());
      for (int at = 0; at < items.size(); at++) Array.set(array, at, items.get(at));
      return array;
    }
    if (raw == java.util.stream.Stream.class) return items.stream();
    if (raw == java.util.Iterator.class) return watched(items).iterator();
    if (raw.isAssignableFrom(ArrayList.class)) return watched(items);
    if (raw.isAssignableFrom(LinkedHashSet.class)) return new LinkedHashSet<>(items);
    return raw.isAssignableFrom(TreeSet.class) ? new TreeSet<>(items) : new LinkedList<>(items);
  }

  private Object map(List<List<Json>> entries, Ty type) throws ReflectiveOperationException {
    Map<Object, Object> map = type.raw.isAssignableFrom(LinkedHashMap.class) ? new LinkedHashMap<>() : new TreeMap<>();
    for (List<Json> entry : entries) map.put(decode(entry.get(0), type.arg(0)), decode(entry.get(1), type.arg(1)));
    return watched(map);
  }

  private <T> T watched(T collection) {
    collections.add(new Object[] {collection, contentOf(collection)});
    return collection;
  }

  private static List<Object> contentOf(Object collection) {
    if (collection instanceof Collection) return new ArrayList<>((Collection<?>) collection);
    List<Object> content = new ArrayList<>(((Map<?, ?>) collection).keySet());
    content.addAll(((Map<?, ?>) collection).values());
    return content;
  }

  private Object fromText(String text, Class<?> type) throws ReflectiveOperationException {
    if (type == Class.class) return manifest.type(text).raw;
    if (type == Date.class) return new Date(Long.parseLong(text));
    if (type == java.time.Clock.class) return java.time.Clock.fixed(java.time.Instant.parse(text), java.time.ZoneOffset.UTC);
    if (type == Random.class) return new Random(Long.parseLong(text));
    if (type == StringWriter.class) return new StringWriter();
    if (type == PrintWriter.class) return new Sinks.Writer(new StringWriter());
    if (type == PrintStream.class) return new Sinks.Stream(new ByteArrayOutputStream());
    if (type == ByteArrayOutputStream.class) return new ByteArrayOutputStream();
    if (type == java.nio.file.Path.class) return java.nio.file.Path.of(text);
    for (Method method : type.getDeclaredMethods()) {
      boolean takesText =
          method.getParameterCount() == 1 && method.getParameterTypes()[0].isAssignableFrom(String.class);
      if (takesText && FACTORIES.contains(method.getName()) && method.canAccess(null)) return method.invoke(null, text);
    }
    return type.getConstructor(String.class).newInstance(text);
  }

  /** A constant, an Optional, a call of a member by its number, or an object and the calls that set it up. */
  private Object variant(Json value, Ty type) throws ReflectiveOperationException {
    String name = value.text("name");
    List<Json> items = value.list("items");
    if (value.text("type").equals("java.util.Optional")) {
      return items.isEmpty() ? Optional.empty() : Optional.of(decode(items.get(0), type.arg(0)));
    }
    if (value.text("type").equals("java.util.Properties")) {
      java.util.Properties properties = new java.util.Properties();
      properties.putAll((Map<?, ?>) decode(items.get(0), Ty.usual(Map.class)));
      return properties;
    }
    if (value.text("type").equals("org.springframework.data.domain.PageImpl")) {
      List<Object> content = new ArrayList<>();
      for (Json item : items.get(0).<Json>list("items")) content.add(decode(item, type.arg(0)));
      return Reflect.make(manifest.type(value.text("type")).raw, content);
    }
    if (name.equals("#then")) {
      Object object = decode(items.get(0), type);
      for (Json call : items.get(1).<Json>list("items")) {
        if (call.text("name").equals("#add")) {
          add(object, call.list("items"));
          continue;
        }
        Callee callee = calleeOf(call);
        Object result = callee.call(object, all(call.list("items"), callee.params));
        if (callee.returns.raw == manifest.type(value.text("type")).raw) object = result;
      }
      return object;
    }
    if (name.startsWith("#")) {
      Callee callee = calleeOf(value);
      Object receiver = callee.hasReceiver ? decode(items.get(0), new Ty(callee.owner)) : null;
      return callee.call(receiver, all(items.subList(callee.hasReceiver ? 1 : 0, items.size()), callee.params));
    }
    Field constant = manifest.type(value.text("type")).raw.getDeclaredField(name);
    constant.trySetAccessible();
    return constant.get(null);
  }

  /** `items` are the call of a getter, and what is added to the collection that it gives. */
  private void add(Object object, List<Json> items) throws ReflectiveOperationException {
    Callee getter = calleeOf(items.get(0));
    Object collection = getter.call(object, new Object[0]);
    Collection.class.getMethod("add", Object.class).invoke(collection, decode(items.get(1), getter.returns.arg(0)));
  }

  private Callee calleeOf(Json call) throws ReflectiveOperationException {
    return manifest.callee(Integer.parseInt(call.text("name").substring(1)));
  }
}
