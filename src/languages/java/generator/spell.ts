import type { Value } from "../../../model/value.ts";
import type { Catalogue } from "./catalogue.ts";
import type { Member } from "./description.ts";
import { containerFor, FROM_TEXT, NATIVES } from "./library.ts";
import { numberOf, quote } from "./literals.ts";
import { ADD, PAGE, PROPERTIES, THEN } from "./shapes.ts";
import { argOf, isArray, isPrimitive, OBJECT, OPTIONAL, rawOf, STRING, unboxed } from "./types.ts";

/** A value that the probe saw. `as` is its own type or kind of collection, and `held` the declared type. */
export type Seen = Value & { as?: string; held?: string };

/** The test that a value is written into. */
export interface Scope {
  catalogue: Catalogue;
  level: number;
  /** The code changes a collection that it is given. */
  needsMutable: boolean;
  /** A type as this file can name it. */
  type(type: string): string;
  step(id: number): string;
  /** Adds a variable before the current statement, and returns its name. */
  declare(type: string, code: string, name?: string): string;
  add(statement: string): void;
  /** A name that no variable has, for a lambda's parameter. */
  spare(name: string): string;
  /** Hears of each member that is called. */
  calls(member: Member): void;
  /** A new list, for a lambda to record its calls in. */
  recorder(): string;
}

const STANDARD_CHARSETS = /^(?:UTF-8|US-ASCII|ISO-8859-1|UTF-16(?:BE|LE)?)$/;

/** An expression of that type. probe/Decoder.java makes the same value. */
export function spell(value: Seen, declared: string, scope: Scope, name?: string): string {
  const type = value.as ?? declared;
  switch (value.t) {
    case "bool":
      return String(value.v);
    case "int":
    case "float":
      return number(value, type, scope);
    case "str":
      return text(value.v, type, scope);
    case "list":
      if (value.items.length === 0 && isArray(type)) return `new ${scope.type(rawOf(type)).replace("[]", "[0]")}`;
      return isArray(type)
        ? `new ${scope.type(rawOf(type))} ${items(value, type, scope)}`
        : collection(value.items, type, scope);
    case "map":
      return map(value.entries, type, scope, name);
    case "native":
      return native(value.type, value.v, scope);
    case "variant":
      return variant(value, type, scope);
    case "callback":
      return lambda(value, type, scope);
    case "ref":
      return scope.step(value.step);
    default:
      return "null";
  }
}

/** The arguments of a call, cast where another overload would take them. */
export function argumentsFor(
  member: Member,
  args: readonly Value[],
  scope: Scope,
  spelled: (string | undefined)[] = [],
): string {
  scope.calls(member);
  return args
    .flatMap((arg, at) => {
      const type = member.params[at] ?? OBJECT;
      const isRest = member.isVarargs && at === args.length - 1;
      if (isRest && arg.t === "list" && !spelled[at] && (!member.isOverloaded || arg.items.length > 2))
        return arg.items.map((item) => spell(item, argOf(type), scope));
      const code = spelled[at] ?? spell(arg, type, scope);
      const isVague = arg.t === "null" || arg.t === "callback";
      const isExact = (arg.t === "list" && isArray(type)) || (arg.t === "str" && type === STRING);
      const isBoxed = unboxed(type) !== type && member.isOverloaded;
      const needsCast = isVague
        ? member.contested.includes(at) || (arg.t === "null" && (isRest || member.isGeneric))
        : !isExact && (isBoxed || member.narrower.includes(at));
      return needsCast ? `(${scope.type(type)}) ${code.startsWith("-") ? `(${code})` : code}` : code;
    })
    .join(", ");
}

/** A call of a constructor or static method, or of a method on `receiver`. */
export function callOf(member: Member, args: string, scope: Scope, receiver?: string): string {
  if (member.kind === "constructor")
    return `new ${scope.type(member.owner)}${member.returns.includes("<") ? "<>" : ""}(${args})`;
  return `${receiver ?? scope.type(member.owner)}.${member.name}(${args})`;
}

function number({ t, v }: Value & { t: "int" | "float" }, type: string, scope: Scope): string {
  if (type in NATIVES) return native(type, v, scope);
  return numberOf(v, isPrimitive(unboxed(type)) ? type : t === "int" ? "int" : "double");
}

