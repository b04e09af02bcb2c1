package testloop.lab;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The JUnit Platform. It is the project's own, so it is reached by reflection. A key is a unique id. */
final class Platform implements Engine {
  private static final Map<String, String> SETTINGS = Map.of(
      "junit.jupiter.execution.parallel.enabled", "false",
      "junit.vintage.execution.parallel.enabled", "false",
      "junit.platform.stacktrace.pruning.enabled", "false");

  private final Class<?> selectors = type("engine.discovery.DiscoverySelectors");
  private final Class<?> builders = type("launcher.core.LauncherDiscoveryRequestBuilder");
  private final Class<?> requests = type("launcher.LauncherDiscoveryRequest");
  private final Class<?> listeners = type("launcher.TestExecutionListener");
  private final Class<?> launchers = type("launcher.Launcher");
  private final Object launcher = launcher();

  Platform() throws Exception {}

  private static Class<?> type(String name) throws ClassNotFoundException {
    return Class.forName("org.junit.platform." + name);
  }

  /** Without a session, each request would look for engines and listeners again. */
  private static Object launcher() throws Exception {
    Class<?> factory = type("launcher.core.LauncherFactory");
    try {
      return type("launcher.LauncherSession").getMethod("getLauncher").invoke(factory.getMethod("openSession").invoke(null));
    } catch (ClassNotFoundException beforeSessions) {
      return factory.getMethod("create").invoke(null);
    }
  }

  private Object request(Class<?> owner, Collection<String> keys) throws Exception {
    List<Object> selected = new ArrayList<>();
    if (keys == null) selected.add(call(selectors, "selectClass", Class.class, owner));
    else for (String key : keys) selected.add(call(selectors, "selectUniqueId", String.class, key));
    Object builder = call(builders.getMethod("request").invoke(null), "selectors", List.class, selected);
    return get(call(builder, "configurationParameters", Map.class, SETTINGS), "build");
  }

  @Override
  public List<String> keysOf(Class<?> owner) throws Exception {
    Object plan = launchers.getMethod("discover", requests).invoke(launcher, request(owner, null));
    Class<?> plans = type("launcher.TestPlan");
    Method children = plans.getMethod("getChildren", type("launcher.TestIdentifier"));
    List<Object> nodes = new ArrayList<>((Collection<?>) plans.getMethod("getRoots").invoke(plan));
    List<String> keys = new ArrayList<>();
    for (int at = 0, roots = nodes.size(); at < nodes.size(); at++) {
      boolean isLeaf = !nodes.addAll((Collection<?>) children.invoke(plan, nodes.get(at)));
      if (isLeaf && at >= roots) keys.add((String) get(nodes.get(at), "getUniqueId"));
    }
    return keys;
  }

  @Override
  public void run(Class<?> owner, Collection<String> keys, Listener listener) throws Exception {
    InvocationHandler handler = (self, method, args) -> {
      if (method.getDeclaringClass() == Object.class) return method.invoke(this, args);
      boolean isStart = method.getName().equals("executionStarted");
      if (!isStart && !method.getName().equals("executionFinished")) return null;
      String key = (String) get(args[0], "getUniqueId");
      boolean isTest = (Boolean) get(args[0], "isTest");
      if (isStart) listener.started(key, namesOf(args[0], owner), isTest);
      else listener.finished(key, isTest, outcomeOf(get(args[1], "getStatus").toString()));
      return null;
    };
    Object[] all = (Object[]) Array.newInstance(listeners, 1);
    all[0] = Proxy.newProxyInstance(listeners.getClassLoader(), new Class<?>[] {listeners}, handler);
    launchers.getMethod("execute", requests, all.getClass()).invoke(launcher, request(owner, keys), all);
  }

  private static Outcome outcomeOf(String status) {
    return status.equals("SUCCESSFUL") ? Outcome.PASSED : status.equals("ABORTED") ? Outcome.SKIPPED : Outcome.FAILED;
  }

  private static List<String> namesOf(Object test, Class<?> owner) throws Exception {
    Object source = ((Optional<?>) get(test, "getSource")).orElse(null);
    boolean hasClass = source != null && List.of("ClassSource", "MethodSource").contains(source.getClass().getSimpleName());
    String suite = hasClass ? (String) get(source, "getClassName") : owner.getName();
    return List.of(suite, (String) get(test, "getLegacyReportingName"), (String) get(test, "getDisplayName"));
  }

  private static Object get(Object target, String getter) throws Exception {
    return target.getClass().getMethod(getter).invoke(target);
  }

  /** A class for a target stands for its static methods. */
  private static Object call(Object target, String name, Class<?> parameter, Object argument) throws Exception {
    return (target instanceof Class ? (Class<?>) target : target.getClass()).getMethod(name, parameter).invoke(target, argument);
  }
}
