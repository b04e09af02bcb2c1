import fc from "fast-check";
import { expect, test } from "vitest";
import { json } from "../../../src/cli/setup/json.ts";
import { toml } from "../../../src/cli/setup/toml.ts";

function isSubsequence(short, long) {
  let at = 0;
  for (let index = 0; index < long.length; index++) if (long[index] === short[at]) at++;
  return at === short.length;
}
const plain = (value) => JSON.parse(JSON.stringify(value));
const gap = fc.constantFrom("", " ", "\n", "\r\n\t", " // a, } b\n", '/* "x", { */', "\n\n    ");
const member = (key, value) =>
  fc.tuple(gap, key, gap, value, gap).map(([a, name, b, text, c]) => `${a}"${name}":${b}${text}${c}`);
const object = (members) =>
  fc
    .tuple(fc.array(members, { maxLength: 3 }), fc.boolean(), gap)
    .map(([all, comma, end]) => `{${all.join(",")}${comma && all.length > 0 ? "," : ""}${end}}`);
const other = member(fc.constantFrom("a", "b"), fc.constantFrom("1", '"},//"', "[1, {}]", "{ }"));

test("adding to JSON only inserts, and changes no other value", () => {
  const file = fc.tuple(gap, object(fc.oneof(other, member(fc.constant("servers"), object(other)))), gap);
  const holds = fc.property(file, fc.string(), (parts, command) => {
    const before = parts.join("");
    const after = json.add(before, "servers", { entry: { command } }, "f");
    const old = plain(json.parse(before, "f"));
    expect(isSubsequence(before, after)).toBe(true);
    expect(plain(json.parse(after, "f"))).toEqual({ ...old, servers: { ...old.servers, testloop: { command } } });
  });
  fc.assert(holds, { seed: 7, numRuns: 1000 });
});

test("any command survives TOML", () => {
  const holds = fc.property(fc.string({ unit: "grapheme" }), fc.constantFrom('\\"\n', "'''"), (text, odd) => {
    const after = toml.add("big = 9223372036854775807 # kept", "s", { entry: { command: text + odd } }, "f");
    expect(toml.parse(after, "f").s.testloop.command).toBe(text + odd);
  });
  fc.assert(holds, { seed: 7, numRuns: 200 });
});

test("a file of comments keeps them, and an input joins the user's once", () => {
  expect(json.add("// soon", "s", { entry: {} }, "f")).toBe('// soon\n{\n  "s": {\n    "testloop": {}\n  }\n}\n');
  const inputsAfter = (text) => plain(json.parse(json.add(text, "s", { entry: {}, input: { id: "t" } }, "f"))).inputs;
  expect(inputsAfter('{"inputs":[{"id":"mine"}]}')).toEqual([{ id: "mine" }, { id: "t" }]);
  expect(inputsAfter('{"inputs":[{"id":"t","x":1}]}')).toEqual([{ id: "t", x: 1 }]);
  expect(() => json.parse("[".repeat(100_000), "f")).toThrow("nested too deeply");
});
