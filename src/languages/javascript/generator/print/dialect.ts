import { dirname, extname, relative } from "node:path";
import ts from "typescript";
import type { Project } from "../../../../model/project.ts";
import { forwardSlashes } from "../../../../model/text.ts";
import { findInstalled } from "../../projects/manifest.ts";
import { hasModuleSyntax, isModuleByName } from "../module-kind.ts";
import { type Analysis, importsOf, isTypeScript } from "../program.ts";

/** How a relative import ends: as the file does, as its compiled form would, or bare. */
type Ending = "own" | "compiled" | "none";

/** The choices on which it depends whether a test file loads at all. */
export interface Dialect {
  isModule: boolean;
  ending: Ending;
  /** Where `describe` and `it` come from. Undefined where they are globals. */
  runnerModule?: string;
  /** Modules are replaced by the project's own helpers, where it has some. */
  usesHelpers?: boolean;
}

/** The dialects that may suit a test file in this project, likeliest first. */
export async function dialectsFor(
  project: Project,
  analysis: Analysis,
  path: string,
  existing?: ts.SourceFile,
): Promise<Dialect[]> {
  const source = analysis.file;
  const isNative = await isModuleByName(path);
  const usesImport = existing?.statements.length ? ts.isExternalModule(existing) : hasModuleSyntax(source);
  const isModule =
    !path.endsWith(".cjs") && (isNative || isTypeScript(path) || project.framework === "vitest" || usesImport);
  const runnerModule = await runnerModuleOf(project, isTypeScript(path), isNative);
  const dialects = endingsFor(analysis, isNative, existing).map((ending) => ({ isModule, ending, runnerModule }));
  // A helper may not load, as when it needs a generated client that is missing, so the rest do without.
  return [{ ...(dialects[0] as Dialect), usesHelpers: true }, ...dialects];
}

async function runnerModuleOf(
  { framework, root }: Project,
  typed: boolean,
  isNative: boolean,
): Promise<string | undefined> {
  if (framework === "vitest") return "vitest";
  if (framework === "node-test") return "node:test";
  if (framework !== "jest" || !(typed || isNative) || (await findInstalled("@types/jest", root))) return undefined;
  return !typed || (await findInstalled("@jest/globals", root)) ? "@jest/globals" : undefined;
}

function endingsFor({ file, config }: Analysis, isNative: boolean, existing?: ts.SourceFile): Ending[] {
  const shown = [existing?.text ?? "", file.text]
    .flatMap(importsOf)
    .find((name) => name.startsWith(".") && !name.endsWith(".json"));
  const habit =
    shown === undefined
      ? undefined
      : /\.[cm]?tsx?$/.test(shown)
        ? "own"
        : /\.[cm]?jsx?$/.test(shown)
          ? "compiled"
          : "none";
  if (!isTypeScript(file.fileName))
    return isNative || habit === "compiled" || !/\.jsx?$/.test(file.fileName) ? ["own"] : ["none", "own"];
  const {
    allowImportingTsExtensions,
    rewriteRelativeImportExtensions,
    module = ts.ModuleKind.CommonJS,
  } = config?.parsed.options ?? {};
  const isNodeStyle = module >= ts.ModuleKind.Node16 && module <= ts.ModuleKind.NodeNext;
  const byConfig =
    allowImportingTsExtensions || rewriteRelativeImportExtensions
      ? "own"
      : isNodeStyle && isNative
        ? "compiled"
        : "none";
  return [...new Set<Ending>([habit ?? byConfig, "none", "compiled", "own"])];
}

export function specifierOf(file: string, testFile: string, ending: Ending): string {
  const path = forwardSlashes(relative(dirname(testFile), file));
  const extension = extname(path);
  const isFixed = /^\.[cm]/.test(extension);
  const compiled = extension.replace(/tsx?$/, "js");
  const spelled =
    path.slice(0, -extension.length) +
    (ending === "own" ? extension : ending === "compiled" || isFixed ? compiled : "");
  return spelled.startsWith("../") ? spelled : `./${spelled}`;
}
