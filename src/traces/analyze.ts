import { causeOf, isOwnError } from "./cause.ts";
import { type Comparison, compare } from "./compare.ts";
import { type Failure, failureOf, type Moment, momentOf } from "./failure.ts";
import { withTrace } from "./open.ts";
import { changesAt, type PageChanges, screenshotAt, snapshotAt, structureAt } from "./page.ts";
import { hasFailed, isPendingAt, matters } from "./requests.ts";
import type { ConsoleEntry, Request, Step, Trace } from "./trace.ts";

export type View = "summary" | "timeline" | "network" | "console" | "dom" | "screenshot" | "performance";

export interface RatedRequest extends Request {
  /** `pending` had no whole answer at the failure, or at the test's end where there was none. */
  state: "failed" | "pending" | "cancelled" | "ok";
  /** For one that never ended, how long it had waited by then. */
  duration: number;
}

/** Every list has the most useful entry first. */
interface Details {
  steps?: Step[];
  requests?: RatedRequest[];
  console?: ConsoleEntry[];
  structure?: string[];
  changes?: PageChanges;
  screenshot?: string;
}

export interface Analysis extends Details, Pick<Trace, "title" | "browser" | "hasRunner" | "duration"> {
  failure?: Failure;
  cause?: string;
  url?: string;
  comparison?: Comparison;
}

const SLOWEST = 15;
const STATES = ["failed", "pending", "cancelled", "ok"];
const LEVELS = ["warning", "error", "uncaught"];

const VIEWS: Record<View, (trace: Trace, moment: Moment) => Promise<Details>> = {
  summary: async (trace, moment) => ({
    steps: trace.steps.filter((step) => !step.isGroup && step.start <= moment.time && step !== moment.step).reverse(),
    requests: rated(trace, moment).filter(
      ({ state, start }) => start <= moment.time && (state === "failed" || state === "pending"),
    ),
    console: bySeverity(trace.console.filter(isOwnError)),
    changes: await changesAt(trace, moment),
  }),
  timeline: async ({ steps }) => ({ steps: steps.toReversed() }),
  network: async (trace, moment) => ({ requests: rated(trace, moment) }),
  console: async (trace) => ({ console: bySeverity(trace.console) }),
  dom: async (trace, moment) => ({
    structure: await structureAt(trace, moment),
    changes: await changesAt(trace, moment),
  }),
  screenshot: async (trace, moment) => ({ screenshot: await screenshotAt(trace, moment) }),
  async performance(trace, moment) {
    const took = ({ start, end = trace.duration }: Step): number => end - start;
    const steps = trace.steps.filter(({ isGroup }) => !isGroup).sort((a, b) => took(b) - took(a));
    const requests = rated(trace, moment).sort((a, b) => b.duration - a.duration);
    return { steps: steps.slice(0, SLOWEST), requests: requests.slice(0, SLOWEST) };
  },
};

/** One view of a trace. `otherPath` is a trace of the same test that passed. */
export function analyzeTrace(
  path: string,
  view: View,
  otherPath: string | undefined,
  signal: AbortSignal,
): Promise<Analysis> {
  return withTrace(path, signal, (trace) =>
    otherPath === undefined
      ? analyze(trace, view)
      : withTrace(otherPath, signal, (other) => analyze(trace, view, other)),
  );
}

async function analyze(trace: Trace, view: View, other?: Trace): Promise<Analysis> {
  const { title, browser, hasRunner, duration } = trace;
  const moment = momentOf(trace);
  const url = snapshotAt(trace, moment)?.url;
  return {
    title,
    browser,
    hasRunner,
    duration,
    failure: failureOf(trace),
    cause: causeOf(trace, other && !failureOf(other) ? other : undefined),
    url: url && trace.secrets.mask(url),
    comparison: other && (await compare(trace, other)),
    ...(await VIEWS[view](trace, moment)),
  };
}

function rated({ requests }: Trace, { time }: Moment): RatedRequest[] {
  const stateOf = (request: Request): RatedRequest["state"] => {
    if (isPendingAt(request, time)) return "pending";
    if (hasFailed(request)) return "failed";
    return request.status === undefined && request.type !== "websocket" ? "cancelled" : "ok";
  };
  const rank = (request: RatedRequest): number => STATES.indexOf(request.state) + (matters(request) ? 0 : 1.5);
  return requests
    .map((request) => ({
      ...request,
      state: stateOf(request),
      duration: Math.max(0, (request.end ?? time) - request.start),
    }))
    .reverse()
    .sort((a, b) => rank(a) - rank(b));
}

/** The latest of each text, with the gravest first. */
function bySeverity(entries: readonly ConsoleEntry[]): ConsoleEntry[] {
  const distinct = new Map<string, ConsoleEntry>();
  for (const entry of entries) {
    const key = `${entry.level} ${entry.source} ${entry.text}`;
    distinct.set(key, { ...entry, count: (distinct.get(key)?.count ?? 0) + 1 });
  }
  return [...distinct.values()].sort((a, b) => LEVELS.indexOf(b.level) - LEVELS.indexOf(a.level) || b.time - a.time);
}
