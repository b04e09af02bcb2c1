package testloop.lab;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** Notices when tests have changed what static fields hold, such as a cache, which would then carry over. */
final class Statics {
  private static final int MOST_OBJECTS = 2000;
  private static final int MOST_ITEMS = 1 << 16;
  private static final int MOST_DEPTH = 8;
  private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
    @Override
    protected List<Field> computeValue(Class<?> type) {
      List<Field> fields = new ArrayList<>();
      try {
        for (Field field : type.getDeclaredFields()) if (!field.isSynthetic() && field.trySetAccessible()) fields.add(field);
      } catch (LinkageError missingType) {
        // A field's type is of an optional library.
      }
      return fields;
    }
  };

  private final Map<Class<?>, Long> prints = new ConcurrentHashMap<>();

  void remember(Class<?> initialised) {
    prints.put(initialised, printOf(initialised));
  }

  /** For a class with no initialiser, whose variables all start as nothing. */
  void rememberAsBlank(Class<?> type) {
    prints.put(type, 0L);
  }

  boolean haveChanged() {
    return prints.entrySet().stream().anyMatch(one -> printOf(one.getKey()) != one.getValue());
  }

  private static long printOf(Class<?> type) {
    Set<Object> seen = null;
    long print = 0;
    try {
      for (Field field : FIELDS.get(type)) {
        boolean isConstant = Modifier.isFinal(field.getModifiers()) && (field.getType().isPrimitive() || field.getType() == String.class);
        if (isConstant || !Modifier.isStatic(field.getModifiers())) continue;
        if (seen == null) seen = Collections.newSetFromMap(new IdentityHashMap<>());
        print = 31 * print + printOf(field.get(null), seen, 0);
      }
      return print;
    } catch (IllegalAccessException | RuntimeException | Error unreadable) {
      return System.nanoTime();
    }
  }

  private static long printOf(Object value, Set<Object> seen, int depth) throws IllegalAccessException {
    if (value == null || Boolean.FALSE.equals(value)) return 0;
    Class<?> type = value.getClass();
    boolean isOfJdk = type.getClassLoader() == null;
    if (value instanceof String || value instanceof Character || value instanceof Boolean) return value.hashCode();
    if (isOfJdk && value instanceof Number) return Double.hashCode(((Number) value).doubleValue());
    if (isOfJdk && (value instanceof CharSequence || value instanceof AtomicBoolean)) return value.toString().hashCode() + 1L;
    if (type.isArray() && type.getComponentType().isPrimitive()) {
      return Array.getLength(value) > MOST_ITEMS ? 1 : Arrays.deepHashCode(new Object[] {value});
    }
    if (depth == MOST_DEPTH || seen.size() > MOST_OBJECTS || !seen.add(value)) return 1;
    Collection<?> parts = partsOf(value, isOfJdk);
    long print = System.identityHashCode(value) + parts.size();
    int left = MOST_OBJECTS;
    for (Object part : parts) {
      if (left-- == 0) break;
      print = 31 * print + printOf(part, seen, depth + 1);
    }
    return print;
  }

  /** A library's objects are opaque. */
  private static Collection<?> partsOf(Object value, boolean isOfJdk) throws IllegalAccessException {
    if (value instanceof Object[]) return Arrays.asList((Object[]) value);
    if (value instanceof AtomicReference) return Collections.singleton(((AtomicReference<?>) value).get());
    if (isOfJdk && value instanceof Map) return ((Map<?, ?>) value).values();
    if (isOfJdk && value instanceof Collection) return (Collection<?>) value;
    List<Object> parts = new ArrayList<>();
    for (Class<?> type = value.getClass(); type.getClassLoader() instanceof World; type = type.getSuperclass()) {
      for (Field field : FIELDS.get(type)) if (!Modifier.isStatic(field.getModifiers())) parts.add(field.get(value));
    }
    return parts;
  }
}
