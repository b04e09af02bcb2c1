import ts from "typescript";
import { float, type Shape, str, type Value } from "../../../../model/value.ts";
import { Guess, SURE } from "../guess.ts";
import type { Describer } from "../targets.ts";
import { union } from "../vocabulary.ts";
import { type Call, callOf } from "./bindings.ts";

/** Rows nest deeper than the arguments of a library do, so their guesses start above the usual top. */
export const HEADROOM = -3;
const ROW: Shape = { k: "record", fields: [{ name: "id", shape: { k: "const", value: float(1) }, optional: false }] };
const GIVES_ROW = /^(json|save|update|reload|populate|toJSON\w*|toObject|to\w+(Response|JSON))$/;
const PROMISES = /^(json|text|save|update|reload|populate|remove|destroy|deleteOne)$/;
const FLAG = /^(is|has|can|should)[A-Z]|(ed|ok|active|admin|done|valid|ing)$/;
const BY_VERB: readonly [RegExp, Shape][] = [
  [/^count|Count$/, { k: "float" }],
  [/^(compare|exists|is[A-Z]|has[A-Z])/, { k: "bool" }],
  [/^(hash|genSalt)/, sampleOf("hash")],
  [/^sign$|Token$/, sampleOf("token")],
  [/^readFile/, { k: "str", name: "text" }],
  [/^(findMany|findAll|find|list\w*|get\w+[^su]s)$/, { k: "list", of: ROW }],
];

/** A call with those that refine it, as in `find().sort().lean()`. */
export function chainAfter(call: Call, checker: ts.TypeChecker): { chain: string[]; end: Call } {
  const chain: string[] = [];
  let end = call;
  for (;;) {
    const access = end.parent;
    if (!ts.isPropertyAccessExpression(access) || /^(then|catch|finally)$/.test(access.name.text)) break;
    const next = callOf(access);
    if (!next) break;
    chain.push(access.name.text);
    end = next;
  }
  return isPromised(end, checker) ? { chain, end } : { chain: [], end: call };
}

export function isPromised(call: Call, checker: ts.TypeChecker): boolean {
  const { parent } = call;
  if (ts.isNewExpression(call) || call.expression.getText().endsWith("Sync")) return false;
  if (ts.isAwaitExpression(parent)) return true;
  if (ts.isPropertyAccessExpression(parent)) return /^(then|catch|finally)$/.test(parent.name.text);
  const type = checker.getTypeAtLocation(call);
  if (!(type.flags & ts.TypeFlags.Any)) return type.getProperty("then") !== undefined;
  const isHandedOn = ts.isReturnStatement(parent) || ts.isArrowFunction(parent) || ts.isArrayLiteralExpression(parent);
  return isHandedOn && !/\.(sign|verify|decode)$/.test(call.expression.getText());
}

/** What a stub should return, going by what the code does with it. Undefined where it is thrown away. */
export function resultShape(calls: readonly Call[], verb: string, describer: Describer): Shape | undefined {
  const used = calls.filter(
    ({ parent }) => !ts.isExpressionStatement(ts.isAwaitExpression(parent) ? parent.parent : parent),
  );
  if (used.length === 0) return undefined;
  const guess = new Guess("", HEADROOM);
  for (const call of used) describer.usage.studyValue(call, guess);
  const declared = describer.resultOf(used[0] as Call);
  if (declared.k === "list") guess.vote("list", SURE);
  const [, byVerb = ROW] = BY_VERB.find(([pattern]) => pattern.test(verb)) ?? [];
  const isScalar = declared.k === "bool" || declared.k === "str" || declared.k === "float";
  if (isScalar && !(declared.k === "str" && byVerb.k === "const" && isUnread(guess))) return declared;
  const isKnown = guess.fields.size > 0 || guess.kinds.size > 0;
  const shape = isKnown && !isScalar ? dataShape(guess, verb) : byVerb;
  if (!guess.optional || shape.k === "bool") return shape;
  return union([
    { shape, weight: 2 },
    { shape: { k: "const", value: { t: "null" } }, weight: 1 },
  ]);
}

/** The shape of a row or a request. A field that is only handed on gets a value of its own, so that a mix-up shows. */
export function dataShape(guess: Guess, name: string): Shape {
  const settle = (inner: Guess): void => {
    for (const field of inner.fields.values()) {
      if (isUnread(field) && field.optional && FLAG.test(field.name)) field.vote("boolean", SURE);
      else if (isUnread(field)) field.named.push(sampleOf(field.name));
      settle(field);
    }
    for (const part of [inner.item, inner.result]) if (part) settle(part);
  };
  settle(guess);
  return asData(guess.toShape(), name);
}

function isUnread({ kinds, fields, named, constants, compared, guarded }: Guess): boolean {
  return kinds.size + fields.size + named.length + constants.length === 0 && !compared && !guarded;
}

function sampleOf(name: string): Shape {
  const word = name.replace(/.*(?:_|[a-z](?=[A-Z]))/, "").toLowerCase();
  const samples: [RegExp, Value][] = [
    [/^(id|count|total|price|amount|quantity|age|page|limit|offset)$/, float(word === "id" ? 1 : 2)],
    [/^e?mail$/, str("user@example.com")],
    [/^(at|date)$/, str(`2024-03-${/^(creat|start)/.test(name) ? 15 : 16}T12:30:00Z`)],
  ];
  return { k: "const", value: samples.find(([pattern]) => pattern.test(word))?.[1] ?? str(`test-${name}`) };
}

/** A field of which nothing is known is what its name suggests. */
function asData(shape: Shape, name: string): Shape {
  switch (shape.k) {
    case "any":
      if (/(count|total)$/i.test(name)) return { k: "float" };
      return { k: "str", name };
    case "list":
      return { ...shape, of: shape.of.k === "any" ? ROW : asData(shape.of, name) };
    case "map":
      return { ...shape, value: asData(shape.value, name) };
    case "record":
      return { ...shape, fields: shape.fields.map((field) => ({ ...field, shape: asData(field.shape, field.name) })) };
    case "union":
      return union(shape.options.map((option) => ({ ...option, shape: asData(option.shape, name) })));
    case "callback": {
      const givesRow = shape.returns?.k === "any" && GIVES_ROW.test(name);
      const returns = givesRow ? ROW : shape.returns && asData(shape.returns, name);
      return { k: "callback", params: [], returns, async: PROMISES.test(name) || undefined };
    }
    case "bool":
      return FLAG.test(name) ? shape : { k: "str", name };
    default:
      return shape;
  }
}
