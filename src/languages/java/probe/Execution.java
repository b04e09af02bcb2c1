package testloop.probe;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import testloop.runtime.Run;

/** One run of one case. */
final class Execution {
  private final Manifest manifest;
  private final Statics statics;
  private final Json request;
  private final Decoder decoder;
  private final boolean isBrief;
  private final List<Json> results = new ArrayList<>();
  private final List<Json> facts = new ArrayList<>();
  private Json obstacle;
  /** An object was passed to its own method, and so may hold itself. */
  boolean isGivenItself;

  /** A step whose receiver and arguments have been made. */
  private static final class Call {
    Json step;
    Json target;
    int id;
    Callee callee;
    Object receiver;
    Object[] args;
    Ty returns;
    /** Null unless the receiver is built around stubs. */
    Component component;
  }

  Execution(Manifest manifest, Statics statics, Json request) {
    this.manifest = manifest;
    this.statics = statics;
    this.request = request;
    decoder = new Decoder(manifest);
    isBrief = request.is("brief");
  }

  /** The answer's `steps`, `facts` and, where the runtime knows of none, `obstacle`. */
  Json run() {
    List<Json> steps = request.list("steps");
    try {
      for (int at = 0; at < steps.size() && Run.obstacle == null; at++) {
        if (!perform(prepare(steps.get(at)), at == steps.size() - 1)) break;
      }
      if (!isBrief && !results.isEmpty() && Run.obstacle == null) finish();
    } catch (ReflectiveOperationException | RuntimeException | Error unusable) {
      // An argument could not be made, so the case says nothing about the code.
      if (Run.obstacle == null) results.clear();
      facts.clear();
    }
    return Json.of("steps", results, "facts", facts, "obstacle", obstacle);
  }

  private Call prepare(Json step) throws ReflectiveOperationException {
    Call call = new Call();
    call.step = step;
    call.id = step.number("id");
    call.target = manifest.target(step.object("op").number("target"));
    call.returns = manifest.type(call.target.text("returns"));
    if (call.target.containsKey("member")) call.callee = manifest.callee(call.target.number("member"));
    if (step.containsKey("on")) call.receiver = decoder.result(step.number("on"), new Ty(call.callee.owner));
    if (call.target.is("isWired")) {
      // A test sets its stubs up once.
      if (request.list("steps").size() > 1) throw new Callback.Unusable();
      List<Json> args = step.list("args");
      call.component = manifest.component;
      call.receiver = call.component.arrange(args.get(args.size() - 1), decoder);
      if (call.target.containsKey("route")) return call;
    }
    call.args = decoder.all(step.list("args"), call.callee == null ? List.of(call.returns) : call.callee.params);
    for (Object arg : call.args) isGivenItself |= arg != null && arg == call.receiver;
    return call;
  }

  /** Says whether the case can go on. */
  private boolean perform(Call call, boolean isLast) throws ReflectiveOperationException {
    Json result = Json.of("id", call.id);
    results.add(result);
    if (call.target.containsKey("route")) return send(call, result);
    if (call.callee == null) {
      keep(call, call.args[0], result);
      return true;
    }
    boolean isTest = isLast && !isBrief;
    List<Json> before = isTest ? surroundings(call) : null;
    List<Object> shared = call.target.is("mayConfigure") ? statics.state() : null;
    Object value;
    try {
      value = call.callee.call(call.receiver, call.args);
    } catch (InvocationTargetException | LinkageError thrown) {
      result.with("raised", true);
      noteError(call, thrown instanceof LinkageError ? thrown : thrown.getCause());
      noteCalls(call, result);
      return false;
    }
    if (shared != null && !shared.equals(statics.state())) {
      obstruct("effect", "changes a static field that other tests share");
    }
    if (Run.obstacle != null || obstacle != null) return false;
    List<Json> drained = isLast ? observer(call, "result", null).drain(value, call.returns) : null;
    if (drained != null) facts.addAll(isBrief ? List.of() : drained);
    else if (!isBrief && call.returns.raw != void.class) noteResult(call, value, isLast);
    noteCalls(call, result);
    if (isTest) noteChanges(call, before);
    if (isLast && !(drained == null ? Literals.isBlank(value) : Observer.isBlank(drained))) reach(call, "resultPoint");
    if (call.component == null) keep(call, value, result);
    return true;
  }

  private boolean send(Call call, Json result) throws ReflectiveOperationException {
    Web web = call.component.web;
    try {
      Json response = web.perform(call.target.object("route"), call.step.<Json>list("args").get(0), call.receiver);
      if (!isBrief) facts.add(Json.of("step", call.id, "about", "result", "path", List.of(), "value", response));
      reach(call, web.wasRefused ? "refusalPoint" : "resultPoint");
    } catch (InvocationTargetException thrown) {
      result.with("raised", true);
      noteError(call, thrown.getCause());
    }
    noteCalls(call, result);
    return false;
  }

