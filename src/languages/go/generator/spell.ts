import type { Value } from "../../../model/value.ts";
import {
  type Description,
  infoOf,
  isChar,
  paramFor,
  type Signature,
  type TypeInfo,
  type TypeKey,
} from "./description.ts";
import { FAILING_WRITER } from "./fakes.ts";
import { local, member, uncapitalised } from "./names.ts";
import { wireText } from "./wire.ts";

/** Bytes that are not UTF-8 travel as these private-use characters; see harness/protocol.go. */
const RAW_BYTES = 0xf700;
/** The capacity of a channel that the code is to fill. harness/decode.go agrees. */
const CHANNEL_ROOM = 16;
const ESCAPES: Record<string, string> = {
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\f": "\\f",
  "\v": "\\v",
  "\\": "\\\\",
};
const UNITS = Object.entries({ Hour: 36e11, Minute: 6e10, Second: 1e9, Millisecond: 1e6 });
const DEFAULT_TYPES = new Set(["bool", "int", "float64", "string", "rune"]);
/** The variants that are pointers already. */
const POINTERS = new Set(["buffer", "utc", "zone"]);
const FORMULAS: Record<string, string> = {
  identity: "a",
  doubles: "a * 2",
  adds: "a + b",
  subtracts: "a - b",
  less: "a < b",
};

type Variant = Value & { t: "variant" };

/** Something that notes what the code does to it: the expression that reads it afterwards. */
export interface Recorder {
  read: string;
  type: TypeKey;
  label: string;
}

/** The test that a value is spelled in. */
export interface Scope {
  description: Description;
  step(id: number): string;
  /** Adds statements before the call, given a free variable's name, and returns that name. */
  declare(name: string, statements: (name: string) => string): string;
  record(recorder: Recorder): void;
  /** Code for a value that may differ between the rows of a table. */
  varying?(name: string, value: Value, type: TypeKey): string;
}

/** Modules before Go 1.18 do not know `any`. */
export function forVersion({ goVersion }: Description, type: TypeKey): string {
  return Number(goVersion.split(".")[1] ?? 16) >= 18 ? type : type.replace(/\bany\b/g, "interface{}");
}

