import { count } from "../model/text.ts";
import type { Recommendation } from "./recommend.ts";

/** What the failures amount to, in a sentence. */
export function summaryOf({ judged }: Recommendation, opening?: string): string {
  const { regression, unknown, flaky, infra, pre_existing: older } = judged;
  const kinds = [
    [regression, count(regression.length, "regression")],
    [unknown, `${unknown.length} unexplained`],
    [older, `${older.length} pre-existing`],
    [flaky, `${flaky.length} flaky`],
    [infra, `${infra.length} from infrastructure`],
  ] as const;
  const present = kinds.filter(([list]) => list.length > 0);
  const total = present.reduce((sum, [list]) => sum + list.length, 0);
  if (total === 0) return opening ? `${opening} None failed.` : "No failures were given.";
  return `${opening ? `${opening} ` : ""}${count(total, "failure")}: ${present.map(([, text]) => text).join(", ")}.`;
}

export interface Known {
  change: boolean;
  wholeRun: boolean;
  allFailures: boolean;
  allTests: boolean;
  /** Whether the failures were run again. Absent where the caller has no way to ask for that. */
  reruns?: boolean;
}

/** What to do next. */
export function actionFor({ verdict, judged, condition }: Recommendation, known: Known): string {
  const { regression, unknown, flaky, infra, pre_existing: older } = judged;
  const critical = regression.filter(({ earns }) => earns === "NO_GO");
  switch (verdict) {
    case "NO_GO": {
      const domains = [...new Set(critical.map(({ domain }) => domain.name))].sort().join(", ");
      return `Do not release. Fix or revert the ${count(critical.length, "regression")} in ${domains}.`;
    }
    case "INVESTIGATE":
      if (!known.wholeRun) return "Hold the release. Fix what broke outside the tests, and run them again.";
      if (!known.allFailures) return "Hold the release. Ask again with every failure, from the whole result or log.";
      if (!known.allTests) return "Hold the release. Run the tests that are missing, and ask again.";
      if (!known.change && known.reruns !== undefined) return "Hold the release. Ask again with `base`.";
      if (known.reruns === false) return "Hold the release. Ask again with `verify`, which reruns the failures.";
      if (known.reruns)
        return `Hold the release. Look into the ${count(unknown.length, "failure")} that reruns left open.`;
      if (!known.change) return "Hold the release. Ask again with the changed files (git diff --name-only BASE).";
      return `Hold the release. Rerun the ${count(unknown.length, "unexplained failure")} with and without the change.`;
    case "CONDITIONAL_GO": {
      if (regression.length > 0) {
        return `Fix the ${count(regression.length, "regression")} first, or release only if you accept the risk.`;
      }
      const before = older.length > 0 ? `${count(older.length, "test")} failed before the change too` : "";
      return `Release only if you accept that ${[condition, before].filter(Boolean).join(", and that ")}.`;
    }
    case "GO":
      return flaky.length + infra.length === 0 ? "Release." : "Release. No failure points to the change.";
  }
}
