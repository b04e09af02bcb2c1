package testloop.probe;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import testloop.runtime.Run;

/** Stands for a lambda of the test's. */
final class Callback implements InvocationHandler {
  /** What it was given, where it records that. Else null. */
  final List<Object> calls;
  private final Json value;
  private final Ty returns;
  private final Decoder decoder;

  Callback(Json value, Ty returns, Decoder decoder) {
    this.value = value;
    this.returns = returns;
    this.decoder = decoder;
    calls = value.text("does").equals("records") ? new ArrayList<>() : null;
  }

  Object as(Class<?> type, ClassLoader loader) {
    return Proxy.newProxyInstance(loader, new Class<?>[] {type}, this);
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] given) throws Throwable {
    Run.burn();
    Object[] args = given == null ? new Object[0] : given;
    if (method.getDeclaringClass() == Object.class) {
      if (method.getName().equals("equals")) return proxy == args[0];
      int hash = System.identityHashCode(proxy);
      return method.getName().equals("hashCode") ? (Object) hash : "Lambda@" + Integer.toHexString(hash | 0x10000);
    }
    if (method.isDefault()) return byDefault(proxy, method, args);
    switch (value.text("does")) {
      case "records":
        calls.add(args.length == 0 ? "called" : args.length == 1 ? args[0] : Arrays.asList(args));
        return null;
      case "throws":
        throw new IllegalStateException("callback failed");
      case "returns-first":
        if (args[0] != null && !Literals.boxed(returns.raw).isInstance(args[0])) throw new Unusable();
        return args[0];
      case "adds":
        return sum(args[0], args[1]);
      case "subtracts":
        return compare(args[0], args[1]);
      case "exceeds":
        double size = args[0] instanceof String ? ((String) args[0]).length() : ((Number) args[0]).doubleValue();
        return size > Double.parseDouble(value.object("value").text("v"));
      default:
        return decoder.decode(value.object("value"), returns);
    }
  }

  private static Object sum(Object a, Object b) {
    if (a instanceof Integer) return (Integer) a + (Integer) b;
    if (a instanceof Long) return (Long) a + (Long) b;
    if (a instanceof Double) return (Double) a + (Double) b;
    return (String) a + b;
  }

  @SuppressWarnings("unchecked") // It is proposed only for a comparator of comparable things.
  private static int compare(Object a, Object b) {
    return ((Comparable<Object>) a).compareTo(b);
  }

  private static Object byDefault(Object proxy, Method method, Object[] args) throws Throwable {
    try {
      Method since16 = InvocationHandler.class.getMethod("invokeDefault", Object.class, Method.class, Object[].class);
      return since16.invoke(null, proxy, method, args);
    } catch (NoSuchMethodException older) {
      throw new Unusable();
    } catch (InvocationTargetException thrown) {
      throw thrown.getCause() instanceof IllegalAccessException ? new Unusable() : thrown.getCause();
    }
  }

  /** The case is none that a test could be written for, through no fault of the code. */
  static final class Unusable extends Error {
    private static final long serialVersionUID = 1;
  }
}
