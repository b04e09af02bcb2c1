import { dirname, join, relative, resolve } from "node:path";
import { forwardSlashes } from "../../../model/text.ts";
import { exists, isInside } from "../../../system/files.ts";
import { listOf, readManifest } from "./manifest.ts";

/** Where a file or folder is compiled. */
export interface Target {
  /** Cargo's flags that select it. */
  flags: string[];
  /** Its module's path there, with a closing `::`. Empty for the whole target. */
  module: string;
  hasDocTests?: boolean;
}

export async function targetOf(root: string, path: string): Promise<Target> {
  const manifest = (await readManifest(root)) ?? {};
  for (const kind of ["test", "bin"] as const) {
    const entry = listOf(manifest[kind]).find((one) => one.path && resolve(root, String(one.path)) === path);
    if (entry?.name) return { flags: [`--${kind}=${entry.name}`], module: "" };
  }
  const inCrate = forwardSlashes(relative(root, path));
  const [, folder, name] = /^(tests|examples|benches|src\/bin)(?:\/([^/]+?)(?:\.rs)?(?:\/|$)|$)/.exec(inCrate) ?? [];
  if (folder) return discovered(join(root, folder), folder, name, path);
  const library = resolve(root, String(manifest.lib?.path ?? "src/lib.rs"));
  const main = join(root, "src/main.rs");
  const hasLibrary = path !== main && (await exists(library));
  const top = dirname(hasLibrary ? library : main);
  const hasProgram = !hasLibrary || (path !== library && (await exists(main)));
  return {
    flags: [...(hasLibrary ? ["--lib"] : []), ...(hasProgram ? ["--bins"] : [])],
    module: path === library || !isInside(path, top) ? "" : moduleAt(top, path),
    hasDocTests: hasLibrary && manifest.lib?.doctest !== false,
  };
}

const KINDS: Record<string, string> = { tests: "test", examples: "example", benches: "bench", "src/bin": "bin" };

/** Cargo takes `NAME.rs` and `NAME/main.rs` for targets. Any other file there is a module that they share. */
async function discovered(folder: string, kind: string, name: string | undefined, path: string): Promise<Target> {
  const flag = `--${KINDS[kind]}`;
  if (!name) return { flags: [`${flag}=*`], module: "" };
  const own = join(folder, name);
  if (path === `${own}.rs`) return { flags: [`${flag}=${name}`], module: "" };
  if (await exists(join(own, "main.rs"))) return { flags: [`${flag}=${name}`], module: moduleAt(own, path) };
  return { flags: [`${flag}=*`], module: moduleAt(folder, path) };
}

function moduleAt(top: string, path: string): string {
  const names = forwardSlashes(relative(top, path)).replace(/^main\.rs$|\/mod\.rs$|\.rs$/, "");
  return names === "" ? "" : `${names.replaceAll("/", "::")}::`;
}
