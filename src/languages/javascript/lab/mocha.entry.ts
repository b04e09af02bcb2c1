// Required by Mocha before the test files. Once they are loaded, it runs their tests itself.
import { settings } from "../runners/reporters/shared.ts";
import type { Case } from "./agent/bench.ts";
import { type Body, guard } from "./agent/guard.ts";
import { serve } from "./agent/serve.ts";
import { inside, runBetweenHooks, type Scope, type Step, TOP } from "./agent/suites.ts";

interface Runnable {
  title: string;
  file?: string;
  fn: Body;
  pending: boolean;
  state?: string;
  ctx: { currentTest?: Runnable; runnable(current: Runnable): void };
  isPending(): boolean;
}

interface Suite {
  title: string;
  suites: Suite[];
  tests: Runnable[];
  _beforeAll: Runnable[];
  _afterAll: Runnable[];
  _beforeEach: Runnable[];
  _afterEach: Runnable[];
}

const loaded = require(settings.mocha ?? "mocha");
const { exit } = process;
let current: { test?: Runnable; isSkipped: boolean } = { isSkipped: false };

(loaded.default ?? loaded).Runner.prototype.runSuite = async (root: Suite): Promise<void> => {
  const cases = casesIn(root, TOP);
  const files = [...new Set(cases.flatMap(({ file }) => file ?? []))];
  await serve(files.map((file) => ({ file, cases: cases.filter((one) => one.file === file), global: globalThis })));
  exit(0);
};

function stepOf(runnable: Runnable): Step {
  return async () => {
    const { ctx, fn } = runnable;
    ctx.currentTest = current.test;
    ctx.runnable(runnable);
    await guard.call(fn, ctx);
    // `this.skip()` leaves this mark, and throws.
    current.isSkipped ||= runnable.pending;
    runnable.pending = false;
    if (runnable === current.test) runnable.state = guard.hasFailed ? "failed" : "passed";
  };
}

function casesIn(suite: Suite, outer: Scope): (Case & { file?: string })[] {
  const scope = inside(outer, suite.title, {
    beforeAll: suite._beforeAll.map(stepOf),
    afterAll: suite._afterAll.map(stepOf),
    beforeEach: suite._beforeEach.map(stepOf),
    afterEach: suite._afterEach.map(stepOf),
  });
  const own = suite.tests
    .filter((test) => !test.isPending())
    .map((test) => ({
      file: test.file,
      titles: [...scope.titles, test.title],
      groups: scope.groups,
      async run(): Promise<"skipped" | undefined> {
        current = { test, isSkipped: false };
        await runBetweenHooks(scope, stepOf(test));
        return current.isSkipped ? "skipped" : undefined;
      },
    }));
  return [...own, ...suite.suites.flatMap((inner) => casesIn(inner, scope))];
}
