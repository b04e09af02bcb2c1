import type { Format } from "../../model/format.ts";
import {
  type Attempt,
  type Emit,
  failedTries,
  type Problem,
  type RunEvent,
  SUITE_SEPARATOR,
  type Try,
} from "../../model/run.ts";
import { detached } from "../../model/text.ts";
import { CUT_SHORT, readXml, rootOf, type Tag, type XmlHandler } from "../xml.ts";
import { goLeaves, isGoTest, isOutsideTests, outcomeOfStatus, runnerOf } from "./junit-dialects.ts";
import { PytestReruns } from "./junit-reruns.ts";

const ID = "junit-xml";
const RETRIES = new Set(["flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun"]);
const ATTACHMENT = /^[ \t]*\[\[ATTACHMENT\|(.{1,4096}?)\]\]/gm;
/** A failure's own text that says nothing, so that the cause must be in what the test printed. */
const SAYS_NOTHING = /^(?:|failed|failure|test failure|error)$/i;

export const junitXml: Format<RunEvent> = {
  id: ID,
  sniff: (head) => ["testsuites", "testsuite", "testrun", "testcase"].includes(rootOf(head) ?? ""),
  open: async (emit) => readXml(new JunitReader(emit)),
};

interface Suite {
  /** Its name, after those of the suites around it. */
  path: string;
  file?: string;
  project?: string;
  /** How many failures its header claims. */
  claimed: number;
  output: string;
  goTests: Attempt[];
  pytest?: PytestReruns;
}

interface Case {
  attempt: Attempt;
  className: string;
  line?: number;
  faults?: string[];
  /** Its other tries, and whether they came after its own, as the reruns of a test that never passed do. */
  retries?: { tries: Try[]; areLater: boolean };
  output: string;
  hasCases: boolean;
}

class JunitReader implements XmlHandler {
  private readonly emit: Emit;
  private readonly suites: Suite[] = [];
  private readonly cases: Case[] = [];
  private framework?: string;
  private fault = { message: "", type: "" };
  private retry?: { message: string; type: string; durationMs?: number; stack?: string };
  private signsOfFailure = 0;
  private lastClassName = "";
  private lastFailed?: Attempt;
  private claim?: Problem;

  constructor(emit: Emit) {
    this.emit = emit;
    emit({ type: "start", framework: ID });
  }

  open(tag: Tag, parent: string | undefined): boolean | "instead" {
    const { name } = tag;
    const test = this.cases.at(-1);
    if (name === "testcase") this.openCase(tag);
    else if (isSuite(name)) this.openSuite(tag, parent);
    else if (name === "property") this.framework ??= runnerOf(tag, parent);
    else if (name === "failure" || name === "error") {
      this.fault = { message: tag.get("message") ?? "", type: tag.get("type") ?? "" };
      return true;
    } else if (name === "system-out" || name === "system-err") {
      if (parent !== "testcase") return this.isUnexplained(this.suites.at(-1));
      // Playwright names a case's attachments before it says that the case failed.
      return test?.attempt.outcome === "failed" || this.framework === "playwright";
    } else if (test && name === "skipped") test.attempt.outcome = test.faults ? "failed" : "skipped";
    else if (test && RETRIES.has(name)) {
      test.attempt.retried = true;
      this.signsOfFailure++;
      const [message = "", type = ""] = [tag.get("message"), tag.get("type")];
      this.retry = { message, type, durationMs: milliseconds(tag.peek("time")) };
      return true;
    }
    return name === "stackTrace" && this.retry ? "instead" : false;
  }

  close(name: string, text: string): void {
    if (name === "testcase") this.closeCase();
    else if (isSuite(name)) this.closeSuite();
    else if (name === "failure" || name === "error") this.closeFault(text);
    else if (this.retry && name === "stackTrace") this.retry.stack = text;
    else if (RETRIES.has(name)) this.closeRetry(name, text);
    else if (text) {
      const owner = this.cases.at(-1) ?? this.suites.at(-1);
      if (owner) owner.output += `\n${text}`;
    }
  }

  end(fault: string | undefined): void {
    if (this.cases.at(-1)?.faults) this.closeCase();
    for (const suite of this.suites) this.flush(suite);
    if (this.claim && this.signsOfFailure === 0) this.error(this.claim);
    if (fault === CUT_SHORT) return;
    if (fault) this.error({ message: `The JUnit report ${fault}, so results may be missing.` });
    this.emit({ type: "end", framework: this.framework });
  }

  private openSuite(tag: Tag, parent: string | undefined): void {
    this.framework ??= runnerOf(tag, parent);
    const outer = this.suites.at(-1);
    const name = tag.name === "testsuite" ? tag.get("name") : undefined;
    this.suites.push({
      path: [outer?.path, name].filter(Boolean).join(SUITE_SEPARATOR),
      file: tag.get("file") ?? tag.get("filepath") ?? outer?.file,
      project: this.framework === "playwright" ? tag.get("hostname") || undefined : undefined,
      claimed: (Number(tag.get("failures")) || 0) + (Number(tag.get("errors")) || 0),
      output: "",
      goTests: [],
      pytest: this.framework === "pytest" ? new PytestReruns(Number(tag.get("tests")), this.emit) : undefined,
    });
  }

  private isUnexplained(suite: Suite | undefined): boolean {
    return suite !== undefined && suite.claimed > 0 && this.signsOfFailure === 0;
  }

