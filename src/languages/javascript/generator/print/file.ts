import { basename } from "node:path";
import ts from "typescript";
import type { Operation } from "../../../../model/case.ts";
import { UserError } from "../../../../model/errors.ts";
import { HEADER, headerFor, type PlannedTest, type Target, type TestFile } from "../../../../model/generator.ts";
import type { Components } from "../component/index.ts";
import { nameFromPath } from "../functions.ts";
import { hasModuleSyntax } from "../module-kind.ts";
import { isTypeScript, lineOf, parse, walk } from "../program.ts";
import type { Service } from "../services/index.ts";
import { assertStyle, expectStyle } from "./assertions.ts";
import { Body, type Surroundings } from "./body.ts";
import { type Dialect, specifierOf } from "./dialect.ts";
import { Imports, importsEnd, WHOLE } from "./imports.ts";
import { layOut, type Style, styleOf } from "./layout.ts";
import { Mocks } from "./mocks.ts";
import { pipeHelperLines } from "./pipe-helper.ts";
import { Requests } from "./requests.ts";
import { member, quoted } from "./spell.ts";

/** What is printed about. */
export interface Printable {
  framework: string;
  components?: Components;
  targets: readonly Target[];
  /** The source file, then the files of its helpers. */
  modules: readonly ts.SourceFile[];
  enums: ReadonlyMap<string, string>;
  service: Service;
}

/** A whole test file: a new one, or the existing text with imports and suites inserted. */
export function printFile(subject: Printable, tests: readonly PlannedTest[], file: TestFile, dialect: Dialect): string {
  const source = subject.modules[0] as ts.SourceFile;
  const existing = file.existing?.trim() ? parse(file.path, file.existing) : undefined;
  const style = styleOf(file.existing?.trim() ? file.existing : source.text);
  const typed = isTypeScript(file.path);
  const imports = new Imports(dialect.isModule, existing);
  const runnerNames = new Map<string, string>();
  const fromRunner = (name: string): string => {
    if (!runnerNames.has(name)) runnerNames.set(name, takeFromRunner(name));
    return runnerNames.get(name) ?? name;
  };
  const takeFromRunner = (name: string): string => {
    if (dialect.runnerModule) return imports.use(dialect.runnerModule, name);
    // A global that the file has hidden behind a name of its own.
    if (imports.names().has(name) && subject.framework === "jest") return imports.use("@jest/globals", name);
    return imports.names().has(name) ? name : imports.claim(name);
  };
  const [describe, it] = [fromRunner("describe"), fromRunner("it")];
  const hasExpect = subject.framework === "jest" || subject.framework === "vitest";
  const ownsHelper = existing && file.existing?.includes(HEADER) && imports.names().has("pipeThrough");
  const pipes = tests.some((test) => test.steps.some(({ op }) => op.how === "pipe"));
  const helper = pipes && !ownsHelper ? imports.claim("pipeThrough") : undefined;
  const mocks = new Mocks({
    ...{ style, typed, imports, fromRunner, plan: subject.service.stubbing, framework: subject.framework },
    hasGlobals: dialect.runnerModule === undefined,
    existing: file.existing ?? "",
    usesHelpers: dialect.usesHelpers ?? false,
    locate: (path) => specifierOf(path, file.path, dialect.ending),
    specifier: (module) =>
      module.file && module.specifier.startsWith(".")
        ? specifierOf(module.file, file.path, dialect.ending)
        : module.specifier,
  });
  const preamble = mocks.preamble();
  const isShared = existing !== undefined && !existing.text.includes(HEADER);
  // A hook at the top level would reach a person's tests in this file, and under Mocha those of every file.
  const hooksAreLocal = isShared || subject.framework === "mocha";
  const hooks = mocks.hooks(hooksAreLocal ? "" : (file.existing ?? ""));
  if (isShared && preamble.some(([line]) => line?.includes(".mock(")))
    throw new UserError(
      `The new tests replace modules, which would change the tests that ${file.path} already holds.`,
      "Name a new test file.",
    );
  const requests = new Requests(imports, subject.service.hasSupertest, file.existing ?? "");
  const surroundings: Surroundings = {
    requests,
    routes: subject.service.routes,
    mocks,
    style,
    typed,
    targets: subject.targets,
    assertions: hasExpect
      ? expectStyle(fromRunner("expect"), style)
      : assertStyle(imports.use("node:assert/strict", WHOLE, "assert"), style),
    entry: (op) =>
      entryOf(op, subject, imports, style, (path) => specifierOf(path, file.path, dialect.ending), dialect.isModule),
    enumeration: (type) =>
      imports.use(specifierOf(subject.enums.get(type) ?? source.fileName, file.path, dialect.ending), type),
    pipeHelper: () => helper ?? "pipeThrough",
    names: () => imports.names(),
  };
  const rendered = subject.components?.print(tests, { file, dialect, imports, surroundings, fromRunner });
  const bodyOf = (test: PlannedTest): TestBody => rendered?.bodyOf(test) ?? new Body(test, surroundings);
  // The first pass settles the imports, so that no test's variable hides one.
  for (const test of tests) bodyOf(test);
  const support = [...preamble, ...(hooksAreLocal ? [] : hooks), ...requests.helpers(style, typed)];
  const suites = [...new Set(tests.map(({ group }) => group))].map((group) => [
    `${describe}(${quoted(group, style.quote)}, () => {`,
    ...spaced([
      ...(hooksAreLocal ? hooks : []).map((hook) => hook.map((line) => style.indent + line)),
      ...tests.filter((test) => test.group === group).map((test) => testLines(test, it, bodyOf(test), style)),
    ]),
    `})${style.semicolon}`,
  ]);
  const helperLines =
    helper === undefined
      ? []
      : pipeHelperLines(helper, typed).map((line) =>
          line.replaceAll("\t", style.indent).replace(/;$/, style.semicolon),
        );
  helperLines.push(...(rendered?.lines ?? []));
  const comment = (text: string): string => `// ${text.replace(/\s+/g, " ")}`;
  const header = comment(headerFor(basename(source.fileName), !existing));
  const notes = [...(file.note ? [comment(file.note)] : []), ...(rendered?.pragma ?? [])];
  const lines = (blocks: string[][]): string => spaced(blocks).join(style.newline) + style.newline;
  if (!existing)
    return (
      (file.existing ?? "") + lines([[header, ...notes], imports.lines(style), ...support, helperLines, ...suites])
    );

  const { text } = existing;
  const last = importsEnd(existing);
  const lineEnd = last === undefined ? -1 : text.indexOf("\n", last);
  const isOnItsOwnLine = lineEnd >= 0 && /^\s*(\/\/.*)?\s*$/.test(text.slice(last, lineEnd));
  // With no imports to follow, new ones go with the new tests: they work anywhere at the top level.
  const at = isOnItsOwnLine ? lineEnd + 1 : 0;
  const added = imports.lines(style);
  const top = at > 0 && added.length > 0 ? lines([added]) : "";
  const intro = [...(text.includes(HEADER) ? [] : [header]), ...notes];
  const gap = text.endsWith("\n") ? style.newline : style.newline.repeat(2);
  return (
    text.slice(0, at) +
    top +
    text.slice(at) +
    gap +
    lines([intro, at > 0 ? [] : added, ...support, helperLines, ...suites])
  );
}

