import ts from "typescript";
import type { Param } from "../../../../model/generator.ts";
import { type FieldShape, type Shape, str } from "../../../../model/value.ts";
import { Guess } from "../guess.ts";
import type { Usage } from "../usage.ts";
import { union } from "../vocabulary.ts";
import { dataShape, HEADROOM } from "./results.ts";
import { constants, REQUEST_PARTS } from "./schemas.ts";

/** What Express puts on a request. The rest is put there by middleware. */
const BUILT_IN =
  /^(method|url|originalUrl|baseUrl|path|ips?|protocol|secure|host|hostname|xhr|app|res|route|socket|connection|get|header|accepts|is|on|pipe)$/;
const DECIDES = /\b(if|switch) ?\(|\? |&&|\|\|/;
const SOME_BODY: Shape = { k: "record", fields: [{ name: "name", shape: constants([str("abc")]), optional: false }] };

export interface Reading {
  /** The route's handler, and the middleware that really runs before it. */
  functions: readonly ts.SignatureDeclaration[];
  /** The names in the route's path, where it has one. */
  pathNames?: string[];
  schemas: ReadonlyMap<string, FieldShape[]>;
}

/** The parts of a request that a route looks at. `context` is what earlier middleware would have left on it. */
export function requestParams({ functions, pathNames, schemas }: Reading, usage: Usage): Param[] {
  const request = new Guess("", HEADROOM - 2);
  for (const { parameters } of functions) {
    const param = parameters[parameters.length === 4 ? 1 : 0];
    if (param) usage.study(param, request, true);
  }
  const text = functions.map((one) => one.getText()).join("\n");
  for (const [, name = ""] of text.matchAll(/\breq(?:uest)?\.(?:get|header)\(["']([\w-]+)/g))
    request.field("headers").field(name.toLowerCase());
  const fieldsOf = (part: string): FieldShape[] => {
    const declared = schemas.get(part) ?? [];
    const guessed = request.fields.has(part) ? recordIn(dataShape(request.field(part), part)) : [];
    return [...declared, ...guessed].filter((one, at, all) => all.findIndex(({ name }) => name === one.name) === at);
  };
  const inPath = fieldsOf("params");
  const context = [...request.fields]
    .filter(([name]) => !REQUEST_PARTS.includes(name) && !BUILT_IN.test(name) && !assignedIn(text).includes(name))
    .map(([name, guess]) => ({ name, shape: dataShape(guess, name), optional: guess.optional }));
  const parts: Record<string, FieldShape[]> = {
    params: (pathNames ?? inPath.map(({ name }) => name)).map((name) => ({
      name,
      optional: false,
      shape: segment(name, inPath.find((field) => field.name === name)?.shape),
    })),
    query: fieldsOf("query").map(({ name, shape }) => ({ name, optional: true, shape: asText(shape, name) })),
    headers: fieldsOf("headers").map(({ name, shape }) => ({ name, optional: true, shape: asText(shape, name) })),
    // Leaving a field out is how a request fails its schema.
    body: fieldsOf("body"),
    context,
  };
  return Object.entries(parts).flatMap(([name, fields]): Param[] => {
    if (fields.length === 0 && !(name === "body" && request.fields.has(name))) return [];
    const given: Shape = fields.length > 0 ? { k: "record", fields } : SOME_BODY;
    // Where nothing is decided, a missing field reaches no new code, and hides whether it is handed on.
    const whole = DECIDES.test(text) || schemas.has(name) ? given : complete(given);
    const empty =
      name === "body" && schemas.has(name) ? [{ shape: { k: "record", fields: [] } as Shape, weight: 1 }] : [];
    return [{ name, optional: false, shape: union([{ shape: whole, weight: 8 }, ...empty]) }];
  });
}

function complete(shape: Shape): Shape {
  if (shape.k !== "record") return shape;
  return {
    ...shape,
    fields: shape.fields.map(({ name, shape: inner }) => ({ name, shape: complete(inner), optional: false })),
  };
}

/** What an error handler is given. */
export function errorParam(handler: ts.SignatureDeclaration, usage: Usage): Param {
  const guess = new Guess("", HEADROOM);
  usage.study(handler.parameters[0] as ts.ParameterDeclaration, guess, true);
  const statuses = constants([404, 422].map((code) => ({ t: "float", v: String(code) })));
  const fields = recordIn(dataShape(guess, "error"))
    .filter(({ name }) => name !== "stack")
    .map((field) => (/status|errorCode/i.test(field.name) ? { ...field, shape: statuses } : field));
  return { name: "error", optional: false, shape: { k: "record", fields } };
}

/** The fields of the request that the code sets. */
export function assignedIn(text: string): string[] {
  return [...new Set([...text.matchAll(/\breq(?:uest)?\.(\w+) = /g)].map(([, name = ""]) => name))];
}

function optionsOf(shape: Shape): Shape[] {
  return shape.k === "union" ? shape.options.flatMap((option) => optionsOf(option.shape)) : [shape];
}

function recordIn(shape: Shape): FieldShape[] {
  return optionsOf(shape).flatMap((option) => (option.k === "record" ? option.fields : []));
}

function namedTexts(shape: Shape | undefined): string[] {
  return (shape ? optionsOf(shape) : []).flatMap((option) =>
    option.k === "const" && !option.odd && "v" in option.value ? [String(option.value.v)] : [],
  );
}

function segment(name: string, shape: Shape | undefined): Shape {
  const named = namedTexts(shape).filter((text) => /^[\w-]+$/.test(text));
  const samples = [...named, ...(/id$|number|page|year/i.test(name) ? ["1"] : [])];
  return constants([...samples, ...(shape?.k === "const" ? [] : ["abc"])].map(str));
}

/** All that a query or a header can carry is text. */
function asText(shape: Shape, name: string): Shape {
  const isNumber = optionsOf(shape).some(({ k }) => k === "float");
  const samples =
    name === "authorization" ? ["Bearer abc", "Token abc", "abc"] : isNumber ? ["2", "0", "500", "abc"] : ["abc"];
  return constants([...namedTexts(shape), ...samples].map(str));
}

export function isHandler(node: ts.Node): node is ts.FunctionLikeDeclaration {
  if (!ts.isFunctionLike(node)) return false;
  const names = node.parameters.map(({ name }) => name.getText()).join();
  return /^(_?e\w*,)?(_|_?req(uest)?),(_+|_?res(ponse)?)(,_?next)?$/.test(names) && /re[qs]/.test(names);
}
