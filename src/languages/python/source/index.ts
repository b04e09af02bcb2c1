import { dirname, join } from "node:path";
import type { Source } from "../../../model/language.ts";
import {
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
import { importRootOf } from "../projects/files.ts";
import { rootOf } from "../projects/find.ts";
import { dialect } from "./dialect.ts";
import { parsePython } from "./grammar.ts";
import { phrasing } from "./phrasing.ts";

export const source: Source = { outline, resolveImport, diagnose, adviser, dialect, phrasing };

async function outline(_path: string, text: string): Promise<Outline> {
  const { root, broken } = await parsePython(text);
  const imports = [...walk(root)].flatMap(importsOf);
  const functions = namedFunctions(root)
    .filter(({ node }) => node.type !== "lambda" || node.parent?.role === "variable")
    .map(({ node, path }) => describe(node, path));
  const declared = [...walk(root, ({ role }) => role !== "function" && role !== "class")].flatMap(({ role, parts }) =>
    role === "function" || role === "class" || role === "variable" ? (parts.name?.text ?? []) : [],
  );
  return { root, functions, imports, exports: new Map(declared.map((name) => [name, name])), broken };
}

function describe(node: Node, path: string[]): FunctionOutline {
  return {
    name: path.join("."),
    kind: path.length === 1 ? "function" : path.at(-1) === "__init__" ? "constructor" : "method",
    startLine: node.line,
    endLine: node.endLine,
    exported: !path.some((name) => name.startsWith("_") && !name.endsWith("__")),
    node,
  };
}

function importsOf({ type, children, line }: Node): Import[] {
  if (type !== "import_statement" && type !== "import_from_statement") return [];
  const from = type === "import_from_statement" ? (children[0]?.text ?? "") : undefined;
  return children.slice(from === undefined ? 0 : 1).flatMap((entry): Import[] => {
    const [name = "", alias] = entry.type === "aliased_import" ? entry.children.map(({ text }) => text) : [entry.text];
    if (from === undefined) return [{ from: name, line, local: alias ?? name.split(".")[0] }];
    if (name === "*") return [{ from, line }];
    // What is imported from a package may be one of its modules.
    const asModule = { from: from.endsWith(".") ? from + name : `${from}.${name}`, line, local: alias ?? name };
    return [{ from, line, local: alias ?? name, name }, asModule];
  });
}

async function resolveImport(specifier: string, importer: string): Promise<string | undefined> {
  const dots = specifier.search(/[^.]|$/);
  const root = await rootOf(importer);
  const bases =
    dots > 0
      ? [join(dirname(importer), "../".repeat(dots - 1))]
      : [await importRootOf(importer), root, join(root, "src")];
  for (const base of bases) {
    const path = join(base, ...specifier.slice(dots).split("."));
    for (const file of [join(path, "__init__.py"), `${path}.py`]) if (await exists(file)) return file;
  }
  return undefined;
}
