import { basename } from "node:path";
import { type Context, timeLeftMs } from "../../../model/context.ts";
import { UserError } from "../../../model/errors.ts";
import type { Captured, Command } from "../../../model/project.ts";
import type { Candidate, Lab, OpenLab, TracedTest, Trial, TrialResult, Workshop } from "../../../model/repair.ts";
import type { TestId } from "../../../model/run.ts";
import { clip } from "../../../model/text.ts";
import { isInside } from "../../../system/files.ts";
import { jdkOf } from "../build/index.ts";
import { compileOwn } from "../build/java.ts";
import { className, isIntegrationTest } from "../naming.ts";
import { pathIn } from "../projects/builds.ts";
import { packageOf, testFiles } from "../projects/layout.ts";
import { Bench, type Seen } from "./bench.ts";
import { Forge } from "./forge.ts";
import { type Layout, layoutOf } from "./layout.ts";

/** A class of tests, and where it runs. */
interface Owner {
  name: string;
  bench: Bench;
}

export const openLab: OpenLab = async (workshop, context) => {
  const { project } = workshop;
  const files =
    workshop.testFiles.length > 0
      ? workshop.testFiles.map(workshop.locate)
      : (await testFiles(project)).filter((file) => !isIntegrationTest(pathIn(project.root, file)));
  const layout = await layoutOf(workshop, files, context);
  const suites = layout.suites.filter((suite) => suite.usesPlatform || suite.classPath.some(isJUnit4));
  if (suites.length === 0) throw new UserError(`The build of ${workshop.original.root} runs no tests with JUnit.`);
  const own = await compileLab(workshop, layout, context);
  const benches = suites.map((suite) => new Bench(workshop, layout, suite, own));
  const owners: Owner[] = [];
  for (const file of files) {
    const bench = benches.find(({ suite }) => suite.roots.some((root) => isInside(file, root)));
    if (bench) owners.push({ name: [await packageOf(file), className(file)].filter(Boolean).join("."), bench });
  }
  return new JavaLab(workshop, layout, new Forge(workshop, layout, own), owners);
};

function isJUnit4(path: string): boolean {
  return /^junit-4\..*\.jar$/.test(basename(path));
}

async function compileLab(workshop: Workshop, { javaHome, suites }: Layout, context: Context): Promise<string> {
  const junit4 = suites.flatMap((suite) => (suite.usesPlatform ? [] : suite.classPath.filter(isJUnit4))).slice(0, 1);
  const folders = ["wire", "compile", "run", ...(junit4.length > 0 ? ["junit4"] : [])];
  const { scratch } = workshop;
  const capture = (command: Command): Promise<Captured> => workshop.capture(command, context);
  return compileOwn(
    { javaHome, jdk: await jdkOf(javaHome, "Trying many patches at once", { capture }), module: scratch },
    { scratch, capture, original: (text) => text },
    folders.map((folder) => `languages/java/lab/${folder}`),
    junit4,
  );
}

class JavaLab implements Lab {
  readonly batchSize = 400;
  readonly #workshop: Workshop;
  readonly #layout: Layout;
  readonly #forge: Forge;
  readonly #owners: readonly Owner[];
  readonly #traced = new Map<string, { seen: Seen; bench: Bench }>();
  readonly #anchors = new Map<string, Promise<Map<number, number[]>>>();

  constructor(workshop: Workshop, layout: Layout, forge: Forge, owners: readonly Owner[]) {
    this.#workshop = workshop;
    this.#layout = layout;
    this.#forge = forge;
    this.#owners = owners;
  }

