package testloop.probe;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** A constructor or method of the manifest. */
final class Callee {
  final List<Ty> params = new ArrayList<>();
  final Ty returns;
  final Class<?> owner;
  final boolean hasReceiver;
  private final Executable code;

  Callee(Json member, ClassLoader loader) throws ReflectiveOperationException {
    List<String> erased = member.list("erased");
    Class<?>[] signature = new Class<?>[erased.size()];
    for (int at = 0; at < signature.length; at++) signature[at] = Ty.parse(erased.get(at), loader).raw;
    for (String param : member.<String>list("params")) params.add(Ty.parse(param, loader));
    returns = Ty.parse(member.text("returns"), loader);
    owner = Class.forName(member.text("owner"), false, loader);
    hasReceiver = member.text("kind").equals("method");
    boolean isNew = member.text("kind").equals("constructor");
    code = isNew ? owner.getDeclaredConstructor(signature) : owner.getDeclaredMethod(member.text("name"), signature);
    code.setAccessible(true);
  }

  /** Whether a call of the method, which may be declared further up or down, is a call of this one. */
  boolean isRunBy(Method method) {
    if (!method.getName().equals(code.getName()) || method.getParameterCount() != params.size()) return false;
    Class<?>[] theirs = method.getParameterTypes();
    Class<?>[] ours = code.getParameterTypes();
    for (int at = 0; at < ours.length; at++) {
      boolean isVariable = method.getGenericParameterTypes()[at] instanceof java.lang.reflect.TypeVariable;
      if (theirs[at] != ours[at] && !(isVariable && theirs[at].isAssignableFrom(ours[at]))) return false;
    }
    return true;
  }

  Object call(Object receiver, Object[] args) throws ReflectiveOperationException {
    return code instanceof Method ? ((Method) code).invoke(receiver, args) : ((Constructor<?>) code).newInstance(args);
  }
}
