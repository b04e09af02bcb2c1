import { type Attempt, testIdOf } from "../../../model/run.ts";
import { jsonDocument } from "./json-document.ts";
import { problemOf, type TestError, type TestResult, verdictOf } from "./playwright-results.ts";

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
  errors?: TestError[];
  stats?: { unexpected?: number };
}

function* attemptsOf({ specs = [], suites = [] }: Suite, titles: string[]): Iterable<Attempt> {
  for (const { title, file, line, tests } of specs) {
    for (const { projectName, expectedStatus = "passed", status, results } of tests) {
      // In a serial group, a retry that an earlier test's failure skipped does not undo this test's own result.
      const last = results.findLast((result) => result.status !== "skipped");
      const verdict = verdictOf(last, expectedStatus, line);
      if (status === "unexpected") verdict.outcome = "failed";
      if (status) verdict.retried = status === "flaky";
      if (status === "flaky") Object.assign(verdict, { outcome: "passed", problem: undefined });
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
      end({ errors = [], stats }) {
        const real = errors.filter(({ message = "" }) => !/^(?:Error: )?No tests found/.test(message));
        for (const error of real) emit({ type: "error", problem: problemOf(error) });
        if (!hasFailure) emit({ type: "totals", counts: { failed: Number(stats?.unexpected) || 0 } });
        emit({ type: "end" });
      },
    };
  },
});
