import { UserError } from "../../../model/errors.ts";
import type { Format, Reader } from "../../../model/format.ts";
import { LineSplitter } from "../../../model/lines.ts";
import { type Emit, type RunEvent, type Shard, type TestId, testIdOf } from "../../../model/run.ts";
import { isRealError, outcomeOf, problemOf, type TestError, type TestResult } from "./playwright-results.ts";

const NEWEST_VERSION = 2;
/** Steps and printed text are most of a report, and decide nothing. */
const SKIPPED = /^\{"method":"on(?:StepBegin|StepEnd|StdIO)"/;

/** A test, or a suite with more entries. Version 1 lists suites and tests apart. */
interface Entry {
  title: string;
  testId?: string;
  location?: { file: string; line: number };
  entries?: Entry[];
  suites?: Entry[];
  tests?: Entry[];
}

type Result = TestResult & { id: string };

type Message =
  | { method: "onBlobReportMetadata"; params: { version: number; shard?: Shard | null } }
  | { method: "onProject"; params: { project: { name: string; suites: Entry[] } } }
  | { method: "onTestBegin"; params: { testId: string; result: Result } }
  | { method: "onAttach"; params: { testId: string; resultId: string } & Pick<TestResult, "attachments"> }
  | { method: "onTestEnd"; params: { test: { testId: string; expectedStatus: string }; result: Result } }
  | { method: "onError"; params: { error: TestError } }
  | { method: "onEnd"; params: { result: { status: string } } };

interface Test {
  id: TestId;
  location: Entry["location"];
  expectedStatus: string;
  results: Result[];
}

class BlobReader implements Reader {
  private readonly emit: Emit;
  private readonly lines = new LineSplitter();
  private readonly tests = new Map<string, Test>();
  private status?: string;
  private hasError = false;
  private isDamaged = false;

  constructor(emit: Emit) {
    this.emit = emit;
    emit({ type: "start", framework: "playwright" });
  }

  write(chunk: string): void {
    for (const line of this.lines.split(chunk)) {
      try {
        if (line.trim() !== "" && !SKIPPED.test(line)) this.take(JSON.parse(line));
      } catch (error) {
        if (error instanceof UserError) throw error;
        this.isDamaged = true;
      }
    }
  }

  end(): void {
    this.write("\n");
    let isExplained = this.hasError;
    for (const { id, location, expectedStatus, results } of this.tests.values()) {
      const verdict = outcomeOf(
        results.filter(({ status }) => status),
        expectedStatus,
        location?.line,
      );
      isExplained ||= verdict.outcome === "failed";
      this.emit({ type: "attempt", attempt: { ...id, testFile: location?.file, ...verdict } });
    }
    if (this.isDamaged) this.error("A part of the blob report could not be read, so results may be missing.");
    if (this.status === undefined) return;
    if (this.status !== "passed" && !(this.status === "failed" && isExplained)) {
      this.error(`Playwright ended the run with the status "${this.status}".`);
    }
    this.emit({ type: "end" });
  }

  private take({ method, params }: Message): void {
    if (method === "onBlobReportMetadata") this.begin(params.version, params.shard);
    else if (method === "onProject")
      for (const file of params.project.suites) this.declare(file, params.project.name, []);
    else if (method === "onTestBegin") this.testOf(params.testId).results.push(params.result);
    else if (method === "onAttach") {
      const result = this.resultOf(params.testId, params.resultId);
      result.attachments = [...(result.attachments ?? []), ...(params.attachments ?? [])];
    } else if (method === "onTestEnd") {
      this.testOf(params.test.testId).expectedStatus = params.test.expectedStatus;
      const result = this.resultOf(params.test.testId, params.result.id);
      const attachments = [...(result.attachments ?? []), ...(params.result.attachments ?? [])];
      Object.assign(result, params.result, { attachments });
    } else if (method === "onError") {
      this.hasError = true;
      if (isRealError(params.error)) this.emit({ type: "error", problem: problemOf(params.error) });
    } else if (method === "onEnd") this.status = params.result.status;
  }

  private begin(version: number, shard: Shard | null | undefined): void {
    if (version > NEWEST_VERSION) {
      throw new UserError(
        `The blob report is in version ${version} of its format, and testloop reads up to ${NEWEST_VERSION}.`,
        "Update testloop, or convert it with `playwright merge-reports --reporter=json`.",
      );
    }
    if (shard) this.emit({ type: "shard", shard: { current: shard.current, total: shard.total } });
  }

  private declare({ entries = [], suites = [], tests = [] }: Entry, project: string, titles: string[]): void {
    for (const entry of [...entries, ...suites, ...tests]) {
      const path = entry.title ? [...titles, entry.title] : titles;
      if (entry.testId === undefined) this.declare(entry, project, path);
      else {
        const id = { ...testIdOf(path), project: project || undefined };
        this.tests.set(entry.testId, { id, location: entry.location, expectedStatus: "passed", results: [] });
      }
    }
  }

  private testOf(testId: string): Test {
    const test = this.tests.get(testId);
    if (!test) throw new Error("The report never declared this test.");
    return test;
  }

  private resultOf(testId: string, resultId: string): Result {
    const result = this.testOf(testId).results.findLast(({ id }) => id === resultId);
    if (!result) throw new Error("This try never began.");
    return result;
  }

  private error(message: string): void {
    this.emit({ type: "error", problem: { message } });
  }
}

/** The `blob` reporter: the calls that a reporter got, one a line. */
export const playwrightBlob: Format<RunEvent> = {
  id: "playwright-blob",
  entry: "report.jsonl",
  sniff: (head) => head.startsWith('{"method":"onBlobReportMetadata"'),
  open: async (emit) => new BlobReader(emit),
};
