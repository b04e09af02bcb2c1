import { type Attempt, type Shard, testIdOf } from "../../../model/run.ts";
import { jsonDocument } from "./json-document.ts";
import { isRealError, outcomeOf, problemOf, type TestError, type TestResult } from "./playwright-results.ts";

interface Suite {
  title: string;
  suites?: Suite[];
  specs?: { title: string; file?: string; line?: number; tests: Test[] }[];
}

interface Test {
  projectName?: string;
  expectedStatus?: string;
  status?: string;
  results: TestResult[];
}

interface Rest {
  config?: { shard?: Shard | null };
  errors?: TestError[];
  stats?: { unexpected?: number };
}

function* attemptsOf({ specs = [], suites = [] }: Suite, titles: string[]): Iterable<Attempt> {
  for (const { title, file, line, tests } of specs) {
    for (const { projectName, expectedStatus = "passed", status, results } of tests) {
      const verdict = outcomeOf(results, expectedStatus, line);
      if (status === "unexpected") verdict.outcome = "failed";
      if (status) verdict.retried = status === "flaky";
      if (status === "flaky") Object.assign(verdict, { outcome: "passed", problem: undefined, traces: undefined });
      yield { ...testIdOf([...titles, title]), project: projectName || undefined, testFile: file, ...verdict };
    }
  }
  for (const suite of suites) yield* attemptsOf(suite, suite.title ? [...titles, suite.title] : titles);
}

export const playwrightJson = jsonDocument<Suite, Rest>({
  framework: "playwright",
  start: /^\s{1,8}"config": ?\{(?:\},)?\s*$|\{ ?"config": ?\{(?=\}, ?"suites"|.{0,4000}"(?:forbidOnly|rootDir)")/,
  proof: /"(?:forbidOnly|fullyParallel)"|"suites": ?\[/,
  lists: ["suites"],
  read(emit) {
    let hasFailure = false;
    return {
      item(_list, file) {
        for (const attempt of attemptsOf(file, [])) {
          hasFailure ||= attempt.outcome === "failed";
          emit({ type: "attempt", attempt });
        }
      },
      end({ config, errors = [], stats }) {
        if (config?.shard) emit({ type: "shard", shard: config.shard });
        for (const error of errors.filter(isRealError)) emit({ type: "error", problem: problemOf(error) });
        if (!hasFailure) emit({ type: "totals", counts: { failed: Number(stats?.unexpected) || 0 } });
        emit({ type: "end" });
      },
    };
  },
});
