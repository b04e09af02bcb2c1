// Turns the agent's word on each test into a result for each trial.
import type { Trial, TrialResult } from "../../../model/repair.ts";
import { type Begun, type Entry, placeOf, type TestOrder, type Tried } from "./protocol.ts";
import type { Switch } from "./schemata.ts";
import type { Client } from "./session.ts";

interface Pending {
  trial: Trial;
  at: Switch;
  left: Set<string>;
  passed: string[];
  failures: number;
  isDoubtful: boolean;
}

export class Trials implements Client {
  readonly job: Client["job"];
  readonly #pending = new Map<number, Pending>();
  readonly #report: (trial: Trial, result: TrialResult) => void;

  constructor(
    trials: readonly [Trial, Switch][],
    tests: Record<string, TestOrder>,
    report: (trial: Trial, result: TrialResult) => void,
  ) {
    const orders = trials.map(([trial, at], index) => {
      const keys = trial.tests.map(({ key }) => key);
      this.#pending.set(index, { trial, at, left: new Set(keys), passed: [], failures: 0, isDoubtful: false });
      return { candidate: trial.candidate.id, site: at.site, keys, spare: trial.spare };
    });
    this.job = { failing: [], tests, trials: orders };
    this.#report = report;
  }

  files(): string[] {
    const keys = new Set([...this.#pending.values()].flatMap(({ left }) => [...left]));
    return [...new Set([...keys].map((key) => placeOf(key).file))];
  }

  take(entry: Entry): void {
    if (entry.type !== "tried") return;
    const pending = this.#pending.get(entry.trial);
    if (!pending?.left.delete(entry.key)) return;
    if (entry.passed) pending.passed.push(entry.key);
    else {
      pending.failures++;
      pending.isDoubtful ||= isDoubtful(pending, entry);
    }
    if (pending.left.size > 0 && pending.failures <= pending.trial.spare) return;
    this.#pending.delete(entry.trial);
    this.#report(pending.trial, { passed: pending.passed, excuse: pending.isDoubtful ? "unswitchable" : undefined });
  }

  patienceMs({ key }: Begun): number {
    return this.job.tests[key]?.allowance.cpuMs ?? 0;
  }

  lost({ key, trial = -1 }: Begun): Entry {
    return { type: "tried", key, trial, passed: false };
  }

  /** For the trials whose tests did not load with the batch in place. */
  excuseTheRest(): void {
    for (const { trial, passed } of this.#pending.values()) this.#report(trial, { passed, excuse: "unswitchable" });
  }
}

/** Whether the test would have failed under any candidate, as it used a value that was worked out before the switch. */
function isDoubtful({ trial, at }: Pending, { key, missed }: Tried): boolean {
  const test = trial.tests.find((one) => one.key === key);
  const hasLine = test?.lines.get(trial.candidate.path)?.includes(at.line ?? 0) ?? false;
  return at.isPartial || missed === "loading" || (missed === "wholly" && hasLine);
}