function text(content: string, type: string, scope: Scope): string {
  if (unboxed(type) === "char") return quote(content, "'");
  if (content === "" && isArray(type)) return `new ${argOf(type)}[0]`;
  return (FROM_TEXT[rawOf(type)] ?? "%").replace(/<([\w.]+)>|[%@]/g, (mark, name) => {
    if (name) return scope.type(name);
    return quote(content) + (mark === "@" ? `.getBytes(${native("java.nio.charset.Charset", "UTF-8", scope)})` : "");
  });
}

function items(list: Value & { t: "list" }, type: string, scope: Scope): string {
  const inner = argOf(type);
  const all = list.items.map((item) => {
    if (item.t === "list" && isArray(inner)) return items(item, inner, scope);
    return item.t === "int" && isPrimitive(inner) ? numberOf(item.v, inner, true) : spell(item, inner, scope);
  });
  return `{${all.join(", ")}}`;
}

function collection(values: readonly Value[], type: string, scope: Scope): string {
  const util = (name: string): string => scope.type(`java.util.${name}`);
  const all = values.map((item) => spell(item, argOf(type), scope));
  const isModern = scope.level >= 9 && values.every(({ t }) => t !== "null");
  const raw = rawOf(type);
  // Before Java 8, an argument's type is not inferred from its parameter.
  const needsWitness = (scope.level < 8 && type.includes("<")) || isArray(argOf(type));
  const witness = needsWitness ? `<${scope.type(argOf(type))}>` : "";
  const older = ["emptyList", "singletonList"][all.length];
  const factory = isModern
    ? `${util("List")}.${witness}of`
    : older
      ? `${util("Collections")}.${witness}${older}`
      : `${util("Arrays")}.${witness}asList`;
  const list = `${factory}(${all.join(", ")})`;
  if (type === "Set" && isModern) return `${util("Set")}.of(${all.join(", ")})`;
  if (type === "List" || type === "Collection") return list;
  if (raw.endsWith(".Stream")) return `${scope.type(raw)}.of(${all.join(", ")})`;
  const container = containerFor(type) ?? "HashSet";
  const isFixed = container === "ArrayList" && !raw.endsWith(container) && !scope.needsMutable;
  const made = isFixed ? list : `new ${util(container)}${witness || "<>"}(${all.length > 0 ? list : ""})`;
  return raw.endsWith(".Iterator") ? `${made}.iterator()` : made;
}

function map(entries: readonly [Value, Value][], type: string, scope: Scope, called = "map"): string {
  const pairs = entries.map((entry) => entry.map((part, at) => spell(part, argOf(type, at), scope)).join(", "));
  const isExpected = containerFor(type) === undefined;
  const isFixed = isExpected || (rawOf(type) === "java.util.Map" && !scope.needsMutable && scope.level >= 8);
  // The order of Map.of changes from run to run, which only a comparison does not mind.
  if (isFixed && scope.level >= 9 && (isExpected || pairs.length < 2) && entries.flat().every(({ t }) => t !== "null"))
    return `${scope.type("java.util.Map")}.of(${pairs.join(", ")})`;
  if (isFixed && pairs.length < 2)
    return `${scope.type("java.util.Collections")}.${pairs.length === 0 ? "emptyMap" : "singletonMap"}(${pairs.join("")})`;
  const [key, value] = [0, 1].map((at) => argOf(type, at));
  const held = isExpected ? "java.util.Map" : rawOf(type);
  const code = `new ${scope.type(`java.util.${containerFor(type) ?? "HashMap"}`)}<>()`;
  const name = scope.declare(`${held}<${key},${value}>`, code, isExpected ? "expected" : called);
  for (const pair of pairs) scope.add(`${name}.put(${pair});`);
  return name;
}

