import type { Effort, Traced } from "./protocol.ts";

const NOTHING: Effort = { fuel: 0, cpuMs: 0, waitMs: 0, idleMs: 0 };
const MAX_BORROWED_FUEL = 3e6;

/**
 * What a test may use under a candidate. Mended code runs further than the failing run did, so a failing test also
 * goes by `heaviest`, the most fuel that any test needed to come to its end.
 */
export function allowanceOf({ passed, effort = NOTHING }: Traced, heaviest: number): Effort {
  const { fuel, cpuMs, waitMs, idleMs } = effort;
  const least = passed ? 50_000 : Math.max(200_000, Math.min(heaviest * 10, MAX_BORROWED_FUEL));
  const most = Math.max(least, fuel * (passed ? 20 : 50));
  return {
    fuel: most,
    // Fuel is the measure. This catches turns that get ever slower, and is wide enough for a cold start.
    cpuMs: 400 + cpuMs * 10,
    waitMs: (passed ? 500 : 1500) + waitMs * 4,
    idleMs: 40 + (waitMs + idleMs) * 3,
  };
}
