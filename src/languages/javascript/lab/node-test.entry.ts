// Required before a test file. It stands in for node:test, which cannot run a test twice.
import assert from "node:assert";
import Module, { register } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isMainThread } from "node:worker_threads";
import type { Case } from "./agent/bench.ts";
import { type Body, guard } from "./agent/guard.ts";
import { job } from "./agent/job.ts";
import { serve } from "./agent/serve.ts";
import { inside, runBetweenHooks, type Scope, type Step, TOP } from "./agent/suites.ts";

type HookKind = "before" | "after" | "beforeEach" | "afterEach";

interface Test {
  name: string;
  body: Body;
  isSkipped: boolean;
}

interface Suite {
  name?: string;
  hooks: Record<HookKind, Body[]>;
  children: (Suite | Test)[];
}

const HOOK_KINDS: HookKind[] = ["before", "after", "beforeEach", "afterEach"];
/** How long a file that keeps its process busy gets to declare more tests. */
const SETTLE_MS = 200;
const real = require("node:test");
const { exit } = process;

const newSuite = (name?: string): Suite => ({
  name,
  hooks: { before: [], after: [], beforeEach: [], afterEach: [] },
  children: [],
});
const root = newSuite();
let declaring = root;
let declared: Promise<unknown> = Promise.resolve();
let running: TestContext | undefined;
let settling: NodeJS.Timeout | undefined;
let hasStarted = false;

/** Each of a name, options and a function may be left out. */
function testOf(args: unknown[]): Test {
  const body = (args.find((arg) => typeof arg === "function") ?? (() => {})) as Body;
  const options = (args.find((arg) => typeof arg === "object") ?? {}) as { skip?: unknown; todo?: unknown };
  const name = typeof args[0] === "string" ? args[0] : body.name || "<anonymous>";
  return { name, body, isSkipped: Boolean(options.skip || options.todo) };
}

/** Calls a test or a hook inside a step, where the guard's own `call` cannot be used. */
function invoke(body: Body, context: TestContext): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const done = (error?: unknown): void => (error ? reject(error) : resolve(undefined));
    const result = Promise.resolve(Reflect.apply(body, context, [context, done]));
    result.then(body.length > 1 ? undefined : resolve, reject);
  });
}

/** The `t` of a test. Its subtests are a part of it. */
class TestContext {
  readonly name: string;
  readonly fullName: string;
  readonly filePath = job.files[0];
  readonly signal = new AbortController().signal;
  readonly mock = new real.mock.constructor();
  readonly assert = { ...assert, snapshot: () => {}, fileSnapshot: () => {} };
  isSkipped = false;
  readonly #hooks = newSuite().hooks;
  #subtests: Promise<unknown> = Promise.resolve();

  constructor(titles: string[]) {
    this.name = titles.at(-1) ?? "";
    this.fullName = titles.join(" > ");
  }

  readonly skip = (): void => {
    this.isSkipped = true;
  };
  readonly todo = this.skip;
  readonly diagnostic = (): void => {};
  readonly plan = this.diagnostic;
  readonly runOnly = this.diagnostic;
  readonly before = (hook: Body): void => this.#queue(() => invoke(hook, this));
  readonly after = (hook: Body): unknown => this.#hooks.after.push(hook);
  readonly beforeEach = (hook: Body): unknown => this.#hooks.beforeEach.push(hook);
  readonly afterEach = (hook: Body): unknown => this.#hooks.afterEach.push(hook);

  readonly test = (...args: unknown[]): Promise<unknown> => {
    const { name, body, isSkipped } = testOf(args);
    const inner = new TestContext([this.fullName, name]);
    if (!isSkipped) this.#queue(() => inner.#runAsSubtest(body, this.#hooks));
    return this.#subtests;
  };

  #queue(work: () => Promise<unknown>): void {
    this.#subtests = this.#subtests.then(work).catch((error) => guard.fail(error));
  }

  async #runAsSubtest(body: Body, hooks: Suite["hooks"]): Promise<void> {
    try {
      for (const hook of hooks.beforeEach) await invoke(hook, this);
      await this.run(body);
    } finally {
      for (const hook of hooks.afterEach) await invoke(hook, this);
      await this.finish();
    }
  }

  async run(body: Body): Promise<void> {
    await invoke(body, this);
    await this.#subtests;
  }

  async finish(): Promise<void> {
    try {
      for (const hook of this.#hooks.after) await invoke(hook, this);
    } finally {
      this.mock.reset();
    }
  }
}

function casesIn(suite: Suite, outer: Scope): Case[] {
  const steps = (kind: HookKind): Step[] =>
    suite.hooks[kind].map((hook) => () => guard.step(() => invoke(hook, running ?? new TestContext(outer.titles))));
  const scope = inside(outer, suite.name, {
    beforeAll: steps("before"),
    afterAll: steps("after"),
    beforeEach: steps("beforeEach"),
    afterEach: steps("afterEach"),
  });
  return suite.children.flatMap((child) => ("children" in child ? casesIn(child, scope) : [caseOf(child, scope)]));
}

function caseOf({ name, body }: Test, scope: Scope): Case {
  const titles = [...scope.titles, name];
  async function run(): Promise<"skipped" | undefined> {
    const context = new TestContext(titles);
    running = context;
    await runBetweenHooks(scope, () => guard.step(() => context.run(body)));
    await guard.step(() => context.finish());
    running = undefined;
    return context.isSkipped ? "skipped" : undefined;
  }
  return { titles, groups: scope.groups, run };
}

async function start(): Promise<void> {
  if (hasStarted) return;
  hasStarted = true;
  await declared;
  await serve([{ file: job.files[0] ?? "", cases: casesIn(root, TOP), global: globalThis }]);
  exit(0);
}

function declare(child: Suite | Test): void {
  declaring.children.push(child);
  settling ??= setTimeout(start, SETTLE_MS).unref();
  settling.refresh();
}

async function test(...args: unknown[]): Promise<unknown> {
  if (running) return running.test(...args);
  const found = testOf(args);
  return found.isSkipped ? undefined : declare(found);
}

function describe(...args: unknown[]): Promise<unknown> {
  const { name, body, isSkipped } = testOf(args);
  if (isSkipped) return Promise.resolve();
  const [outer, suite] = [declaring, newSuite(name)];
  declare(suite);
  declaring = suite;
  const result: unknown = Reflect.apply(body, undefined, [{ name }]);
  declaring = outer;
  declared = Promise.allSettled([declared, result]);
  return declared;
}

function standIn(): unknown {
  const ignore = async (): Promise<void> => {};
  const hooks = HOOK_KINDS.map((kind) => [
    kind,
    (hook: Body) => (running ? running[kind](hook) : declaring.hooks[kind].push(hook)),
  ]);
  const suite = Object.assign(describe, { skip: ignore, todo: ignore, only: describe });
  const { mock, snapshot, assert: assertions, run } = real;
  const names = { test, it: test, only: test, describe: suite, suite, skip: ignore, todo: ignore };
  return Object.assign(test, names, Object.fromEntries(hooks), { mock, snapshot, assert: assertions, run });
}

// Processes and threads that the tests start get our flags too.
if (isMainThread && process.argv[1] === job.files[0]) {
  const api = standIn();
  const loader = Module as unknown as { _load(request: string, ...rest: unknown[]): unknown };
  const load = loader._load.bind(Module);
  loader._load = (request, ...rest) => (request === "node:test" ? api : load(request, ...rest));
  Object.assign(process, { __testloopTests: () => api });
  register(pathToFileURL(join(__dirname, "node-test-hooks.mjs")));
  process.once("beforeExit", start);
}
