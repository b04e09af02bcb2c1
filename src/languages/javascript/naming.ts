import { posix } from "node:path";
import { forwardSlashes } from "../../model/text.ts";

export const EXTENSIONS = [".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"] as const;

export const BUILD_SCRIPTS = ["build", "compile"] as const;
/** The start of a path, in a package, that builds usually write to. */
export const OUTPUT_FOLDER = /^(?:dist|build|lib|out|esm?|cjs)\//;

const EXTENSION = /\.[cm]?[jt]sx?$/;
const TEST_MARK = /(?:\.(?:generated|unit|int|integration|e2e))?[._-](?:test|spec)$|^test[_-]/;
const TEST_FOLDER = /^(?:__tests__|tests?|specs?)$/;

export function isTestFile(path: string): boolean {
  if (!EXTENSION.test(path)) return false;
  const parts = forwardSlashes(path).replace(EXTENSION, "").split("/");
  const name = parts.pop() ?? "";
  return name === "test" || TEST_MARK.test(name) || parts.some((part) => TEST_FOLDER.test(part));
}

export function isTestOf(test: string, source: string): boolean {
  if (!EXTENSION.test(source) || lacksNameOf(test, source) || !isTestFile(test) || test === source) return false;
  const names = (path: string): string[] => {
    const name = posix.basename(path).replace(EXTENSION, "").replace(TEST_MARK, "");
    const folder = posix
      .dirname(path)
      .split("/")
      .findLast((part) => !TEST_FOLDER.test(part));
    return name === "index" && folder ? [name, folder] : [name];
  };
  return names(test).some((name) => name !== "index" && names(source).includes(name)) || sameIndex(test, source);
}

/** Rules out most pairs quickly: a test's path holds its source's name, where that name tells anything. */
function lacksNameOf(test: string, source: string): boolean {
  const name = posix.basename(source).replace(EXTENSION, "");
  return !test.includes(name) && !/^(?:index|src|lib)$/.test(name) && !TEST_FOLDER.test(name) && !TEST_MARK.test(name);
}

function sameIndex(test: string, source: string): boolean {
  const key = (path: string): string =>
    path
      .replace(EXTENSION, "")
      .replace(TEST_MARK, "")
      .split("/")
      .filter((part) => !TEST_FOLDER.test(part) && part !== "src" && part !== "lib")
      .join("/");
  return key(test) === key(source);
}
