// Vitest's `runner`. It has Vitest run a loaded file again and again, each time with the one test that is wanted.
import type { Case, Group } from "./agent/bench.ts";
import { guard } from "./agent/guard.ts";
import { serve } from "./agent/serve.ts";
import { regardless, type Step, untilFailure } from "./agent/suites.ts";

interface Task {
  name: string;
  mode: string;
  fails?: boolean;
  filepath?: string;
  tasks?: Task[];
  result?: { state?: string; errors?: unknown[]; pending?: boolean };
}

type Hook = (...args: unknown[]) => unknown;

interface Mock {
  getMockImplementation(): Hook | undefined;
  mockImplementation(implementation: Hook): void;
  mockReset(): void;
}

interface Api {
  getFn(test: Task): Hook;
  getHooks(suite: Task): Record<"beforeAll" | "afterAll" | "beforeEach" | "afterEach", Hook[]>;
  vi: { clearAllMocks(): void; isFakeTimers(): boolean; useRealTimers(): void };
}

interface Runner {
  config: { sequence: { hooks: string } };
  onBeforeRunSuite(suite: Task): Promise<void>;
  onAfterRunSuite(suite: Task): Promise<void>;
}

export default function extend(Base: new () => Runner, api: Api, global: typeof globalThis): unknown {
  return class extends Base {
    #files: Task[] = [];
    #tested?: () => void;
    #wanted?: () => void;

    async onBeforeRunFiles(files: Task[]): Promise<void> {
      const loaded = files.splice(0).filter((file) => file.result?.state !== "fail");
      this.#files = files;
      Object.assign(this, { onTaskUpdate: async () => {} });
      const saveMocks = (): (() => void) => mocksSaved(api.vi);
      const served = loaded.map((file) => ({
        file: file.filepath ?? "",
        cases: this.#casesIn(file, file, [], []),
        global,
        saveMocks,
      }));
      for (const file of loaded) await super.onBeforeRunSuite(file);
      await this.#untilWanted(() => serve(served).finally(() => this.#wanted?.()));
    }

    override async onBeforeRunSuite(): Promise<void> {}

    /** Vitest is in a loop over `files`, and goes on for as long as more are added. */
    override onAfterRunSuite(): Promise<void> {
      return this.#untilWanted(() => this.#tested?.());
    }

    async runTask(test: Task): Promise<void> {
      if (!guard.hasFailed) await guard.step(() => api.getFn(test)());
    }

    #untilWanted(action: () => unknown): Promise<void> {
      return new Promise((resolve) => {
        this.#wanted = resolve;
        action();
      });
    }

    #casesIn(suite: Task, file: Task, titles: string[], outer: Group[]): Case[] {
      const groups = [...outer, ...takeHooks(suite, api, this.config.sequence.hooks === "stack")];
      return (suite.tasks ?? []).flatMap((task) => {
        const own = [...titles, task.name].filter(Boolean);
        if ((task.mode !== "run" && task.mode !== "queued") || task.fails) return [];
        if (task.tasks) return this.#casesIn(task, file, own, groups);
        return [{ titles: own, groups, run: () => this.#run(task, file) }];
      });
    }

    async #run(test: Task, file: Task): Promise<"skipped" | undefined> {
      Object.assign(test, { mode: "run", result: undefined, retry: 0, repeats: 0, concurrent: false });
      Object.assign(file, { tasks: [test], result: undefined });
      this.#files.push(file);
      await new Promise<void>((resolve) => {
        this.#tested = resolve;
        this.#wanted?.();
      });
      if (test.result?.state === "fail") guard.fail(test.result.errors?.[0]);
      return test.result?.state === "skip" ? "skipped" : undefined;
    }
  };
}

/** The hooks for each test stay with Vitest, under the guard. Those for all tests become a group. */
function takeHooks(suite: Task, { getHooks }: Api, isStack: boolean): Group[] {
  const hooks = getHooks(suite);
  const guarded =
    (hook: Hook): Hook =>
    (...args) =>
      guard.step(() => hook(...args));
  hooks.beforeEach = hooks.beforeEach.map(guarded);
  hooks.afterEach = hooks.afterEach.map(guarded);
  const [before, after] = [hooks.beforeAll.splice(0), hooks.afterAll.splice(0)];
  if (before.length + after.length === 0) return [];
  if (isStack) after.reverse();
  const cleanUps: Hook[] = [];
  const stepOf =
    (hook: Hook): Step =>
    () =>
      guard.step(() => hook(suite));
  const setUp = before.map((hook) => async () => {
    const result = await stepOf(hook)();
    if (typeof result === "function") cleanUps.unshift(result as Hook);
  });
  return [{ enter: () => untilFailure(setUp), leave: () => regardless([...after, ...cleanUps.splice(0)].map(stepOf)) }];
}

/** Vitest does not give out its set of mocks, but `clearAllMocks` goes through it. */
function registeredMocks(vi: Api["vi"]): Set<Mock> | undefined {
  const { forEach } = Set.prototype;
  let found: Set<Mock> | undefined;
  Set.prototype.forEach = function (this: Set<Mock>) {
    found ??= this;
  };
  vi.clearAllMocks();
  Set.prototype.forEach = forEach;
  return found;
}

/** A test that fails early leaves answers that were meant for one call each, and fake timers. */
function mocksSaved(vi: Api["vi"]): () => void {
  const mocks = registeredMocks(vi) ?? new Set();
  const saved = new Map([...mocks].map((mock) => [mock, mock.getMockImplementation()]));
  const wasFaking = vi.isFakeTimers();
  return () => {
    vi.clearAllMocks();
    for (const mock of mocks) {
      const implementation = saved.get(mock);
      // Those that tests made would pile up, and slow each clearing down.
      if (!saved.has(mock)) mocks.delete(mock);
      if (mock.getMockImplementation() === implementation) continue;
      mock.mockReset();
      if (implementation) mock.mockImplementation(implementation);
    }
    if (!wasFaking && vi.isFakeTimers()) vi.useRealTimers();
  };
}
