package testloop.lab;

import java.io.File;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Bench ENGINE. Runs one module's tests for the lab: traces them, then tries candidates on them. */
public final class Bench {
  /** A candidate's copy of a method doubles its frames. */
  private static final int STACK_BYTES = 3 << 20;
  /** Where new classes cost a trial more than this, as a framework starts again, it takes the state that is there. */
  private static final int COSTLY_RENEWAL_MS = 400;

  private static volatile Tracing tracing;

  private final Watch watch = new Watch();
  private final List<File> folders = new ArrayList<>();
  private final Engine engine;
  private World world;
  private int costlyRenewals;

  private Bench(String engineName) throws ReflectiveOperationException {
    engine = (Engine) Class.forName("testloop.lab." + engineName).getDeclaredConstructor().newInstance();
  }

  public static void main(String[] args) {
    Runtime.getRuntime().addShutdownHook(new Thread(Bench::giveUp));
    Runnable serving = () -> {
      try {
        Deque<String> first = Wire.request();
        Bench bench = new Bench(args[0]);
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        for (Deque<String> request = first; request != null; request = Wire.request()) bench.serve(request);
      } catch (Exception | Error failure) {
        failure.printStackTrace();
      } finally {
        giveUp();
      }
    };
    new Thread(null, serving, "main", STACK_BYTES).start();
  }

  /** Ends the JVM, after a word on the test that is being traced. */
  static void giveUp() {
    try {
      if (tracing != null) tracing.abandon();
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private void serve(Deque<String> request) {
    String verb = request.remove();
    if (verb.equals("folders")) request.forEach(folder -> folders.add(new File(folder)));
    else if (verb.equals("trace")) trace(request);
    else attempt(request);
    Wire.reply("done");
  }

  /** Takes a class, and the keys of its tests that have run before a crash. */
  private void trace(Deque<String> request) {
    if (world == null || world.overlay != null || Meter.loading > 0) renew(null);
    tracing = new Tracing(watch);
    try {
      Class<?> owner = world.loadClass(request.remove());
      List<String> rest = request.isEmpty() ? null : engine.keysOf(owner);
      if (rest != null) rest.removeIf(key -> request.stream().anyMatch(done -> done.startsWith(key)));
      if (rest == null || !rest.isEmpty()) engine.run(owner, rest, tracing);
    } catch (Exception | Error crash) {
      // The JUnit Platform lets a lack of memory end the whole run.
      tracing.abandon();
    }
    tracing = null;
    watch.allow(null);
  }

  private void attempt(Deque<String> request) {
    String overlay = request.remove();
    int candidate = Wire.number(request);
    int host = Wire.number(request);
    boolean isSame = world != null && overlay.equals(world.overlay);
    boolean isUsable = isSame && !world.isSpoiled && !world.hasLoadedThrough(host) && (costlyRenewals > 2 || !world.statics.haveChanged());
    if (!isUsable) renew(overlay);
    Meter.activate(candidate, host);
    Attempt attempt = new Attempt(watch, request, !isUsable);
    attempt.run(engine, world);
    Meter.activate(0, 0);
    if (isSame && !isUsable) costlyRenewals = attempt.setUpMs > COSTLY_RENEWAL_MS ? costlyRenewals + 1 : 0;
    world.isSpoiled = Meter.loading > 0 || world.hasLoadedThrough(host);
  }

  private void renew(String overlay) {
    Meter.world = world = new World(folders, overlay, world);
    Meter.loading = 0;
    Thread.currentThread().setContextClassLoader(world);
  }
}
