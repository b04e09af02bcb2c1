import { count } from "../model/text.ts";
import type { Recommendation } from "./recommend.ts";

/** What the failures amount to, in a sentence. */
export function summaryOf({ judged }: Recommendation): string {
  const { regression, unknown, flaky, infra } = judged;
  const kinds = [
    [regression, count(regression.length, "regression")],
    [unknown, `${unknown.length} unexplained`],
    [flaky, `${flaky.length} flaky`],
    [infra, `${infra.length} from infrastructure`],
  ] as const;
  const present = kinds.filter(([list]) => list.length > 0);
  const total = present.reduce((sum, [list]) => sum + list.length, 0);
  if (total === 0) return "No failures were given.";
  return `${count(total, "failure")}: ${present.map(([, text]) => text).join(", ")}.`;
}

/** What to do next. */
export function actionFor(
  { verdict, judged }: Recommendation,
  known: { change: boolean; wholeRun: boolean; allFailures: boolean },
): string {
  const { regression, unknown, flaky, infra } = judged;
  const critical = regression.filter(({ earns }) => earns === "NO_GO");
  switch (verdict) {
    case "NO_GO": {
      const domains = [...new Set(critical.map(({ domain }) => domain.name))].sort().join(", ");
      return `Do not release. Fix or revert the ${count(critical.length, "regression")} in ${domains}.`;
    }
    case "INVESTIGATE":
      if (!known.wholeRun) return "Hold the release. Fix what broke outside the tests, and run them again.";
      if (!known.allFailures) return "Hold the release. Ask again with every failure, from the whole result or log.";
      if (!known.change) return "Hold the release. Ask again with the changed files (git diff --name-only BASE).";
      return `Hold the release. Rerun the ${count(unknown.length, "unexplained failure")} with and without the change.`;
    case "CONDITIONAL_GO":
      return `Fix the ${count(regression.length, "regression")} first, or release only if you accept the risk.`;
    case "GO":
      return flaky.length + infra.length === 0 ? "Release." : "Release. No failure points to the change.";
  }
}
