import type { Context } from "../../model/context.ts";
import { explainError } from "./errors.ts";
import { explainMismatch } from "./mismatch.ts";
import { CONFIDENCE, type Failure, type Finding, type Remedy, sceneReader, type Whereabouts } from "./scene.ts";

export type { Failure, Remedy, Whereabouts };

/** `line` is 0 where none is known. */
export interface Suggestion extends Finding {
  /** The tests that fail of this one cause. */
  tests: string[];
}

/** Explains failures from their messages and the source, the widest and surest cause first. Nothing is run. */
export async function explainFailures(
  failures: readonly Failure[],
  where: Whereabouts,
  context: Context,
): Promise<Suggestion[]> {
  const sceneOf = sceneReader(where, context);
  const causes = new Map<string, Suggestion>();
  for (const failure of failures) {
    context.signal.throwIfAborted();
    const scene = await sceneOf(failure);
    const finding = await (scene.symptom.category === "expectation_mismatch" ? explainMismatch : explainError)(scene);
    const key = JSON.stringify(causeOf(finding, scene.symptom.subject));
    const known = causes.get(key);
    const tests = known?.tests ?? [];
    if (failure.name) tests.push(failure.suite ? `${failure.suite} > ${failure.name}` : failure.name);
    if (!known || finding.confidence > known.confidence) causes.set(key, { ...finding, tests });
  }
  const weight = ({ tests, confidence }: Suggestion): number => Math.max(1, tests.length) * confidence;
  return [...causes.values()].sort((a, b) => weight(b) - weight(a));
}

/** What the findings of one cause share. */
function causeOf({ file, line, category, issue, fix, confidence, remedies }: Finding, subject?: string): unknown[] {
  // One import mends all of a file's uses of a name, and one installation every import of a package.
  if (category === "undefined_name" && remedies?.[0]) return [remedies[0].path, remedies[0].edit];
  if (category === "missing_module" && subject && !remedies) return [category, subject, fix];
  // Where no line was traced, only like words show a like cause.
  return [file, line, category, confidence > CONFIDENCE.messageOnly ? subject : issue];
}
