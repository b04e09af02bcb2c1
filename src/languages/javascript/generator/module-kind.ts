import { dirname, join } from "node:path";
import ts from "typescript";
import { ancestors, readTextOrNothing } from "../../../system/files.ts";

/** Whether Node takes a file for an ES module, by its extension or its package's `type`. */
export async function isModuleByName(path: string): Promise<boolean> {
  if (/\.[cm][jt]s$/.test(path)) return /\.m[jt]s$/.test(path);
  for (const folder of ancestors(dirname(path))) {
    const manifest = await readTextOrNothing(join(folder, "package.json"));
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
