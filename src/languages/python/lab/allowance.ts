import type { Limits, Result, Settling } from "./server.ts";

/** Enough for a test that does little, and for the ticks in which CPU time is counted. */
const FLOOR_MS = 20;
const FIXTURE_FLOOR_MS = 200;
const COSTLY_FIXTURE_MS = 200;
const MARGIN = 4;
const WALL_FLOOR_MS = 2000;

/** What each test may take before its candidate is held to run away. */
export class Allowances {
  private readonly took = new Map<string, Limits>();
  /** The longest that one test's shared fixtures took. */
  fixturesMs = 0;
  private costliest = "";

  note({ key, cpuMs, wallMs, fixtureMs = 0 }: Result): void {
    this.took.set(key, { cpuMs, wallMs });
    if (fixtureMs > this.fixturesMs) this.costliest = key;
    this.fixturesMs = Math.max(this.fixturesMs, fixtureMs);
  }

  get fixtureMs(): number {
    return FIXTURE_FLOOR_MS + MARGIN * this.fixturesMs;
  }

  get costly(): Settling["costly"] {
    const key = this.costliest;
    return this.fixturesMs < COSTLY_FIXTURE_MS ? undefined : { key, ...this.of(key, this.fixtureMs) };
  }

  of(key: string, extraMs: number): Limits {
    const took = this.took.get(key) ?? { cpuMs: 0, wallMs: 0 };
    return limitsFor(FLOOR_MS + MARGIN * took.cpuMs + extraMs, took.wallMs);
  }
}

/** The clock only stops what waits for ever, so it allows for a busy machine. */
export function limitsFor(cpuMs: number, tookMs: number): Limits {
  return { cpuMs, wallMs: WALL_FLOOR_MS + MARGIN * (cpuMs + tookMs) };
}
