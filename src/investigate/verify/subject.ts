// One suspect through the experiment: where it lives, which tests of a rerun it is, and what they showed.
import { join, relative, resolve } from "node:path";
import { keyOf } from "../../history/identity.ts";
import { addTo } from "../../model/lists.ts";
import { type Attempt, fullName, type Problem } from "../../model/run.ts";
import { forwardSlashes } from "../../model/text.ts";
import { flakinessOf, hasPassed } from "../../verdict/flakiness.ts";
import type { Prior } from "./conclude.ts";
import type { Home } from "./homes.ts";
import type { Rerun } from "./rerunner.ts";
import { noReruns, type Reruns, type Setting, type Sighting } from "./reruns.ts";
import type { Suspect, Trial } from "./trial.ts";
import { joinWays, mayBeReported, type Way, wayOf } from "./ways.ts";

const HANG: Way = { said: "it did not finish, and was stopped", details: "" };

export class Subject {
  readonly suspect: Suspect;
  readonly reruns: Reruns = noReruns();
  homes: Home[];
  /** The absolute paths of the files that may hold it. */
  files: string[];
  /** It, as each runner spells it. Only the first match is loose: at the base a like name is another test. */
  private readonly spellings = new Map<string, Attempt[]>();
  private readonly trial: Trial;
  private readonly reported: Way;

  constructor(suspect: Suspect, homes: Home[], trial: Trial) {
    this.suspect = suspect;
    this.homes = homes;
    this.trial = trial;
    this.files = suspect.testFiles
      .map((file) => join(trial.folder, file))
      .filter((path) => homes.some(({ files }) => files.has(path)));
    this.reported = wayOf({ message: suspect.failure.message });
  }

  get prior(): Prior {
    const { gap, change, relation, history } = this.suspect.evidence;
    const hasBase = this.trial.change.base !== undefined;
    return {
      reported: this.reported,
      isError: gap === "broken",
      hasBase,
      isReached: change !== "tests" || relation !== undefined,
      // Where the change is not known, the history may be the change's own.
      isKnownFlaky: hasBase && history !== undefined && hasPassed(history) && flakinessOf(history).endsWith("FLAKY"),
      suite: this.files.length === 0 || this.homes.every(({ isWhole }) => isWhole) ? "project" : "file",
    };
  }

  private get tests(): Attempt[] {
    return [...this.spellings.values()].flat();
  }

  /** What selects it alone. */
  get names(): string[] {
    return this.tests.map(fullName);
  }

  /** Takes in one run of each of its homes. */
  async observe({ side, scope }: Setting, runs: readonly Rerun[]): Promise<void> {
    const own = side === "here" ? this.recognise(runs) : runs;
    const sighting = await this.sight(own, side === "here");
    this.reruns[side][scope].push(sighting);
    // A suite of one test is that test alone.
    if (scope !== "alone" && own.every(({ run }) => run.tests.length === 1)) this.reruns[side].alone.push(sighting);
  }

  /** Takes over the files that a run of its whole project showed it in. */
  adoptFiles(): void {
    const [home, ...others] = this.homes;
    if (!home || others.length > 0 || this.files.length > 0) return;
    const files = this.tests.map(({ testFile }) => testFile && resolve(home.project.root, testFile));
    if (files.length === 0 || !files.every((file): file is string => Boolean(file))) return;
    this.files = files;
    for (const file of files) home.files.add(file);
    this.trial.onPlaced?.(
      this.suspect,
      files.map((file) => forwardSlashes(relative(this.trial.folder, file))),
    );
  }

  /** The runs of the homes that it turns out to live in. */
  private recognise(runs: readonly Rerun[]): readonly Rerun[] {
    if (runs.every(({ run }) => this.spellings.has(run.framework))) return runs;
    const isReported = (error: Problem): boolean => mayBeReported(this.reported, [wayOf(error)], false);
    const { isError } = this.prior;
    const own = runs.filter(({ run, find }) => (isError ? run.errors.some(isReported) : find(this.suspect).length > 0));
    if (own.length === 0) return runs;
    this.homes = own.map(({ home }) => home);
    for (const { run, find } of isError ? [] : own) {
      for (const test of find(this.suspect)) addTo(this.spellings, run.framework, test);
    }
    return own;
  }

  /** What some runs show of it, with nothing recorded. */
  async sight(runs: readonly Rerun[], mayHang: boolean): Promise<Sighting> {
    if (this.prior.isError) return sightError(runs);
    const tests = runs.flatMap(({ run }) => this.spellings.get(run.framework) ?? []);
    const keys = [...new Set(tests.map(keyOf))];
    const found = runs.flatMap((rerun) => keys.flatMap(rerun.testsWith).map((test) => ({ test, rerun })));
    const failed = found.filter(({ test }) => test.outcome === "failed");
    if (failed.length > 0) {
      const ways = await Promise.all(failed.map(({ test, rerun }) => rerun.wayOf(test.problem ?? { message: "" })));
      // Of namesakes, one must not answer for another.
      const named = ways.map((way, at) => ({ ...way, details: `${way.details}\n${failed[at]?.test.testFile ?? ""}` }));
      return {
        outcome: "failed",
        way: joinWays(found.length > 1 ? named : ways),
        doubt: failed[0]?.rerun.run.doubts[0],
      };
    }
    const passed = new Set(found.filter(({ test }) => test.outcome === "passed").map(({ test }) => keyOf(test)));
    const ranBefore = tests.filter(({ outcome }) => outcome !== "skipped");
    if (passed.size > 0 && (!mayHang || ranBefore.every((test) => passed.has(keyOf(test)))))
      return { outcome: "passed" };
    if (mayHang && runs.some((rerun) => rerun.hangsIn(this.suspect.failure.name)))
      return { outcome: "failed", way: HANG };
    const why = runs.find(({ trouble }) => trouble)?.trouble;
    if (why) return { outcome: "broken", why };
    return { outcome: found.length > 0 ? "skipped" : "absent" };
  }
}

async function sightError(runs: readonly Rerun[]): Promise<Sighting> {
  const cut = runs.find(({ run }) => run.timedOut);
  if (cut) return { outcome: "broken", why: cut.trouble ?? "the rerun did not finish" };
  const ways = await Promise.all(runs.flatMap(({ run, wayOf }) => run.errors.map(wayOf)));
  if (ways.length > 0)
    return { outcome: "failed", way: joinWays(ways), doubt: runs.flatMap(({ run }) => run.doubts)[0] };
  return { outcome: runs.some(({ run }) => run.tests.length > 0) ? "passed" : "absent" };
}
