import { partsOf } from "../../model/value.ts";
import { valuesIn } from "../../search/cases.ts";
import type { Choice } from "../../search/select.ts";
import type { Scene } from "./scene.ts";

/** That something did not happen is true of most calls, so it seldom is why this one is special. */
const ABSENCE = / is (not |no |false$|undefined$)|\) is true$/i;
const PRIVATE = /(^|[\s.(])[#_]/;

export interface Condition {
  when: string;
  /** It explains the outcome, and is not merely true. */
  isCause: boolean;
}

/** The fields and members that callers of this file can see. */
export function publicNames(chosen: readonly Choice[]): Set<string> {
  return new Set(
    chosen.flatMap(({ trial: { steps, observation } }) => [
      ...steps.flatMap(({ op }) => op.path),
      ...observation.facts.flatMap(({ path }) => path.map(String)),
      ...[...valuesIn(steps), ...observation.facts.flatMap(({ value }) => partsOf(value))].flatMap((value) =>
        value.t === "record" ? value.fields.map(([name]) => name) : [],
      ),
    ]),
  );
}

/** The condition that sets a test apart from the others of its function, in words that a caller knows. */
export function conditionOf(scene: Scene, peers: readonly Scene[], known: ReadonlySet<string>): Condition | undefined {
  const { choice, focus, subject, error } = scene;
  const { trial } = choice;
  const { points, targets } = subject.api;
  const params = targets[focus.op.target]?.params.map(({ name }) => name) ?? [];
  const others = trial.steps.filter((step) => step !== focus);
  const candidates = [...new Set([...choice.points, ...choice.mutants])].flatMap((index) => {
    const { when, opposite = -1, line = 0, target } = points[index] ?? {};
    // A condition that went both ways, as a loop's does, or that another call may have met, says nothing of this one.
    if (!when || trial.points.has(opposite) || others.some(({ op }) => op.target === target)) return [];
    const names = namesIn(when);
    if (PRIVATE.test(when) || names.length === 0) return [];
    if (!names.every((name) => params.includes(name) || known.has(name))) return [];
    const sharers = peers.filter((peer) => peer.choice.trial.points.has(index)).length;
    if (sharers > 0 && sharers * 2 >= peers.length) return [];
    const isAbsence = ABSENCE.test(when);
    const isOwn = target === focus.op.target;
    // The last check before an error is the one that raised it.
    const rank = sharers * 4 + (error ? 0 : (isOwn ? 0 : 1) + (isAbsence ? 2 : 0));
    return [{ when, rank, line, isCause: sharers === 0 && (error !== undefined || !isAbsence) }];
  });
  return candidates.sort((a, b) => a.rank - b.rank || b.line - a.line)[0];
}

/** The variables that a condition is about: those before its verb, without the functions and members that it uses. */
function namesIn(when: string): string[] {
  const [about = ""] = when.split(/ (?:is|has|[<>]=?|[=!]=) /);
  return about.replace(/"[^"]*"|'[^']*'/g, "").match(/(?<![\w.$])[A-Za-z$][\w$]*(?![\w$]|(?:\.\w+)?\()/g) ?? [];
}
