package testloop.launch;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.tools.ToolProvider;

/**
 * Launch FOLDER 4|5 maven|gradle. Compiles and runs what the folder's lists name, and writes a JUnit report there that
 * names tests as the build tool would. JUnit is the project's own, so it is reached by reflection.
 */
public final class Launch {
  private static final String PLATFORM = "org.junit.platform.";

  private final ClassLoader loader;
  private final boolean isGradle;
  private final StringBuffer cases = new StringBuffer();

  private Launch(ClassLoader loader, boolean isGradle) {
    this.loader = loader;
    this.isGradle = isGradle;
  }

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    for (String list : List.of("main-options", "test-options")) {
      String[] options = Files.readAllLines(folder.resolve(list)).toArray(new String[0]);
      if (ToolProvider.getSystemJavaCompiler().run(null, null, null, options) != 0) System.exit(1);
    }
    List<URL> urls = new ArrayList<>();
    for (String path : Files.readAllLines(folder.resolve("class-path"))) urls.add(Path.of(path).toUri().toURL());
    ClassLoader loader = new URLClassLoader(urls.toArray(new URL[0]));
    Thread.currentThread().setContextClassLoader(loader);
    Launch launch = new Launch(loader, args[2].equals("gradle"));
    List<String> names = Files.readAllLines(folder.resolve("test-classes"));
    if (args[1].equals("5")) launch.runPlatform(names);
    else for (String name : names) launch.runJUnit4(name);
    Files.writeString(folder.resolve("TEST-direct.xml"), "<testsuite name=\"direct\">\n" + launch.cases + "</testsuite>\n");
    // Tests may have left threads behind.
    System.exit(0);
  }

  private void runPlatform(List<String> names) throws Exception {
    Class<?> selectors = loader.loadClass(PLATFORM + "engine.discovery.DiscoverySelectors");
    List<Object> selected = new ArrayList<>();
    for (String name : names) selected.add(selectors.getMethod("selectClass", String.class).invoke(null, name));
    Class<?> builders = loader.loadClass(PLATFORM + "launcher.core.LauncherDiscoveryRequestBuilder");
    Object builder = builders.getMethod("selectors", List.class).invoke(builders.getMethod("request").invoke(null), selected);
    Class<?> listening = loader.loadClass(PLATFORM + "launcher.TestExecutionListener");
    Object[] listeners = (Object[]) Array.newInstance(listening, 1);
    InvocationHandler listener = (self, method, args) -> {
      if (method.getDeclaringClass() == Object.class) return method.invoke(this, args);
      if (method.getName().equals("executionFinished")) finished(args[0], args[1]);
      return null;
    };
    listeners[0] = Proxy.newProxyInstance(loader, new Class<?>[] {listening}, listener);
    Object launcher = loader.loadClass(PLATFORM + "launcher.core.LauncherFactory").getMethod("create").invoke(null);
    loader.loadClass(PLATFORM + "launcher.Launcher")
        .getMethod("execute", loader.loadClass(PLATFORM + "launcher.LauncherDiscoveryRequest"), listeners.getClass())
        .invoke(launcher, get(builder, "build"), listeners);
  }

  private void finished(Object test, Object result) throws Exception {
    String status = get(result, "getStatus").toString();
    if (!(Boolean) get(test, "isTest") && !status.equals("FAILED")) return;
    Object source = ((Optional<?>) get(test, "getSource")).orElse(null);
    boolean hasClass = source != null && source.getClass().getSimpleName().matches("(Class|Method)Source");
    String name = isGradle ? (String) get(test, "getDisplayName") : ((String) get(test, "getLegacyReportingName")).replaceFirst("\\(\\)$", "");
    Object cause = ((Optional<?>) get(result, "getThrowable")).orElse(null);
    report(hasClass ? get(source, "getClassName") : "", name, status.equals("ABORTED") ? "skipped" : "failure", cause);
  }

  private void runJUnit4(String name) throws Exception {
    Class<?> requests = loader.loadClass("org.junit.runner.Request");
    Object request = requests.getMethod("aClass", Class.class).invoke(null, loader.loadClass(name));
    Class<?> core = loader.loadClass("org.junit.runner.JUnitCore");
    Object runner = requests.getMethod("getRunner").invoke(request);
    Object whole = loader.loadClass("org.junit.runner.Runner").getMethod("getDescription").invoke(runner);
    Object result = core.getMethod("run", requests).invoke(core.getConstructor().newInstance(), request);
    Map<Object, Object> failures = new HashMap<>();
    for (Object failure : (List<?>) get(result, "getFailures")) failures.put(get(failure, "getDescription"), get(failure, "getException"));
    reportTree(whole, failures);
  }

  /** The tests below a class that failed as a whole have not run. */
  private void reportTree(Object description, Map<Object, Object> failures) throws Exception {
    Object cause = failures.get(description);
    if (cause == null && !(Boolean) get(description, "isTest")) {
      for (Object child : (List<?>) get(description, "getChildren")) reportTree(child, failures);
      return;
    }
    Method annotation = description.getClass().getMethod("getAnnotation", Class.class);
    boolean isIgnored = annotation.invoke(description, loader.loadClass("org.junit.Ignore")) != null;
    report(get(description, "getClassName"), get(description, "getMethodName"), isIgnored ? "skipped" : "failure", isIgnored ? "ignored" : cause);
  }

  private void report(Object owner, Object name, String trouble, Object cause) {
    String inside = cause == null ? "" : "<" + trouble + " message=\"" + escaped(cause) + "\"/>";
    cases.append("<testcase classname=\"" + escaped(owner) + "\" name=\"" + escaped(name) + "\">" + inside + "</testcase>\n");
  }

  private static String escaped(Object text) {
    return String.valueOf(text).replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;").replaceAll("[\\p{Cntrl}\\p{Cs}\\p{Cn}]", " ");
  }

  private static Object get(Object target, String getter) throws Exception {
    return target.getClass().getMethod(getter).invoke(target);
  }
}
