package testloop.probe;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The static fields of the source's classes after loading. Putting them back is cheaper than loading again. */
final class Statics {
  private final Map<Field, Object> values = new LinkedHashMap<>();
  private final Map<Field, Object> contents = new LinkedHashMap<>();

  Statics(List<Class<?>> classes) throws IllegalAccessException {
    for (Class<?> type : classes) {
      for (Field field : type.getDeclaredFields()) {
        if (!Sight.isStatic(field) || field.isSynthetic() || !field.trySetAccessible()) continue;
        if (!Modifier.isFinal(field.getModifiers())) values.put(field, field.get(null));
        Object content = contentOf(field.get(null));
        if (content != null) contents.put(field, content);
      }
    }
  }

  /** Equal to an earlier one if nothing has changed since. */
  List<Object> state() throws IllegalAccessException {
    List<Object> state = new ArrayList<>();
    for (Field field : values.keySet()) state.add(field.get(null));
    for (Field field : contents.keySet()) state.add(sizeOf(field.get(null)));
    return state;
  }

  @SuppressWarnings("unchecked") // Each gets back what it held.
  void restore() throws IllegalAccessException {
    for (Map.Entry<Field, Object> entry : values.entrySet()) entry.getKey().set(null, entry.getValue());
    for (Map.Entry<Field, Object> entry : contents.entrySet()) {
      Object held = entry.getKey().get(null);
      Object content = entry.getValue();
      if (Objects.equals(sizeOf(held), sizeOf(content))) continue;
      if (held instanceof AtomicInteger) ((AtomicInteger) held).set(((Long) content).intValue());
      if (held instanceof AtomicLong) ((AtomicLong) held).set((Long) content);
      if (held instanceof Map) {
        ((Map<?, ?>) held).clear();
        ((Map<Object, Object>) held).putAll((Map<?, ?>) content);
      } else if (held instanceof Collection) {
        ((Collection<?>) held).clear();
        ((Collection<Object>) held).addAll((Collection<?>) content);
      }
    }
  }

  private static Object contentOf(Object held) {
    if (held instanceof Map) return new LinkedHashMap<>((Map<?, ?>) held);
    if (held instanceof Collection) return new ArrayList<>((Collection<?>) held);
    return held instanceof AtomicInteger || held instanceof AtomicLong ? sizeOf(held) : null;
  }

  private static Long sizeOf(Object held) {
    if (held instanceof Map) return (long) ((Map<?, ?>) held).size();
    if (held instanceof Collection) return (long) ((Collection<?>) held).size();
    return held instanceof Number ? ((Number) held).longValue() : null;
  }
}
