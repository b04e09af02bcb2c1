import { HEADER, type Seeds } from "../../../model/generator.ts";
import { argumentsOf, calledName, type Node, walk } from "../../../model/outline.ts";
import type { Project } from "../../../model/project.ts";
import { float, str, type Value } from "../../../model/value.ts";
import { testsOf, textOf } from "../projects/layout.ts";
import { parseJava } from "../source/grammar.ts";
import type { SourceUnit } from "./declarations.ts";

const MOST_SEEDS = 250;
const MOST_TEST_FILES = 3;
const LONGEST_TEST_FILE = 200_000;
const TAKES_REGEX = /^(?:compile|matches|replaceAll|replaceFirst|split)$/;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f", s: " " };

export interface JavaSeeds extends Seeds {
  characters: string[];
}

export async function seedsOf(unit: SourceUnit, project: Project, hints: readonly string[]): Promise<JavaSeeds> {
  const nodes = [...walk(unit.root)];
  const names = new Set(unit.declarations.map(({ name }) => name));
  const tests = await Promise.all((await testsOf(project, unit.path)).slice(0, MOST_TEST_FILES).map(textOf));
  const comments = (unit.text.match(/\/\*\*[\s\S]*?\*\//g) ?? [])
    .join("\n")
    .replace(/<a\s[^>]*>|<\w+ \w+="[^>]*>/g, "");
  const documented = [...comments.matchAll(/\b(\w+)\([^()\n]{1,200}\)/g)].filter(([, name = ""]) => names.has(name));
  const snippets = [...hints, ...documented.map(([call]) => call)].map((code) => `f(${code});`);
  const texts = [
    `class C { void m() { ${snippets.join("\n")} } }`,
    ...tests.filter((text) => text.length < LONGEST_TEST_FILE && !text.slice(0, 500).includes(HEADER)),
  ];
  const [asked = [], ...tested] = await Promise.all(texts.map(async (text) => [...walk((await parseJava(text)).root)]));
  const calls = [...asked, ...tested.flat(), ...nodes].filter(
    (node) => node.role === "call" && names.has(calledName(node) ?? ""),
  );
  const quoted = [...comments.matchAll(/"([^"\n]{1,40})"/g)].map(([, text = ""]) => str(unescaped(text)));
  const literals = nodes.filter((node) => !isMessage(node));
  return {
    examples: distinct([
      ...valuesOf(asked),
      ...valuesOf(calls.flatMap((call) => argumentsOf(call).flatMap((arg) => [...walk(arg)]))),
      ...quoted,
    ]),
    calls: calls.slice(0, MOST_SEEDS).flatMap((call) => {
      const args = argumentsOf(call).map(literalOf);
      return args.includes(undefined) ? [] : [{ name: calledName(call) ?? "", args: args as Value[] }];
    }),
    constants: distinct(valuesOf(literals)),
    regexes: nodes.flatMap((node) => {
      const [first] =
        node.role === "call" && TAKES_REGEX.test(calledName(node) ?? "") ? valuesOf(argumentsOf(node).slice(0, 1)) : [];
      return first?.t === "str"
        ? [{ source: first.v.replace(/\(\?[a-z]+\)/g, "").replace(/([+*?}])\+/g, "$1"), flags: "" }]
        : [];
    }),
    catches: nodes.some(({ role, type }) => role === "catch" || type === "finally_clause"),
    characters: valuesOf(nodes).flatMap((value) => (value.t === "str" && value.v.length === 1 ? value.v : [])),
  };
}

/** The text of an exception is no input. */
function isMessage(node: Node): boolean {
  for (let above = node.type === "string_literal" ? node.parent : undefined; above; above = above.parent)
    if (above.role === "throw") return true;
  return false;
}

function distinct(values: readonly Value[]): Value[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()].slice(0, MOST_SEEDS);
}

function valuesOf(nodes: readonly Node[]): Value[] {
  return nodes.flatMap((node) => literalOf(node) ?? []);
}

function literalOf(node: Node): Value | undefined {
  const isNegated = node.role === "unary" && node.operator === "-";
  const { role, type, text } = (isNegated && node.parts.value) || node;
  if (role !== "literal") return undefined;
  if (type === "null_literal") return { t: "null" };
  if (type === "true" || type === "false") return { t: "bool", v: type === "true" };
  if (/^["']/.test(text)) return text.startsWith('"""') ? undefined : str(unescaped(text.slice(1, -1)));
  const digits = text.replaceAll("_", "");
  if (type.includes("floating")) return float(Number.parseFloat(digits) * (isNegated ? -1 : 1));
  return { t: "int", v: String(BigInt(digits.replace(/l$/i, "")) * (isNegated ? -1n : 1n)) };
}

function unescaped(content: string): string {
  return content.replace(/\\(?:u+([\da-f]{4})|([0-3][0-7]{2}|[0-7]{1,2})|(.))/gi, (_, hex, octal, other) =>
    other === undefined ? String.fromCharCode(Number.parseInt(hex ?? octal, hex ? 16 : 8)) : (ESCAPES[other] ?? other),
  );
}
