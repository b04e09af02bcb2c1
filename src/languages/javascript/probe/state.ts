import type { Hint, Obstacle } from "../../../model/case.ts";

/** What has been seen of the case that is running. The probe runs one at a time. */
export const state = {
  /** The code under test is running, as against the probe's own. */
  active: false,
  loading: false,
  wantsHints: false,
  mutant: -1,
  fuel: 0,
  lastPoint: undefined as number | undefined,
  hits: new Map<number, number>(),
  hints: new Map<string, Hint>(),
  obstacle: undefined as Obstacle | undefined,
  volatile: undefined as string | undefined,
};

export function resetState(fuel: number): void {
  Object.assign(state, { fuel, mutant: -1, wantsHints: false, hits: new Map(), hints: new Map() });
  Object.assign(state, { lastPoint: undefined, obstacle: undefined, volatile: undefined });
}

/** Notes why the case can be no test. The code under test may catch our errors, but cannot undo this. */
export function obstruct(kind: Obstacle["kind"], detail: string, slow?: boolean): void {
  if (!state.obstacle || (kind === "effect" && state.obstacle.kind !== "effect")) {
    state.obstacle = { kind, detail, slow, point: state.lastPoint };
  }
}

export function watched<T>(work: () => T): T {
  const before = state.active;
  state.active = true;
  try {
    return work();
  } finally {
    state.active = before;
  }
}

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** Replaces a function of a built-in object, keeping the properties that it carries. */
export function intercept(
  owner: object,
  name: string,
  handle: (original: Method, self: unknown, args: unknown[]) => unknown,
): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== "function") return;
  const value = new Proxy(original as Method, { apply: handle });
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}
