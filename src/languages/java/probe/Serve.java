package testloop.probe;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import testloop.runtime.Run;

/** Speaks the probe protocol: a line of requests in, a marked line for each out. */
public final class Serve {
  private static final String MARK = "\u001etestloop:";
  private static final List<Locale> LOCALES = List.of(Locale.US, Locale.GERMANY, Locale.forLanguageTag("tr-TR"));

  private final OutputStream out = new FileOutputStream(FileDescriptor.out);
  private Manifest manifest;
  private Statics statics;

  public static void main(String[] args) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    System.setIn(InputStream.nullInputStream());
    System.setOut(new PrintStream(OutputStream.nullOutputStream()));
    enterWorld(Integer.parseInt(System.getenv("TESTLOOP_PROBE_WORLD")));
    Serve server = new Serve();
    if (server.greet((Json) Json.parse(Files.readString(Path.of(args[0]))))) {
      System.setErr(System.out);
      new Watchdog(Thread.currentThread()).start();
      for (String line; (line = in.readLine()) != null; ) {
        for (Object request : (List<?>) Json.parse(line)) server.send(server.answer((Json) request));
      }
    }
    Runtime.getRuntime().halt(0);
  }

  private static void enterWorld(int world) {
    Locale.setDefault(LOCALES.get(world));
    // A JVM deals out the same identity hashes on every run.
    for (int spent = 0; spent < world * 7; spent++) new Object().hashCode();
  }

  private boolean greet(Json data) throws Exception {
    Run.setUp(data.number("points"), data.is("allowsEffects"));
    Run.begin(-1, false);
    Json failure = null;
    try {
      if (data.containsKey("component")) new Pulse(() -> send(Json.of("loading", true))).start();
      load(data);
      warmUp();
    } catch (Error | ReflectiveOperationException thrown) {
      String kind = data.containsKey("component") ? "setup" : "crash";
      failure = Json.of("kind", kind, "detail", Errors.describe(thrown.getCause() == null ? thrown : thrown.getCause()));
    }
    Pulse.hasStarted = true;
    if (Run.obstacle != null) failure = obstacle();
    List<Integer> hits = new ArrayList<>();
    for (List<Integer> hit : hits()) hits.add(hit.get(0));
    send(failure == null ? Json.of("entries", data.get("entries"), "hits", hits) : Json.of("failed", failure));
    return failure == null;
  }

  private void load(Json data) throws Exception {
    manifest = new Manifest(data);
    for (Class<?> type : manifest.own) Class.forName(type.getName(), true, manifest.loader);
    if (data.containsKey("component")) {
      Thread.currentThread().setContextClassLoader(manifest.loader);
      manifest.component = new Component(manifest, data.object("component"));
    }
    statics = new Statics(manifest.own);
  }

  /** Loading has more time than a case has, so what every first case would load is loaded now. */
  private void warmUp() {
    for (Class<?> type : manifest.own) manifest.getters.of(type);
    Observer observer = new Observer(manifest, Map.of(), Json.of("about", "result"));
    observer.read(List.of(Map.of("a", 1.5), Map.entry("b", 1)), new Ty(List.class));
    Errors.isCrash(new IllegalStateException("warm"), List.of());
    new Execution(manifest, statics, new Json()).run();
  }

  private Json answer(Json request) throws Exception {
    Run.begin(-1, false);
    if (Run.isSpoiled) load(manifest.data);
    if (request.is("fresh")) statics.restore();
    Run.begin(request.number("mutant"), request.is("hints"));
    Watchdog.begin();
    Execution execution = new Execution(manifest, statics, request);
    Json answer = execution.run();
    if (Run.readsClock && Run.volatileRead == null && !answer.list("facts").isEmpty() && Run.obstacle == null) {
      if (!Dates.settle(answer, () -> again(request))) Run.volatileRead = "the clock";
    }
    Watchdog.end();
    if (Watchdog.hasInterrupted()) {
      answer.with("obstacle", Json.of("kind", "waits", "detail", "waits for another thread", "slow", true));
    }
    if (Run.obstacle != null) answer.with("obstacle", obstacle());
    Json found = answer.object("obstacle");
    if (found != null && execution.isGivenItself && found.text("kind").equals("hang")) {
      found.with("kind", "waits").with("detail", "does not finish on an object that holds itself");
    }
    return answer.with("hits", hits()).with("hints", hints()).with("volatile", Run.volatileRead);
  }

  private Json again(Json request) {
    Run.begin(request.number("mutant"), request.is("hints"));
    return new Execution(manifest, statics, request).run();
  }

  private static Json obstacle() {
    return Json.of("kind", Run.obstacle.kind, "detail", Run.obstacle.detail, "point", Run.obstacle.point);
  }

  private static List<List<Integer>> hits() {
    List<List<Integer>> hits = new ArrayList<>();
    for (int point = 0; point < Run.hits.length; point++) {
      if (Run.hits[point] > 0) hits.add(List.of(point, Run.hits[point]));
    }
    return hits;
  }

  private static List<Json> hints() {
    List<Json> hints = new ArrayList<>();
    for (Object[] hint : Run.hints) {
      if (hint[0].equals("sought")) hints.add(Json.of("sought", hint[1], "within", hint[2]));
      else if (hint[0].equals("regex")) hints.add(Json.of("regex", hint[1], "flags", hint[2], "on", hint[3]));
      else hints.add(Json.of("compared", List.of(operand(hint[1]), operand(hint[2]))));
    }
    return hints;
  }

  /** Spelled as the search spells its inputs, since it looks for the operand among them. */
  private static Json operand(Object value) {
    String kind = value instanceof Long ? "int" : value instanceof Double ? "float" : "str";
    String text = value.toString();
    return Json.of("t", kind, "v", kind.equals("float") && text.endsWith(".0")
        ? text.substring(0, text.length() - 2) : text);
  }

  private synchronized void send(Json message) throws IOException {
    out.write((MARK + Json.print(message) + "\n").getBytes(StandardCharsets.US_ASCII));
  }
}
