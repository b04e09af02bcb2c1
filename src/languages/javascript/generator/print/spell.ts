import type { Value } from "../../../../model/value.ts";
import { CALLBACK_ERROR } from "../../spelling.ts";
import type { Doc, Style } from "./layout.ts";

/** The parts of a value that only the test around it can name. */
export interface Naming {
  style: Style;
  typed: boolean;
  step(id: number): string;
  enumeration(type: string): string;
  /** The list that a recording callback pushes to, or undefined where nothing looks at it. */
  recorder(hint: string): string | undefined;
}

/** A string literal. Whatever is invisible, or could end it, is escaped. */
export function quoted(text: string, preferred: Style["quote"]): string {
  const other = preferred === '"' ? "'" : '"';
  const quote = text.includes(preferred) && !text.includes(other) ? other : preferred;
  const body = text.replace(/[\\"']|[^ \p{L}\p{N}\p{P}\p{S}]/gu, (character) => {
    if (character === '"' || character === "'") return character === quote ? `\\${character}` : character;
    const short = JSON.stringify(character).slice(1, -1);
    if (short.length === 2 && short.startsWith("\\")) return short;
    return character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  });
  return quote + body + quote;
}

function isName(text: string): boolean {
  return /^[A-Za-z_$][\w$]*$/.test(text);
}

export function member(key: string | number, style: Style, optional = false): string {
  if (typeof key === "string" && isName(key)) return `${optional ? "?." : "."}${key}`;
  return `${optional ? "?." : ""}[${typeof key === "number" ? key : quoted(key, style.quote)}]`;
}

/** The expression that builds what the probe's `decode` built. `hint` is the name of the parameter or field. */
export function spell(value: Value, naming: Naming, hint = "callback"): Doc {
  const text = (raw: string): string => quoted(raw, naming.style.quote);
  const list = (items: Doc[]): Doc => ({ open: "[", items, close: "]" });
  const object = (fields: [string, Value][]): Doc => ({
    open: "{",
    items: fields.map(([name, field]) => [
      name === "__proto__" ? `[${text(name)}]` : isName(name) ? name : text(name),
      ": ",
      spell(field, naming, name),
    ]),
    close: "}",
  });
  switch (value.t) {
    case "unit":
    case "opaque":
      return "undefined";
    case "null":
      return "null";
    case "bool":
    case "float":
      return String(value.v);
    case "int":
      return `${value.v}n`;
    case "str":
      return longRuns(value.v, text);
    case "list": {
      const items = list(value.items.map((item) => spell(item, naming, hint)));
      if (value.type === undefined) return items;
      return [value.type === "Buffer" ? "Buffer.from(" : `new ${value.type}(`, items, ")"];
    }
    case "map":
      if (value.type !== "Map")
        return object(value.entries.map(([key, item]) => ["v" in key ? String(key.v) : "", item]));
      if (value.entries.length === 0) return "new Map()";
      return [
        "new Map(",
        list(value.entries.map((entry) => list(entry.map((part) => spell(part, naming, hint))))),
        ")",
      ];
    case "record":
      return object(value.fields);
    case "variant":
      return naming.enumeration(value.type) + member(value.name, naming.style);
    case "native":
      return value.type === "RegExp" ? value.v : `new ${value.type}(${text(value.v)})`;
    case "ref":
      return naming.step(value.step);
    case "callback":
      return [value.async ? "async " : "", callback(value, naming, hint)];
  }
}

/** A text that is there for its length is spelled as a repeat. */
function longRuns(raw: string, text: (raw: string) => string): string {
  const run = /(.)\1{23,}/su.exec(raw);
  if (!run?.[1]) return text(raw);
  const [before, after] = [raw.slice(0, run.index), raw.slice(run.index + run[0].length)];
  const repeat = `${text(run[1])}.repeat(${run[0].length / run[1].length})`;
  return [before && text(before), repeat, after && longRuns(after, text)].filter(Boolean).join(" + ");
}

function callback(value: Value & { t: "callback" }, naming: Naming, hint: string): Doc {
  const { semicolon, quote } = naming.style;
  // What a callback returns is built anew on each call, so recorders inside it are not followed.
  const constant = value.value ? spell(value.value, { ...naming, recorder: () => undefined }) : "undefined";
  const pair = naming.typed ? "(a: number, b: number)" : "(a, b)";
  switch (value.does) {
    case "records": {
      const calls = naming.recorder(hint);
      return calls
        ? `(...args${naming.typed ? ": unknown[]" : ""}) => { ${calls}.push(args)${semicolon} }`
        : "() => {}";
    }
    case "returns": {
      const isObject = value.value?.t === "record" || (value.value?.t === "map" && value.value.type === undefined);
      return isObject ? ["() => (", constant, ")"] : ["() => ", constant];
    }
    case "returns-first":
      return "(value) => value";
    case "adds":
      return `${pair} => a + b`;
    case "subtracts":
      return `${pair} => a - b`;
    case "exceeds":
      return [naming.typed ? "(value: number) => value > " : "(value) => value > ", constant];
    case "throws":
      return `() => { throw new Error(${quoted(CALLBACK_ERROR, quote)})${semicolon} }`;
  }
}
