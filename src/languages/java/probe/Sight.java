package testloop.probe;

import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a test in the source's package can name. */
final class Sight {
  private final String home;
  private final Map<Class<?>, Method> lambdas = new HashMap<>();

  Sight(String home) {
    this.home = home;
  }

  static boolean isJdk(Class<?> type) {
    return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
  }

  static boolean isStatic(Member member) {
    return Modifier.isStatic(member.getModifiers());
  }

  boolean sees(Class<?> type) {
    if (type.isArray()) return sees(type.getComponentType());
    if (type.isPrimitive()) return true;
    if (type.getCanonicalName() == null || !type.getModule().isExported(type.getPackageName())) return false;
    return allows(type.getModifiers(), type) && (type.getEnclosingClass() == null || sees(type.getEnclosingClass()));
  }

  boolean sees(Ty type) {
    for (Ty arg : type.args) if (!sees(arg)) return false;
    return sees(type.raw);
  }

  boolean sees(Member member) {
    return !member.isSynthetic() && allows(member.getModifiers(), member.getDeclaringClass());
  }

  private boolean allows(int modifiers, Class<?> owner) {
    return Modifier.isPublic(modifiers) || !Modifier.isPrivate(modifiers) && owner.getPackageName().equals(home);
  }

  /** Its own and those that it inherits, in an order that no JVM has a say in. */
  List<Method> methodsOf(Ty type) {
    List<Method> all = new ArrayList<>();
    for (Class<?> at = type.raw; at != null; at = at.getSuperclass()) {
      all.addAll(Arrays.asList(at.getDeclaredMethods()));
    }
    all.addAll(Arrays.asList(type.raw.getMethods()));
    Map<String, Method> found = new TreeMap<>();
    for (Method method : all) {
      if (!sees(method)) continue;
      StringBuilder key = new StringBuilder(method.getName()).append(' ').append(method.getParameterCount());
      for (java.lang.reflect.Type param : method.getGenericParameterTypes()) {
        key.append(type.resolve(param).raw.getName());
      }
      found.putIfAbsent(key.toString(), method);
    }
    return new ArrayList<>(found.values());
  }

  /** The one method that a lambda of this type would stand for, or null. */
  Method lambdaOf(Ty type) {
    return lambdas.computeIfAbsent(type.raw, raw -> findLambda(type));
  }

  private Method findLambda(Ty type) {
    if (!type.raw.isInterface() || type.raw.isAnnotation()) return null;
    if (isJdk(type.raw) && !type.raw.isAnnotationPresent(FunctionalInterface.class)) return null;
    List<Method> open = methodsOf(type);
    open.removeIf(method -> !Modifier.isAbstract(method.getModifiers()) || method.getName().equals("equals"));
    return open.size() == 1 && open.get(0).getTypeParameters().length == 0 ? open.get(0) : null;
  }
}
