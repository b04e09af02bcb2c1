package testloop.probe;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.List;

/** Calls into the project's own libraries, which the probe is not compiled against. */
final class Reflect {
  private Reflect() {}

  /** A static method where the receiver is a class. */
  static Object call(Object receiver, String name, Object... args) throws ReflectiveOperationException {
    Class<?> type = receiver instanceof Class ? (Class<?>) receiver : receiver.getClass();
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name) && takes(method, args)) return method.invoke(receiver, args);
    }
    throw new NoSuchMethodException(type.getName() + "." + name);
  }

  static Object make(Class<?> type, Object... args) throws ReflectiveOperationException {
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (takes(constructor, args)) return constructor.newInstance(args);
    }
    throw new NoSuchMethodException("new " + type.getName());
  }

  static Object array(Class<?> type, Object... items) {
    return List.of(items).toArray((Object[]) Array.newInstance(type, 0));
  }

  private static boolean takes(Executable code, Object[] args) {
    if (code.getParameterCount() != args.length) return false;
    Class<?>[] types = code.getParameterTypes();
    for (int at = 0; at < args.length; at++) if (!Literals.boxed(types[at]).isInstance(args[at])) return false;
    return code.trySetAccessible();
  }
}