type TestBody = Pick<Body, "statements" | "isAsync">;

function testLines(test: PlannedTest, it: string, body: TestBody, style: Style): string[] {
  return [
    `${style.indent}${it}(${quoted(test.name, style.quote)}, ${body.isAsync ? "async " : ""}() => {`,
    ...body.statements.flatMap((statement) => layOut([statement, style.semicolon], style.indent.repeat(2), style)),
    `${style.indent}})${style.semicolon}`,
  ];
}

function spaced(blocks: readonly string[][]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index === 0 ? block : ["", ...block]));
}

/** The name of what a module exports with no name: that of its class or function, else of its file. */
function ownName({ path, target }: Operation, module: ts.SourceFile, targets: readonly Target[]): string {
  const { className, name = "" } = targets[target] ?? {};
  const isItself = path.length === (hasModuleSyntax(module) ? 1 : 0);
  const found = isItself && name !== "constructor" ? name : className;
  return found && !found.startsWith("(") ? found : nameFromPath(module.fileName);
}

function entryOf(
  op: Operation,
  subject: Printable,
  imports: Imports,
  style: Style,
  specifier: (path: string) => string,
  isModule: boolean,
): string {
  const module = subject.modules[op.module ?? 0] as ts.SourceFile;
  const from = specifier(module.fileName);
  const access = (base: string, path: readonly string[]): string =>
    base + path.map((name) => member(name, style)).join("");
  const [first, ...rest] = op.path;
  const isRouter = subject.service.routes.some(({ target, isMounted }) => isMounted && target === op.target);
  const own = isRouter ? "routes" : ownName(op, module, subject.targets);
  if (first !== undefined && (hasModuleSyntax(module) || (!isModule && canDestructure(module)))) {
    return access(imports.use(from, first, first === "default" ? own : first), rest);
  }
  return access(imports.use(from, WHOLE, exportsOneThing(module) ? own : nameFromPath(module.fileName)), op.path);
}

function exportsOneThing(module: ts.SourceFile): boolean {
  return /(\bmodule\.exports|^export)\s*=\s*[^{\s]/m.test(module.text);
}

/** A CommonJS module's functions can be called by their bare names unless they look at `this`. */
function canDestructure(module: ts.SourceFile): boolean {
  let usesThis = false;
  walk(module, (node) => {
    usesThis ||= node.kind === ts.SyntaxKind.ThisKeyword && !ts.findAncestor(node, ts.isClassLike);
  });
  return !usesThis && !exportsOneThing(module);
}

/** The titles of the `describe` and the `it` that hold a line. */
export function titlesAt(path: string, text: string, line: number): string[] {
  const titles: string[] = [];
  walk(parse(path, text), (node) => {
    const [title] =
      ts.isCallExpression(node) && /^(describe|it)\d*$/.test(node.expression.getText()) ? node.arguments : [];
    if (title && ts.isStringLiteralLike(title) && lineOf(node) <= line && line <= lineOf(node, node.end))
      titles.push(title.text);
  });
  return titles;
}
