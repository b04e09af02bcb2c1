import type { Step, StepResult } from "../../../../model/case.ts";
import type { PlannedTest } from "../../../../model/generator.ts";
import { mapChildren, partsOf, type Value } from "../../../../model/value.ts";
import type { Fake } from "../crate/fakes.ts";

/** The test without the answers that its fakes were never asked for, and without the steps that only made those. */
export function trimmed(test: PlannedTest, fakes: ReadonlyMap<string, Fake>): PlannedTest {
  if (fakes.size === 0) return test;
  const asked = test.results.flatMap((result: StepResult & { asked?: string[] }) => result.asked ?? []);
  const trim = (value: Value): Value =>
    value.t === "record" && fakes.has(value.type ?? "")
      ? { ...value, fields: value.fields.filter(([name]) => asked.includes(`${value.type}.${name}`)) }
      : mapChildren(value, trim);
  const before = test.steps.flatMap(usesOf);
  const steps: Step[] = [];
  for (const step of test.steps.toReversed()) {
    const isSpare = before.includes(step.id) && !steps.flatMap(usesOf).includes(step.id) && step.on === undefined;
    if (!isSpare) steps.unshift({ ...step, args: step.args.map(trim) });
  }
  return { ...test, steps };
}

/** The steps whose results it uses, once for each use. */
export function usesOf({ on, args }: Step): number[] {
  return [
    ...(on === undefined ? [] : [on]),
    ...args.flatMap(partsOf).flatMap((part) => (part.t === "ref" ? part.step : [])),
  ];
}
