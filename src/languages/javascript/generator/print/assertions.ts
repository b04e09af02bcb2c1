import type { Value } from "../../../../model/value.ts";
import type { Doc, Style } from "./layout.ts";
import { quoted } from "./spell.ts";

export interface Raised {
  name: string;
  message?: string;
  /** Its status or code, as spelled properties. */
  codes: Doc[];
}

/** One assertion library's way of saying things. Each method gives a statement, or several. */
export interface Assertions {
  equal(actual: Doc, expected: Doc, value: Value): Doc;
  close(actual: Doc, expected: string): Doc;
  /** Compares a part of a value without naming it in code, where its declared type may not have it. */
  property?(owner: Doc, path: string, expected: Doc): Doc;
  /** `declare` names a local variable. */
  throws(call: Doc, error: Raised, declare: (name: string) => string): Doc[];
  rejects(promise: Doc, error: Raised): Doc[];
}

const BUILT_IN_ERROR = /^(Type|Range|Syntax|Reference|URI)Error$/;

function isScalar({ t }: Value): boolean {
  return t !== "list" && t !== "map" && t !== "record" && t !== "native";
}

function errorShape({ name, message, codes }: Raised, { quote }: Style): Doc {
  const items = [
    `name: ${quoted(name, quote)}`,
    ...(message === undefined ? [] : [`message: ${quoted(message, quote)}`]),
    ...codes,
  ];
  return { open: "{", items, close: "}" };
}

/** Jest's and Vitest's. */
export function expectStyle(expect: string, style: Style): Assertions {
  const that = (actual: Doc, matcher: string, expected: Doc = ""): Doc => [
    `${expect}(`,
    actual,
    `).${matcher}(`,
    expected,
    ")",
  ];
  return {
    equal(actual, expected, value) {
      if (value.t === "unit") return that(actual, "toBeUndefined");
      if (value.t === "null") return that(actual, "toBeNull");
      return that(actual, isScalar(value) ? "toBe" : "toEqual", expected);
    },
    property: (owner, path, expected) => that(owner, "toHaveProperty", [path, ", ", expected]),
    close: (actual, expected) => that(actual, "toBeCloseTo", `${expected}, 8`),
    throws(call, { name, message }, declare) {
      const checks = [
        ...(BUILT_IN_ERROR.test(name) ? [name] : []),
        ...(message === undefined ? [] : [quoted(message, style.quote)]),
      ];
      if (checks.length < 2) return [that(["() => ", call], "toThrow", checks[0])];
      const act = declare("act");
      return [[`const ${act} = () => `, call], ...checks.map((check) => that(act, "toThrow", check))];
    },
    rejects: (promise, error) => [["await ", that(promise, "rejects.toMatchObject", errorShape(error, style))]],
  };
}

/** That of `node:assert`. */
export function assertStyle(assert: string, style: Style): Assertions {
  return {
    equal: (actual, expected, value) => [
      `${assert}.${isScalar(value) ? "strictEqual" : "deepStrictEqual"}(`,
      actual,
      ", ",
      expected,
      ")",
    ],
    close: (actual, expected) => [
      `${assert}.ok(Math.abs(Number(`,
      actual,
      expected.startsWith("-") ? `) + ${expected.slice(1)}` : `) - ${expected}`,
      ") < 5e-9)",
    ],
    throws: (call, error) => [[`${assert}.throws(() => `, call, ", ", errorShape(error, style), ")"]],
    rejects: (promise, error) => [[`await ${assert}.rejects(`, promise, ", ", errorShape(error, style), ")"]],
  };
}
