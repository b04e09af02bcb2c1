import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The folder of our own package.json, whether this code runs from `src` or from `dist`. */
export function packageRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "package.json")) && dirname(folder) !== folder) folder = dirname(folder);
  return folder;
}

/** A file that the build ships. `path` is relative to `src`, with `NAME.cjs` for `NAME.entry.ts`. */
export function assetPath(path: string): string {
  return join(packageRoot(), "dist", "assets", path);
}
