import { posix } from "node:path";
import { forwardSlashes } from "../../model/text.ts";

export const TEST_FOLDER = /^(?:tests?|testing)$/;
const TEST_MARK = /^(?:test|unittest)_|_tests?$/;

/** Whether a file's own name says that it holds tests, as against their helpers. */
export function isNamedAsTest(path: string): boolean {
  const stem = posix.basename(forwardSlashes(path), ".py");
  return path.endsWith(".py") && (TEST_MARK.test(stem) || /^tests?$/.test(stem));
}

export function isTestFile(path: string): boolean {
  const parts = forwardSlashes(path).split("/");
  // A package's own `testing` module is shipped to its users.
  const isInTests = parts.slice(0, -1).some((part) => /^tests?$/.test(part)) || parts[0] === "testing";
  return path.endsWith(".py") && (isNamedAsTest(path) || parts.at(-1) === "conftest.py" || isInTests);
}

/** `cart` for `shop/_cart.py` and for `shop/cart/__init__.py`. */
export function moduleName(path: string): string {
  const stem = posix.basename(path, ".py");
  return (stem === "__init__" ? posix.basename(posix.dirname(path)) : stem).replace(/^_+|_+$/g, "");
}

export function isTestOf(test: string, source: string): boolean {
  if (!source.endsWith(".py") || !isNamedAsTest(test) || isNamedAsTest(source)) return false;
  const stem = posix.basename(test, ".py");
  // Django keeps an application's tests in one file beside its modules.
  if (!TEST_MARK.test(stem)) return posix.dirname(test) === posix.dirname(source);
  const subject = stem.replace(TEST_MARK, "").replace(/^_+|_generated$/g, "");
  const name = moduleName(source);
  return subject === name || subject === `${posix.basename(posix.dirname(source))}_${name}`;
}
