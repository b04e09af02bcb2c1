// The lab for JavaScript and TypeScript: candidates as switches in the source, tried inside the project's own runner.
import type ts from "typescript";
import { type Context, timeLeftMs } from "../../../model/context.ts";
import { UserError } from "../../../model/errors.ts";
import type { Command } from "../../../model/project.ts";
import type { Candidate, Lab, OpenLab, TracedTest, Trial, TrialResult, Workshop } from "../../../model/repair.ts";
import { readTextOrNothing } from "../../../system/files.ts";
import { memberGlobs } from "../projects/manifest.ts";
import { testFiles } from "../projects/test-files.ts";
import { addFuel, addHits, Instrumented } from "./instrument.ts";
import { type Launcher, openLauncher } from "./launch.ts";
import { placeOf, type TestOrder } from "./protocol.ts";
import { Residents } from "./residents.ts";
import { type Fate, type Switch, schemataOf } from "./schemata.ts";
import { Session } from "./session.ts";
import { isSound, parseSource } from "./syntax.ts";
import { Tracing } from "./tracing.ts";
import { Trials } from "./trials.ts";

const QUOTED_OUTPUT = 600;

export const openLab: OpenLab = async (workshop) => new ScriptLab(workshop, await openLauncher(workshop));

class ScriptLab implements Lab {
  readonly batchSize = 1500;
  readonly #workshop: Workshop;
  readonly #launcher: Launcher;
  /** The patients that parse, by path. */
  readonly #sources = new Map<string, ts.SourceFile>();
  /** Those that hold candidates. */
  #marked = new Set<string>();
  #tests: Record<string, TestOrder> = {};
  #fates = new Map<number, Fate>();
  #builds: readonly Command[] = [];
  #residents = new Residents([]);

  constructor(workshop: Workshop, launcher: Launcher) {
    this.#workshop = workshop;
    this.#launcher = launcher;
  }

  async trace(context: Context): Promise<TracedTest[]> {
    const { patients, testFiles: named, locate, original } = this.#workshop;
    for (const [index, { path, text }] of patients.entries()) await this.#markLines(path, text, index);
    const paths = named.length > 0 ? named : await testFiles(original.root);
    for (const path of paths) await this.#openState(path);
    const files = named.length > 0 || this.#launcher.isPerFile ? paths.map(locate) : undefined;
    const { setUp = [] } = await this.#workshop.plan({ paths: named }, context);
    // A test that runs lines of its own package may still fail for another member's, which it loads as built.
    const isWorkspace = (await memberGlobs(original.root)).length > 0;
    const hasSiblings = setUp.some(({ cwd }) => isWorkspace || cwd !== this.#workshop.project.root);
    if (!hasSiblings) {
      // Many a test script builds what the failing tests do not load, and each batch would pay for that.
      const tests = await this.#traceFiles(files, context);
      const failed = tests.filter(({ passed }) => !passed);
      const isSeen = failed.length > 0 && failed.every(({ lines }) => lines.size > 0);
      if (isSeen || setUp.length === 0 || timeLeftMs(context) === 0) return tests;
    }
    this.#builds = setUp;
    await this.#build(context);
    return this.#traceFiles(files, context);
  }

  async #traceFiles(files: string[] | undefined, context: Context): Promise<TracedTest[]> {
    const tracing = new Tracing(this.#workshop, files);
    const session = new Session(this.#workshop, this.#launcher, tracing, context);
    await session.run();
    this.#tests = tracing.orders();
    const tests = tracing.tests(timeLeftMs(context) > 0);
    const filesOf = (some: TracedTest[]): string[] => [...new Set(some.map(({ key }) => placeOf(key).file))];
    const failing = filesOf(tests.filter(({ passed }) => !passed));
    this.#residents = new Residents(failing, this.#launcher.loadsAll ? filesOf(tests) : undefined);
    if (tests.length > 0 || timeLeftMs(context) === 0) return tests;
    throw new UserError("No test ran with its lines traced.", session.said.trim().slice(-QUOTED_OUTPUT));
  }

  async load(candidates: readonly Candidate[], context: Context): Promise<void> {
    await this.#residents.dismiss();
    this.#fates = new Map();
    const paths = new Set(candidates.map(({ path }) => path));
    // The other files keep their line hits, and the runner its compiled copies of them.
    for (const path of new Set([...paths, ...this.#marked])) {
      const file = this.#sources.get(path);
      const own = candidates.filter((candidate) => candidate.path === path);
      if (file) await this.#workshop.write(path, await schemataOf(file, own, this.#fates));
    }
    this.#marked = paths;
    await this.#build(context);
  }

  async run(
    trials: readonly Trial[],
    report: (trial: Trial, result: TrialResult) => void,
    context: Context,
  ): Promise<void> {
    const switched: [Trial, Switch][] = [];
    for (const trial of trials) {
      const fate = this.#fates.get(trial.candidate.id) ?? "unswitchable";
      if (typeof fate === "string") report(trial, { passed: [], excuse: fate });
      else if (trial.tests.length === 0) report(trial, { passed: [] });
      else switched.push([trial, fate]);
    }
    const client = new Trials(switched, this.#tests, report);
    await new Session(this.#workshop, this.#launcher, client, context, this.#residents).run();
    if (timeLeftMs(context) > 0) client.excuseTheRest();
  }

  async #markLines(path: string, text: string, index: number): Promise<void> {
    const file = parseSource(path, text);
    if (!isSound(file) || file.isDeclarationFile) return;
    this.#sources.set(path, file);
    const code = new Instrumented(file);
    addFuel(file, code.splicer);
    addHits(code, index);
    code.renewCaches();
    await this.#workshop.write(path, code.finish());
  }

  /** What a test file's suites keep in variables has to be put back too. */
  async #openState(path: string): Promise<void> {
    const text = this.#sources.has(path) ? undefined : await readTextOrNothing(this.#workshop.locate(path));
    const file = text === undefined ? undefined : parseSource(path, text);
    if (file && isSound(file)) await this.#workshop.write(path, new Instrumented(file).finish());
  }

  /** For tests that load compiled output. A build that complains has as a rule written it all the same. */
  async #build(context: Context): Promise<void> {
    for (const command of this.#builds) await this.#workshop.capture(command, context);
  }
}
