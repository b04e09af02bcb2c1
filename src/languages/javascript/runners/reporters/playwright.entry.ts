import { fullName, type TestId, testIdOf } from "../../../../model/run.ts";
import {
  isRealError,
  outcomeOf,
  problemOf,
  type TestError,
  type TestResult,
} from "../../formats/playwright-results.ts";
import { emit, noteFocus } from "./shared.ts";

interface Test {
  id: string;
  expectedStatus: string;
  location: { file: string; line: number };
  results: TestResult[];
  /** The root, the project, the file, then the titles. */
  titlePath(): string[];
}

type Config = Record<symbol, { configCLIOverrides?: { updateSnapshots?: string } } | undefined>;

/** Workers get the command line's settings from this object, when they start. */
function forbidSnapshotUpdates(config: Config): void {
  for (const key of Object.getOwnPropertySymbols(config)) {
    const overrides = config[key]?.configCLIOverrides;
    if (overrides) overrides.updateSnapshots = "none";
  }
}

function idOf(test: Test): TestId {
  const [, project, , ...titles] = test.titlePath();
  return { ...testIdOf(titles.filter(Boolean)), project: project || undefined };
}

function report(test: Test): void {
  const verdict = outcomeOf(test.results, test.expectedStatus, test.location.line);
  emit({ type: "attempt", attempt: { ...idOf(test), testFile: test.location.file, ...verdict }, key: test.id });
}

export default class PlaywrightReporter {
  private tests: Test[] = [];

  constructor() {
    emit({ type: "start", framework: "playwright" });
  }

  printsToStdio(): boolean {
    return false;
  }

  onBegin(config: Config, suite: { allTests(): Test[] }): void {
    forbidSnapshotUpdates(config);
    this.tests = suite.allTests();
    for (const file of new Set(this.tests.map(({ location }) => location.file))) noteFocus(file);
  }

  onTestBegin(test: Test): void {
    emit({ type: "enter", what: fullName(idOf(test)) });
  }

  onTestEnd(test: Test): void {
    emit({ type: "leave", what: fullName(idOf(test)) });
    report(test);
  }

  onError(error: TestError): void {
    if (isRealError(error)) emit({ type: "error", problem: problemOf(error) });
  }

  onEnd(): void {
    for (const test of this.tests) if (test.results.length === 0) report(test);
    emit({ type: "end" });
  }
}
