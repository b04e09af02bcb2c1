import { dirname, isAbsolute, join } from "node:path";
import ts from "typescript";
import type { PlannedTest, Stage, Target, TestFile } from "../../../../model/generator.ts";
import type { Project } from "../../../../model/project.ts";
import type { Rendering, Unit } from "../../probe/component/model.ts";
import type { Callable } from "../functions.ts";
import type { Surroundings } from "../print/body.ts";
import { type Dialect, specifierOf } from "../print/dialect.ts";
import { Imports } from "../print/imports.ts";
import { styleOf } from "../print/layout.ts";
import { type Analysis, isOwn, lineOf } from "../program.ts";
import type { Service } from "../services/index.ts";
import type { Describer } from "../targets.ts";
import type { Vocabulary } from "../vocabulary.ts";
import { Answers } from "./answers.ts";
import { Boundary } from "./boundary.ts";
import { type Kit, kitOf, LIBRARY } from "./kit.ts";
import { Props } from "./props.ts";
import { type Importer, type Provider, providersFor, wrapperLines } from "./providers.ts";
import { Script } from "./script.ts";
import { type Scenario, titlesOf } from "./titles.ts";
import { type Found, holds, isJsx, literalsOf, mayUseReact, textsOf, unitsOf } from "./units.ts";

/** What the test file lends to the printing of components. */
export interface Host {
  file: TestFile;
  dialect: Dialect;
  imports: Imports;
  surroundings: Surroundings;
  fromRunner(name: string): string;
}

/** The part of a test file that is about components. */
export interface Part {
  bodyOf(test: PlannedTest): Script | undefined;
  /** A comment that asks the runner for a DOM. */
  pragma: string[];
  /** What goes between the imports and the tests. */
  lines: string[];
}

/**
 * Finds a file's components and hooks, and redescribes their targets in place. Undefined where it has none, or where
 * the project cannot render them, which their targets then say.
 */
export async function componentsOf(
  project: Project,
  analysis: Analysis,
  vocabulary: Vocabulary,
  describer: Describer,
  callables: readonly Callable[],
  targets: Target[],
): Promise<Components | undefined> {
  const found = mayUseReact(analysis.file) ? unitsOf(analysis) : [];
  if (found.length === 0) return undefined;
  const kit = await kitOf(project);
  const props = new Props(analysis.checker, vocabulary);
  for (const unit of found) {
    const target = targets[callables.indexOf(unit.node)] as Target;
    for (const inner of targets) if (inner.className === unit.name && ts.isClassLike(unit.node)) inner.role = "nested";
    // Whoever renders it guarantees more than its types say, such as the state of a store.
    Object.assign(target, {
      name: unit.name,
      kind: "function",
      className: undefined,
      role: "subject",
      trustsCallers: true,
    });
    Object.assign(target, { startLine: lineOf(unit.node), endLine: lineOf(unit.node, unit.node.end) });
    if (typeof kit === "string") target.blocker = kit;
    else if (unit.kind === "component") target.params = [props.of(unit, target.params[0]?.shape)];
  }
  if (typeof kit === "string") return undefined;
  const boundary = new Boundary(analysis);
  const answers = new Answers(analysis.checker, describer, props);
  const extents = found.map(({ node }) => providersFor(node, boundary, analysis.checker, kit.store));
  for (const [index, node] of callables.entries()) {
    const target = targets[index] as Target;
    const extent = extents[found.findIndex((unit) => unit.node === node)];
    if (target.role === "subject") answers.supply(target, index, extent ?? boundary.extentOf(node));
  }
  const needs = extents.map(({ providers }) => providers);
  const providers = [...new Map(needs.flat().map((provider) => [provider.sign, provider])).values()];
  const helper = providers.every(({ sign }) => kit.helper?.text.includes(sign)) ? kit.helper : undefined;
  const units = found.map(
    (unit: Found, index): Unit => ({
      kind: unit.kind,
      target: callables.indexOf(unit.node),
      exported: unit.exported,
      isWrapped: Boolean(needs[index]?.length) && !(helper && unit.kind === "component"),
      actions: unit.kind === "hook" ? props.actionsOf(unit) : {},
    }),
  );
  const service = { stubbing: answers.plan, routes: [], hasSupertest: false };
  return new Components(project.framework, analysis, { ...kit, helper }, units, providers, service);
}

export class Components {
  readonly service: Service;
  readonly #framework: string;
  readonly #analysis: Analysis;
  readonly #kit: Kit;
  readonly #units: Unit[];
  readonly #providers: Provider[];

  constructor(framework: string, analysis: Analysis, kit: Kit, units: Unit[], providers: Provider[], service: Service) {
    this.service = service;
    this.#framework = framework;
    this.#analysis = analysis;
    this.#kit = kit;
    this.#units = units;
    this.#providers = providers;
  }

