import { z } from "zod";
import { clip } from "../model/text.ts";
import type { Paint } from "../render/paint.ts";
import type { Analysis, RatedRequest, View } from "../traces/analyze.ts";
import type { Message, Step } from "../traces/trace.ts";

const text = z.string().optional();
const at = z.number().describe("From the trace's start");
const headers = z.array(z.string()).optional();

export const traceResultSchema = z.object({
  status: z.enum(["failed", "passed", "unknown"]).describe("unknown: recorded without the test runner"),
  cause: z.string().describe("The likeliest cause, judged from what came before the failure"),
  action: z.string().describe("What to do next"),
  test: text,
  browser: text,
  duration_ms: z.number(),
  url: text.describe("The page's address at the failure"),
  failure: z.object({ step: text, error: z.string(), file: text, line: z.number().optional(), at_ms: at }).optional(),
  comparison: z
    .object({
      parting: z.string(),
      differences: z.array(z.string()).describe("Earliest first; here is trace_path and there is compare_to"),
      page_differences: z.array(z.string()).describe("+ only here, - only there"),
    })
    .optional(),
  steps: z
    .array(
      z.object({
        title: z.string(),
        at_ms: at.optional(),
        duration_ms: z.number().optional(),
        depth: z.number().optional(),
        line: z.number().optional(),
        error: text,
      }),
    )
    .optional()
    .describe("Latest first; in the performance view, slowest first"),
  requests: z
    .array(
      z.object({
        state: z.enum(["failed", "pending", "cancelled", "ok"]),
        method: z.string(),
        url: z.string(),
        status: z.number().optional(),
        error: text,
        mocked: z.boolean().optional(),
        at_ms: at.optional(),
        duration_ms: z.number(),
        request_headers: headers,
        request_body: text,
        response_headers: headers,
        response_body: text,
      }),
    )
    .optional(),
  console: z
    .array(
      z.object({
        level: z.string(),
        text: z.string(),
        source: text,
        at_ms: at.optional(),
        count: z.number().optional(),
      }),
    )
    .optional(),
  page_changes: z.object({ since: z.string(), lines: z.array(z.string()) }).optional(),
  page: text.describe("The page's accessible structure at the failure"),
  screenshot: text.describe("An image file of the page at the failure"),
});
export type TraceResult = z.output<typeof traceResultSchema>;

/** Under 1,000 tokens even where addresses and ids make the text dense. */
const SUMMARY_BYTES = 2400;
/** The entries of each list and the characters of each text in a summary, from roomy to tight. */
const SUMMARY_SIZES = [
  [5, 300],
  [4, 200],
  [3, 140],
  [2, 100],
  [1, 80],
  [0, 50],
] as const;
const MAX_BODY = 1000;
/** Headers that every request has, and that explain no failure. */
const ROUTINE =
  /^(?::|sec-|accept|user-agent|connection|keep-alive|host|date|content-length|transfer-encoding|referer)/i;

export function traceResult(analysis: Analysis, view: View): TraceResult {
  const { failure, comparison, hasRunner, changes } = analysis;
  const whole: TraceResult = {
    status: hasRunner ? (failure ? "failed" : "passed") : "unknown",
    cause: analysis.cause ?? "The trace records no failure.",
    action: actionFor(analysis, view),
    test: analysis.title,
    browser: analysis.browser,
    duration_ms: analysis.duration,
    url: analysis.url,
    failure: failure && {
      step: failure.step?.title,
      error: failure.message.trim(),
      file: failure.file,
      line: failure.line,
      at_ms: failure.time,
    },
    comparison: comparison && {
      parting: comparison.parting,
      differences: comparison.differences,
      page_differences: comparison.page,
    },
    steps: analysis.steps?.map(stepOf),
    requests: analysis.requests?.map((request) => requestOf(request, view === "network")),
    console: analysis.console?.map(({ time, count, ...entry }) => ({
      ...entry,
      at_ms: time,
      count: count === 1 ? undefined : count,
    })),
    page_changes: changes,
    page: analysis.structure?.join("\n"),
    screenshot: analysis.screenshot,
  };
  if (view !== "summary") return whole;
  const summaries = SUMMARY_SIZES.map(([entries, characters]) => shortened(whole, entries, characters));
  return summaries.find((one) => Buffer.byteLength(JSON.stringify(one)) <= SUMMARY_BYTES) ?? summaries.at(-1) ?? whole;
}

function actionFor({ failure, comparison, hasRunner, screenshot, structure }: Analysis, view: View): string {
  if (view === "screenshot" && !screenshot) return "The trace holds no picture. Record it with screenshots: true.";
  if (view === "dom" && !structure) return "The trace holds no page. Record it with snapshots: true.";
  if (!hasRunner) return "The trace does not say how the test ended: an error here may have been caught.";
  if (!failure) return "Give this trace as compare_to, beside one of a run that failed.";
  return comparison
    ? "Start from the first difference."
    : "To confirm the cause, give a passing run's trace as compare_to.";
}

function stepOf({ title, start, end, depth, line, error }: Step): NonNullable<TraceResult["steps"]>[number] {
  const duration = end === undefined ? undefined : end - start;
  return {
    title,
    at_ms: start,
    duration_ms: duration,
    depth: depth || undefined,
    line,
    error: error?.split("\n", 1)[0],
  };
}

