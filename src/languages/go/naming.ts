import { posix } from "node:path";

export const FRAMEWORK = "go-test";

export function isTestFile(path: string): boolean {
  return path.endsWith("_test.go");
}

/** A package is compiled and tested as a whole, so each test file is a test of every source beside it. */
export function isTestOf(test: string, source: string): boolean {
  if (!isTestFile(test) || !source.endsWith(".go") || isTestFile(source)) return false;
  // Logs name a test file without its folder.
  if (!test.includes("/") && test === posix.basename(source).replace(/\.go$/, "_test.go")) return true;
  const [one, other] = [posix.dirname(test), posix.dirname(source)];
  return one === other || one.endsWith(`/${other}`) || other.endsWith(`/${one}`);
}
