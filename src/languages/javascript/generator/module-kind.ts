import { dirname, join } from "node:path";
import ts from "typescript";
import { escapeRegex } from "../../../model/text.ts";
import { ancestors, readSetupOrNothing } from "../../../system/files.ts";
import { walk } from "./program.ts";

/** Whether Node takes a file for an ES module, by its extension or its package's `type`. */
export async function isModuleByName(path: string): Promise<boolean> {
  if (/\.[cm][jt]s$/.test(path)) return /\.m[jt]s$/.test(path);
  for (const folder of ancestors(dirname(path))) {
    const manifest = await readSetupOrNothing(join(folder, "package.json"));
    if (manifest !== undefined) return /"type"\s*:\s*"module"/.test(manifest);
  }
  return false;
}

/** Whether the file exports with `export`, as against by assigning to `module.exports` or with `export =`. */
export function hasModuleSyntax(file: ts.SourceFile): boolean {
  return (
    ts.isExternalModule(file) &&
    !file.statements.some((statement) => ts.isExportAssignment(statement) && statement.isExportEquals)
  );
}

/**
 * Whether the file has a variable outside any function that calls may change: one that can be assigned, or that starts
 * as an instance or an empty container. State that this misses shows as instability when the cases are replayed.
 */
export function keepsState(file: ts.SourceFile): boolean {
  let found = false;
  walk(file, (node) => {
    const isStatic = ts.isPropertyDeclaration(node) && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Static;
    if (!isStatic && (!ts.isVariableDeclaration(node) || ts.findAncestor(node, ts.isFunctionLike))) return;
    const { name, initializer } = node as ts.VariableDeclaration;
    const isChanged = new RegExp(
      `${escapeRegex(name.getText())}([.[][^\\s=(]*)?(\\s*[-+|?]*=[^=]|\\+\\+|--)|(\\+\\+|--)[\\w.]*${escapeRegex(name.getText())}`,
    );
    found ||=
      /^(new (?!RegExp)|\{\s*\}|\[\s*\]|Object\.create)/.test(initializer?.getText() ?? "") ||
      isChanged.test(file.text.slice(node.end));
  });
  return found;
}
