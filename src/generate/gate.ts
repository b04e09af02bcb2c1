import type { Context } from "../model/context.ts";
import type { TestFile } from "../model/generator.ts";
import { fullName, type Run } from "../model/run.ts";
import { clip } from "../model/text.ts";
import type { Workbench } from "./workbench.ts";

export interface Passed {
  text: string;
  /** How many tests it adds. */
  cases: number;
  reached: Set<number>;
}

/** Puts a test file that we did not write to the proof. A refusal is a sentence that its author can act on. */
export async function passGate(
  bench: Workbench,
  text: string,
  file: TestFile,
  context: Context,
): Promise<Passed | string> {
  const { subject } = bench;
  if (insertedLines(file.existing ?? "", text) === undefined)
    return "it changes or drops lines of the existing test file";
  let known = new Set<string>();
  if (file.existing?.trim()) {
    await bench.stage.write(file.path, file.existing);
    known = new Set((await bench.run([file.path], context)).tests.map(fullName));
  }
  const fresh = (run: Run): Run["tests"] => run.tests.filter((test) => !known.has(fullName(test)));
  const faultIn = (run: Run): string | undefined => {
    const unpassed = fresh(run).find((test) => test.outcome !== "passed" || test.retried);
    const fault =
      run.errors[0]?.message ??
      (unpassed && `"${unpassed.name}" ${unpassed.outcome}: ${unpassed.problem?.message ?? ""}`);
    return fault ? clip(bench.stage.original(fault), 1500) : fresh(run).length === 0 ? "it adds no test" : undefined;
  };

  await bench.stage.write(file.path, text);
  const first = await bench.run([file.path], context);
  const fault = faultIn(first) ?? (await typeFault(bench, file));
  if (fault) return fault;
  const { run: second, reached } = await bench.trace([file.path], context);
  const relapse = faultIn(second);
  if (relapse) return `on a second run, ${relapse}`;
  const hollow = await bench.runAgainst(await subject.hollowed(), [file.path], context);
  if (hollow.timedOut) return "the time limit passed before it was checked";
  const notices = hollow.errors.length > 0 || fresh(hollow).some((test) => test.outcome === "failed");
  return notices
    ? { text, cases: fresh(first).length, reached }
    : "it passes even when every function of the source does nothing";
}

async function typeFault(bench: Workbench, file: TestFile): Promise<string | undefined> {
  const check = await bench.subject.typeCheck(file.path);
  if (!check?.isRequired) return undefined;
  const { stdout, timedOut } = await bench.stage.capture(check.command);
  const [fault] = check.read(stdout);
  return timedOut
    ? "the type check did not finish"
    : fault && `line ${fault.line} does not pass the type check: ${fault.message}`;
}

/** The lines that `after` has besides those of `before`. Undefined where it does not keep all of those, in order. */
export function insertedLines(before: string, after: string): string[] | undefined {
  const old = before === "" ? [] : before.replace(/\r?\n$/, "").split(/\r?\n/);
  const inserted: string[] = [];
  let at = 0;
  for (const line of after.split(/\r?\n/)) {
    if (line === old[at]) at++;
    else inserted.push(line);
  }
  return at === old.length ? inserted : undefined;
}
