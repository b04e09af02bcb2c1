import { readFile, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { headerFor, type PlannedTest, type Printed, type TestFile } from "../../../../model/generator.ts";
import { fullName, SUITE_SEPARATOR } from "../../../../model/run.ts";
import { assetPath } from "../../../../system/assets.ts";
import type { Ground } from "../build.ts";
import { Body } from "./body.ts";
import { FakePrinter } from "./fakes.ts";
import { Imports } from "./imports.ts";
import { titleOf } from "./title.ts";
import { trimmed } from "./trim.ts";

const INDENT = "    ";

/** The test file. A second way allows unused imports, for where a macro or a glob hides what is in scope. */
export async function printFile(ground: Ground, tests: readonly PlannedTest[], file: TestFile): Promise<Printed[]> {
  const { catalogue, home } = ground;
  const existing = file.existing?.trim() ? file.existing : undefined;
  const imports = new Imports(ground, file.path === home.file);
  const taken = new Set(catalogue.abilities.crate.signatures.map(({ name }) => name));
  const shown = new Map(tests.map((test) => [test, trimmed(test, catalogue.shapes.fakes)]));
  const titles = new Map([...shown].map(([test, lean]) => [test, titleOf(lean, taken, catalogue.shapes.fakes)]));
  const fakes = new FakePrinter(catalogue, [...shown.values()], imports);
  const functions = [...shown].map(([test, lean]) => {
    const { attributes, statements } = new Body(catalogue, lean, imports, fakes);
    return ["#[test]", ...attributes, `fn ${titles.get(test)}() {`, ...statements.map((line) => INDENT + line), "}"];
  });
  const helpers = await Promise.all([...imports.helpers].sort().map((name) => helperLines(name, imports)));
  const declared = fakes.blocks();
  const content = [imports.lines(), ...helpers, ...declared, ...functions]
    .filter((block) => block.length > 0)
    .flatMap((block) => ["", ...block])
    .slice(1);

  const name = existing === undefined ? undefined : moduleName(existing);
  const comments = [headerFor(basename(home.file), existing === undefined), ...(file.note ? [file.note] : [])].map(
    (line) => `// ${line}`,
  );
  const wrapped = name
    ? ["#[cfg(test)]", `mod ${name} {`, ...content.map((line) => line && INDENT + line), "}"]
    : ["", ...content];
  const code = await formatted(ground, file.path, `${[...comments, ...wrapped].join("\n")}\n`);
  const lenient = code
    .replace(/^[ \t]*(?=use )/gm, "$&#[allow(unused_imports)]\n$&")
    .replace(/^[ \t]*(?=extern crate )/gm, "$&#[allow(unused_extern_crates)]\n$&");
  return [code, lenient].map((added) => ({
    text: appended(file.existing ?? "", added),
    isResultOf: (test, result) =>
      `::${fullName(result).replaceAll(SUITE_SEPARATOR, "::")}`.endsWith(
        `::${name ? `${name}::` : ""}${titles.get(test)}`,
      ),
    testAt(text, line) {
      const above = text.split("\n").slice((file.existing ?? "").split("\n").length - 1, line);
      const title = above.map((one) => /^\s*fn (\w+)/.exec(one)?.[1]).findLast(Boolean);
      return tests.find((test) => titles.get(test) === title);
    },
  }));
}

/** A helper of the harness's, as a test module holds it. Its whole paths become imports. */
async function helperLines(name: string, imports: Imports): Promise<string[]> {
  const text = await readFile(assetPath(`languages/rust/probe/harness/${name}.rs`), "utf8");
  const paths = new Map([...text.matchAll(/^use (.*::(\w+));/gm)].map(([, path = "", short]) => [short, path]));
  const code = text.slice(text.indexOf("pub fn") + "pub ".length).trimEnd();
  return code.replace(/\b[A-Z]\w+/g, (word) => imports.foreign(paths.get(word) ?? word)).split(/\r?\n/);
}

function moduleName(existing: string): string {
  const taken = new Set([...existing.matchAll(/\bmod (\w+)/g)].map(([, name]) => name));
  let name = taken.has("tests") || taken.has("test") ? "generated_tests" : "tests";
  for (let number = 2; taken.has(name); number++) name = `generated_tests_${number}`;
  return name;
}

function appended(existing: string, code: string): string {
  const end = existing.includes("\r\n") ? "\r\n" : "\n";
  const gap = existing.trim() === "" || /\n\r?\n$/.test(existing) ? "" : existing.endsWith("\n") ? end : end + end;
  return existing + gap + code.replace(/\r?\n/g, end);
}

/** The new code alone goes through rustfmt, from beside the test file so that the project's settings apply. */
async function formatted({ stage, unit }: Ground, path: string, code: string): Promise<string> {
  const draft = join(dirname(path), "testloop_draft.rs");
  const located = stage.locate(draft);
  await stage.write(draft, code);
  await stage.capture({ program: "rustfmt", args: [`--edition=${unit.edition}`, located], cwd: dirname(located) });
  const text = await readFile(located, "utf8");
  await rm(located);
  return text;
}