  /** Writes the probe's harness into the copy, and adds it to the bundle's modules. */
  async stage(stage: Stage, modules: string[]): Promise<Rendering> {
    const { file } = this.#analysis;
    const path = join(dirname(file.fileName), "testloop-harness.ts");
    const imports = new Imports(true, undefined);
    const use: Importer = (from, exported, preferred) =>
      imports.use(isAbsolute(from) ? specifierOf(from, path, "own") : from, exported, preferred);
    const wrapper = wrapperLines("createWrapper", this.#providers, use, { typed: false, hasJsx: false });
    const names = [use("react", "createElement"), `${this.#render(use)} as render`, "createWrapper", "library"];
    const lines = [`import * as library from "${LIBRARY}";`, ...imports.lines(styleOf("")), ...wrapper];
    await stage.write(path, `${lines.join("\n")}\nexport { ${names.join(", ")} };\n`);
    const harness = modules.push(stage.locate(path)) - 1;
    return {
      dom: this.#kit.dom,
      supplied: this.#kit.supplied,
      units: this.#units,
      texts: textsOf(file),
      literals: literalsOf(file),
      harness,
    };
  }

  /** Some module that it loads holds a store, which one case would leave changed for the next. */
  get sharesState(): boolean {
    const usesStore = (file: ts.SourceFile): boolean => isOwn(file) && /["'](zustand|jotai|valtio)\b/.test(file.text);
    const isShared = this.#kit.store?.isFactory === false && this.#providers.some(({ sign }) => sign === "store");
    return isShared || this.#analysis.program.getSourceFiles().some(usesStore);
  }

  unitOf(target: number | undefined): Unit | undefined {
    return this.#units.find((unit) => unit.target === target);
  }

  titlesOf(scenario: Scenario): string[] | undefined {
    return this.unitOf(scenario.steps[0]?.op.target)?.kind === "component"
      ? titlesOf(scenario, this.service.stubbing)
      : undefined;
  }

  print(tests: readonly PlannedTest[], host: Host): Part {
    const { imports, surroundings, fromRunner } = host;
    const { path, existing = "" } = host.file;
    const { indent, semicolon } = surroundings.style;
    const { file, config } = this.#analysis;
    const use: Importer = (from, exported, preferred) =>
      imports.use(isAbsolute(from) ? specifierOf(from, path, host.dialect.ending) : from, exported, preferred);
    const hasJsx = path.endsWith("x") || (path.endsWith(".js") && file.fileName.endsWith(".js") && holds(file, isJsx));
    const units = tests.flatMap(({ steps }) => this.unitOf(steps[0]?.op.target) ?? []);
    const wrapper = units.some(({ isWrapped }) => isWrapped) ? imports.claim("createWrapper") : "";
    const lines = wrapper ? wrapperLines(wrapper, this.#providers, use, { typed: surroundings.typed, hasJsx }) : [];
    // Where markup compiles to calls of `React.createElement`, each file that has some imports React.
    const isClassic =
      /^import (\* as )?React\b/m.test(file.text) && (config?.parsed.options.jsx ?? 0) < ts.JsxEmit.ReactJSX;
    const hasMarkup = wrapper !== "" || units.some(({ kind }) => kind === "component");
    if (hasJsx && hasMarkup && isClassic && !imports.names().has("React")) use("react", "default", "React");
    if (units.length > 0 && !this.#kit.cleansUp && !/\bcleanup\b/.test(existing))
      lines.push(...(wrapper ? [""] : []), `${fromRunner("afterEach")}(${use(LIBRARY, "cleanup")});`);
    const stagecraft = {
      ...surroundings,
      hasJsx,
      hasMatchers: this.#kit.hasMatchers,
      library: (name: string) => use(LIBRARY, name),
      expect: () => fromRunner("expect"),
      mocker: () => fromRunner(this.#framework === "jest" ? "jest" : "vi"),
      render: () => this.#render(use),
      createElement: () => use("react", "createElement"),
      createWrapper: () => wrapper,
    };
    const needsDom = units.length > 0 && !this.#kit.hasDomByDefault && !/@\w+-environment/.test(existing);
    return {
      pragma: needsDom ? [`/** @${this.#framework}-environment ${this.#kit.dom.name} */`] : [],
      lines: lines.map((line) => line.replaceAll("\t", indent).replace(/;$/, semicolon)),
      bodyOf: (test) => {
        const unit = this.unitOf(test.steps[0]?.op.target);
        return unit && new Script(test, unit, stagecraft);
      },
    };
  }

  #render(use: Importer): string {
    return use(this.#kit.helper?.path ?? LIBRARY, this.#kit.helper?.exported ?? "render");
  }
}
