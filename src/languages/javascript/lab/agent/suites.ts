// The order of hooks, which Jest, Mocha and node:test share.
import type { Case, Group } from "./bench.ts";
import { guard } from "./guard.ts";

/** Runs as a step of the guard. */
export type Step = () => Promise<unknown>;

export interface Hooks {
  beforeAll: Step[];
  afterAll: Step[];
  beforeEach: Step[];
  afterEach: Step[];
}

/** Where a test stands. */
export interface Scope extends Pick<Case, "titles" | "groups">, Pick<Hooks, "beforeEach" | "afterEach"> {}

export const TOP: Scope = { titles: [], groups: [], beforeEach: [], afterEach: [] };

export async function untilFailure(steps: readonly Step[]): Promise<void> {
  for (const step of steps) if (!guard.hasFailed) await step();
}

export async function regardless(steps: readonly Step[]): Promise<void> {
  for (const step of steps) await step();
}

/** The scope inside a suite. A file's own suite has no title. */
export function inside(outer: Scope, title: string | undefined, hooks: Hooks): Scope {
  const group: Group = { enter: () => untilFailure(hooks.beforeAll), leave: () => regardless(hooks.afterAll) };
  return {
    titles: title ? [...outer.titles, title] : outer.titles,
    groups: hooks.beforeAll.length + hooks.afterAll.length > 0 ? [...outer.groups, group] : outer.groups,
    beforeEach: [...outer.beforeEach, ...hooks.beforeEach],
    afterEach: [...hooks.afterEach, ...outer.afterEach],
  };
}

export async function runBetweenHooks(scope: Scope, test: Step): Promise<void> {
  await untilFailure([...scope.beforeEach, test]);
  await regardless(scope.afterEach);
}
