import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import ts from "typescript";
import type { Operation } from "../../../model/case.ts";
import { type Generator, qualifiedName, type Stage, type Subject, type Target } from "../../../model/generator.ts";
import type { Command, Project } from "../../../model/project.ts";
import { assetPath } from "../../../system/assets.ts";
import { readText } from "../../../system/files.ts";
import type { Manifest } from "../probe/manifest.ts";
import { bundle } from "./bundle.ts";
import { formatCommand, typeCheck } from "./checks.ts";
import { componentsOf } from "./component/index.ts";
import { type Callable, callablesOf, codeOf, isPrivate, returnedExpressions } from "./functions.ts";
import { hollowed, instrument } from "./instrument.ts";
import { hasModuleSyntax, isModuleByName, keepsState } from "./module-kind.ts";
import { dialectsFor } from "./print/dialect.ts";
import { type Printable, printFile, titlesAt } from "./print/file.ts";
import { flat, styleOf } from "./print/layout.ts";
import { spell } from "./print/spell.ts";
import { analyse, importsOf, parse, walk } from "./program.ts";
import { gatherSeeds } from "./seeds.ts";
import { describeService } from "./services/index.ts";
import { readSetup } from "./services/setup.ts";
import { fixturesOf } from "./services/support.ts";
import { wordingOf } from "./services/wording.ts";
import { Describer } from "./targets.ts";
import { Vocabulary } from "./vocabulary.ts";

const MOST_HELPERS = 12;
const PROBE_MEMORY_MB = 512;

export const generator: Generator = { dependencyFolders: ["node_modules"], open };

