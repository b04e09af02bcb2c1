import { type Case, type Fact, isClose, type Observation } from "../model/case.ts";
import type { Api } from "../model/generator.ts";
import { partsOf, sameValue, type Value } from "../model/value.ts";
import { stubsIn, valuesIn } from "./cases.ts";

/** Whether an assertion of the fact would pass in a run that saw `seen`. */
export function holds(fact: Fact, seen: readonly Fact[]): boolean {
  return seen.some((other) => {
    if (other.step !== fact.step || other.about !== fact.about || other.index !== fact.index) return false;
    if (!other.path.every((key, depth) => fact.path[depth] === key)) return false;
    const rest = fact.path.slice(other.path.length);
    if (other.view !== (rest.length === 0 ? fact.view : undefined)) return false;
    const value = rest.reduce<Value | undefined>(fieldOf, other.value);
    if (!value) return false;
    if (fact.approximate && value.t === "float" && fact.value.t === "float") {
      return isClose(Number(value.v), Number(fact.value.v));
    }
    return sameValue(value, fact.value);
  });
}

function fieldOf(value: Value | undefined, key: string | number): Value | undefined {
  return value?.t === "record" ? value.fields.find(([name]) => name === key)?.[1] : undefined;
}

/** The facts that pass the test. Of a record that fails it, those fields that pass. */
export function keepParts(facts: readonly Fact[], passes: (fact: Fact) => boolean): Fact[] {
  return facts.flatMap((fact) => {
    if (passes(fact)) return [fact];
    if (fact.value.t !== "record" || fact.view || fact.about === "error") return [];
    const fields = fact.value.fields.map(([name, value]) => ({ ...fact, path: [...fact.path, name], value }));
    return keepParts(fields, passes);
  });
}

/**
 * What may be asserted after a case has read the clock or randomness. Repetition cannot show that anything else is
 * steady, since it would miss a date that changes tomorrow, so only fields that echo an input stay.
 */
export function echoes(steps: Case, facts: readonly Fact[]): Fact[] {
  const inputs = valuesIn(steps).filter((value) => value.t === "str" || value.t === "float" || value.t === "int");
  // A probe may say more about a value than its content, such as its declared type.
  const isInput = (value: Value): boolean => "v" in value && inputs.some(({ t, v }) => t === value.t && v === value.v);
  return keepParts(facts, (fact) => typeof fact.path.at(-1) === "string" && isInput(fact.value));
}

/** Whether a result holds NaN, or a text such as "undefined", that neither the case nor the source put there. */
export function isGarbled(steps: Case, facts: readonly Fact[], garble: readonly string[]): boolean {
  const shown = (values: Value[]): string =>
    values.map((value) => (value.t === "str" || value.t === "float" ? value.v : "")).join(" ");
  const output = shown(facts.filter((fact) => fact.about !== "error").flatMap((fact) => partsOf(fact.value)));
  return garble.some((mark) => output.includes(mark) && !shown(valuesIn(steps)).includes(mark));
}

/** Whether the facts say something about the last call, and not only about its set-up. */
export function carriesTest(steps: Case, facts: readonly Fact[]): boolean {
  return facts.some((fact) => !fact.weak && (fact.step === steps.at(-1)?.id || fact.about === "calls"));
}

/** Whether all that is seen of the last call is a value that one of its stubs was told to return. */
export function onlyEchoesStubs(api: Api, steps: Case, facts: readonly Fact[]): boolean {
  const canned = stubsIn(api, steps).flatMap((stub) => (stub.does === "returns" && stub.value) || []);
  const telling = facts.filter((fact) => carriesTest(steps, [fact]));
  const isCanned = ({ about, path, value }: Fact): boolean =>
    about === "result" &&
    canned.some((whole) => {
      const part = path.reduce<Value | undefined>(fieldOf, whole);
      return part !== undefined && sameValue(part, value);
    });
  return telling.length > 0 && telling.every(isCanned);
}

/** Whether a test of these facts would fail in the run that was observed. */
export function wouldFail(facts: readonly Fact[], steps: Case, observed: Observation): boolean {
  if (observed.obstacle) return observed.obstacle.kind !== "effect";
  const raised = observed.facts.find((fact) => fact.about === "error");
  if (raised && !facts.some((fact) => fact.about === "error" && fact.step === raised.step)) return true;
  return observed.steps.length < steps.length || facts.some((fact) => !holds(fact, observed.facts));
}
