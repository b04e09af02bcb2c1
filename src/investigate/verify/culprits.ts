// Tells the search for a culprit whether a commit is good, with as many runs as the test's flakiness asks for.
import type { Context } from "../../model/context.ts";
import type { Stage, Stages } from "../../run/stage/index.ts";
import { bisect, type Culprit, type Judgement } from "./bisect.ts";
import { conclude, RUNS } from "./conclude.ts";
import { runHomes } from "./experiment.ts";
import type { Rerunner } from "./rerunner.ts";
import { type Scope, type Sighting, tallyOf } from "./reruns.ts";
import type { Subject } from "./subject.ts";
import type { Trial } from "./trial.ts";

/** A commit is good after so many passes in a row, and bad after so many failures. One of the two is always 1. */
interface Yardstick {
  scope: Scope;
  passes: number;
  failures: number;
  /** A commit that does not run the test is good. */
  isNew: boolean;
}

/** The chance, at each commit, that a streak misleads. */
const RISK = 0.01;
const BOTH_FLAKE: Culprit = { evidence: "not bisected: it passes and fails both before and after the change" };

export async function culpritsOf(
  regressions: readonly Subject[],
  { folder, change }: Trial,
  { stages, rerunner }: { stages: Stages; rerunner: Rerunner },
  context: Context,
): Promise<Map<Subject, Culprit>> {
  const { base, head, isDirty } = change;
  if (!base || !head || regressions.length === 0) return new Map();
  const isMeasurable = (subject: Subject): boolean => {
    const { passes, failures } = yardstickOf(subject);
    return Math.min(passes, failures) === 1;
  };
  const found = await bisect(
    { stages, folder, base: base.commit, head, isDirty },
    regressions.filter(isMeasurable),
    (stage, subjects) => judge(stage, subjects, rerunner),
    context,
  );
  return new Map(regressions.map((subject) => [subject, found.get(subject) ?? BOTH_FLAKE]));
}

function yardstickOf({ prior, reruns }: Subject): Yardstick {
  const { scope, conclusion } = conclude(prior, reruns);
  const [here, base] = [tallyOf(reruns.here[scope]), tallyOf(reruns.base[scope])];
  // History may know of flakes that a few runs at the base did not show.
  const leastFailures = prior.isKnownFlaky && here.passed === 0 ? RUNS.plainIfFlaky : 1;
  return {
    scope,
    passes: streakAgainst(here.passed, here.runs),
    failures: Math.max(leastFailures, streakAgainst(base.failed, base.runs)),
    isNew: conclusion === "new-test",
  };
}

/** The length of a streak that an outcome, seen so often in so many runs, is unlikely to make. */
function streakAgainst(times: number, runs: number): number {
  if (times === 0) return 1;
  return Math.min(RUNS.most, Math.ceil(Math.log(RISK) / Math.log((times + 1) / (runs + 2))));
}

async function judge(stage: Stage, subjects: readonly Subject[], rerunner: Rerunner): Promise<Judgement[]> {
  const answers = new Map<Subject, Judgement>();
  const yardsticks = new Map(subjects.map((subject) => [subject, yardstickOf(subject)]));
  for (let round = 1; answers.size < subjects.length; round++) {
    for (const scope of ["file", "project"] as const) {
      const open = [...yardsticks].filter(([subject, own]) => own.scope === scope && !answers.has(subject));
      const runs = await runHomes(
        open.map(([subject]) => subject),
        scope,
        async () => stage,
        rerunner,
      );
      for (const [subject, yardstick] of open) {
        const own = runs.get(subject);
        const answer = own ? answerOf(await subject.sight(own, true), round, yardstick) : {};
        if (answer) answers.set(subject, answer);
      }
    }
  }
  return subjects.map((subject) => answers.get(subject) ?? {});
}

/** All the rounds before this one had the outcome that needs a streak, or there would be an answer. */
function answerOf(sighting: Sighting, round: number, { passes, failures, isNew }: Yardstick): Judgement | undefined {
  const { outcome } = sighting;
  if (outcome === "failed" && sighting.doubt) return { skipped: sighting.doubt };
  if (outcome === "passed") return round >= passes ? "good" : undefined;
  if (outcome === "failed") return round >= failures ? "bad" : undefined;
  if (outcome === "broken") return { skipped: sighting.why };
  return isNew ? "good" : { skipped: `the test was ${outcome}` };
}