async function open(project: Project, source: string, stage: Stage, hints: readonly string[]): Promise<Subject> {
  const setup = await readSetup(project);
  const analysis = analyse(source, await readText(source), project.workspaceRoot, setup.paths);
  const { file } = analysis;
  const vocabulary = new Vocabulary(file);
  const describer = new Describer(analysis, vocabulary);
  const callables = callablesOf(file);
  const targets = callables.map((node) => describer.describe(node));
  const components = await componentsOf(project, analysis, vocabulary, describer, callables, targets);
  const service = components?.service ?? (await describeService(project, analysis, describer, callables, targets));
  const { stubbing, routes } = service;
  const isRoute = (index: number): boolean => routes.some(({ target }) => target === index);
  const modules = [file];
  const helpers: Manifest["helpers"] = [];
  // Describing a helper may name further classes, which this loop then meets too.
  for (const [className, node] of vocabulary.classes) {
    const home = node.getSourceFile();
    if (home === file || helpers.length === MOST_HELPERS) continue;
    if (!modules.includes(home)) modules.push(home);
    helpers.push({ module: modules.indexOf(home), className, target: targets.push(describer.describe(node)) - 1 });
  }
  const { code, points } = instrument(file, "probe");
  const names = targets.flatMap((target) =>
    target.role !== "subject" ? [] : [target.kind === "constructor" ? (target.className ?? "") : target.name],
  );
  const printable: Printable = { framework: project.framework, targets, modules, enums: vocabulary.enums, service };
  const traceRuntime = await readFile(assetPath("languages/javascript/generator/trace.js"), "utf8");

  return {
    api: {
      targets,
      points,
      seeds: await gatherSeeds(analysis, project.root, names, hints),
      imports: importsOf(file.text),
      types: file.statements.flatMap((node) => (isTypeDeclaration(node) && node.name ? [node.name.text] : [])),
      fixtures: stubbing.stubs.length + routes.length > 0 ? await fixturesOf(project, setup.files) : undefined,
      hasExoticIntegers: true,
      hasCostlyCases: components !== undefined,
      garble: ["NaN", "undefined", "[object ", "=>"].filter((mark) => !isSpelledOut(file, mark)),
    },
    async probe() {
      const outfile = join(stage.scratch, "subject.mjs");
      const paths = modules.map((module) => stage.locate(module.fileName));
      const located = stubbing.modules.map((module) => ({ ...module, file: module.file && stage.locate(module.file) }));
      const aliases = Object.fromEntries(
        Object.entries(setup.paths).map(([name, to]) => [name, to.map((path) => stage.locate(path))]),
      );
      const manifest: Manifest = {
        rendering: await components?.stage(stage, paths),
        bundle: outfile,
        format: await bundle({
          modules: paths,
          instrumented: code.toString(),
          outfile,
          stubbing: { ...stubbing, modules: located },
          aliases,
          hasMetadata: Boolean(analysis.config?.parsed.options.emitDecoratorMetadata),
          original: stage.original,
        }),
        keepsState: keepsState(file) || Boolean(components?.sharesState),
        source: stage.locate(source),
        hiddenFields: modules.flatMap(hiddenFieldsOf),
        targets: targets.map((target, index) => ({
          hidden: target.blocker !== undefined || isRoute(index),
          returnsValue: returnsValue(callables[index]),
        })),
        helpers,
        localDates: vocabulary.localDates,
        allowEffectsOnLoad: stage.allowSideEffects,
        stubbing,
        routes,
        env: setup.env,
      };
      return probeCommand(manifest, stage, project);
    },
    async traced(hitsFile) {
      const text = instrument(file, "trace").code.toString().replace(/^#!.*/, "");
      // Before Node.js 20.16, only an import gives an ES module the file system.
      const needsImport = !process.getBuiltinModule && (hasModuleSyntax(file) || (await isModuleByName(source)));
      const files = needsImport ? 'import * as __tl_fs from "node:fs";' : "";
      return `// @ts-nocheck\n${text}\n${files}${traceRuntime.replace('"HITS_FILE"', () => JSON.stringify(hitsFile))}`;
    },
    newPrefix: "new ",
    hollowed: async () => hollowed(file),
    spell: (value) =>
      flat(
        spell(value, {
          style: styleOf(file.text),
          typed: false,
          step: () => "…",
          enumeration: (type) => type,
          recorder: () => undefined,
        }),
      ),
    nameOf: (op) =>
      isRoute(op.target) || components?.unitOf(op.target) ? (targets[op.target] as Target).name : nameOf(op, targets),
    titlesOf: (test) => components?.titlesOf(test),
    wordingOf: (test) => (components?.titlesOf(test) ? undefined : wordingOf(test, service)),
    async print(tests, testFile) {
      const existing = testFile.existing === undefined ? undefined : parse(testFile.path, testFile.existing);
      const dialects = await dialectsFor(project, analysis, testFile.path, existing);
      const texts = dialects.map((dialect) => printFile({ ...printable, components }, tests, testFile, dialect));
      return [...new Set(texts)].map((text) => ({
        text,
        isResultOf: (test, { suite, name }) => name === test.name && ` ${suite}`.endsWith(` ${test.group}`),
        testAt(formatted, line) {
          const [group, name] = titlesAt(testFile.path, formatted, line);
          return tests.find((test) => test.group === group && test.name === name);
        },
      }));
    },
    besideTestFile: (path) => path.replace(/([._-](?:test|spec))?\.[^./\\]+$/, ".generated$&"),
    format: (testFile) => formatCommand(project, stage, testFile),
    typeCheck: (testFile) => typeCheck(project, stage, testFile),
  };
}

async function probeCommand(manifest: Manifest, stage: Stage, project: Project): Promise<Command> {
  const path = join(stage.scratch, "probe.json");
  await writeFile(path, JSON.stringify(manifest));
  // With no boundary of the system's, Node's own refuses writes, processes, threads and native code.
  const permission = process.allowedNodeEnvironmentFlags.has("--permission")
    ? "--permission"
    : "--experimental-permission";
  const confinement = stage.isolated || stage.allowSideEffects ? [] : [permission, "--allow-fs-read=*"];
  return {
    program: process.execPath,
    args: [
      `--max-old-space-size=${PROBE_MEMORY_MB}`,
      "--no-warnings",
      ...confinement,
      assetPath("languages/javascript/probe/main.cjs"),
      path,
    ],
    cwd: stage.locate(project.root),
    env: { NODE_ENV: "test" },
  };
}

function nameOf({ target, how, path, module }: Operation, targets: readonly Target[]): string {
  const described = targets[target] as Target;
  if (how === "new" || how === "pipe") return described.className ?? described.name;
  // A function may be exported under another name than its own, or have none.
  const outer = path.filter((name) => name !== "default").at(-1);
  if (outer !== undefined && (module !== undefined || described.name.startsWith("(")))
    return qualifiedName({ ...described, name: outer });
  const holder = targets.findLast(
    (other, index) => index < target && other.role === "subject" && other.endLine >= described.endLine,
  );
  if (described.role !== "nested" || !holder) return qualifiedName(described);
  return `${holder.className ?? holder.name}()${outer === undefined ? "" : `.${outer}`}`;
}

function returnsValue(node: Callable | undefined): boolean {
  const code = node && codeOf(node);
  return code !== undefined && !/\bvoid\b/.test(code.type?.getText() ?? "") && returnedExpressions(code).length > 0;
}

function isTypeDeclaration(node: ts.Node): node is ts.DeclarationStatement {
  return (
    ts.isClassDeclaration(node) ||
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) ||
    ts.isEnumDeclaration(node)
  );
}

/** Whether the code returns such a value on purpose. */
function isSpelledOut(file: ts.SourceFile, mark: string): boolean {
  let found = false;
  walk(file, (node) => {
    const isText =
      (ts.isStringLiteralLike(node) || ts.isTemplateLiteralToken(node)) && !ts.isBinaryExpression(node.parent);
    found ||= isText ? node.text.includes(mark) : mark === "NaN" && ts.isIdentifier(node) && node.text === mark;
  });
  return found;
}

function hiddenFieldsOf(file: ts.SourceFile): string[] {
  const names: string[] = [];
  walk(
    file,
    (node) =>
      (ts.isPropertyDeclaration(node) || ts.isParameter(node)) && isPrivate(node) && names.push(node.name.getText()),
  );
  return names;
}
