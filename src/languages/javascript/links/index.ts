import type { Links } from "../../../model/links.ts";
import { ModuleGraph } from "./graph.ts";
import { COMPILER_SETTINGS, DECLARATIONS, MANIFEST, MODULE, TOOL_SETTINGS } from "./roles.ts";
import { scanModule } from "./scan.ts";
import { type Scan, scanCompiler, scanPackage, scanTool } from "./settings.ts";

/** With decorators, and in a constant enum, types reach the running code. */
const TYPES_AT_RUN_TIME = /^[ \t]*@[A-Za-z]|\bconst enum\b/m;

export const links: Links<Scan> = {
  reads: (path) => MODULE.test(path) || MANIFEST.test(path) || COMPILER_SETTINGS.test(path) || TOOL_SETTINGS.test(path),

  scan(path, text) {
    if (MANIFEST.test(path)) return scanPackage(text);
    if (COMPILER_SETTINGS.test(path)) return { compiler: scanCompiler(text) };
    const scan = MODULE.test(path) ? scanModule(path, text) : {};
    return TOOL_SETTINGS.test(path) ? { ...scan, tool: scanTool(text) } : scan;
  },

  link: (tree) => new ModuleGraph(tree),

  types: { mayHave: (path) => /\.[cm]?tsx?$/.test(path), differAlone },
};

async function differAlone(path: string, before: string, after: string): Promise<boolean> {
  if (DECLARATIONS.test(path)) return true;
  if (TYPES_AT_RUN_TIME.test(before) || TYPES_AT_RUN_TIME.test(after)) return false;
  const { transform } = await import("esbuild");
  const erased = async (text: string): Promise<string> => {
    const tsconfigRaw = { compilerOptions: { verbatimModuleSyntax: true } };
    const loader = path.endsWith("x") ? "tsx" : "ts";
    return (await transform(text, { loader, jsx: "preserve", minifyWhitespace: true, tsconfigRaw })).code;
  };
  return Promise.all([erased(before), erased(after)]).then(
    ([old, now]) => old === now,
    () => false,
  );
}
