import { readdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { UserError } from "../../../../model/errors.ts";
import { headerFor, type PlannedTest, type Printed, type Stage, type TestFile } from "../../../../model/generator.ts";
import type { TestId } from "../../../../model/run.ts";
import { readTextOrNothing } from "../../../../system/files.ts";
import type { Catalogue } from "../catalogue.ts";
import { freeName, isExported, local, referencesIn, resolve } from "../names.ts";
import { quote } from "../spell.ts";
import { subtest } from "./body.ts";
import { asReported, type TestFunction, testFunctions } from "./functions.ts";
import { Imports } from "./imports.ts";
import { scriptOf } from "./script.ts";

export interface Printable {
  catalogue: Catalogue;
  source: string;
  stage: Stage;
}

export async function printFile(printable: Printable, tests: readonly PlannedTest[], file: TestFile): Promise<Printed> {
  const { catalogue, source, stage } = printable;
  const { description } = catalogue;
  if (dirname(file.path) !== dirname(source) || !file.path.endsWith("_test.go")) {
    throw new UserError(
      `${file.path} cannot hold the tests of ${source}.`,
      "Name a file in its folder that ends in _test.go.",
    );
  }
  const existing = file.existing?.trim() ? file.existing : undefined;
  const packageName = /^\uFEFF?package\s+(\S+)/m.exec(existing ?? "")?.[1] ?? description.package;
  const isExternal = packageName !== description.package;
  const siblings = await siblingTests(dirname(source));
  const declared = new Set([...(description.names ?? []), ...siblings.flatMap(declaredNames)]);

  // From outside the package, only what it exports can be tested.
  const scripts = tests
    .map((test) => scriptOf(test, catalogue))
    .filter((script) => !isExternal || !usesHidden(subtest({ name: "", script }, description), script.test, catalogue));
  const functions = testFunctions(scripts, catalogue, (name) => declared.has(name));
  const imports = new Imports(description, existing ?? "");
  const locals = new Map<string, string>();
  const qualify = (code: string): string =>
    resolve(code, (path, name) => {
      if (path === "") return locals.get(name) ?? name;
      return path === description.importPath && !isExternal ? name : imports.qualify(path, name);
    });
  const localsIn = (code = ""): string[] => referencesIn(code).flatMap(({ path, name }) => (path === "" ? [name] : []));
  const needed = new Set(functions.flatMap(({ code }) => localsIn(code)));
  for (const name of needed) for (const inner of localsIn(catalogue.fakes.sources.get(name))) needed.add(inner);
  const peers = siblings.filter((text) => new RegExp(`^package ${packageName}\\s`, "m").test(text));
  // Helpers read best in the order in which they were written.
  const ordered = description.application
    ? [...catalogue.fakes.sources.keys()].filter((name) => needed.has(name))
    : needed;
  const fakes = [...ordered].flatMap((name) => {
    const code = catalogue.fakes.sources.get(name) ?? "";
    if (peers.some((text) => holdsFake(text, code))) return [];
    locals.set(
      name,
      freeName(name, (candidate) => declared.has(candidate)),
    );
    return [code];
  });

  const notes = [...(existing ? [headerFor(basename(source), false)] : []), ...(file.note ? [file.note] : [])];
  const comment = notes.map((note) => `// ${note}\n`).join("");
  const body = await formatted(
    [comment, ...[...fakes, ...functions.map(({ code }) => code)].map(qualify)].join("\n\n"),
    stage,
  );
  const start = existing ?? (await openingOf(printable, packageName));
  return {
    text: joined(start, body, imports),
    isResultOf: (test, result) => isResultOf(functions, test, result),
    testAt: (text, line) => testAt(functions, text, line),
  };
}

async function siblingTests(folder: string): Promise<string[]> {
  const names = (await readdir(folder)).filter((name) => name.endsWith("_test.go"));
  return Promise.all(names.map(async (name) => (await readTextOrNothing(join(folder, name))) ?? ""));
}

/** Every top-level name, and for lack of a parser the first word of each line one level in, as in `type (...)`. */
function declaredNames(text: string): string[] {
  return [...text.matchAll(/^(?:(?:func|type|var|const) +|\t)([\p{L}_][\p{L}\p{N}_]*)/gmu)].map(
    ([, name = ""]) => name,
  );
}

/** Whether a test file has this very fake, from an earlier call. */
function holdsFake(text: string, code: string): boolean {
  const essence = (some: string): string => some.replace(/\w+\.(?=[A-Z])|[\s()]/g, "");
  return essence(text).includes(essence(resolve(code, (_, name) => name)));
}

function usesHidden(code: string, { steps, facts }: PlannedTest, { description, callees }: Catalogue): boolean {
  const outsideTexts = code.replace(/"(?:[^"\\\n]|\\.)*"|`[^`]*`/g, "");
  return (
    referencesIn(code).some(({ path, name }) => path === description.importPath && !isExported(name)) ||
    steps.some(({ op }) => callees[op.target]?.kind === "method" && !isExported(op.path[0] ?? "")) ||
    facts.some(({ path }) => String(path[0]).startsWith(".")) ||
    (/[{ ]\p{Ll}\w*: /u.test(outsideTexts) && !code.includes(local("fake")))
  );
}

async function openingOf({ source, stage }: Printable, packageName: string): Promise<string> {
  const constraint = /^\/\/go:build .*/m.exec(
    (await readFile(stage.locate(source), "utf8")).split(/^package /m)[0] ?? "",
  );
  return [`// ${headerFor(basename(source), true)}`, ...(constraint ?? []), `package ${packageName}\n`].join("\n\n");
}

/** gofmt sees only what is new, so a person's lines stay as they are. */
async function formatted(code: string, stage: Stage): Promise<string> {
  if (code.trim() === "") return "";
  const path = join(stage.scratch, "fragment.go");
  await writeFile(path, `package p\n\n${code}\n`);
  const { stdout, code: status } = await stage.capture({ program: "gofmt", args: ["-s", path], cwd: stage.scratch });
  return (status === 0 ? stdout.replace(/^package p\n/, "") : code).trim();
}

function joined(start: string, body: string, imports: Imports): string {
  const ending = start.includes("\r\n") ? "\r" : "";
  const old = start.replace(/\n$/, "").split("\n");
  const kept = new Set(old);
  const lines = [...imports.insertInto(old), ...(body ? ["", ...body.split("\n")] : [])];
  return `${lines.map((line) => (kept.has(line) || line.endsWith("\r") ? line : line + ending)).join("\n")}\n`;
}

function isResultOf(functions: readonly TestFunction[], test: PlannedTest, { suite, name }: TestId): boolean {
  return functions.some((fn) =>
    fn.rows.some(
      (row) => row.script.test === test && `/${suite}/${name}`.endsWith(`/${fn.name}/${asReported(row.name)}`),
    ),
  );
}

/** The nearest test that begins at or above the line, in the function that holds the line. */
function testAt(functions: readonly TestFunction[], text: string, line: number): PlannedTest | undefined {
  const above = text.split("\n").slice(0, line).reverse();
  const start = above.findIndex((one) => one.startsWith("func "));
  const rows = functions.find(({ name }) => above[start]?.startsWith(`func ${name}(`))?.rows ?? [];
  for (const one of above.slice(0, start)) {
    const row = rows.find(({ name }) => one.includes(`${quote(name)},`));
    if (row) return row.script.test;
  }
  return rows[0]?.script.test;
}
