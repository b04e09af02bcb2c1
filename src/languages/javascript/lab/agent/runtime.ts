// What instrumented code calls.
import { RUNTIME_KEY } from "../protocol.ts";

/** Reads some variables of one scope, and sets those that are no constants. */
export interface Keeper {
  read(): unknown[];
  write(values: unknown[]): void;
}

/** One turn may be slow, so the clock is read far more often than fuel runs out. */
const TURNS_PER_CHECK = 16;
const MAX_KEEPERS = 5000;

class Runtime {
  /** The candidate that is switched on, and its switch. */
  on = 0;
  site = -1;
  isReached = false;
  /** No test has started yet. */
  loading = true;
  turns = 0;
  hits = new Set<number>();
  /** The switches that have been passed since this set was put here. */
  passedSites: Set<number> | undefined = new Set();
  keepers: Keeper[] = [];
  renewals: (() => void)[] = [];
  onNewHit?: (hit: number) => void;
  /** Throws once the test has used too much. */
  check?: () => void;
  checkAt = Number.POSITIVE_INFINITY;

  at(site: number): boolean {
    this.passedSites?.add(site);
    if (site !== this.site) return false;
    this.isReached = true;
    return true;
  }

  burn(): void {
    if (++this.turns < this.checkAt) return;
    this.check?.();
    this.checkAt = this.turns + TURNS_PER_CHECK;
  }

  hit(hit: number): void {
    if (this.hits.has(hit)) return;
    this.hits.add(hit);
    this.onNewHit?.(hit);
  }

  keep(read: Keeper["read"], write: Keeper["write"]): void {
    if (this.keepers.length < MAX_KEEPERS) this.keepers.push({ read, write });
  }

  /** For a variable that gets a new value before each test. */
  renew(renewal: () => void): void {
    if (this.loading) this.renewals.push(renewal);
  }

  /** Forgets the modules of the last test file. */
  startOver(): void {
    Object.assign(this, { loading: true, keepers: [], renewals: [], passedSites: new Set() });
  }
}

const holder = process as unknown as Record<string, (() => Runtime) | undefined>;
// A worker that is used again loads this file again, but perhaps not the patients.
export const runtime: Runtime = holder[RUNTIME_KEY]?.() ?? new Runtime();
holder[RUNTIME_KEY] = () => runtime;
