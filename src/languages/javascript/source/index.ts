import type { Source } from "../../../model/language.ts";
import {
  DEFAULT_EXPORT,
  type FunctionOutline,
  type Node,
  namedFunctions,
  type Outline,
} from "../../../model/outline.ts";
import { parse } from "../../../system/syntax.ts";
import { adviser } from "../advice.ts";
import { diagnose } from "../diagnosis.ts";
import { dialect } from "./dialect.ts";
import { grammarFor } from "./grammar.ts";
import { exportsOf, importsOf, plainPath, resolveImport } from "./modules.ts";
import { phrasing } from "./phrasing.ts";

export const source: Source = {
  outline,
  resolveImport,
  diagnose,
  adviser,
  dialect,
  phrasing,
  orderedArms: ["istanbul", "lcov"],
};

async function outline(path: string, text: string): Promise<Outline> {
  const { root, broken } = await parse(grammarFor(path), text);
  const exports = exportsOf(root);
  const exported = new Set(exports.values());
  nameDefaultExport(root);
  const functions = namedFunctions(root).map(({ node, path: names }) => describe(node, names, exported));
  return { root, functions, imports: importsOf(root), exports, broken };
}

/** `export default () => {}` has no name of its own, and would be taken for a callback. */
function nameDefaultExport(root: Node): void {
  for (const statement of root.children) {
    const { value } = statement.parts;
    const isNameless = (value?.role === "function" || value?.role === "object") && !value.parts.name;
    if (statement.type === "export_statement" && isNameless) statement.parts.name = { ...value, text: "exports" };
  }
}

function describe(node: Node, names: string[], exported: ReadonlySet<string>): FunctionOutline {
  const plain = plainPath(names);
  const path = plain.length > 0 ? plain : [node.parts.name?.text ?? DEFAULT_EXPORT];
  const member = node.parent?.role === "pair" ? node.parent : node;
  const inClass = member.parent?.type === "class_body";
  const last = path.at(-1) ?? "";
  const isPrivate = last.startsWith("#") || /^(?:private|protected)\s/.test(member.text);
  const isMethod = inClass || path.length > 1;
  return {
    name: path.join("."),
    kind: inClass && last === "constructor" ? "constructor" : isMethod ? "method" : "function",
    startLine: node.line,
    endLine: node.endLine,
    exported: !isPrivate && (exported.has(path[0] ?? "") || /^(?:module\.)?exports\b/.test(names[0] ?? "")),
    node,
  };
}
