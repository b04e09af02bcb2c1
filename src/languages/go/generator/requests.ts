import { type FieldShape, type Shape, str, type Value } from "../../../model/value.ts";
import type { Endpoint, Schema, Served, TypeKey } from "./description.ts";
import { HEADERS, KEYS, routeOf } from "./serving.ts";
import { type Option, type Shapes, union, variant } from "./shapes.ts";
import { PLACEHOLDER } from "./wire.ts";

const UUID = "3f2b8c1e-7a4d-4e9b-9c55-0d6f1a2b3c4d";
const OBJECT_ID = "65f3a1b2c4d5e6f708192a3b";
const LONGEST_SAMPLE = 300;
const MOST_WORDS = 12;
/** A text that passes each of the validator's rules of format. */
const FORMATS: Record<string, string> = {
  email: "user@example.com",
  url: "https://example.com",
  uri: "https://example.com",
  uuid: UUID,
  uuid4: UUID,
  mongodb: OBJECT_ID,
  numeric: "12345",
  number: "12345",
  e164: "+15550100123",
  ip: "192.0.2.1",
  ipv4: "192.0.2.1",
  hexcolor: "#ff8800",
  uppercase: "ABC",
  time: "2024-03-15T12:30:00Z",
};

/** Ids that parse, for the libraries that the file imports. */
export function idSamples(imports: readonly string[]): string[] {
  return imports.flatMap((path) =>
    /uuid/.test(path) ? [UUID] : /\/bson(\/primitive)?$/.test(path) ? [OBJECT_ID] : [],
  );
}

/** The requests worth sending: to each endpoint, with the parts that its code reads. */
export function requestShape(served: Served, type: TypeKey, shapes: Shapes, ids: readonly string[]): Shape | undefined {
  return union(
    served.endpoints.map((endpoint) => {
      const { methods = [], body, form, headers = [], keys = [] } = endpoint;
      const words = [...ids, ...wordsOf(endpoint)];
      const usual = body || form ? "POST" : "GET";
      const held = keys.flatMap((key) => field(key.name, shapes.inInterface(key), false));
      const sent = [
        ...(form && !body ? field("Content-Type", oneOf(["application/x-www-form-urlencoded"]), false) : []),
        ...headers.flatMap((header) => field(header.name, headerShape(header, words), true)),
      ];
      const fields = [
        ...field("Method", oneOf(endpoint.route && methods.length === 1 ? methods : [...methods, "GET", usual]), false),
        ...field("Target", targetShape(routeOf(served, endpoint), endpoint, words), false),
        ...field("Header", sent.length > 0 ? { k: "record", fields: sent, type: HEADERS } : undefined, !form),
        ...field("Keys", held.length > 0 ? { k: "record", fields: held, type: KEYS } : undefined, true),
        ...field("Body", body ? bodyShape(body) : form && variant("string", "form", pairs(form, words, true)), false),
      ];
      return [1, { k: "record", fields, type }];
    }),
  );
}

function field(name: string, shape: Shape | undefined, optional: boolean): FieldShape[] {
  return shape ? [{ name, shape, optional }] : [];
}

function constant(value: Value): Shape {
  return { k: "const", value };
}

/** The first is the likeliest. */
function oneOf(texts: readonly string[]): Shape | undefined {
  return union([...new Set(texts)].map((text, index): Option => [index === 0 ? 4 : 1, constant(str(text))]));
}

/** What the code compares with, and the neighbours of numbers. */
function wordsOf({ words = [] }: Endpoint): string[] {
  return words
    .slice(0, MOST_WORDS)
    .flatMap((word) => (/^\d{1,9}$/.test(word) ? [word, `${Number(word) + 1}`, `${Number(word) - 1}`] : [word]));
}

function targetShape(route: string, { params = [], query = [] }: Endpoint, words: readonly string[]): Shape {
  const named = [...route.matchAll(PLACEHOLDER)]
    .flatMap(([, gin, mux]) => gin || mux || [])
    .map((name): Schema => params.find((param) => param.name === name) ?? { name, kind: "string" });
  return variant("string", "target", constant(str(route)), pairs(named, words, false), pairs(query, words, true));
}

