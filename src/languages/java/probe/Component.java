package testloop.probe;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The source's class, built around stubs as generator/app/component.ts plans it. */
final class Component {
  private static final int MOST_PROPERTIES = 6;

  /** Null unless it has routes. */
  final Web web;
  private final Manifest manifest;
  private final Json plan;
  private final Map<Json, Object> stubs = new java.util.IdentityHashMap<>();
  private final List<Stub.Slot> slots = new ArrayList<>();

  Component(Manifest manifest, Json plan) throws ReflectiveOperationException {
    this.manifest = manifest;
    this.plan = plan;
    for (Json slot : plan.<Json>list("slots")) slots.add(new Stub.Slot(slot, manifest.callee(slot.number("number"))));
    for (Json part : plan.<Json>list("parts")) {
      if (part.containsKey("value")) continue;
      Stub stub = new Stub();
      for (Stub.Slot slot : slots) if (slot.data.text("part").equals(part.text("name"))) stub.slots.add(slot);
      stubs.put(part, stub.as(manifest.type(part.text("type")).raw, manifest.loader));
    }
    web = plan.containsKey("web") ? new Web(manifest, plan.object("web"), build(new Decoder(manifest))) : null;
  }

  /** A new instance, whose stubs do what the case's record of callbacks says. */
  Object arrange(Json record, Decoder decoder) throws ReflectiveOperationException {
    Map<Object, Json> behaviours = new HashMap<>();
    for (List<Object> field : record.<List<Object>>list("fields")) behaviours.put(field.get(0), (Json) field.get(1));
    for (Stub.Slot slot : slots) slot.behaviour = null;
    Object made = build(decoder);
    for (Stub.Slot slot : slots) {
      slot.calls.clear();
      slot.behaviour = behaviours.get(slot.data.text("name"));
      slot.answer = slot.behaviour == null ? null : answerOf(slot, decoder);
    }
    return made;
  }

  private Object answerOf(Stub.Slot slot, Decoder decoder) throws ReflectiveOperationException {
    String does = slot.behaviour.text("does");
    if (does.equals("returns")) return decoder.decode(slot.behaviour.object("value"), slot.callee.returns);
    if (!does.equals("throws")) return null;
    Json failure = slot.data.object("failure");
    Class<?> type = manifest.type(failure.text("type")).raw;
    return failure.is("takesText") ? Reflect.make(type, "unavailable") : Reflect.make(type);
  }

  private Object build(Decoder decoder) throws ReflectiveOperationException {
    List<Object> args = new ArrayList<>();
    List<Json> parts = plan.list("parts");
    for (Json part : parts) if (!part.containsKey("fieldOf")) args.add(valueOf(part, decoder));
    Object made = manifest.callee(plan.number("constructor")).call(null, args.toArray());
    for (Json part : parts.subList(args.size(), parts.size())) {
      Field field = manifest.type(part.text("fieldOf")).raw.getDeclaredField(part.text("name"));
      field.setAccessible(true);
      field.set(made, valueOf(part, decoder));
    }
    return made;
  }

  private Object valueOf(Json part, Decoder decoder) throws ReflectiveOperationException {
    if (stubs.containsKey(part)) return stubs.get(part);
    return decoder.decode(part.object("value"), manifest.type(part.text("type")));
  }

  /** The stub that was told to return or throw this very object, or null. */
  Stub.Slot sourceOf(Object value) {
    for (Stub.Slot slot : slots) if (value != null && slot.answer == value && !slot.calls.isEmpty()) return slot;
    return null;
  }

  /** For each method that was called: its arguments, where they can be spelled and were the same each time. */
  Json arguments() {
    Json all = new Json();
    for (Stub.Slot slot : slots) if (!slot.calls.isEmpty()) all.with(slot.data.text("name"), steadyArguments(slot));
    return all;
  }

  private List<Json> steadyArguments(Stub.Slot slot) {
    List<Json> args = new ArrayList<>();
    for (int at = 0; at < slot.callee.params.size(); at++) {
      Object first = slot.calls.get(0)[at];
      Json literal = first != null && first.getClass().isArray() ? null : manifest.literals.of(first);
      for (Object[] call : slot.calls) if (literal != null && !literal.equals(manifest.literals.of(call[at]))) literal = null;
      args.add(literal == null ? Json.of("t", "opaque", "type", "") : literal);
    }
    return args;
  }

  /** A fact for each method that changes something: a record of `times`, and of arguments such as `0.getName()`. */
  List<Json> calls(int step) {
    List<Json> facts = new ArrayList<>();
    for (Stub.Slot slot : slots) {
      if (!slot.data.is("changes")) continue;
      List<Object> fields = new ArrayList<>();
      fields.add(List.of("times", Literals.scalar(slot.calls.size())));
      List<Json> args = slot.calls.isEmpty() ? List.of() : steadyArguments(slot);
      for (int at = 0; at < args.size(); at++) {
        if (args.get(at).text("t").equals("opaque")) addProperties(slot, at, fields);
        else fields.add(List.of(String.valueOf(at), args.get(at)));
      }
      facts.add(Json.of("step", step, "about", "calls", "index", slots.indexOf(slot), "path", List.of())
          .with("value", Json.of("t", "record", "fields", fields)).with("weak", slot.calls.isEmpty()));
    }
    return facts;
  }

  /** Of the last call, which is the one that a captor gives. */
  private void addProperties(Stub.Slot slot, int at, List<Object> fields) {
    Object arg = slot.calls.get(slot.calls.size() - 1)[at];
    int room = MOST_PROPERTIES;
    for (Json fact : new Observer(manifest, Map.of(), Json.of("about", "calls")).read(arg, slot.callee.params.get(at))) {
      List<String> path = fact.list("path");
      if (path.isEmpty() || path.contains("toString()") || Observer.isBlank(List.of(fact)) || room-- <= 0) continue;
      fields.add(List.of(at + "." + String.join(".", path).replace(".[", "["), fact.get("value")));
    }
  }
}