  /** Headers are often wrong, so they count nothing. But one that claims a failure which no case shows is no pass. */
  private closeSuite(): void {
    const suite = this.suites.pop();
    if (!suite) return;
    this.flush(suite);
    if (!this.isUnexplained(suite)) return;
    const who = suite.path ? `The suite ${suite.path}` : "The report";
    this.claim ??= {
      message: `${who} says that it failed, though none of its tests did.${suite.output}`,
      file: suite.file,
    };
  }

  private flush(suite: Suite): void {
    suite.pytest?.flush();
    for (const attempt of goLeaves(suite.goTests)) this.emit({ type: "attempt", attempt });
  }

  private openCase(tag: Tag): void {
    const suite = this.suites.at(-1);
    const outer = this.cases.at(-1);
    if (outer) outer.hasCases = true;
    // The fold copies the names that it keeps.
    const name = tag.peek("name") ?? "";
    const given = tag.peek("classname") ?? "";
    // One string then serves all the cases of a class.
    if (given !== this.lastClassName) this.lastClassName = detached(given);
    const className = this.lastClassName;
    // jest-junit repeats the name as the class, Mocha's reporter its end, and Node calls every class "test".
    const isClass = className !== "" && className !== "test" && className !== name && this.framework !== "mocha";
    const attempt: Attempt = {
      project: suite?.project,
      suite: isClass ? className : (suite?.path ?? ""),
      name,
      outcome: outcomeOfStatus(tag),
      testFile: tag.get("file") ?? suite?.file,
      durationMs: milliseconds(tag.peek("time")),
    };
    this.cases.push({ attempt, className, line: Number(tag.get("line")) || undefined, output: "", hasCases: false });
  }

  private closeFault(text: string): void {
    const { message, type } = this.fault;
    const said = faultText(message, text) || type;
    const test = this.cases.at(-1);
    const suite = this.suites.at(-1);
    if (!test) this.error({ message: said || `The suite ${suite?.path} failed.`, file: suite?.file });
    else {
      test.attempt.outcome = "failed";
      test.faults = [...(test.faults ?? []).slice(0, 20), said];
      if (message === "collection failure") test.className = message;
    }
  }

  private closeRetry(element: string, text: string): void {
    const [test, retry] = [this.cases.at(-1), this.retry];
    this.retry = undefined;
    if (!test || !retry) return;
    const [failure] = failedTries([faultText(retry.message, retry.stack ?? text.trim()) || retry.type]);
    test.retries ??= { tries: [], areLater: /^rerun./.test(element) };
    test.retries.tries.push({ ...(failure as Try), durationMs: retry.durationMs });
  }

  private closeCase(): void {
    const test = this.cases.pop();
    if (!test) return;
    const { attempt } = test;
    if (attempt.outcome === "failed") {
      if (!this.takeFailure(test)) return;
    } else if (test.hasCases || (attempt.name === "" && this.framework === "pytest")) return;
    if (test.retries) {
      const { tries, areLater } = test.retries;
      const own = { outcome: attempt.outcome, durationMs: attempt.durationMs, problem: attempt.problem };
      attempt.tries = areLater && own.problem ? [own, ...tries] : [...tries, own];
    }
    const suite = this.suites.at(-1);
    if (suite && isGoTest(attempt.name, test.className, this.framework)) suite.goTests.push(attempt);
    else if (suite?.pytest) suite.pytest.take(attempt);
    else this.emit({ type: "attempt", attempt });
  }

  /** Gives a failed case its problem. False where the case stands for no test of its own. */
  private takeFailure({ attempt, className, faults = [], output, line }: Case): boolean {
    this.signsOfFailure++;
    const said = [...new Set(faults)].join("\n\n");
    const isBare = SAYS_NOTHING.test(said.trim()) || this.framework === "cargo-test";
    const message = isBare && output.trim() ? `${said}\n${output}` : said;
    if (isOutsideTests(attempt.name, className, said)) {
      const where = attempt.name.includes("/") ? attempt.name : [className, attempt.name].filter(Boolean).join(" ");
      this.error({ message: `${where}: ${message}`, file: attempt.testFile });
      return false;
    }
    // pytest writes a second case for a failed test whose teardown fails too.
    const isRepeat = this.lastFailed?.name === attempt.name && this.lastFailed.suite === attempt.suite;
    if (isRepeat && /^(?:failed on teardown|test teardown failure)/.test(this.fault.message)) return false;
    attempt.problem = { message, line };
    attempt.traces = tracesIn(output);
    this.lastFailed = attempt;
    return true;
  }

  private error(problem: Problem): void {
    this.signsOfFailure++;
    this.emit({ type: "error", problem });
  }
}

function tracesIn(output: string): string[] | undefined {
  const attached = [...output.matchAll(ATTACHMENT)].map(([, path = ""]) => detached(path));
  const traces = attached.filter((path) => path.endsWith(".zip") && /trace/i.test(path));
  return traces.length > 0 ? traces.reverse() : undefined;
}

function isSuite(name: string): boolean {
  return name === "testsuite" || name === "testsuites" || name === "testrun";
}

/** The attribute is a summary, which most tools repeat in the text. */
function faultText(message: string, text: string): string {
  if (text.trim() === "") return message;
  const gist = message.trim().split("\n", 1)[0]?.trim().slice(0, 80) ?? "";
  return SAYS_NOTHING.test(gist) || text.includes(gist) ? text : `${message}\n${text}`;
}

/** Seconds as tools write them in any locale: `1.5`, `1,5`, `1,234.5`, `1.234,5`. */
function milliseconds(time: string | undefined): number | undefined {
  if (!time) return undefined;
  const seconds = Number(time.includes(",") ? time.replace(/[., ](?=\d{3}[., ])/g, "").replace(",", ".") : time);
  return seconds >= 0 ? Math.round(seconds * 1000) : undefined;
}
