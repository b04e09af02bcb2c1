import type { Fact } from "../../../../model/case.ts";
import type { Build } from "../../build/types.ts";
import { numberOf } from "../literals.ts";
import { type Scope, type Seen, spell } from "../spell.ts";
import { BOXES, isArray, OBJECT, unboxed } from "../types.ts";
import type { Imports } from "./imports.ts";

const TOLERANCE = "1e-9";

/** The JUnit that a file is written for. */
export class JUnit {
  readonly isJupiter: boolean;
  readonly hasParams: boolean;
  readonly #hasAssertThrows: boolean;
  readonly #imports: Imports;

  constructor(build: Build, existing: string, imports: Imports) {
    const usesOld = /^import org\.junit\.(?:Test|\*);/m.test(existing);
    this.isJupiter = build.junit === 5 && !usesOld;
    this.hasParams = this.isJupiter && build.hasParams;
    this.#hasAssertThrows = build.level >= 8 && (this.isJupiter || /^4\.1[3-9]/.test(build.junitVersion));
    this.#imports = imports;
  }

  annotation(): string {
    return `@${this.#imports.type(this.isJupiter ? "org.junit.jupiter.api.Test" : "org.junit.Test")}`;
  }

  call(name: string, ...args: string[]): string {
    const owner = this.isJupiter ? "org.junit.jupiter.api.Assertions" : "org.junit.Assert";
    return `${this.#imports.member(owner, name)}(${args.join(", ")});`;
  }

  /** The statement that checks a fact about the value of `actual`. */
  assertion({ value, approximate }: Pick<Fact, "value" | "approximate">, actual: string, scope: Scope): string {
    const seen: Seen = value;
    const { as = "", held = OBJECT } = seen;
    if (seen.t === "null") return this.call("assertNull", actual);
    if (seen.t === "ref") return this.call("assertSame", scope.step(seen.step), actual);
    if (seen.t === "bool" && unboxed(held) === "boolean")
      return this.call(seen.v ? "assertTrue" : "assertFalse", actual);
    if (approximate && seen.t === "float")
      return this.call("assertEquals", numberOf(rounded(seen.v), as), actual, TOLERANCE);
    const expected = spell(seen, OBJECT, scope);
    const exactly =
      !this.isJupiter && /^(?:double|float)(?:\[\])?$/.test(isArray(as) ? as : unboxed(held)) ? ["0"] : [];
    if (isArray(as))
      return this.call(
        "assertArrayEquals",
        expected,
        isArray(held) ? actual : `(${scope.type(as)}) ${actual}`,
        ...exactly,
      );
    if (as === "Collection")
      return this.call("assertEquals", expected, `new ${scope.type("java.util.ArrayList")}<>(${actual})`);
    // JUnit 4 has no overload for a primitive beside its box.
    const needsBox = !this.isJupiter && unboxed(held) !== held && exactly.length === 0;
    return this.call("assertEquals", needsBox ? `${BOXES[as]}.valueOf(${expected})` : expected, actual, ...exactly);
  }

  /** The statements that check what `code` throws. */
  throwing({ value }: Fact, code: string, scope: Scope, name: string): string[] {
    const [kind, message]: (Seen | undefined)[] = value.t === "record" ? value.fields.map(([, field]) => field) : [];
    const type = scope.type(kind?.as ?? "java.lang.Throwable");
    const checks = message ? [this.call("assertEquals", spell(message, OBJECT, scope), `${name}.getMessage()`)] : [];
    if (this.#hasAssertThrows)
      return [
        `${message ? `${type} ${name} = ` : ""}${this.call("assertThrows", `${type}.class`, `() -> ${code}`)}`,
        ...checks,
      ];
    const handler = message ? checks : ["// As expected."];
    const attempt = [`${code};`, this.call("fail", `"Expected ${type}"`)];
    const inside = (lines: string[]): string[] => lines.map((line) => `\t${line.replaceAll("\n", "\n\t")}`);
    return ["try {", ...inside(attempt), `} catch (${type} ${name}) {`, ...inside(handler), "}"];
  }
}

function rounded(text: string): string {
  return String(Number(Number(text).toFixed(10)));
}