function native(type: string, content: string, scope: Scope): string {
  if (type === "java.lang.Class") return `${scope.type(content)}.class`;
  if (type === "java.nio.charset.Charset" && STANDARD_CHARSETS.test(content))
    return `${scope.type("java.nio.charset.StandardCharsets")}.${content.replaceAll("-", "_")}`;
  const buffer = bufferFor(type);
  if (buffer) return `new ${scope.type(type)}(new ${scope.type(buffer)}())`;
  return (NATIVES[type]?.code ?? "").replace(/\bTs?\b|[%#]|<([\w.]+)>/g, (mark, other) =>
    mark === "%" ? quote(content) : mark === "#" ? content : scope.type(other ?? type + mark.slice(1)),
  );
}

/** What a printer of this type prints into. */
export function bufferFor(type: string): string | undefined {
  return { "java.io.PrintWriter": "java.io.StringWriter", "java.io.PrintStream": "java.io.ByteArrayOutputStream" }[
    type
  ];
}

export function memberOf({ name }: { name: string }, { shapes }: Catalogue): Member | undefined {
  return name.startsWith("#") ? shapes.members[Number(name.slice(1))] : undefined;
}

function variant(value: Value & { t: "variant" }, type: string, scope: Scope): string {
  const [first] = value.items;
  if (value.type === OPTIONAL)
    return `${scope.type(OPTIONAL)}.${value.name}(${first ? spell(first, argOf(type), scope) : ""})`;
  if (value.type === PROPERTIES) {
    const name = scope.declare(PROPERTIES, `new ${scope.type(PROPERTIES)}()`);
    for (const entry of first?.t === "map" ? first.entries : [])
      scope.add(`${name}.setProperty(${entry.map((part) => spell(part, STRING, scope)).join(", ")});`);
    return name;
  }
  if (value.type === PAGE && first?.t === "list")
    return `new ${scope.type(PAGE)}<>(${collection(first.items, `java.util.List<${argOf(type)}>`, scope)})`;
  if (value.name === THEN) return setUp(value, scope);
  const member = memberOf(value, scope.catalogue);
  if (!member) return `${scope.type(rawOf(value.type))}.${value.name}`;
  const receiver = member.kind === "method" && first ? spell(first, member.owner, scope) : undefined;
  return callOf(member, argumentsFor(member, value.items.slice(receiver ? 1 : 0), scope), scope, receiver);
}

/** A chain where each call returns the object, and else statements on a variable. */
function setUp({ type, items: [made, list] }: Value & { t: "variant" }, scope: Scope): string {
  let code = spell(made as Value, type, scope);
  let name: string | undefined;
  for (const call of list?.t === "list" ? list.items : []) {
    if (call.t !== "variant") continue;
    const [getter, item] = call.name === ADD ? call.items : [];
    const member = memberOf(getter?.t === "variant" ? getter : call, scope.catalogue);
    if (!member) continue;
    const isFluent = !item && rawOf(member.returns) === rawOf(type);
    // A diamond at the head of a chain would infer Object.
    if ((!isFluent || /^new [\w.]+<>/.test(code)) && code !== name) code = name = scope.declare(type, code);
    const next = callOf(member, argumentsFor(member, item ? [] : call.items, scope), scope, code);
    if (isFluent) code = next;
    else if (item) scope.add(`${next}.add(${spell(item, argOf(member.returns), scope)});`);
    else scope.add(`${next};`);
  }
  return code;
}

function lambda({ does, value }: Value & { t: "callback" }, type: string, scope: Scope): string {
  const method = scope.catalogue.description.types[type]?.lambda;
  if (!method) return "a lambda";
  const names = method.params.map((_, at) => scope.spare(String.fromCharCode(97 + at)));
  const [a, b] = names;
  const recorded = (): string =>
    names.length > 1 ? `${scope.type("java.util.Arrays")}.asList(${names.join(", ")})` : (a ?? '"called"');
  const body = {
    records: () => `${scope.recorder()}.add(${recorded()})`,
    returns: () => spell(value as Value, method.returns, scope),
    "returns-first": () => `${a}`,
    adds: () => `${a} + ${b}`,
    subtracts: () => `${a}.compareTo(${b})`,
    exceeds: () => `${a}${method.params[0] === STRING ? ".length()" : ""} > ${value?.t === "float" ? value.v : 0}`,
    throws: () => 'throw new IllegalStateException("callback failed");',
  }[does]();
  if (scope.level >= 8)
    return `${names.length === 1 ? a : `(${names.join(", ")})`} -> ${does === "throws" ? `{ ${body} }` : body}`;
  const params = method.params.map((param, at) => `${scope.type(param)} ${names[at]}`).join(", ");
  const statement = does === "throws" ? body : `${method.returns === "void" ? "" : "return "}${body};`;
  const head = `public ${scope.type(method.returns)} ${method.name}(${params})`;
  return `new ${scope.type(type.replace(/\? \w+ /g, ""))}() {\n\t@Override\n\t${head} {\n\t\t${statement}\n\t}\n}`;
}
