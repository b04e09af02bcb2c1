import { readdir } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { UserError } from "../../../../model/errors.ts";
import { headerFor, type PlannedTest, type Printed, type TestFile } from "../../../../model/generator.ts";
import type { TestId } from "../../../../model/run.ts";
import type { Build } from "../../build/types.ts";
import { className } from "../../naming.ts";
import { packageOf } from "../../projects/layout.ts";
import { parseJava } from "../../source/grammar.ts";
import type { Catalogue } from "../catalogue.ts";
import { benchFor } from "./bench.ts";
import { Imports } from "./imports.ts";
import { JUnit } from "./junit.ts";
import { type Method, methodsOf } from "./methods.ts";
import { wrapped } from "./wrap.ts";

export async function printFile(
  catalogue: Catalogue,
  build: Build,
  tests: readonly PlannedTest[],
  file: TestFile,
): Promise<Printed> {
  const { unit } = catalogue;
  const name = className(file.path);
  if (!/^[\p{L}_$][\p{L}\d_$]*$/u.test(name))
    throw new UserError(
      `${file.path} cannot hold a Java class.`,
      `Name it as one, such as ${className(unit.path)}Test.java.`,
    );
  const existing = file.existing?.trim() ? file.existing : "";
  const home = (await packageOf(file.path)) || (existing ? "" : unit.package);
  const neighbours = home === unit.package ? (await readdir(dirname(unit.path))).map(className) : [];
  const imports = new Imports(home, existing, neighbours);
  const junit = new JUnit(build, existing, imports);
  const taken = new Set(existing.match(/[\w$]+(?=\s*\()/g));
  const isWired = tests.some(({ steps }) => steps.some(({ op }) => catalogue.callees[op.target]?.isWired));
  const bare = { catalogue, level: build.level, imports, junit };
  const { bench, fields = [] } =
    isWired && catalogue.application ? benchFor(catalogue.application, existing, bare) : {};
  const setting = { ...bare, bench };
  const methods = methodsOf(tests, setting, className(unit.path), taken);

  const header = headerFor(basename(unit.path), !existing);
  const notes = [...(existing ? [header] : []), ...(file.note ? [file.note] : [])].map(comment);
  const start =
    existing ||
    [
      comment(header),
      "",
      ...(home ? [`package ${home};`, ""] : []),
      `${junit.isJupiter ? "" : "public "}class ${name} {`,
      "}",
      "",
    ].join("\n");
  const indent = indentOf(existing) ?? indentOf(unit.text) ?? "    ";
  const blocks = [...(notes.length > 0 ? [notes] : []), ...fields, ...methods.map(({ lines }) => lines)];
  const body = blocks.flatMap((lines) => ["", ...lines.flatMap((line) => wrapped(`\t${line}`, indent))]);
  const old = start.split("\n");
  const lines = imports.insertInto(old.toSpliced(await closingLine(start, file.path), 0, ...body));
  const isCrlf = start.includes("\r\n");
  return {
    text: lines
      .map((line, at) => (isCrlf && at < lines.length - 1 && !line.endsWith("\r") ? `${line}\r` : line))
      .join("\n"),
    isResultOf: (test, result) => isResultOf(methods, test, result),
    testAt: (text, line) => testAt(methods, text, line),
  };
}

/** The compiler reads a backslash and a `u` as an escape even here. */
function comment(text: string): string {
  return `// ${text.replace(/\\+u/g, "u").replace(/[^ -~]/g, "?")}`;
}

function indentOf(text: string): string | undefined {
  return /^(\t| {2,4})(?:@|(?:public|private|protected|static|void|final)\b)/m.exec(text)?.[1];
}

/** The index of the line that closes the file's class. */
async function closingLine(text: string, path: string): Promise<number> {
  const { root } = await parseJava(text.replace(/^\uFEFF/, " "));
  const end = root.children.find(
    ({ role, parts }) => role === "class" && parts.name?.text === className(path),
  )?.endLine;
  if (end !== undefined && text.split("\n")[end - 1]?.trim().startsWith("}")) return end - 1;
  throw new UserError(
    `No test can be added to ${path}, because no line of its own closes a class ${className(path)}.`,
    "Put the closing brace on its own line, or name another file as test_file.",
  );
}

function isResultOf(methods: readonly Method[], test: PlannedTest, { name }: TestId): boolean {
  const method = methods.find(({ tests }) => tests.includes(test));
  if (!method || /^[\w$]+/.exec(name)?.[0] !== method.name) return false;
  return method.tests.length === 1 || /\[(\d+)\]/.exec(name)?.[1] === String(method.tests.indexOf(test) + 1);
}

function testAt(methods: readonly Method[], text: string, line: number): PlannedTest | undefined {
  const head = text
    .split("\n")
    .slice(0, line)
    .findLast((one) => /^\s*(?:public )?void [\w$]+\(/.test(one));
  return methods.find(({ name }) => head?.includes(`void ${name}(`))?.tests[0];
}
