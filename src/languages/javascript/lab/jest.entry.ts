// Jest's `testRunner`. It lets Circus load a test file, and then runs the file's tests itself.
import { createRequire } from "node:module";
import type { Case } from "./agent/bench.ts";
import { type Body, guard } from "./agent/guard.ts";
import { serve } from "./agent/serve.ts";
import { inside, runBetweenHooks, type Scope, type Step, TOP } from "./agent/suites.ts";

interface Block {
  type: "describeBlock";
  name: string;
  mode?: string;
  hooks: { type: string; fn: Body }[];
  children: (Block | Test)[];
}

interface Test {
  type: "test";
  name: string;
  mode?: string;
  failing?: boolean;
  fn: Body;
}

interface State {
  rootDescribeBlock: Block;
  hasFocusedTests: boolean;
  currentlyRunningTest: Test | null;
}

interface MockConfig {
  mockImpl?: unknown;
  specificMockImpls: unknown[];
}

interface Environment {
  global: typeof globalThis;
  moduleMocker: { clearAllMocks(): void; _ensureMockConfig(mock: object): MockConfig };
  fakeTimersModern?: { _fakingTime?: boolean; useRealTimers(): void };
  handleTestEvent?(event: { name: string }, state: State): unknown;
}

interface ExpectState {
  assertionCalls: number;
  expectedAssertionsNumber: number | null;
  isExpectingAssertions: boolean;
  suppressedErrors: unknown[];
  snapshotState?: { clear(): void };
}

function loadedModule(pattern: RegExp): NodeJS.Module | undefined {
  return Object.values(require.cache).find((module) => pattern.test(module?.filename.replaceAll("\\", "/") ?? ""));
}

// The candidates change the types that other files see, and the real run checks types anyway.
const configSet = loadedModule(/\/ts-jest\/dist\/(?:legacy\/)?config\/config-set\.js$/)?.exports.ConfigSet;
if (configSet) configSet.prototype.shouldReportDiagnostics = () => false;

export default function runFile(
  global: unknown,
  config: unknown,
  environment: Environment,
  ...rest: unknown[]
): unknown {
  const own = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = async (event, state) => {
    await own?.(event, state);
    if (event.name !== "run_start") return;
    const cases = casesIn(state.rootDescribeBlock, TOP, !state.hasFocusedTests, { environment, state });
    const saveMocks = mockSaver(environment);
    await serve([{ file: String(rest[1]), cases, global: environment.global, saveMocks }]);
    Object.assign(state.rootDescribeBlock, { children: [], hooks: [] });
  };
  const circus = createRequire(loadedModule(/\/jest-config\/build\/index\.js$/)?.filename ?? __filename)(
    "jest-circus/runner",
  );
  return (circus.default ?? circus)(global, config, environment, ...rest);
}

interface Setting {
  environment: Environment;
  state: State;
}

/** The `this` of a test and its hooks. */
let shared = {};

function stepOf(body: Body): Step {
  return () => guard.call(body, shared);
}

function casesIn(block: Block, outer: Scope, isChosen: boolean, setting: Setting): Case[] {
  const hooks = (type: string): Step[] => block.hooks.filter((hook) => hook.type === type).map(({ fn }) => stepOf(fn));
  const scope = inside(outer, outer === TOP ? undefined : block.name, {
    beforeAll: hooks("beforeAll"),
    afterAll: hooks("afterAll"),
    beforeEach: hooks("beforeEach"),
    afterEach: hooks("afterEach"),
  });
  return block.children.flatMap((child) => {
    const runs = isChosen || child.mode === "only";
    if (child.mode === "skip" || child.mode === "todo") return [];
    if (child.type === "describeBlock") return casesIn(child, scope, runs, setting);
    const titles = [...scope.titles, child.name];
    return runs && !child.failing ? [{ titles, groups: scope.groups, run: () => run(child, scope, setting) }] : [];
  });
}

async function run(test: Test, scope: Scope, { environment, state }: Setting): Promise<undefined> {
  const expectState = (): ExpectState => Reflect.get(environment.global, Symbol.for("$$jest-matchers-object")).state;
  Object.assign(expectState(), {
    currentTestName: [...scope.titles, test.name].join(" "),
    assertionCalls: 0,
    expectedAssertionsNumber: null,
    isExpectingAssertions: false,
    suppressedErrors: [],
  }).snapshotState?.clear();
  state.currentlyRunningTest = test;
  shared = {};
  await runBetweenHooks(scope, stepOf(test.fn));
  state.currentlyRunningTest = null;
  const { assertionCalls, expectedAssertionsNumber, isExpectingAssertions, suppressedErrors } = expectState();
  if (suppressedErrors.length > 0) guard.fail(suppressedErrors[0]);
  if (assertionCalls !== (expectedAssertionsNumber ?? assertionCalls) || (isExpectingAssertions && !assertionCalls))
    guard.fail(new Error("The test made another number of assertions than it announced."));
}

/** A test that fails early leaves answers that were meant for one call each, and fake timers. */
function mockSaver({ moduleMocker, fakeTimersModern: timers }: Environment): () => () => void {
  const journal: Map<MockConfig, MockConfig>[] = [];
  const configOf = moduleMocker._ensureMockConfig.bind(moduleMocker);
  moduleMocker._ensureMockConfig = (mock) => {
    const config = configOf(mock);
    const page = journal.at(-1);
    if (page && !page.has(config)) page.set(config, { ...config, specificMockImpls: [...config.specificMockImpls] });
    return config;
  };
  return () => {
    const depth = journal.push(new Map()) - 1;
    const wasFaking = timers?._fakingTime;
    return () => {
      for (const page of journal.splice(depth, journal.length, new Map()).reverse()) {
        // A spy that the test made stays in place, and has to go on calling the original.
        for (const [config, saved] of page)
          Object.assign(config, saved, { mockImpl: saved.mockImpl ?? config.mockImpl });
      }
      moduleMocker.clearAllMocks();
      if (!wasFaking && timers?._fakingTime) timers.useRealTimers();
    };
  };
}
