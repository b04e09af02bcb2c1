import { basename, dirname } from "node:path";
import type { Source } from "../../../model/language.ts";
import { type FunctionOutline, type Import, type Node, type Outline, walk } from "../../../model/outline.ts";
import { parse } from "../../../system/syntax.ts";
import { adviser } from "../advice.ts";
import { diagnose } from "../diagnosis.ts";
import { isTestFile } from "../naming.ts";
import { folderWith, goFiles, inModule, modulePath } from "../projects/modules.ts";
import { admits, dialect } from "./dialect.ts";
import { GRAMMAR, reshape } from "./grammar.ts";
import { phrasing } from "./phrasing.ts";

export const source: Source = { outline, resolveImport, diagnose, adviser, dialect, phrasing, admits };

async function outline(_: string, text: string): Promise<Outline> {
  const { root, broken } = await parse(GRAMMAR, text);
  const functions = root.children.flatMap(functionsOf);
  for (const node of [...walk(root)]) reshape(node);
  const names = functions.filter(({ kind }) => kind === "function").map(({ name }) => name);
  return { root, functions, imports: importsOf(root), exports: new Map(names.map((name) => [name, name])), broken };
}

function functionsOf(node: Node): FunctionOutline[] {
  const { name, object } = node.parts;
  if (node.role !== "function" || !name) return [];
  const receiver = object && /[\p{L}\p{N}_]+/u.exec(object.children[0]?.parts.type?.text ?? "")?.[0];
  return [
    {
      name: receiver ? `${receiver}.${name.text}` : name.text,
      kind: receiver ? "method" : "function",
      startLine: node.line,
      endLine: node.endLine,
      // A test in the package can call the others too, but these are its promises.
      exported: /^\p{Lu}/u.test(name.text),
      node,
    },
  ];
}

function importsOf(root: Node): Import[] {
  const declarations = root.children.filter(({ type }) => type === "import_declaration");
  return declarations
    .flatMap((declaration) => [...walk(declaration)])
    .flatMap(({ type, parts, line }) => {
      const from = type === "import_spec" ? parts.key?.text.slice(1, -1) : undefined;
      return from ? { from, line, local: parts.name?.text ?? basename(from.replace(/\/v\d+$/, "")) } : [];
    });
}

/** An import names a folder. Its file is the one named after it or after the importer, else its first. */
async function resolveImport(specifier: string, importer: string): Promise<string | undefined> {
  const root = await folderWith("go.mod", dirname(importer));
  const folder = specifier === "." ? dirname(importer) : root && inModule(root, await modulePath(root), specifier);
  const files = folder ? (await goFiles(folder)).filter((file) => !isTestFile(file)) : [];
  const named = (name: string): string | undefined => files.find((file) => basename(file) === name);
  return named(basename(importer).replace("_test.go", ".go")) ?? named(`${basename(specifier)}.go`) ?? files[0];
}