function escaped(char: string, delimiter: string): string {
  const code = char.codePointAt(0) ?? 0;
  const hex = (number: number, digits: number): string => number.toString(16).padStart(digits, "0");
  if (char === delimiter) return `\\${char}`;
  if (code >= RAW_BYTES + 0x80 && code <= RAW_BYTES + 0xff) return `\\x${hex(code - RAW_BYTES, 2)}`;
  if (char === " " || !/[\p{C}\p{Z}\p{M}\\\uFFFD]/u.test(char)) return char;
  if (code >= 0xd800 && code <= 0xdfff) return "\\ufffd";
  return (
    ESCAPES[char] ?? (code < 0x80 ? `\\x${hex(code, 2)}` : code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`)
  );
}

/** A character as a text of its own. As a byte, one beyond ASCII is not UTF-8. */
export function charText(code: number, basic: string | undefined): string {
  return String.fromCodePoint(basic === "byte" && code >= 0x80 && code <= 0xff ? RAW_BYTES + code : code);
}

export function quote(text: string): string {
  const isRaw = /["\\]/.test(text) && !/[`\p{C}\p{Z}\p{M}\uFFFD]/u.test(text.replaceAll(" ", ""));
  return isRaw ? `\`${text}\`` : `"${[...text].map((char) => escaped(char, '"')).join("")}"`;
}

/** A value where the context gives its type: an argument, a field, a cell of a table. */
export function spell(value: Value, type: TypeKey, scope: Scope): string {
  const info = infoOf(scope.description, type);
  const name = forVersion(scope.description, type);
  if (value.t === "null") return "nil";
  if (value.t === "ref") return scope.step(value.step);
  if (info.kind === "pointer" && !(value.t === "variant" && POINTERS.has(value.name))) {
    const inner = typed(value, info.elem ?? "", scope);
    return value.t === "record" || value.t === "list" || value.t === "map"
      ? `&${inner}`
      : `func() ${name} { v := ${inner}; return &v }()`;
  }
  const element = (item: Value, of: TypeKey | undefined): string =>
    elided(spell(item, of ?? "", scope), of ?? "", scope);
  switch (value.t) {
    case "bool":
      return String(value.v);
    case "int":
      return integer(value.v, type, info);
    case "float":
      return decimal(value.v, info, name);
    case "str":
      if (info.kind === "int") return `'${escaped(value.v, "'")}'`;
      return info.kind === "slice" ? `${name}(${quote(value.v)})` : (constantFor(info, value.v) ?? quote(value.v));
    case "list": {
      const items = info.kind === "array" ? value.items.slice(0, info.length ?? 0) : value.items;
      const isOctets = info.kind === "array" && isChar(infoOf(scope.description, info.elem));
      return `${name}{${items.map((item) => element(item, isOctets ? "int" : info.elem)).join(", ")}}`;
    }
    case "map":
      return `${name}{${value.entries.map(([key, item]) => `${element(key, info.key)}: ${element(item, info.elem)}`).join(", ")}}`;
    case "record": {
      if (info.kind === "map")
        return `${name}{${value.fields.map(([key, item]) => `${quote(key)}: ${element(item, info.elem)}`).join(", ")}}`;
      const typeOf = (field: string): TypeKey => info.fields?.find((slot) => slot.name === field)?.type ?? "";
      return `${name}{${value.fields.map(([field, inner]) => `${field}: ${spell(inner, typeOf(field), scope)}`).join(", ")}}`;
    }
    case "native":
      return moment(value.v);
    case "variant":
      return info.signature ? callback(value, info.signature, scope) : variant(value, type, scope);
    default:
      return "nil";
  }
}

/** A value that must carry its type itself, as on the right of `:=`. */
export function typed(value: Value, type: TypeKey, scope: Scope): string {
  const text = spell(value, type, scope);
  const info = infoOf(scope.description, type);
  const name = forVersion(scope.description, type);
  if (info.signature && info.name && text.startsWith("func(")) return `${name}(${text})`;
  if (text === "nil") return /^(\*|<-|func|chan)/.test(name) ? `(${name})(nil)` : `${name}(nil)`;
  if (!/^(-?\d|["'`]|true$|false$)/.test(text) || (text.includes(" * ") && info.kind === "int")) return text;
  if (type === "float64") return /[.e]/.test(text) ? text : `${text}.0`;
  const isImplied = info.kind === "interface" || (DEFAULT_TYPES.has(type) && (type !== "rune" || text.startsWith("'")));
  return isImplied ? text : `${name}(${text})`;
}

/** Inside a slice or a map, a literal need not repeat its type. */
function elided(text: string, type: TypeKey, { description }: Scope): string {
  const start = `${forVersion(description, type).replace(/^\*/, "&")}{`;
  return text.startsWith(start) ? text.slice(start.length - 1) : text;
}

function constantFor({ constants = [] }: TypeInfo, text: string): string | undefined {
  return constants.find(({ value }) => value.v === text)?.name;
}

function integer(text: string, type: TypeKey, info: TypeInfo): string {
  const number = Number(text);
  if (type === member("time", "Duration") && number !== 0 && Number.isSafeInteger(number)) {
    const [unit, size = 1] = UNITS.find(([, nanoseconds]) => number % nanoseconds === 0) ?? [];
    if (unit) return `${number === size ? "" : `${number / size} * `}${member("time", unit)}`;
  }
  const isShown = isChar(info) && number > 0 && number < (info.basic === "byte" ? 0x7f : 0xd800);
  return isShown ? `'${escaped(String.fromCodePoint(number), "'")}'` : (constantFor(info, text) ?? text);
}

function decimal(text: string, info: TypeInfo, name: string): string {
  const number = Number(text);
  if (Number.isFinite(number)) {
    const digits = String(number);
    return info.kind === "float" || /[.e]/.test(digits) ? digits : `${digits}.0`;
  }
  const special = Number.isNaN(number)
    ? `${member("math", "NaN")}()`
    : `${member("math", "Inf")}(${Math.sign(number)})`;
  return info.kind === "float" && name !== "float64" ? `${name}(${special})` : special;
}

function moment(text: string): string {
  const [year, month, day, hour, minute, second, fraction = ""] = text.match(/\d+/g) ?? [];
  const parts = [year, month, day, hour, minute, second, fraction.padEnd(9, "0")].map(Number);
  return `${member("time", "Date")}(${parts.join(", ")}, ${member("time", "UTC")})`;
}

/** The variants that are a call around one plain value, with that value's type. */
export function wrapperOf(value: Variant, type: TypeKey): [around: (inner: string) => string, of: TypeKey] | undefined {
  const reader = (inner: string): string => `${member("strings", "NewReader")}(${inner})`;
  switch (value.name) {
    case "reader":
      return [reader, "string"];
    case "closer":
      return [(inner) => `${member("io", "NopCloser")}(${reader(inner)})`, "string"];
    case "trickle":
      return [(inner) => `${member("testing/iotest", "OneByteReader")}(${reader(inner)})`, "string"];
    case "room":
      return [(inner) => `make(${type}, ${inner})`, "int"];
    default:
      return undefined;
  }
}

function variant(value: Variant, type: TypeKey, scope: Scope): string {
  const [first = { t: "null" }] = value.items;
  const info = infoOf(scope.description, type);
  const wrapper = wrapperOf(value, type);
  const sent = wireText(value);
  if (sent !== undefined) return quote(sent);
  if (wrapper) return wrapper[0](spell(first, wrapper[1], scope));
  if (value.name.startsWith("="))
    return spell({ t: info.kind === "string" ? "str" : "int", v: value.name.slice(1) }, type, scope);
  const background = `${member("context", "Background")}()`;
  switch (value.name) {
    case "as":
      return typed(first, value.type, scope);
    case "sentinel":
      return value.type;
    case "failing-reader":
      return `${member("testing/iotest", "ErrReader")}(${member("io", "ErrClosedPipe")})`;
    case "failing-writer":
      return `${local(FAILING_WRITER)}{}`;
    case "utc":
      return member("time", "UTC");
    case "zone":
      return `${member("time", "FixedZone")}("UTC+2", 2*60*60)`;
    case "background":
      return background;
    case "cancelled":
      return scope.declare("ctx", (name) => {
        const cancel = name.replace("ctx", "cancel");
        return `${name}, ${cancel} := ${member("context", "WithCancel")}(${background})\n${cancel}()`;
      });
    case "error":
      return `${member("errors", "New")}("boom")`;
    default:
      return recording(value, first, info, scope);
  }
}

function recording(value: Variant, first: Value, { elem = "" }: TypeInfo, scope: Scope): string {
  if (value.name === "buffer") {
    const out = scope.declare("out", (name) => `var ${name} ${member("bytes", "Buffer")}`);
    scope.record({ read: `${out}.String()`, type: "string", label: "output" });
    return `&${out}`;
  }
  if (value.name === "fake") {
    const { application } = scope.description;
    const role = application ? uncapitalised(value.type.replace(/^.*?\.fake|\d+$/g, "")) : "fake";
    const made = (application && scope.varying?.(role, first, value.type)) || spell(first, value.type, scope);
    const fake = scope.declare(role, (name) => `${name} := ${made}`);
    scope.record({ read: `${fake}.calls`, type: "[]string", label: application ? `${fake} calls` : "calls" });
    return fake;
  }
  if (value.name === "empty") {
    const channel = scope.declare("ch", (name) => `${name} := make(chan ${elem}, ${CHANNEL_ROOM})`);
    const read = `func() (sent []${elem}) {\nfor len(${channel}) > 0 {\nsent = append(sent, <-${channel})\n}\nreturn sent\n}()`;
    scope.record({ read, type: sliceOf(scope.description, elem), label: "sent" });
    return channel;
  }
  const items = first.t === "list" ? first.items.map((item) => spell(item, elem, scope)) : [];
  return scope.declare("ch", (name) =>
    [
      `${name} := make(chan ${elem}${items.length > 0 ? `, ${items.length}` : ""})`,
      ...items.map((item) => `${name} <- ${item}`),
      `close(${name})`,
    ].join("\n"),
  );
}

/** The type of a slice that only a test has. */
export function sliceOf({ types }: Description, elem: TypeKey): TypeKey {
  types[`[]${elem}`] ??= { kind: "slice", elem };
  return `[]${elem}`;
}

function callback(value: Variant, signature: Signature, scope: Scope): string {
  const { description } = scope;
  const { params, results, variadic } = signature;
  const given = value.items.map((item, index) =>
    spell(item, (value.name === "exceeds" ? params : results)[index]?.type ?? "", scope),
  );
  const formula = value.name === "exceeds" ? `a > ${given}` : FORMULAS[value.name];
  const body = results.length > 0 ? [`return ${formula ?? given.join(", ")}`] : [];
  const first = params[0]?.type ?? "";
  if (value.name === "records") {
    const calls = scope.declare("calls", (name) => `var ${name} []${forVersion(description, first)}`);
    scope.record({ read: calls, type: sliceOf(description, first), label: "calls" });
    body.unshift(`${calls} = append(${calls}, a)`);
  }
  if (value.name === "counts") {
    const calls = scope.declare("calls", (name) => `${name} := 0`);
    scope.record({ read: calls, type: "int", label: "calls" });
    body.unshift(`${calls}++`);
  }
  if (value.name === "fails-once") {
    const attempts = scope.declare("attempts", (name) => `${name} := 0`);
    scope.record({ read: attempts, type: "int", label: "attempts" });
    body.unshift(`if ${attempts}++; ${attempts} > 1 {\nreturn ${[...given.slice(0, -1), "nil"].join(", ")}\n}`);
  }
  const used = !formula && value.name !== "records" ? 0 : formula?.includes(" b") && !formula.includes("* ") ? 2 : 1;
  const list = params.map((_, index) => {
    const rest = variadic && index === params.length - 1 ? "..." : "";
    return `${used === 0 ? "" : index < used ? `${"ab"[index]} ` : "_ "}${rest}${paramFor(description, signature, index).type}`;
  });
  const head = forVersion(description, `func(${list.join(", ")}) (${results.map(({ type }) => type).join(", ")})`);
  return `${head.replace(/ \(\)$/, "")} { ${body.join("; ")} }`;
}