  private void noteCalls(Call call, Json result) {
    if (call.component == null || isBrief || Run.obstacle != null || obstacle != null) return;
    facts.addAll(call.component.calls(call.id));
    // The clock or randomness may have gone into an argument.
    result.with("stubbed", call.component.arguments()).with("isVolatile", Run.volatileRead != null || Run.readsClock);
  }

  /** See generator/points.ts. */
  private void reach(Call call, String which) {
    int point = call.target.number(which);
    if (point < 0) return;
    Run.hits[point]++;
    if (request.number("mutant") == point) {
      facts.removeIf(fact -> fact.text("about").equals("result") && fact.number("step") == call.id);
    }
  }

  private void keep(Call call, Object value, Json result) {
    if (value == null || call.returns.raw.isPrimitive() || !call.target.containsKey("makes")) return;
    boolean isKnown = false;
    for (Object known : decoder.results.values()) isKnown |= known == value;
    decoder.results.put(call.id, value);
    decoder.resultTypes.put(call.id, call.returns);
    if (isKnown || isBrief || request.containsKey("mutant")) return;
    result.with("type", call.target.get("makes"));
    if (manifest.isOwn(value)) result.with("offers", manifest.data.object("offers").get(call.target.text("makes")));
  }

  private void noteResult(Call call, Object value, boolean isLast) throws ReflectiveOperationException {
    if (!isLast && Literals.scalar(value) == null) return;
    Stub.Slot source = call.component == null ? null : call.component.sourceOf(value);
    List<Json> canned = source == null ? List.of() : observer(call, "result", null)
        .read(decoder.decode(source.behaviour.object("value"), source.callee.returns), call.returns);
    for (Json fact : observer(call, "result", null).read(value, call.returns)) {
      boolean isItself = value != null && value == call.receiver && fact.object("value").text("t").equals("ref");
      facts.add(isLast && !isItself && !canned.contains(fact) ? fact : fact.with("weak", true));
    }
  }

  /** What a call may change: its receiver and its arguments. */
  private List<Json> surroundings(Call call) {
    List<Json> seen = new ArrayList<>();
    if (call.receiver != null && call.component == null) {
      seen.addAll(observer(call, "receiver", null).read(call.receiver,
          decoder.resultTypes.get(call.step.number("on"))));
    }
    List<Json> given = call.step.list("args");
    for (int at = 0; at < call.args.length; at++) {
      Object arg = call.args[at];
      if (arg == call.receiver || Literals.scalar(arg) != null || arg instanceof Enum
          || given.get(at).text("t").equals("callback")) continue;
      seen.addAll(observer(call, "argument", at).read(arg, call.callee.params.get(at)));
    }
    return seen;
  }

  private void noteChanges(Call call, List<Json> before) {
    for (Json fact : surroundings(call)) facts.add(before.contains(fact) ? fact.with("weak", true) : fact);
    boolean isSilent = facts.stream().allMatch(fact -> fact.is("weak"));
    // That a check lets its input pass is all that there is to see of it.
    if (isSilent && call.target.is("isCheck")) {
      facts.add(Json.of("step", call.id, "about", "result", "path", List.of(), "value", Json.of("t", "unit")));
    }
  }

  private void noteError(Call call, Throwable thrown) {
    if (thrown instanceof Callback.Unusable) throw (Error) thrown;
    if (Run.obstacle != null) return;
    boolean isPassedOn = call.component != null && call.component.sourceOf(thrown) != null;
    if (thrown instanceof StackOverflowError) obstruct("hang", "does not finish: it recurses without end");
    else if (thrown instanceof OutOfMemoryError) obstruct("hang", "runs out of memory");
    else if (Errors.isCrash(thrown, call.target.list("documented"))) obstruct("crash", Errors.describe(thrown));
    else if (!isBrief) {
      facts.add(Json.of("step", call.id, "about", "error", "path", List.of(), "value", Errors.valueOf(thrown,
          manifest.sight), "weak", isPassedOn ? true : null));
    }
  }

  private void finish() {
    Json last = results.get(results.size() - 1);
    if (decoder.sawChange()) last.with("changesCollections", true);
    if (manifest.component != null && request.<Json>list("steps").stream()
        .anyMatch(step -> manifest.target(step.object("op").number("target")).is("isWired"))) return;
    int index = 0;
    for (Callback callback : decoder.callbacks) {
      if (callback.calls == null) continue;
      Json about =
          Json.of("step", last.get("id"), "about", "calls", "index", index++, "weak", callback.calls.isEmpty());
      facts.addAll(new Observer(manifest, decoder.results, about).read(callback.calls, new Ty(List.class)));
    }
  }

  private Observer observer(Call call, String about, Integer index) {
    return new Observer(manifest, decoder.results, Json.of("step", call.id, "about", about, "index", index));
  }

  private void obstruct(String kind, String detail) {
    obstacle = Json.of("kind", kind, "detail", detail, "point", Run.lastPoint);
  }
}
