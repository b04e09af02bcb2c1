import { forwardSlashes } from "../../model/text.ts";

export const FRAMEWORK = "cargo-test";

export function isTestFile(path: string): boolean {
  return path.endsWith(".rs") && /(?:^|\/)tests\/|(?:^|[/_])tests?\.rs$/.test(forwardSlashes(path));
}

/** A source's unit tests are in the file itself, or in its `tests` module. Integration tests go by its name. */
export function isTestOf(test: string, source: string): boolean {
  if (!source.endsWith(".rs") || !isTestFile(test) || isTestFile(source)) return false;
  const [tested, own] = [crateAndModule(test), crateAndModule(source)];
  const isSameCrate = tested.crate === "" || `/${own.crate}`.endsWith(`/${tested.crate}`) || own.crate === "";
  return isSameCrate && tested.module === own.module;
}

function crateAndModule(path: string): { crate: string; module: string } {
  const parts = path.replace(/\.rs$/, "").split("/");
  const src = parts.lastIndexOf("src");
  const top = src < 0 ? parts.lastIndexOf("tests") : src;
  const module = parts.slice(top + 1).findLast((part) => !/^(?:mod|lib|main|tests?)$/.test(part)) ?? "";
  return { crate: parts.slice(0, Math.max(0, top)).join("/"), module: module.replace(/^test_|_tests?$/, "") };
}
