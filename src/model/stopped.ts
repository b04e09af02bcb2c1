// A lab stops a test that takes long, but that alone does not make it a failing one.
import type { TracedTest } from "./repair.ts";

export interface Watched extends TracedTest {
  /** It was stopped, and not shown to be endless: it may have been `looping`, or gave no sign of more than being `slow`. */
  stopped?: "looping" | "slow";
  /** The project's runner has reported it as failing. */
  isReported?: boolean;
}

/** So many tests that all take too long point at the code, as with a loop whose turns get ever slower. */
export const MANY_STOPPED = 3;

export function sharesLines(one: Pick<TracedTest, "lines">, other: Pick<TracedTest, "lines">): boolean {
  return [...one.lines].some(([path, lines]) => {
    const others = new Set(other.lines.get(path));
    return lines.some((line) => others.has(line));
  });
}

/**
 * Leaves out the stopped tests that might have passed. Once the runner has reported, its word decides. Until then one
 * stays if it loops in the code of an endless test, or if the trace has found no other failure and is whole, or was
 * used up by such tests.
 */
export function withoutSlow(tests: readonly Watched[], known: { hasReport: boolean; isWhole: boolean }): TracedTest[] {
  const endless = tests.filter(({ isEndless }) => isEndless);
  const isLastResort =
    (known.isWhole || tests.filter(({ stopped }) => stopped).length >= MANY_STOPPED) &&
    tests.every(({ passed, stopped }) => passed || stopped);
  const isSuspect = (test: Watched): boolean =>
    isLastResort || (test.stopped === "looping" && endless.some((other) => sharesLines(test, other)));
  return tests.filter((test) => !test.stopped || (known.hasReport ? test.isReported : isSuspect(test)));
}
