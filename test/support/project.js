import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/**
 * A project in a temporary folder that lasts for the current test.
 * `files` maps paths to text, or to objects for JSON. `from` is a folder to copy first, relative to the repository.
 * `packages` are linked from our own node_modules, as if the project had installed them.
 */
export function makeProject({ files = {}, from, packages = [], name = "project" } = {}) {
  const parent = realpathSync.native(mkdtempSync(join(tmpdir(), "testloop-test-")));
  onTestFinished(() => rmSync(parent, { recursive: true, force: true }));
  const root = join(parent, name);
  mkdirSync(root);
  if (from) cpSync(join(ROOT, from), root, { recursive: true });
  writeFiles(root, files);
  for (const dependency of packages) {
    const link = join(root, "node_modules", dependency);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(realpathSync(join(ROOT, "node_modules", dependency)), link, "junction");
  }
  return root;
}

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const isText = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(join(root, path), isText ? content : JSON.stringify(content, null, 2));
  }
}
