import { dirname, join } from "node:path";
import type { Source } from "../../../model/language.ts";
import { type FunctionOutline, type Import, lineage, type Node, type Outline, walk } from "../../../model/outline.ts";
import { exists } from "../../../system/files.ts";
import { parse } from "../../../system/syntax.ts";
import { adviser } from "../advice.ts";
import { diagnose } from "../diagnosis.ts";
import { crateHolding, readManifest } from "../projects/manifest.ts";
import { admits, dialect } from "./dialect.ts";
import { GRAMMAR, reshape, withoutBangs } from "./grammar.ts";
import { phrasing } from "./phrasing.ts";

export const source: Source = {
  outline,
  resolveImport,
  diagnose,
  adviser,
  dialect,
  phrasing,
  isTestCode,
  admits,
  listsBraces: true,
};

async function outline(_: string, text: string): Promise<Outline> {
  const { root, broken } = await parse(GRAMMAR, withoutBangs(text));
  const nodes = [...walk(root)];
  for (const node of nodes) {
    node.text = text.slice(node.start, node.end);
    if (node.role === "list" && text.endsWith("vec!", node.start))
      node.outer ??= { start: node.start - "vec!".length, end: node.end };
  }
  for (const node of nodes.toReversed()) reshape(node);
  const items = [...walk(root, ({ role }) => role !== "function")];
  const functions = items.filter(({ type }) => type === "function_item").map(describe);
  const names = functions.filter(({ kind }) => kind === "function").map(({ name }) => name);
  const imports = nodes.filter(({ type }) => type === "use_declaration").flatMap(importsOf);
  return { root, functions, imports, exports: new Map(names.map((name) => [name, name])), broken };
}

function describe(node: Node): FunctionOutline {
  const holder = node.parent?.parent;
  const owner = holder?.type === "impl_item" ? holder.parts.type : holder?.parts.name;
  const type = owner && /([\p{L}\p{N}_]+)(?:<|$)/u.exec(owner.text.slice(0, 500))?.[1];
  const name = node.parts.name?.text ?? "";
  const isOfTrait = holder?.type === "trait_item" || (holder?.type === "impl_item" && holder.parts.key !== undefined);
  return {
    name: type ? `${type}.${name}` : name,
    kind: type ? "method" : "function",
    startLine: node.line,
    endLine: node.endLine,
    exported: isOfTrait || /^pub\s/.test(node.text),
    node,
  };
}

/** Whether an item around the node is marked `#[test]`, `#[cfg(test)]` or the like. */
function isTestCode(start: Node): boolean {
  return [...lineage(start)].some((node) => {
    const siblings = /_item$|^use_declaration$/.test(node.type) ? (node.parent?.children ?? []) : [];
    let item = siblings.indexOf(node);
    while (siblings[item]?.type === "attribute_item") item++;
    for (let at = item - 1; siblings[at]?.type === "attribute_item"; at--) {
      if (/^#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:rs)?test\b)/.test(siblings[at]?.text ?? "")) return true;
    }
    return false;
  });
}

/** `use a::{b, c::d as e}` gives `b` from `a`, and `d` from `a::c`. */
function importsOf({ text, line }: Node): Import[] {
  const found: Import[] = [];
  const prefixes = [""];
  const tree = text.slice(text.indexOf("use") + "use".length);
  for (const [, piece = "", mark] of tree.matchAll(/([^{},;]*)([{},;]|$)/g)) {
    const [path = "", alias] = (prefixes.at(-1) + piece.trim()).split(" as ");
    const names = path.replace(/::self$/, "").split("::");
    const name = names.pop();
    const from = names.join("::") || path;
    if (mark === "{") prefixes.push(path);
    else if (piece.trim()) found.push(name === "*" ? { from, line } : { from, line, name, local: alias ?? name });
    if (mark === "}") prefixes.pop();
  }
  return found;
}

/** The file of the innermost module on the path that has one. */
async function resolveImport(specifier: string, importer: string): Promise<string | undefined> {
  const [head, ...rest] = specifier.split("::");
  // `use super::*` stands in a test module, which is in the file itself or in one below it.
  if (head === "super" || head === "self") return /tests?\.rs$/.test(importer) ? fileOf(dirname(importer)) : importer;
  const root = await crateHolding(dirname(importer));
  if (!root) return undefined;
  const manifest = await readManifest(root);
  const crate = String(manifest?.lib?.name ?? manifest?.package?.name).replaceAll("-", "_");
  const path = head === "crate" || head === crate ? rest : [head ?? "", ...rest];
  for (let length = path.length; length >= (path === rest ? 0 : 1); length--) {
    const file = await fileOf(join(root, "src", ...path.slice(0, length)));
    if (file) return file;
  }
  return undefined;
}

async function fileOf(module: string): Promise<string | undefined> {
  for (const file of [`${module}.rs`, ...["mod.rs", "lib.rs", "main.rs"].map((name) => join(module, name))]) {
    if (await exists(file)) return file;
  }
  return undefined;
}