function requestOf(request: RatedRequest, isDetailed: boolean): NonNullable<TraceResult["requests"]>[number] {
  const { state, method, url, status, failure, isMocked, start, duration, sent, received } = request;
  const brief = {
    state,
    method,
    url,
    status,
    error: failure,
    mocked: isMocked || undefined,
    at_ms: start,
    duration_ms: duration,
  };
  if (!isDetailed || state !== "failed") return brief;
  const headersOf = (message: Message): string[] =>
    message.headers.filter(({ name }) => !ROUTINE.test(name)).map(({ name, value }) => `${name}: ${value}`);
  return {
    ...brief,
    request_headers: headersOf(sent),
    request_body: sent.body && clip(sent.body, MAX_BODY),
    response_headers: headersOf(received),
    response_body: received.body && clip(received.body, MAX_BODY),
  };
}

function shortened(whole: TraceResult, entries: number, characters: number): TraceResult {
  const { failure, comparison, steps = [], requests = [], console = [], page_changes: changes } = whole;
  const cut = (value: string): string => clip(value, characters);
  const lines = (all: readonly string[]): string[] => all.slice(0, entries).map(cut);
  const inState = (state: string): typeof requests =>
    requests.filter((one) => one.state === state).slice(0, Math.ceil(entries / 2));
  const shown = [...inState("failed"), ...inState("pending")];
  const more = [
    requests.length > shown.length ? `network lists ${requests.length} failed or pending requests` : "",
    console.length > entries ? `console lists ${console.length} errors` : "",
  ].filter(Boolean);
  return {
    ...whole,
    cause: clip(whole.cause, Math.max(characters * 5, 300)),
    action: more.length > 0 ? `${whole.action} The view ${more.join(", and ")}.` : whole.action,
    test: whole.test && cut(whole.test),
    url: whole.url && cut(whole.url),
    failure: failure && {
      ...failure,
      step: failure.step && cut(failure.step),
      error: clip(failure.error, characters * 1.5),
    },
    comparison: comparison && {
      parting: comparison.parting,
      differences: lines(comparison.differences),
      page_differences: lines(comparison.page_differences),
    },
    steps: steps.slice(0, entries).map(({ title, error }) => ({ title: cut(title), error: error && cut(error) })),
    requests: shown.map(({ at_ms: _, ...one }) => ({ ...one, url: cut(one.url), error: one.error && cut(one.error) })),
    console: console
      .slice(0, entries)
      .map(({ level, text, source }) => ({ level, text: cut(text), source: source && cut(source) })),
    page_changes: changes && { since: cut(changes.since), lines: lines(changes.lines) },
  };
}

export function traceText(result: TraceResult, paint: Paint): string {
  const { failure, comparison, page_changes: changes } = result;
  const section = (title: string, lines: readonly string[] = []): string[] =>
    lines.length > 0 ? ["", paint.strong(title), ...lines.map((line) => line.replace(/^(?=.)/gm, "  "))] : [];
  const words = (...parts: (string | number | undefined)[]): string => parts.filter(Boolean).join(" ");
  const took = (ms: number | undefined): string => (ms === undefined ? "" : paint.faint(`${ms} ms`));
  const status = { failed: paint.bad, passed: paint.good, unknown: paint.warn }[result.status](
    result.status.toUpperCase(),
  );
  const steps = result.steps?.map(
    ({ title, depth = 0, duration_ms, error }) =>
      "  ".repeat(depth) + words(title, took(duration_ms), error && paint.bad(error)),
  );
  const requests = result.requests?.flatMap((one) => [
    words(
      one.state === "ok" ? "" : paint.bad(one.state),
      one.status,
      one.method,
      one.url,
      one.error,
      took(one.duration_ms),
    ),
    ...[...(one.request_headers ?? []), one.request_body].flatMap((line) => (line ? `  > ${line}` : [])),
    ...[...(one.response_headers ?? []), one.response_body].flatMap((line) => (line ? `  < ${line}` : [])),
  ]);
  const logged = result.console?.map(({ level, text, source, count }) =>
    words(`${level}:`, text, count && `(${count} times)`, source && paint.faint(source)),
  );
  return [
    words(status, result.test, result.browser && `[${result.browser}]`, took(result.duration_ms)),
    result.cause,
    ...section(words("Error", failure?.file && `at ${failure.file}:${failure.line}`), failure && [failure.error]),
    ...section("Compared with the other run", comparison && [comparison.parting, ...comparison.differences]),
    ...section("In the page: + only here, - only there", comparison?.page_differences),
    ...section(isLatestFirst(result) ? "Steps" : "Slowest steps", isLatestFirst(result) ? steps?.reverse() : steps),
    ...section("Requests", requests),
    ...section("Console", logged),
    ...section(`Changes in the page since ${changes?.since}`, changes?.lines),
    ...section(words("Page", result.url), result.page ? [result.page] : []),
    ...section("Screenshot", result.screenshot ? [result.screenshot] : []),
    "",
    paint.faint(result.action),
  ].join("\n");
}

/** People read steps in the order in which they happened. */
function isLatestFirst({ steps = [] }: TraceResult): boolean {
  return steps.every(({ at_ms = 0 }, index) => at_ms >= (steps[index + 1]?.at_ms ?? 0));
}
