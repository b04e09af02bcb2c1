package testloop.probe;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import testloop.runtime.Loader;

/** What the cases may call, bound to the loaded classes. generator/probe.ts writes it. */
final class Manifest {
  final Json data;
  final ClassLoader loader;
  final Sight sight;
  final Literals literals;
  final Getters getters;
  /** The classes of the source file. */
  final List<Class<?>> own = new ArrayList<>();
  /** Null unless the source's class has collaborators or routes. */
  Component component;
  private final Map<Integer, Callee> callees = new HashMap<>();
  private final Map<String, Ty> types = new HashMap<>();

  Manifest(Json data) throws Exception {
    this.data = data;
    loader = new Loader(data.list("paths"), data.containsKey("component"));
    sight = new Sight(data.text("package"));
    literals = new Literals(sight, data.list("natives"));
    getters = new Getters(sight);
    for (String name : data.<String>list("classes")) own.add(Class.forName(name, false, loader));
  }

  Json target(int index) {
    return data.<Json>list("targets").get(index);
  }

  Callee callee(int member) throws ReflectiveOperationException {
    if (!callees.containsKey(member)) callees.put(member, new Callee(data.<Json>list("members").get(member), loader));
    return callees.get(member);
  }

  Ty type(String name) throws ClassNotFoundException {
    if (!types.containsKey(name)) types.put(name, Ty.parse(name, loader));
    return types.get(name);
  }

  /** Whether calls on the object may run code of the source file. */
  boolean isOwn(Object object) {
    for (Class<?> type : own) {
      if (type.isInstance(object) || object.getClass().getName().startsWith(type.getName() + "$")) return true;
    }
    return false;
  }
}