  async trace(context: Context): Promise<TracedTest[]> {
    // The compiler has work after the tracing's deadline too, which the call's end cuts short.
    const unhurried = { ...context, deadline: Infinity };
    const [nearest] = this.#workshop.patients;
    // This warms it up meanwhile.
    if (nearest) this.#forge.compilesAsItIs(nearest.path, unhurried).catch(() => {});
    const patients = await this.#forge.patientsByOrigin();
    const waiting = [...this.#owners];
    while (waiting.length > 0 && timeLeftMs(context) > 0) {
      const hasFailed = ({ name }: Owner): boolean =>
        this.#workshop.failing.some(({ suite }) => suite === name || suite.startsWith(`${name}$`));
      const [{ name, bench }] = waiting.splice(Math.max(0, waiting.findIndex(hasFailed)), 1) as [Owner];
      for (const seen of await bench.trace(name, context))
        if (seen.outcome !== "skipped") this.#traced.set(`${bench.suite.roots[0]} ${seen.key}`, { seen, bench });
    }
    const said = this.#owners[0]?.bench.lastWords.trim();
    if (this.#traced.size === 0 && timeLeftMs(context) > 0)
      throw new UserError(`JUnit ran no test outside the build tool. ${clip(said ?? "", 500)}`.trim());
    const tests: TracedTest[] = [];
    for (const [key, { seen }] of this.#traced) {
      const lines = await this.#linesOf(seen, patients, unhurried);
      tests.push({ ...this.#idOf(seen), key, passed: seen.outcome === "passed", durationMs: seen.durationMs, lines });
    }
    return tests;
  }

  async #linesOf({ hits }: Seen, patients: Map<string, string>, context: Context): Promise<TracedTest["lines"]> {
    const lines: TracedTest["lines"] = new Map();
    for (const [origin, hit] of hits) {
      const path = patients.get(origin);
      if (!path) continue;
      if (!this.#anchors.has(path)) this.#anchors.set(path, this.#forge.anchorsOf(path, context));
      const anchors = await this.#anchors.get(path);
      const begun = new Set(hit.flatMap((line) => anchors?.get(line) ?? []));
      if (begun.size > 0)
        lines.set(
          path,
          [...begun].sort((a, b) => a - b),
        );
    }
    return lines;
  }

  /** Surefire's versions spell a test's parameters in several ways, and may be set to use display names. */
  #idOf({ suite, mavenName, gradleName }: Seen): TestId {
    const name = this.#layout.tool === "gradle" ? gradleName : mavenName.replace(/\(\)(?=\[|$)/, "");
    const plain = (text: string): string => text.replace(/[({][^)}]*[)}](?=\[|$)/, "");
    const same = this.#workshop.failing.filter((test) => test.suite === suite);
    const reported =
      same.find((test) => test.name === name) ??
      same.find((test) => test.name === gradleName || plain(test.name) === plain(name));
    return { suite, name: reported?.name ?? name };
  }

  load(candidates: readonly Candidate[], context: Context): Promise<void> {
    return this.#forge.load(candidates, context);
  }

  async run(
    trials: readonly Trial[],
    report: (trial: Trial, result: TrialResult) => void,
    context: Context,
  ): Promise<void> {
    const isDear = ({ candidate }: Trial): boolean => this.#forge.needsOwnClasses(candidate);
    for (const trial of [...trials.filter((one) => !isDear(one)), ...trials.filter(isDear)]) {
      const result = await this.#attempt(trial, context);
      if (!result) return;
      report(trial, result);
    }
  }

  async #attempt({ candidate, tests, spare }: Trial, context: Context): Promise<TrialResult | undefined> {
    const built = await this.#forge.build(candidate, context);
    if (timeLeftMs(context) === 0) return undefined;
    if (typeof built === "string") return { passed: [], excuse: built };
    const wanted = tests.flatMap(({ key }) => {
      const traced = this.#traced.get(key);
      return traced ? [{ key, ...traced }] : [];
    });
    const passed: string[] = [];
    let left = spare;
    for (const bench of new Set(wanted.map((test) => test.bench))) {
      const own = wanted.filter((test) => test.bench === bench);
      const good = await bench.attempt(
        candidate.id,
        built,
        own.map(({ seen }) => seen),
        left,
        context,
      );
      if (!good) return undefined;
      passed.push(...own.filter(({ seen }) => good.includes(seen)).map(({ key }) => key));
      left -= own.length - good.length;
      if (left < 0) break;
    }
    return { passed };
  }
}
