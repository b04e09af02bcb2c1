package testloop.probe;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The ways to look at an object that are unlikely to change it. */
final class Getters {
  private static final int MOST = 24;
  private static final Pattern READS =
      Pattern.compile("(?:get|is|has)(?!And|Next|OrCreate|Class$)\\p{Lu}.*|size|length|count|toString");
  private static final Pattern JDK_READS =
      Pattern.compile("size|getMessage|getKey|getValue|isPresent|getAs\\w+|pattern|remaining");

  private final Sight sight;
  private final Map<Class<?>, List<Getter>> known = new HashMap<>();

  Getters(Sight sight) {
    this.sight = sight;
  }

  static final class Getter {
    /** As a test writes it after the dot. */
    final String code;
    final java.lang.reflect.Type type;
    private final AccessibleObject member;

    Getter(String code, java.lang.reflect.Type type, AccessibleObject member) {
      this.code = code;
      this.type = type;
      this.member = member;
      member.trySetAccessible();
    }

    boolean isPublic() {
      return java.lang.reflect.Modifier.isPublic(((java.lang.reflect.Member) member).getModifiers());
    }

    boolean isChecked() {
      return member instanceof Method && ((Method) member).getExceptionTypes().length > 0;
    }

    Object read(Object object) throws ReflectiveOperationException {
      return member instanceof Field ? ((Field) member).get(object) : ((Method) member).invoke(object);
    }
  }

  List<Getter> of(Class<?> type) {
    if (!known.containsKey(type)) known.put(type, find(type));
    return known.get(type);
  }

  private List<Getter> find(Class<?> type) {
    List<Getter> found = new ArrayList<>();
    List<Field> fields = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Class<?> at = type; at != null && !Sight.isJdk(at); at = at.getSuperclass()) {
      for (Field field : at.getDeclaredFields()) {
        if (!Sight.isStatic(field) && names.add(field.getName())) fields.add(field);
      }
    }
    Getter text = null;
    for (Method method : sight.methodsOf(Ty.usual(type))) {
      String name = method.getName();
      if (method.getParameterCount() > 0 || Sight.isStatic(method) || method.getReturnType() == void.class) continue;
      if (method.isAnnotationPresent(Deprecated.class) || name.equals("hashCode")) continue;
      boolean reads = Sight.isJdk(method.getDeclaringClass()) ? JDK_READS.matcher(name).matches()
          : READS.matcher(name).matches() || names.contains(name) && method.getReturnType() != type;
      if (!reads) continue;
      Getter getter = new Getter(name + "()", method.getGenericReturnType(), method);
      if (name.equals("toString")) text = getter;
      else if (!getter.isChecked()) found.add(getter);
    }
    boolean hasGetters = !found.isEmpty();
    for (Field field : fields) {
      boolean isPublic = java.lang.reflect.Modifier.isPublic(field.getModifiers());
      boolean isPlainData = !hasGetters && !java.lang.reflect.Modifier.isProtected(field.getModifiers());
      if (sight.sees(field) && (isPublic || isPlainData)) {
        found.add(new Getter(field.getName(), field.getGenericType(), field));
      }
    }
    if (text != null) found.add(Math.min(found.size(), MOST - 1), text);
    return found.subList(0, Math.min(found.size(), MOST));
  }
}
