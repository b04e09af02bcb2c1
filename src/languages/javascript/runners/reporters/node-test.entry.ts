import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Attempt, type Problem, testIdOf } from "../../../../model/run.ts";
import { emit, isDeselected, problemOf, settings } from "./shared.ts";

interface Data {
  name: string;
  nesting: number;
  file?: string;
  line?: number;
  message?: string;
  skip?: boolean | string;
  todo?: boolean | string;
  expectFailure?: boolean | string;
  details?: { duration_ms?: number; type?: string; error?: { failureType?: string; cause?: unknown } };
}

const MAX_PRINTED = 8000;
/** The tests that have started and not ended, outermost first. */
const open: { name: string; isParent: boolean }[] = [];
/** The end of what each file wrote to stderr, which is all that explains its crash. */
const printed = new Map<string, string>();

export default async function* report(source: AsyncIterable<{ type: string; data: Data }>): AsyncGenerator<string> {
  emit({ type: "start", framework: "node-test" });
  for await (const { type, data } of source) {
    if (data?.file?.startsWith("file:")) data.file = fileURLToPath(data.file);
    take(type, data);
  }
  emit({ type: "end" });
  yield "";
}

function take(type: string, data: Data): void {
  if (type === "test:dequeue" || type === "test:complete") {
    emit({ type: type === "test:dequeue" ? "enter" : "leave", what: data.name });
  } else if (type === "test:stderr") {
    const file = resolve(data.file ?? "");
    printed.set(file, `${printed.get(file) ?? ""}${data.message}`.slice(-MAX_PRINTED));
  } else if (
    type === "test:diagnostic" &&
    /^(?:Error|Warning): .*(?:asynchronous activity|after the test)/.test(data.message ?? "")
  ) {
    emit({ type: "error", problem: { message: data.message ?? "", file: data.file } });
  } else if (type === "test:start") {
    open.length = Math.min(open.length, data.nesting);
    for (const outer of open) outer.isParent = true;
    open.push({ name: data.name, isParent: false });
  } else if (type === "test:pass" || type === "test:fail") {
    emit({ type: "leave", what: data.name });
    const isFile = data.nesting === 0 && resolve(data.name) === data.file;
    if (isFile) reportFile(data, type === "test:fail");
    else reportTest(data, type === "test:fail");
  }
}

/** Node.js shows a file as a test when it crashed or declared none. A plain script of assertions is one test. */
function reportFile(data: Data, failed: boolean): void {
  const file = data.file ?? "";
  if (failed) {
    const { message } = failureOf(data);
    const cause = message === "test failed" ? printed.get(file)?.trim() || "Its process ended with an error." : message;
    emit({ type: "error", problem: { message: cause, file } });
  } else if (settings.namePattern === undefined && isPlainScript(readFileSync(file, "utf8"))) {
    emit({ type: "attempt", attempt: { suite: "", name: basename(file), outcome: "passed", testFile: file } });
  }
}

function isPlainScript(text: string): boolean {
  return /\bassert\b/.test(text) && !/node:test|^export |\bexports\b/m.test(text);
}

function reportTest(data: Data, failed: boolean): void {
  const titles = [...open.slice(0, data.nesting).map(({ name }) => name), data.name];
  const isSuite = data.details?.type === "suite";
  const skipped = [data.skip, data.todo].some((mark) => mark !== undefined && mark !== false);
  const failsItself = failed && !skipped && data.details?.error?.failureType !== "subtestsFailed";
  if (isSuite && failsItself) emit({ type: "error", problem: failureOf(data) });
  if (isSuite || (open[data.nesting]?.isParent && !failsItself) || (skipped && isDeselected(titles))) return;
  const attempt: Attempt = {
    ...testIdOf(titles),
    outcome: skipped || (!failed && data.expectFailure) ? "skipped" : failed ? "failed" : "passed",
    testFile: data.file,
    durationMs: data.details?.duration_ms,
    problem: failsItself ? failureOf(data) : undefined,
  };
  emit({ type: "attempt", attempt });
}

function failureOf({ details, file, line }: Data): Problem {
  return { ...problemOf(details?.error?.cause ?? details?.error), file, line };
}
