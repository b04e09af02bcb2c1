import { clip } from "../model/text.ts";
import { type Failure, failureOf } from "./failure.ts";
import { withTrace } from "./open.ts";
import { hasFailed, isPendingAt, matters, nameOf, outcomeOf, routeOf, withoutIds } from "./requests.ts";
import type { ConsoleEntry, Request, Trace } from "./trace.ts";

/** A request that had waited for less than this when the test failed was merely under way. */
const LONG_WAIT_MS = 500;

/** Errors that name their own cause, whatever else went on in the page. */
const SELF_EXPLAINED: readonly (readonly [RegExp, string])[] = [
  [/strict mode violation: .{1,500}? resolved to (\d+) elements/, "the locator matches $1 elements and must match one"],
  [/(?:Page|Target) crashed/, "the page crashed"],
  [/(net::ERR_\w+|NS_ERROR_\w+|ECONNREFUSED|ENOTFOUND|ECONNRESET)/, "the address could not be loaded ($1)"],
];

/** What Playwright last waited for in vain. */
const OBSTACLES: readonly (readonly [RegExp, string])[] = [
  [/^(<.{1,100}?>).* intercepts pointer events$/, "$1 covers the element"],
  [/^element is (not (?:visible|enabled|stable|editable)|outside of the viewport)/, "the element was $1"],
  [/^element was detached/, "the element kept being replaced"],
];

/** The likeliest cause of the failure in a trace, in a sentence or two. Undefined where it records no failure. */
export function likeliestCause(path: string, signal: AbortSignal): Promise<string | undefined> {
  return withTrace(path, signal, async (trace) => causeOf(trace));
}

/** What also happens in `passing`, a run of the same test, is no suspect. */
export function causeOf(trace: Trace, passing?: Trace): string | undefined {
  const failure = failureOf(trace);
  if (!failure) return undefined;
  const who = failure.step ? clip(failure.step.title, 140) : "The test";
  const plain = firstMatch(SELF_EXPLAINED, [clip(failure.message, 2000)]);
  if (plain) return `${who} failed: ${plain}.`;
  const symptom = `${who} failed: ${symptomOf(failure).replace(/\.$/, "")}.`;
  const suspect = suspectOf(trace, failure, passing);
  return suspect ? `${symptom} Likeliest cause: ${suspect}.` : symptom;
}

function firstMatch(table: readonly (readonly [RegExp, string])[], lines: readonly string[]): string | undefined {
  for (const line of lines) {
    for (const [pattern, words] of table) {
      const match = pattern.exec(line);
      if (match) return words.replace("$1", () => match[1] ?? "");
    }
  }
  return undefined;
}

function symptomOf({ message, step }: Failure): string {
  const log = step?.log ?? [];
  const acted = log.findLastIndex((line) => line.endsWith("action done"));
  const obstacle = firstMatch(OBSTACLES, log.slice(acted + 1).reverse());
  if (obstacle) return obstacle;
  const isAwaited = log.some((line) => /^waiting for (?:getBy|get_by|locator|frameLocator)/i.test(line));
  const isFound = log.some((line) => /resolved to|unexpected value/.test(line));
  if (message.includes("element(s) not found") || (isAwaited && !isFound)) return "no element matched";
  const [expected, received] = ["Expected", "Received"].map(
    (word) => new RegExp(`^${word}[a-z ]{0,20}: +(.+)`, "m").exec(message)?.[1],
  );
  if (expected && received) return `expected ${clip(expected, 80)}, received ${clip(received, 80)}`;
  return firstLine(message.trim().replace(/^Error: /, ""));
}

function suspectOf(trace: Trace, failure: Failure, passing: Trace | undefined): string | undefined {
  const { time } = failure;
  // What went wrong on a page that the test has since left by itself is history.
  const since =
    trace.steps.findLast(({ method, start }) => /^(?:goto|reload)$/.test(method ?? "") && start <= time)?.start ?? 0;
  const usual = new Set(
    passing && [...passing.requests.map(signOf), ...passing.console.map(({ text }) => withoutIds(text))],
  );
  const requests = trace.requests.filter(
    (one) => one.start >= since && one.start <= time && matters(one) && !usual.has(signOf(one)),
  );
  const logged = trace.console.filter(
    (one) => one.time >= since && one.time <= time && !usual.has(withoutIds(one.text)),
  );
  const thrown = logged.findLast(({ level }) => level === "uncaught");
  const failed = worstFailed(requests, time);
  if (failed) {
    const body = failed.mimeType.includes("html") ? undefined : failed.received.body?.replace(/\s+/g, " ").trim();
    const said = `${nameOf(failed)} ${outcomeOf(failed)}${body ? ` (${clip(body, 100)})` : ""}`;
    return thrown ? `${said}, and ${threw(thrown)}` : said;
  }
  if (thrown) return threw(thrown);
  const waiting = requests.findLast((one) => isPendingAt(one, time) && time - one.start >= LONG_WAIT_MS);
  if (waiting) return `${nameOf(waiting)} was still pending after ${time - waiting.start} ms`;
  const error = logged.findLast((entry) => isOwnError(entry) && !entry.text.startsWith("Warning:"));
  return error && `the page logged the error ${firstLine(error.text)}`;
}

function signOf(request: Request): string {
  return `${routeOf(request)} ${outcomeOf(request)}`;
}

/** A server's fault or a broken connection before a refusal, and the latest of its kind. A retry that worked clears it. */
function worstFailed(requests: readonly Request[], time: number): Request | undefined {
  const ended = requests.filter(({ end }) => end !== undefined && end <= time);
  const latest = new Map(ended.map((request) => [nameOf(request), request]));
  const failed = ended.filter((request) => hasFailed(request) && latest.get(nameOf(request)) === request);
  return failed.findLast(({ status = 500, isMocked }) => status >= 500 && !isMocked) ?? failed.at(-1);
}

/** The browser also logs each failed request, which says nothing new. */
export function isOwnError({ level, text }: ConsoleEntry): boolean {
  return level === "uncaught" || (level === "error" && !text.startsWith("Failed to load resource"));
}

function firstLine(text: string): string {
  return clip(text.split("\n", 1).join(), 120);
}

function threw({ text }: ConsoleEntry): string {
  return `the page threw ${firstLine(text)}`;
}
