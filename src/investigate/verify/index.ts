// The experiment: each failure is run again here and at the base, until chance is ruled out.
import type { Context } from "../../model/context.ts";
import { count } from "../../model/text.ts";
import { withStages } from "../../run/stage/index.ts";
import type { Proof } from "../../verdict/proof.ts";
import { conclude } from "./conclude.ts";
import { culpritsOf } from "./culprits.ts";
import { experiment, type Laboratory } from "./experiment.ts";
import { homesOf } from "./homes.ts";
import { Rerunner } from "./rerunner.ts";
import { Subject } from "./subject.ts";
import type { Trial } from "./trial.ts";
import { proofOf } from "./wording.ts";

const HOMELESS: Proof = { evidence: ["not checked: no project was found that could run it"] };

/** One proof for each suspect, in order. */
export async function verify(trial: Trial, context: Context): Promise<{ proofs: Proof[]; notes: string[] }> {
  const homes = await homesOf(trial, context);
  const subjects = trial.suspects.map((suspect, at) => new Subject(suspect, homes[at] ?? [], trial));
  const base = trial.change.base?.commit;
  return withStages(trial.folder, context, async (stages) => {
    const lab: Laboratory = {
      rerunner: new Rerunner(trial.folder, context),
      open: (side) => (side === "base" && base ? stages.at(base) : stages.here()),
      isSerial: stages.sharesServices,
    };
    await experiment(subjects, lab, context);
    const proofs = subjects.map((subject) => proofFor(subject, base));
    if (trial.bisect) {
      const regressions = subjects.filter((_, at) => proofs[at]?.classification === "regression");
      const culprits = await culpritsOf(regressions, trial, { stages, rerunner: lab.rerunner }, context);
      for (const [at, subject] of subjects.entries()) {
        const [proof, culprit] = [proofs[at], culprits.get(subject)];
        if (proof && culprit)
          proofs[at] = { ...proof, culprit: culprit.commit, evidence: [...proof.evidence, culprit.evidence] };
      }
    }
    return { proofs, notes: notesOn(subjects) };
  });
}

function proofFor({ prior, reruns, suspect, homes }: Subject, base: string | undefined): Proof {
  if (homes.length === 0) return HOMELESS;
  const standing = conclude(prior, reruns);
  return proofOf({ prior, reruns, standing, signs: suspect.evidence, base: base?.slice(0, 7) });
}

function notesOn(subjects: readonly Subject[]): string[] {
  const open = subjects.filter(
    ({ prior, reruns, homes }) => homes.length > 0 && conclude(prior, reruns).wanted.length > 0,
  );
  if (open.length === 0) return [];
  return [
    `The time limit (time_limit_s) ended the reruns of ${count(open.length, "failure")} early. Raise it to finish them.`,
  ];
}
