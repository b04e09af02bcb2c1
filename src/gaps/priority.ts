import { count } from "../model/text.ts";
import type { Gap } from "./describe.ts";

const BY_TYPE = {
  error_path: [40, "an error path"],
  return_path: [30, "a return path"],
  branch: [20, "a branch"],
} as const;

/** 0 to 100, by the rule in docs/coverage.md. */
export function priorityOf(gap: Gap): { priority: number; why: string } {
  const points: (readonly [number, string])[] = [
    gap.uncalled ? [50, "never called"] : BY_TYPE[gap.type],
    [Math.min(30, 3 * gap.lines.length), count(gap.lines.length, "uncovered line")],
    [gap.exported ? 20 : 0, "exported"],
    [gap.inputs.length > 0 ? 10 : 0, "inputs known"],
  ];
  const earned = points.filter(([amount]) => amount > 0);
  return {
    priority: Math.round(earned.reduce((sum, [amount]) => sum + amount, 0) * gap.confidence),
    why: earned.map(([, words]) => words).join(", "),
  };
}
