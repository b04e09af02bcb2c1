// The project's own runner on a clean copy. It alone says what fails, and that a patch mends it.
import { basename } from "node:path";
import { finder } from "../history/identity.ts";
import { affectedTests, batchesOf } from "../impact/index.ts";
import { type Context, timeLeftMs, within } from "../model/context.ts";
import type { Project } from "../model/project.ts";
import { type Attempt, fullName, hasFailed, type Problem, type TestId } from "../model/run.ts";
import { count } from "../model/text.ts";
import { isWalledOff, type Stage, type StageRun } from "../run/stage/index.ts";
import { isInside } from "../system/files.ts";
import { type Breach, breachOf, type Goal, passesAll, testFinder } from "./breach.ts";
import type { Originals } from "./patch.ts";
import { type Subject, withGrace } from "./subjects.ts";

export type Ruling =
  | { kind: "verified"; ran: string[] }
  | { kind: "refuted"; why: string }
  /** The time ran out. */
  | { kind: "unfinished" }
  /** The failing tests passed without the patch. */
  | { kind: "flaky" };

/** A run that takes less is repeated to rule out luck, even where the lab has done so. */
const CHEAP_MS = 2000;
const COSTLY_MS = 6000;
const LAB_REPEATS = 5;
const MOST_REPEATS = 4;
const MOST_HIDDEN = 50;
const SLACK_MS = 2000;

export class Judge {
  /** The run on the code as it is. Absent where it was given up. */
  baseline?: StageRun;
  goal: Goal = { tests: [], errors: [], unseen: [] };
  /** Errors that are meant too, and that a patch need not mend. Those that it does mend are dropped. */
  asides: Problem[] = [];
  /** Tests that are meant too, and that seem to fail for the sandbox alone, where no patch could mend them. */
  walledOff: Attempt[] = [];
  /** What a run of the scope takes. */
  runMs = 0;
  #remeasured?: Promise<void>;
  readonly #stage: Stage;
  readonly #subject: Subject;
  readonly #scope: readonly string[];
  readonly #originals: Originals;
  readonly #context: Context;

  /** `scope` has the test files to run first. Empty means the whole project. */
  constructor(stage: Stage, subject: Subject, scope: readonly string[], originals: Originals, context: Context) {
    this.#stage = stage;
    this.#subject = subject;
    this.#scope = scope;
    this.#originals = originals;
    this.#context = context;
  }

