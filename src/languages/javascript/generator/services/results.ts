import ts from "typescript";
import { float, type Shape } from "../../../../model/value.ts";
import { Guess } from "../guess.ts";
import type { Describer } from "../targets.ts";
import { union } from "../vocabulary.ts";
import { type Call, callOf } from "./bindings.ts";

/** Rows nest deeper than the arguments of a library do, so their guesses start above the usual top. */
export const HEADROOM = -3;
const ROW: Shape = { k: "record", fields: [{ name: "id", shape: { k: "const", value: float(1) }, optional: false }] };
const TEXT: Shape = { k: "str", name: "text" };
const BY_VERB: readonly [RegExp, Shape][] = [
  [/^count|Count$/, { k: "float" }],
  [/^(compare|exists|is[A-Z]|has[A-Z])/, { k: "bool" }],
  [/^(hash|sign|genSalt|readFile)|Token$/, TEXT],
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
  const isScalar = declared.k === "bool" || declared.k === "str" || declared.k === "float";
  if (isScalar) return declared;
  const [, byVerb = ROW] = BY_VERB.find(([pattern]) => pattern.test(verb)) ?? [];
  const isKnown = guess.fields.size > 0 || guess.kinds.size > 0;
  const shape = isKnown ? asData(guess.toShape(), verb) : byVerb;
  if (!guess.optional || shape.k === "bool") return shape;
  return union([
    { shape, weight: 2 },
    { shape: { k: "const", value: { t: "null" } }, weight: 1 },
  ]);
}

/** A guessed shape as rows and requests are: a field of which nothing is known is what its name suggests. */
export function asData(shape: Shape, name: string): Shape {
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
      const returns =
        shape.returns?.k === "any" && name === "json" ? ROW : shape.returns && asData(shape.returns, name);
      return { k: "callback", params: [], returns, async: /^(json|text|save|remove)$/.test(name) || undefined };
    }
    case "bool":
      return /^(is|has|can|should)[A-Z]|(ed|ok|active|admin|done|valid|ing)$/i.test(name) ? shape : { k: "str", name };
    default:
      return shape;
  }
}
