import type { Value } from "../../../model/value.ts";

/** The `type` of the record that holds a call's keyword arguments. */
export const KEYWORDS = "**";
export const CALLBACK_ERROR = "callback failed";
/** Classes whose leading arguments are written without their names. */
const POSITIONAL = /^(year|month|day|hour|minute|second|offset|initial_value|initial_bytes)$/;

/** The parts of a value that only the test around it can name. */
export interface Naming {
  /** The local name of `module:Name`, which is imported for it. */
  use(qualified: string): string;
  step(id: number): string;
  /** The variable of a recording callback, or undefined where nothing looks at it. */
  recorder(hint: string): string | undefined;
  /** The code for a value that is not spelled out in place, such as a stub. */
  standIn?(value: Value, hint: string): string | undefined;
}

export function quoted(text: string, prefix = ""): string {
  const quote = text.includes('"') && !text.includes("'") ? "'" : '"';
  const unsafe = prefix === "b" ? /[\\"']|[^ -~]/gu : /[\\"']|[^ \p{L}\p{N}\p{P}\p{S}]/gu;
  const body = text.replace(unsafe, (character) => {
    if (character === '"' || character === "'") return character === quote ? `\\${character}` : character;
    const short = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" }[character];
    const code = character.codePointAt(0) ?? 0;
    const [mark, width] = code < 256 ? (["x", 2] as const) : code < 0x10000 ? (["u", 4] as const) : (["U", 8] as const);
    return short ?? (prefix === "b" && code > 255 ? "?" : `\\${mark}${code.toString(16).padStart(width, "0")}`);
  });
  return prefix + quote + body + quote;
}

/** The expression that builds what the probe's `decode` built. `hint` is the name of the parameter or field. */
export function spell(value: Value, naming: Naming, hint = "callback"): string {
  const inner = (child: Value): string => spell(child, naming, hint);
  const standIn = naming.standIn?.(value, hint);
  if (standIn !== undefined) return standIn;
  switch (value.t) {
    case "unit":
    case "null":
    case "opaque":
      return "None";
    case "bool":
      return value.v ? "True" : "False";
    case "int":
      return /^-?\d{7,}$/.test(value.v) ? value.v.replace(/\B(?=(\d{3})+$)/g, "_") : value.v;
    case "float":
      if (/^-?(NaN|Infinity)$/.test(value.v)) return `float("${value.v.replace("inity", "").toLowerCase()}")`;
      return /[.e]/.test(value.v) ? value.v : `${value.v}.0`;
    case "str": {
      const run = /^(.*?)(.)\2{23,}$/su.exec(value.v);
      if (!run?.[2]) return quoted(value.v);
      return `${run[1] ? `${quoted(run[1])} + ` : ""}${quoted(run[2])} * ${[...value.v].length - [...(run[1] ?? "")].length}`;
    }
    case "list":
      return container(value.type, value.items.map(inner));
    case "map":
      return `{${value.entries.map(([key, item]) => `${inner(key)}: ${inner(item)}`).join(", ")}}`;
    case "record":
      return record(value, naming);
    case "variant":
      return `${naming.use(value.type)}.${value.name}`;
    case "native":
      return `${value.type === "re:compile" ? `${naming.use("re:")}.compile` : naming.use(value.type)}(${quoted(value.v)})`;
    case "ref":
      return naming.step(value.step);
    case "callback":
      return callback(value, naming, hint);
  }
}

function container(type: string | undefined, items: string[]): string {
  const listed = items.join(", ");
  if (type === "tuple") return `(${listed}${items.length === 1 ? "," : ""})`;
  if (type === undefined) return `[${listed}]`;
  return items.length === 0 ? `${type}()` : type === "set" ? `{${listed}}` : `${type}({${listed}})`;
}

function record({ type, fields }: Value & { t: "record" }, naming: Naming): string {
  const [[, first] = []] = fields;
  if (type === "bytes") return quoted(first?.t === "str" ? first.v : "", "b");
  const spelled = fields.map(([name, field]) => [name, spell(field, naming, name)] as const);
  if (type === undefined) return `{${spelled.map(([name, field]) => `${quoted(name)}: ${field}`).join(", ")}}`;
  const args = spelled.map(([name, field]) =>
    /^(datetime|io):/.test(type) && POSITIONAL.test(name) ? field : `${name}=${field}`,
  );
  return type === KEYWORDS ? args.join(", ") : `${naming.use(type)}(${args.join(", ")})`;
}

function callback(value: Value & { t: "callback" }, naming: Naming, hint: string): string {
  // What a callback returns is built anew on each call, so recorders inside it are not followed.
  const constant = value.value && spell(value.value, { ...naming, recorder: () => undefined });
  switch (value.does) {
    case "records":
      return naming.recorder(hint) ?? `${naming.use("unittest.mock:Mock")}(return_value=None)`;
    case "returns":
      return `lambda *_: ${constant}`;
    case "returns-first":
      return "lambda value, *_: value";
    case "adds":
      return "lambda a, b: a + b";
    case "subtracts":
      return "lambda a, b: a - b";
    case "exceeds":
      return `lambda value: value > ${constant}`;
    case "throws":
      return `${naming.use("unittest.mock:Mock")}(side_effect=RuntimeError(${quoted(CALLBACK_ERROR)}))`;
  }
}
