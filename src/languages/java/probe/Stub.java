package testloop.probe;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import testloop.runtime.Run;

/** Answers as the test's Mockito mock will, without the agent and the start-up that Mockito needs. */
final class Stub implements InvocationHandler {
  final List<Slot> slots = new ArrayList<>();

  /** One method that the source calls, with what this case has it do and what it was given. */
  static final class Slot {
    final Json data;
    final Callee callee;
    final List<Object[]> calls = new ArrayList<>();
    Json behaviour;
    Object answer;

    Slot(Json data, Callee callee) {
      this.data = data;
      this.callee = callee;
    }
  }

  Object as(Class<?> type, ClassLoader loader) throws ReflectiveOperationException {
    if (type.isInterface()) return Proxy.newProxyInstance(loader, new Class<?>[] {type}, this);
    Class<?> subclass = subclassOf(type, loader);
    Object made = Reflect.call(loader.loadClass("org.objenesis.ObjenesisHelper"), "newInstance", subclass);
    Field handler = subclass.getField("handler");
    handler.setAccessible(true);
    handler.set(made, this);
    return made;
  }

  /** Byte Buddy and Objenesis come with Mockito. */
  private Class<?> subclassOf(Class<?> type, ClassLoader loader) throws ReflectiveOperationException {
    Object bare = loader.loadClass("net.bytebuddy.dynamic.scaffold.subclass.ConstructorStrategy$Default")
        .getField("NO_CONSTRUCTORS").get(null);
    Object builder = Reflect.call(Reflect.make(loader.loadClass("net.bytebuddy.ByteBuddy")), "subclass", type, bare);
    builder = Reflect.call(builder, "name", type.getName() + "$Stub" + System.identityHashCode(this));
    builder = Reflect.call(builder, "defineField", "handler", InvocationHandler.class, Modifier.PUBLIC);
    Object all = Reflect.call(loader.loadClass("net.bytebuddy.matcher.ElementMatchers"), "any");
    Object forward =
        Reflect.call(loader.loadClass("net.bytebuddy.implementation.InvocationHandlerAdapter"), "toField", "handler");
    builder = Reflect.call(Reflect.call(builder, "method", all), "intercept", forward);
    byte[] bytes = (byte[]) Reflect.call(Reflect.call(builder, "make"), "getBytes");
    return MethodHandles.privateLookupIn(type, MethodHandles.lookup()).defineClass(bytes);
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] given) throws Throwable {
    Object[] args = given == null ? new Object[0] : given;
    String name = method.getName();
    if (name.equals("equals") && args.length == 1) return proxy == args[0];
    if (name.equals("hashCode") && args.length == 0) return System.identityHashCode(proxy);
    if (name.equals("toString") && args.length == 0) return "Mock@" + Integer.toHexString(hashCode() | 0x10000);
    Run.burn();
    for (Slot slot : slots) {
      if (!slot.callee.isRunBy(method)) continue;
      if (!Run.looking) slot.calls.add(args);
      String does = slot.behaviour == null ? "records" : slot.behaviour.text("does");
      if (does.equals("throws")) throw (Throwable) slot.answer;
      if (does.equals("returns")) return slot.answer;
      if (does.equals("returns-first")) return args[0];
    }
    return emptyOf(method.getReturnType());
  }

  private static Object emptyOf(Class<?> type) {
    Class<?> box = Literals.boxed(type);
    if (box == Void.class) return null;
    Class<?> plain = java.lang.invoke.MethodType.methodType(box).unwrap().returnType();
    if (plain.isPrimitive()) return Array.get(Array.newInstance(plain, 1), 0);
    if (type == Optional.class) return Optional.empty();
    if (type == Stream.class) return Stream.empty();
    if (type == Set.class) return new HashSet<>();
    if (type == Map.class) return new HashMap<>();
    boolean isList = Arrays.asList(List.class, java.util.Collection.class, Iterable.class).contains(type);
    return isList ? new LinkedList<>() : null;
  }
}
