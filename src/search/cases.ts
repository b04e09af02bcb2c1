import type { Case, Operation, Step } from "../model/case.ts";
import type { Api, Param } from "../model/generator.ts";
import { mapChildren, partsOf, type Value } from "../model/value.ts";

export function paramsOf(api: Api, op: Operation): Param[] {
  const target = api.targets[op.target];
  if (op.takes) return op.takes.map((shape) => ({ name: "value", shape, optional: false }));
  if (op.how === "pipe")
    return [{ name: "chunks", shape: { k: "list", of: target?.chunk ?? { k: "str" } }, optional: false }];
  return op.how === "get" ? [] : (target?.params ?? []);
}

export function opKey(op: Operation): string {
  return `${op.target} ${op.how} ${op.path.join(".")}`;
}

/** The same for two cases that make the same calls, whatever their steps' ids. */
export function caseKey(steps: Case): string {
  return JSON.stringify(renumber(steps, 0).map(({ op, on, args }) => [opKey(op), on, args]));
}

export function valuesIn(steps: Case): Value[] {
  return steps.flatMap((step) => step.args.flatMap(partsOf));
}

/** The functions that stand in for collaborators. */
export function stubsIn(api: Api, steps: Case): Extract<Value, { t: "callback" }>[] {
  return steps
    .flatMap(({ op, args }) => args.filter((_, index) => paramsOf(api, op)[index]?.stub))
    .flatMap(partsOf)
    .filter((value) => value.t === "callback");
}

export function needs(step: Step): number[] {
  const refs = step.args.flatMap(partsOf).flatMap((value) => (value.t === "ref" ? [value.step] : []));
  return step.on === undefined ? refs : [step.on, ...refs];
}

/** The case without one step, and without those that use its result. */
export function withoutStep(steps: Case, id: number): Case {
  const gone = new Set([id]);
  for (const step of steps) if (needs(step).some((needed) => gone.has(needed))) gone.add(step.id);
  return steps.filter((step) => !gone.has(step.id));
}

/** One step, after those whose results it uses. */
export function stepWithNeeds(steps: Case, id: number): Case {
  const kept = new Set([id]);
  for (const step of steps.toReversed()) if (kept.has(step.id)) for (const needed of needs(step)) kept.add(needed);
  return steps.filter((step) => kept.has(step.id));
}

/** Whether the case makes a call that has nothing to do with its last one, unless through the module's own state. */
export function hasStrayStep(steps: Case): boolean {
  const linked = new Set(stepWithNeeds(steps, steps.at(-1)?.id ?? 0).map(({ id }) => id));
  for (const step of steps) if (needs(step).some((needed) => linked.has(needed))) linked.add(step.id);
  return steps.some(
    ({ id }) => !linked.has(id) && !steps.some((other) => linked.has(other.id) && needs(other).includes(id)),
  );
}

export function nextId(steps: Case): number {
  return Math.max(-1, ...steps.map((step) => step.id)) + 1;
}

export function renumber(steps: Case, first: number): Case {
  const ids = new Map(steps.map((step, index) => [step.id, first + index]));
  const moved = (id: number): number => ids.get(id) ?? id;
  const follow = (value: Value): Value =>
    value.t === "ref" ? { t: "ref", step: moved(value.step) } : mapChildren(value, follow);
  return steps.map(({ id, op, on, args }) => ({
    id: moved(id),
    op,
    on: on === undefined ? undefined : moved(on),
    args: args.map(follow),
  }));
}

export function withArgs(steps: Case, id: number, args: Value[]): Case {
  return steps.map((step) => (step.id === id ? { ...step, args } : step));
}
