import { join } from "node:path";
import type { Source } from "../../../model/language.ts";
import {
  enclosing,
  type FunctionOutline,
  type Import,
  type Node,
  namedFunctions,
  type Outline,
  walk,
} from "../../../model/outline.ts";
import { exists } from "../../../system/files.ts";
import { adviser } from "../advice.ts";
import { diagnose } from "../diagnosis.ts";
import { find } from "../projects/builds.ts";
import { sourceOf, sourceRootOf } from "../projects/layout.ts";
import { dialect } from "./dialect.ts";
import { parseJava } from "./grammar.ts";
import { phrasing } from "./phrasing.ts";

export const source: Source = { outline, resolveImport, diagnose, adviser, dialect, phrasing, listsBraces: true };

/** These name the JDK and the test tools, which no project holds. */
const FOREIGN =
  /^(?:javax?|org\.(?:junit|assertj|hamcrest|mockito))\.|(?:^|\.)(?:String|Math|Integer|Long|Double|System)$/;

async function outline(_path: string, text: string): Promise<Outline> {
  const { root, broken } = await parseJava(text);
  const functions = namedFunctions(root)
    .filter(({ node }) => node.parts.body)
    .map(({ node, path }) => describe(node, path));
  const classes = root.children.flatMap(({ role, parts }) => (role === "class" && parts.name?.text) || []);
  return {
    root,
    functions,
    imports: importsOf(root, classes),
    exports: new Map(classes.map((name) => [name, name])),
    broken,
  };
}

function describe(node: Node, path: string[]): FunctionOutline {
  const head = node.text.slice(0, (node.parts.name?.start ?? node.start) - node.start);
  return {
    name: path.join("."),
    kind: node.type.endsWith("constructor_declaration") ? "constructor" : "method",
    startLine: node.parts.name?.line ?? node.line,
    endLine: node.endLine,
    exported: node.type !== "lambda_expression" && !/\bprivate\b/.test(head) && enclosing(node, "class") !== undefined,
    node,
  };
}

/** What a file imports, and the classes that it may use from its own package, which need no import. */
function importsOf(root: Node, declared: readonly string[]): Import[] {
  const stated = root.children.filter(({ type }) => type === "import_declaration").map(importOf);
  const own = root.children.find(({ type }) => type === "package_declaration")?.children.at(-1)?.text;
  const homes = [own, ...stated.flatMap(({ from, local }) => (local ? [] : from))];
  const known = new Set([...declared, ...stated.map(({ local }) => local)]);
  const implied: Import[] = [];
  for (const { role, text, line } of walk(root, ({ type }) => type !== "import_declaration")) {
    if (role !== "name" || !/^[A-Z].*[a-z]/.test(text) || known.has(text)) continue;
    known.add(text);
    for (const home of homes) implied.push({ from: home ? `${home}.${text}` : text, line, local: text });
  }
  return [...stated, ...implied].filter(({ from }) => !FOREIGN.test(from));
}

function importOf({ children: [path, asterisk], text, line }: Node): Import {
  const whole = path?.text ?? "";
  const last = whole.slice(whole.lastIndexOf(".") + 1);
  if (asterisk) return { from: whole, line };
  const isMember = /^import\s+static\b/.test(text);
  return { from: isMember ? whole.slice(0, -last.length - 1) : whole, line, local: last, name: last, member: isMember };
}

async function resolveImport(specifier: string, importer: string): Promise<string | undefined> {
  // A nested class is in its outermost class's file.
  const path = `${(/^(?:[^A-Z.][^.]*\.)*[^.]+/.exec(specifier)?.[0] ?? specifier).replaceAll(".", "/")}.java`;
  const own = await sourceRootOf(importer);
  for (const folder of [own, join(own, "../../main/java")])
    if (await exists(join(folder, path))) return join(folder, path);
  const [project] = await find(importer);
  return project && sourceOf(project, path);
}