/** Only texts that need no escaping, so that a URL in a test reads as it is meant. */
function pairs(parts: readonly Schema[], words: readonly string[], optional: boolean): Shape {
  const fields = parts.flatMap((part) => {
    const own = part.kind === "string" && !part.rules ? [] : validSamples(part);
    const texts = [...own, "1", "abc", "0", ...words].filter((text) => /^[\w.@:-]+$/.test(text));
    return /^[\w.[\]-]+$/.test(part.name) ? field(part.name, oneOf(texts), optional) : [];
  });
  return { k: "record", fields };
}

function headerShape({ name }: Schema, words: readonly string[]): Shape | undefined {
  const own = /^authorization$/i.test(name) ? ["Bearer abc", "abc"] : ["abc", "1"];
  return union([
    [3, oneOf([...own, ...words.filter((word) => /\D/.test(word))])],
    [1, { k: "str", name }],
  ]);
}

function bodyShape(body: Schema): Shape | undefined {
  const valid = jsonShape(body);
  return union([
    [8, valid && variant("string", "json", valid)],
    [1, constant(str("{}"))],
    [1, constant(str("{"))],
  ]);
}

function rulesOf({ rules = "" }: Schema): Map<string, string> {
  const own = rules.split(/\bdive\b/)[0] ?? "";
  return new Map(own.split(/[,|]/).map((rule) => [rule.split("=")[0] ?? "", rule.slice(rule.indexOf("=") + 1)]));
}

function formatOf(part: Schema): string | undefined {
  return [part.kind, ...rulesOf(part).keys()].map((name) => FORMATS[name]).find(Boolean);
}

/** Values that keep a part's rules, as texts. */
function validSamples(part: Schema): string[] {
  const rules = rulesOf(part);
  const bound = (names: string[], strict: string, step: number): number | undefined => {
    const name = [...names, strict].find((one) => Number.isFinite(Number.parseFloat(rules.get(one) ?? "")));
    return name === undefined ? undefined : Number.parseFloat(rules.get(name) ?? "") + (name === strict ? step : 0);
  };
  const [least = -Infinity, most = Infinity] = [
    bound(["len", "min", "gte"], "gt", 1),
    bound(["len", "max", "lte"], "lt", -1),
  ];
  const within = (usual: number): number => Math.min(Math.max(usual, least), most);
  const format = formatOf(part);
  if (rules.has("oneof")) return (rules.get("oneof") ?? "").split(" ");
  if (part.kind === "int" || part.kind === "float") return [String(within(1))];
  if (part.kind === "bool") return ["true"];
  if (format) return [format];
  return ["abcdefghij".repeat(LONGEST_SAMPLE / 10).slice(0, within(3))];
}

function jsonShape(part: Schema): Shape | undefined {
  const { kind, name, fields = [] } = part;
  const mostly = (t: "str" | "int" | "float", others?: Shape): Shape | undefined =>
    union([
      ...validSamples(part)
        .filter((v) => t === "str" || (t === "int" ? /^-?\d+$/.test(v) : Number.isFinite(Number(v))))
        .map((v): Option => [part.rules ? 6 : 1, constant({ t, v })]),
      [1, others],
    ]);
  switch (kind) {
    case "object":
      return {
        k: "record",
        fields: fields.flatMap((inner) => field(inner.name, jsonShape(inner), !rulesOf(inner).has("required"))),
      };
    case "list": {
      const of = fields[0] && jsonShape(fields[0]);
      return of && { k: "list", of };
    }
    case "bool":
      return { k: "bool" };
    case "int":
      return mostly("int", { k: "int", min: "-100000", max: "100000" });
    case "float":
      return mostly("float", { k: "float" });
    case "other":
      return undefined;
    default:
      // A free text would shrink to the oddest one that still has the format.
      return mostly("str", formatOf(part) ? undefined : { k: "str", name });
  }
}