  /** What verifying a patch should be left. */
  get reserveMs(): number {
    return (this.#hasSeenFailure ? 1.3 : 3) * this.runMs + SLACK_MS;
  }

  get runsAll(): boolean {
    return this.#scope.length === 0;
  }

  /** Tests that have passed on the code as it is say nothing of a patch. */
  dropFlaky(flaky: readonly TestId[]): void {
    const dropped = flaky.flatMap(testFinder(this.goal.tests, this.#subject.project.root));
    this.goal.tests = this.goal.tests.filter((test) => !dropped.includes(test));
    this.goal.unseen = this.goal.unseen.filter((test) => !flaky.includes(test));
  }

  get #hasSeenFailure(): boolean {
    return this.baseline !== undefined && (!this.baseline.timedOut || this.goal.tests.length > 0);
  }

  async observe(context: Context): Promise<void> {
    const began = Date.now();
    this.baseline = await this.#stage.run(this.#subject.runs, { paths: this.#scope }, context);
    this.runMs = Date.now() - began;
  }

  /** A first run may be mostly a build. Another, made while the lab works, shows what verifying will really take. */
  measureAgain(): void {
    if (this.#remeasured || this.runMs < COSTLY_MS || !this.baseline || this.baseline.timedOut) return;
    const began = Date.now();
    const measure = async (): Promise<void> => {
      await this.#run(new Map(), this.#subject.runs, this.#scope, within(this.#context, this.runMs));
      // A patch also has to be compiled.
      this.runMs = Math.min(this.runMs, 1.5 * (Date.now() - began) + SLACK_MS);
    };
    this.#remeasured = measure().catch(() => {});
  }

  async rule(texts: ReadonlyMap<string, string>, lab: { isSifted: boolean; steadyRuns: number }): Promise<Ruling> {
    const { runs } = this.#subject;
    await this.#remeasured;
    // A candidate that no lab has run may never end.
    const patience = lab.isSifted ? this.#context : within(this.#context, 3 * this.runMs + 2 * SLACK_MS);
    const began = Date.now();
    const run = await this.#run(texts, runs, this.#scope, patience);
    const tookMs = Date.now() - began;
    if (run.timedOut) return timeLeftMs(this.#context) === 0 ? { kind: "unfinished" } : refuted("it does not end");
    const ruling = await this.#weigh(run, runs, this.baseline, this.goal);
    if (ruling.kind !== "verified") return ruling;
    for (const check of [() => this.#elsewhere(texts), () => this.#againstLuck(texts, lab.steadyRuns, tookMs)]) {
      const further = await check();
      if (further.kind !== "verified") return further;
      ruling.ran.push(...further.ran);
    }
    this.asides = this.asides.filter(({ file }) => run.errors.some((error) => error.file === file));
    return ruling;
  }

  async #run(
    texts: ReadonlyMap<string, string>,
    project: Project,
    paths: readonly string[],
    context: Context,
  ): Promise<StageRun> {
    try {
      for (const [path, text] of texts) await this.#stage.write(path, this.#originals.spelled(path, text));
      return await this.#stage.run(project, { paths }, context);
    } finally {
      for (const path of texts.keys()) await this.#stage.write(path, this.#originals.spelled(path));
    }
  }

  /** A failure that is not known from before counts against a patch, unless it turns out to happen without it. */
  async #weigh(
    run: StageRun,
    project: Project,
    before: StageRun | undefined,
    goal?: Goal,
    paths = this.#scope,
  ): Promise<Ruling> {
    const breachSince = (earlier?: StageRun): Breach | undefined => breachOf(run, earlier, goal, project.root);
    let breach = breachSince(before);
    if (breach?.isUnknown && !goal?.unseen.length && (!goal || this.#subject.asked)) {
      const unpatched = await this.#run(new Map(), project, paths, this.#context);
      if (unpatched.timedOut) return { kind: "unfinished" };
      breach = breachSince(unpatched);
    }
    if (breach?.isUnknown && before && !before.timedOut) {
      const fuller = await this.#withHidden(before, run, project, paths);
      if (fuller.timedOut) return { kind: "unfinished" };
      breach = breachSince(fuller);
    }
    if (breach) return refuted(breach.why);
    const { passed, failed } = run.counts;
    const which = paths.length === 0 ? "all tests" : count(paths.length, "test file");
    const left = [failed && count(failed, "other test"), run.errors.length && count(run.errors.length, "error")].filter(
      Boolean,
    );
    const rest = left.length > 0 ? `; ${left.join(" and ")} failed with and without the patch` : ", none failed";
    return {
      kind: "verified",
      ran: [`Ran ${which} of ${basename(project.root)} with ${project.framework}: ${passed} passed${rest}.`],
    };
  }

  /** A crash keeps later tests from running. Those of them that fail with the patch are run by themselves without it. */
  async #withHidden(before: StageRun, run: StageRun, project: Project, paths: readonly string[]): Promise<StageRun> {
    const inBefore = testFinder(before.tests, project.root);
    const hidden = run.tests.filter((test) => test.outcome === "failed" && inBefore(test).length === 0);
    if (hidden.length === 0 || hidden.length > MOST_HIDDEN) return before;
    const alone = await this.#stage.run(project, { paths, testNames: hidden.map(fullName) }, this.#context);
    const found = [...new Set(hidden.flatMap(testFinder(alone.tests, project.root)))];
    const failed = before.counts.failed + found.filter(({ outcome }) => outcome === "failed").length;
    return {
      ...before,
      tests: [...before.tests, ...found],
      counts: { ...before.counts, failed },
      timedOut: alone.timedOut,
    };
  }

  /** The tests that reach the patched files and that the first run left out: in other projects, or beyond its scope. */
  async #elsewhere(texts: ReadonlyMap<string, string>): Promise<Ruling> {
    const { project: own, runs, top } = this.#subject;
    const affected = await affectedTests({ folder: top, changedFiles: [...texts.keys()] }, withGrace(this.#context));
    const ran: string[] = [];
    for (const { project, paths: all } of await batchesOf(top, affected, this.#context)) {
      const isCovered = (path: string): boolean =>
        this.#scope.length > 0
          ? this.#scope.includes(path)
          : (project?.root === own.root && (runs !== own || project.framework === own.framework)) ||
            (isInside(path, own.root) && this.baseline?.tests.some(({ testFile }) => testFile === path) === true);
      const paths = all.filter((path) => !isCovered(path));
      if (paths.length === 0) continue;
      if (project?.language !== own.language || project.framework !== own.framework) {
        ran.push(
          `Not run: ${count(paths.length, `${project?.framework ?? "other"} test file`)} that may reach the patch.`,
        );
        continue;
      }
      const began = Date.now();
      const run = await this.#run(texts, project, paths, this.#context);
      // Only a run without the patch shows which tests it skips or removes.
      const mustCompare = run.counts.skipped > 0 || run.counts.passed === 0;
      const mayCompare = !run.timedOut && (mustCompare || timeLeftMs(this.#context) > 3 * (Date.now() - began));
      const before = mayCompare ? await this.#run(new Map(), project, paths, this.#context) : undefined;
      const ruling: Ruling =
        run.timedOut || before?.timedOut
          ? { kind: "unfinished" }
          : await this.#weigh(run, project, before, undefined, paths);
      if (ruling.kind !== "verified") return ruling;
      ran.push(...ruling.ran);
    }
    return { kind: "verified", ran };
  }

  /** Runs the failing tests without and with the patch, in turn. */
  async #againstLuck(texts: ReadonlyMap<string, string>, steadyRuns: number, tookMs: number): Promise<Ruling> {
    const { runs } = this.#subject;
    const { tests, errors, unseen } = this.goal;
    const files = [...new Set(tests.map(({ testFile }) => testFile))];
    const isPlaced =
      files.every((file) => file !== undefined) && files.length > 0 && errors.length + unseen.length === 0;
    const paths = isPlaced ? (files as string[]) : this.#scope;
    const isSteady = steadyRuns >= LAB_REPEATS || (tests.length === 0 && this.#hasSeenFailure);
    const wanted = this.#hasSeenFailure ? (isSteady ? Number(tookMs < CHEAP_MS) : MOST_REPEATS) : 1;
    const needed = Number(!isSteady || !this.#hasSeenFailure);
    let repeats = 0;
    for (; repeats < wanted && (repeats < needed || timeLeftMs(this.#context) > 3 * tookMs); repeats++) {
      const limit = 2 * tookMs + SLACK_MS;
      const isCut = timeLeftMs(this.#context) < limit;
      const unpatched = await this.#run(new Map(), runs, paths, within(this.#context, limit));
      if (unpatched.timedOut && isCut) break;
      if (!this.#failsAgain(unpatched)) return { kind: "flaky" };
      if (isSteady || !this.#hasSeenFailure) continue;
      const patched = await this.#run(texts, runs, paths, this.#context);
      if (patched.timedOut) break;
      if (!passesAll(patched, tests)) return refuted("the failing tests passed with it once, and not again");
    }
    if (repeats < needed) return { kind: "unfinished" };
    const trials = steadyRuns > 0 ? ` and ${count(steadyRuns, "quick trial")}` : "";
    const times = count(repeats + Number(this.#hasSeenFailure), "run");
    return { kind: "verified", ran: [`Without the patch it failed each time, in ${times}${trials}.`] };
  }

  #failsAgain(unpatched: StageRun): boolean {
    const { tests, unseen } = this.goal;
    const find = testFinder(unpatched.tests, this.#subject.project.root);
    const hasPassed = (test: TestId): boolean =>
      find(test).length > 0 && find(test).every(({ outcome }) => outcome === "passed");
    return (
      hasFailed(unpatched) &&
      !tests.some((test) => passesAll(unpatched, [test])) &&
      !(unseen.length > 0 && unseen.every(hasPassed))
    );
  }

  /** Of the first run's failures, those that the caller means. */
  settleGoal(): void {
    const { baseline } = this;
    if (!baseline) return;
    const { asked, project, testFiles } = this.#subject;
    const failed = baseline.tests.filter(({ outcome }) => outcome === "failed");
    const find = finder(baseline.tests, project.root);
    const named = asked?.flatMap(({ name, suite = "" }) =>
      name ? find({ failure: { name, suite }, testFiles: [] }) : [],
    );
    const isMeant = (test: Attempt): boolean =>
      named?.length
        ? named.includes(test)
        : testFiles.length === 0 || !test.testFile || testFiles.includes(test.testFile);
    const meant = failed.filter(isMeant);
    const free = meant.filter(({ problem }) => !isWalledOff(baseline, problem));
    const tests = free.length > 0 ? free : meant;
    this.walledOff = meant.filter((test) => !tests.includes(test));
    const meansErrors = !asked || asked.some(({ name }) => !name) || tests.length === 0;
    const errors = meansErrors && !baseline.timedOut ? baseline.errors : [];
    // A file that does not load has a cause of its own, and must not stand in the way of mending the tests that ran.
    this.asides = tests.length > 0 ? errors.filter(({ file }) => file) : [];
    this.goal = { tests, errors: errors.filter((error) => !this.asides.includes(error)), unseen: [] };
  }
}

function refuted(why: string): Ruling {
  return { kind: "refuted", why };
}
