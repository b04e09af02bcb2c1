import fc from "fast-check";
import { expect, test } from "vitest";
import { flat } from "../../src/languages/javascript/generator/print/layout.ts";
import { spell } from "../../src/languages/javascript/generator/print/spell.ts";
import { decode } from "../../src/languages/javascript/probe/decode.ts";
import { literalOf } from "../../src/languages/javascript/probe/encode.ts";
import { Pool } from "../../src/search/pool.ts";
import { Random } from "../../src/search/random.ts";
import { regexSampler } from "../../src/search/regex-sample.ts";
import { fits } from "../../src/search/shapes.ts";
import { proposeValue, varyValue } from "../../src/search/values.ts";

const SEEDED = { seed: 7, numRuns: 400 };

const { shape } = fc.letrec((tie) => ({
  shape: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom({ k: "bool" }, { k: "float" }, { k: "str" }, { k: "int", min: "0", max: "18446744073709551615" }),
    fc.record({ k: fc.constant("list"), of: tie("shape") }),
    fc.record({ k: fc.constant("tuple"), items: fc.array(tie("shape"), { maxLength: 2 }) }),
    fc.tuple(tie("shape"), tie("shape")).map(([a, b]) => ({
      k: "record",
      fields: [
        { name: "a", shape: a, optional: false },
        { name: "b", shape: b, optional: true },
      ],
    })),
    fc
      .array(tie("shape"), { minLength: 1, maxLength: 3 })
      .map((shapes) => ({ k: "union", options: shapes.map((one) => ({ shape: one, weight: 1 })) })),
  ),
}));

test("proposed and varied values keep to their shape", () => {
  const pool = new Pool({
    examples: [],
    calls: [],
    constants: [{ t: "float", v: "-7.5" }],
    regexes: [],
    catches: false,
  });
  const property = fc.property(shape, fc.nat(), (wanted, seed) => {
    const supply = { random: new Random(seed), pool, nearby: [] };
    let value = proposeValue(wanted, supply);
    for (let round = 0; round < 5; round++) {
      expect(fits(wanted, value)).toBe(true);
      value = varyValue(value, wanted, supply);
    }
  });
  fc.assert(property, SEEDED);
});

test("what the probe saw, what it builds and what the printer spells are the same value", () => {
  const anything = fc.anything({
    withBigInt: true,
    withMap: true,
    withSet: true,
    maxDepth: 2,
    maxKeys: 3,
    stringUnit: "binary",
  });
  const awkward = fc.constantFrom(
    "\u2028\ud800",
    "'\"`${x}\\",
    `x${"é".repeat(40)}y`,
    -0,
    JSON.parse('{"__proto__":1}'),
  );
  const property = fc.property(fc.oneof(anything, awkward), fc.constantFrom('"', "'"), (original, quote) => {
    const value = literalOf(original);
    fc.pre(value !== undefined);
    expect(decode(JSON.parse(JSON.stringify(value)), {})).toStrictEqual(original);
    const code = flat(spell(value, { style: { quote, semicolon: ";" } }));
    expect(new Function(`return (${Buffer.from(code)});`)()).toStrictEqual(original);
  });
  fc.assert(property, SEEDED);
});

test.each([/^[A-Z]{2}-\d{3}$/, /^(?:ab|c)+[^\s,]?\.(x|y)\1$/, /^\p{Lu}[α-ω]*$/u])(
  "samples of %s match it",
  (pattern) => {
    const sample = regexSampler(pattern.source, pattern.flags);
    const random = new Random(3);
    const samples = Array.from({ length: 50 }, () => sample(random));
    for (const text of samples) expect(text).toMatch(pattern);
    expect(new Set(samples).size).toBeGreaterThan(5);
  },
);
