import { basename } from "node:path";
import type { Context } from "../model/context.ts";
import { type Attempt, fullName, type Place, type Run } from "../model/run.ts";
import { clip } from "../model/text.ts";
import type { ProjectRun } from "../run/execute.ts";
import { addsOnlyTests, withOldBytes } from "./insertion.ts";
import { challenge } from "./mutants.ts";
import { outageIn } from "./outage.ts";
import type { Session } from "./session.ts";

const OUT_OF_TIME = "the time limit passed before it was checked; raise time_limit_s";

export interface Passed {
  text: string;
  /** How many tests it adds. */
  cases: number;
  reached: Set<number>;
}

export interface Refused {
  /** A sentence that the author can act on. */
  fault: string;
  /** The run that shows it. */
  run?: ProjectRun;
}

/** The proof for a test file that we did not write: it builds, passes twice, harms no other test and asserts something. */
export class Gate {
  readonly #session: Session;
  /** The file's tests as they ran before. */
  readonly #old: readonly Attempt[];

  private constructor(session: Session, old: readonly Attempt[]) {
    this.#session = session;
    this.#old = old;
  }

  static async open(session: Session, context: Context): Promise<Gate> {
    const { bench, file } = session;
    if (!file.existing?.trim()) return new Gate(session, []);
    await bench.stage.write(file.path, file.existing);
    return new Gate(session, (await bench.run([file.path], context)).tests);
  }

  /** Leaves the text in the copy. */
  async pass(offered: string, context: Context): Promise<Passed | Refused> {
    const { bench, file, language } = this.#session;
    const text = withOldBytes(file.existing ?? "", offered);
    if (text === undefined) return { fault: "it changes or drops lines of the existing test file" };
    if (
      file.path === bench.source &&
      !(await addsOnlyTests(file.path, file.existing ?? "", text, await language.source()))
    )
      return { fault: "it adds code other than tests to the source file" };
    await bench.stage.write(file.path, text);
    const first = await bench.run([file.path], context);
    const fault = this.#faultIn(first);
    if (fault) return { fault, run: first };
    const typeFault = await this.#typeFault();
    if (typeFault) return { fault: typeFault };
    const { run: traced, reached } = await bench.trace([file.path], context);
    // A run without the build tool lacks its settings and may name tests otherwise, so it cannot refuse a file.
    const second = bench.subject.quickTrace && this.#faultIn(traced) ? await bench.run([file.path], context) : traced;
    const relapse = this.#faultIn(second);
    if (relapse) return { fault: `on a second run, ${relapse}`, run: second };
    const idleness = await this.#idleness(reached, context);
    return idleness ? { fault: idleness } : { text, cases: this.#compare(first).added.length, reached };
  }

  /** Whether a test that the text adds has failed. */
  readonly notices = (run: Run): boolean => this.#compare(run).added.some(({ outcome }) => outcome === "failed");

  /** The same, unless it was the source that crashed, which fails a test that asserts nothing too. */
  readonly #objects = (run: Run): boolean => {
    const { source, subject } = this.#session.bench;
    const isInSource = ({ file = "", line = 0 }: Place = {}): boolean =>
      basename(file) === basename(source) &&
      subject.api.targets.some(
        ({ role, startLine, endLine }) => role !== "helper" && startLine <= line && line <= endLine,
      );
    return this.#compare(run).added.some(({ outcome, problem }) => outcome === "failed" && !isInSource(problem));
  };

  /** Two tests may share a name, so each old test accounts for one result. */
  #compare({ tests }: Run): { added: Attempt[]; harmed?: Attempt } {
    const added = [...tests];
    let harmed: Attempt | undefined;
    for (const old of this.#old) {
      const at = added.findIndex((test) => fullName(test) === fullName(old));
      const [now] = at < 0 ? [] : added.splice(at, 1);
      if (old.outcome === "passed" && now?.outcome !== "passed") harmed ??= now ?? { ...old, outcome: "skipped" };
    }
    return { added, harmed };
  }

  #faultIn(run: ProjectRun): string | undefined {
    if (run.timedOut) return "it did not finish within the time limit";
    const { added, harmed } = this.#compare(run);
    const unpassed = added.find((test) => test.outcome !== "passed" || test.retried);
    const told = ({ name, outcome, problem }: Attempt): string =>
      `"${name}" ${outcome === "failed" ? `failed: ${problem?.message}` : outcome === "passed" ? "needed a retry" : "did not run"}`;
    const fault =
      run.errors[0]?.message ??
      (unpassed && told(unpassed)) ??
      (harmed && `with it, the existing test ${told(harmed)}`);
    const outage = outageIn(run.errors[0]?.message ?? unpassed?.problem?.message ?? "");
    if (fault) return clip(`${outage ? `it ${outage}: ` : ""}${this.#session.bench.stage.original(fault)}`, 1500);
    return added.length === 0 ? "it adds no test" : undefined;
  }

  async #typeFault(): Promise<string | undefined> {
    const { bench, file } = this.#session;
    const check = await bench.subject.typeCheck(file.path);
    if (!check?.isRequired) return undefined;
    const { stdout, stderr, timedOut } = await bench.stage.capture(check.command);
    const [fault] = check.read(`${stdout}\n${stderr}`);
    return timedOut ? OUT_OF_TIME : fault && `line ${fault.line} does not pass the type check: ${fault.message}`;
  }

  async #idleness(reached: ReadonlySet<number>, context: Context): Promise<string | undefined> {
    const { bench, file } = this.#session;
    const hollow = await bench.runAgainst(
      await bench.subject.hollowed(await bench.read(bench.source)),
      [file.path],
      context,
    );
    if (hollow.timedOut) return OUT_OF_TIME;
    const notices = bench.subject.isHollowedInPart ? this.#objects : this.notices;
    if (hollow.errors.length === 0 && notices(hollow)) return undefined;
    if (hollow.errors.length === 0 && !bench.subject.isHollowedInPart)
      return "it passes even when every function of the source does nothing";
    // A module that needs its own functions in order to load fails any test when hollow, so that shows nothing.
    const lines = new Set([...reached].map((point) => bench.subject.api.points[point]?.line ?? 0));
    const { killed, survivors } = await challenge(this.#session, lines, notices, context);
    if (killed > 0) return undefined;
    return survivors.length > 0
      ? "it notices no small fault in the code that it runs"
      : "it was not seen to assert anything";
  }
}
