import ts from "typescript";
import { type FieldShape, float, type Shape, str, type Value } from "../../../../model/value.ts";
import { literalValue, propertyName } from "../literals.ts";
import { walk } from "../program.ts";
import { union } from "../vocabulary.ts";
import { definitionOf } from "./bindings.ts";

export const REQUEST_PARTS = ["params", "query", "headers", "body"];
const FORMATS: readonly [RegExp, string][] = [
  [/email/i, "user@example.com"],
  [/uuid|guid/i, "3f2b8c1e-5d4a-4b6f-9a7c-1e2d3c4b5a69"],
  [/mongoid/i, "507f1f77bcf86cd799439011"],
  [/^(is)?ur[li]$/i, "https://example.com"],
  [/date|8601/i, "2024-03-15T12:30:00Z"],
];
const VALIDATOR_PARTS: Partial<Record<string, string>> = {
  body: "body",
  check: "body",
  query: "query",
  param: "params",
  header: "headers",
};

/** The calls of a chain such as `z.string().min(3)`, by name, and what it starts from. */
interface Rules {
  root: ts.Node;
  calls: Map<string, readonly ts.Expression[]>;
}

/** Reads the shapes of a request's parts from schemas of zod, Joi, Yup and express-validator. */
export class Schemas {
  readonly #checker: ts.TypeChecker;

  constructor(checker: ts.TypeChecker) {
    this.#checker = checker;
  }

  /** By part: the fields that the code of a route checks. */
  partsIn(code: readonly ts.Node[]): Map<string, FieldShape[]> {
    const parts = new Map<string, FieldShape[]>();
    const add = (part: string, fields: FieldShape[]): void =>
      void parts.set(part, [...(parts.get(part) ?? []), ...fields]);
    const visit = (node: ts.Node): void => {
      if (!ts.isCallExpression(node) || ts.isPropertyAccessExpression(node.parent)) return;
      const rules = this.#rulesOf(node);
      const [first = "", [field] = []] = [...rules.calls].at(-1) ?? [];
      const part = VALIDATOR_PARTS[first];
      if (part && ts.isIdentifier(rules.root) && rules.root.text === first && field && ts.isStringLiteralLike(field)) {
        add(part, [{ name: field.text, optional: rules.calls.has("optional"), shape: this.#shapeOf(rules, 0) }]);
        return;
      }
      const named = REQUEST_PARTS.find((name) =>
        new RegExp(`[."']${name}\\b`).test(node.arguments.map((one) => one.getText()).join()),
      );
      const owner = ts.isPropertyAccessExpression(node.expression) ? [node.expression.expression] : [];
      for (const fields of [...owner, ...node.arguments].map((one) => this.#fieldsOf(this.#rulesOf(one), 0))) {
        const nested = fields.filter(({ name }) => REQUEST_PARTS.includes(name));
        if (nested.length === fields.length && nested.every(({ shape }) => shape.k === "record"))
          for (const { name, shape } of nested) add(name, shape.k === "record" ? shape.fields : []);
        else add(named ?? "body", fields);
      }
    };
    for (const root of code) walk(definitionOf(this.#checker, root), visit);
    return parts;
  }

  #rulesOf(start: ts.Node): Rules {
    const calls: Rules["calls"] = new Map();
    let root = definitionOf(this.#checker, start);
    for (let steps = 0; ts.isCallExpression(root) && steps < 40; steps++) {
      const callee = root.expression;
      const isMember = ts.isPropertyAccessExpression(callee);
      const name = isMember ? callee.name.text : callee.getText();
      if (!calls.has(name)) calls.set(name, root.arguments);
      root = isMember ? definitionOf(this.#checker, callee.expression) : callee;
    }
    return { root, calls };
  }

  #fieldsOf({ root, calls }: Rules, depth: number): FieldShape[] {
    const isBare = calls.size === 0 && depth === 0 && /\b(z|Joi|joi|yup)\.object\(/.test(root.getText());
    const literals = isBare ? [root] : ["object", "keys", "shape", "extend"].flatMap((name) => calls.get(name) ?? []);
    return (depth > 4 ? [] : literals.filter(ts.isObjectLiteralExpression)).flatMap(({ properties }) =>
      properties.filter(ts.isPropertyAssignment).map(({ name, initializer }) => {
        const rules = this.#rulesOf(initializer);
        const isLenient = /^(joi|yup)$/i.test(rules.root.getText()) && !rules.calls.has("required");
        const optional =
          isLenient || calls.has("partial") || ["optional", "default", "nullish"].some((one) => rules.calls.has(one));
        return { name: propertyName(name) ?? "", optional, shape: this.#shapeOf(rules, depth + 1) };
      }),
    );
  }

  #shapeOf(rules: Rules, depth: number): Shape {
    const { calls } = rules;
    const argumentsOf = (...names: string[]): ts.Expression[] => names.flatMap((name) => calls.get(name) ?? []);
    const has = (pattern: RegExp): boolean => [...calls.keys()].some((name) => pattern.test(name));
    if (has(/^object$/)) return { k: "record", fields: this.#fieldsOf(rules, depth) };
    if (has(/^(array|isArray)$/)) {
      const [item] = calls.has("array") ? argumentsOf("array", "items", "of") : [];
      const of = item && depth < 5 ? this.#shapeOf(this.#rulesOf(item), depth + 1) : constants([str("abc")]);
      return { k: "list", of };
    }
    if (has(/^(boolean|isBoolean)$/)) return { k: "bool" };
    const listed = argumentsOf("enum", "literal", "valid", "oneOf", "isIn")
      .flatMap((one) => literalValue(one) ?? [])
      .flatMap((value) => (value.t === "list" ? value.items : [value]));
    if (listed.length > 0) return constants(listed);
    const bounds = argumentsOf("min", "gte", "length", "isLength", "isInt", "isFloat").map((one) => one.getText());
    const least = Number(/(?:^|min:\s*)(\d{1,4})\b/.exec(bounds[0] ?? "")?.[1] ?? 1);
    if (has(/^(number|int|isInt|isFloat|isNumeric)$/))
      return union([
        { shape: constants([float(Math.max(1, least))]), weight: 2 },
        { shape: { k: "float" }, weight: 1 },
      ]);
    const format = FORMATS.find(([pattern]) => has(pattern))?.[1];
    return union([
      { shape: constants([str(format ?? "abc".padEnd(least, "123"))]), weight: 4 },
      { shape: format ? constants([str("abc")]) : { k: "str" }, weight: 1 },
    ]);
  }
}

export function constants(values: readonly Value[]): Shape {
  return union(values.map((value) => ({ shape: { k: "const", value }, weight: 1 })));
}
