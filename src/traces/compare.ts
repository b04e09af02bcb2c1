import { clip } from "../model/text.ts";
import { isOwnError } from "./cause.ts";
import { actionAt, failureOf, momentOf } from "./failure.ts";
import { differences, snapshotAt, structureAt } from "./page.ts";
import { hasFailed, matters, nameOf, outcomeOf, routeOf, withoutIds } from "./requests.ts";
import type { Request, Step, Trace } from "./trace.ts";

export interface Comparison {
  /** Where the two runs part, in a sentence. */
  parting: string;
  /** Earliest first. */
  differences: string[];
  /** `+` for what only this run's page has at the failing step, `-` for what only the other's has. */
  page: string[];
}

interface Difference {
  time: number;
  text: string;
  /** Where the difference is in a step itself. */
  step?: Step;
}

export async function compare(trace: Trace, other: Trace): Promise<Comparison> {
  const twins = pairSteps(trace, other);
  const moment = momentOf(trace);
  const twin = moment.step && twins.get(moment.step);
  const there = twin ? { step: twin, time: twin.end ?? other.duration } : momentOf(other);
  const found = [
    ...requestDifferences(trace.requests, other.requests, moment.time, there.time),
    ...consoleDifferences(trace, other),
    ...stepDifferences(trace, other, twins),
  ]
    .filter(({ time }) => time <= moment.time)
    .sort((a, b) => a.time - b.time);
  const hasPages = snapshotAt(trace, moment) && snapshotAt(other, there);
  const page = hasPages
    ? differences((await structureAt(other, there)) ?? [], (await structureAt(trace, moment)) ?? [])
    : [];
  return { parting: partingOf(trace, other, found[0]), differences: [...new Set(found.map(({ text }) => text))], page };
}

function partingOf(trace: Trace, other: Trace, first: Difference | undefined): string {
  const step = first && (first.step ?? actionAt(trace, first.time));
  const nameless = (title = ""): string => title.replace(/:\d+ /, " ");
  return [
    first
      ? `The runs part ${step ? `at ${clip(step.title, 140)}` : "before the first step"}.`
      : "The runs have the same steps, answers and console errors.",
    failureOf(other) ? `The other run failed${failureOf(trace) ? " too" : ", so swap the two to see why"}.` : "",
    nameless(trace.title) === nameless(other.title) ? "" : "They are of different tests.",
  ]
    .filter(Boolean)
    .join(" ");
}

function actionsOf({ steps }: Trace): Step[] {
  return steps.filter(({ isGroup, method }) => !isGroup && method !== undefined);
}

/** Typed values and ids may be made anew for each run. */
function keyOf({ title }: Step): string {
  return withoutIds(title.replace(/^(\S*(?:fill|type|pressSequentially)) ".*" /i, "$1 "));
}

/** Pairs the nth item of each kind with the nth of that kind in `others`. */
function pair<T>(items: readonly T[], others: readonly T[], kindOf: (item: T) => string): Map<T, T | undefined> {
  const waiting = new Map<string, T[]>();
  for (const item of others.toReversed()) if (!waiting.get(kindOf(item))?.push(item)) waiting.set(kindOf(item), [item]);
  return new Map(items.map((item) => [item, waiting.get(kindOf(item))?.pop()]));
}

function pairSteps(trace: Trace, other: Trace): Map<Step, Step | undefined> {
  return pair(actionsOf(trace), actionsOf(other), keyOf);
}

function stepDifferences(trace: Trace, other: Trace, twins: ReadonlyMap<Step, Step | undefined>): Difference[] {
  const theirs = actionsOf(other);
  const found: Difference[] = [];
  const ours = actionsOf(trace);
  const at = ours.findIndex((step, index) => twins.get(step) !== theirs[index] || !theirs[index]);
  const [turn, instead] = [ours[at], theirs[at]];
  if (turn) {
    const rest = instead ? `did ${clip(instead.title, 140)}` : "had ended";
    found.push({ step: turn, time: turn.start, text: `This run did ${clip(turn.title, 140)} where the other ${rest}` });
  }
  for (const [step, twin] of twins) {
    if (!twin || Boolean(step.error) === Boolean(twin.error)) continue;
    const outcomes = step.error ? "failed here and passed there" : "passed here and failed there";
    found.push({ step, time: step.end ?? step.start, text: `${clip(step.title, 140)} ${outcomes}` });
  }
  return found;
}

function requestDifferences(
  all: readonly Request[],
  allOthers: readonly Request[],
  time: number,
  otherTime: number,
): Difference[] {
  const [ours, theirs] = [all.filter(matters), allOthers.filter(matters)];
  const outcomeBy = (request: Request, limit: number): string =>
    (request.end ?? Number.POSITIVE_INFINITY) > limit ? "was still pending" : outcomeOf(request).replace("304", "200");
  const [ourRoutes, theirRoutes] = [new Set(ours.map(routeOf)), new Set(theirs.map(routeOf))];
  const found: Difference[] = [];
  for (const [request, twin] of pair(ours, theirs, routeOf)) {
    const here = outcomeBy(request, time);
    const there = twin ? outcomeBy(twin, Number.MAX_VALUE) : "was not sent";
    // A page that polls sends more of the same while a failing step waits.
    const isRepeat = !twin && theirRoutes.has(routeOf(request)) && !hasFailed(request);
    if (here !== there && !isRepeat)
      found.push({ time: request.start, text: `${nameOf(request)} ${here} here and ${there} there` });
  }
  const missing = theirs.filter((request) => request.start <= otherTime && !ourRoutes.has(routeOf(request)));
  return [...found, ...missing.map((request) => ({ time, text: `${nameOf(request)} was sent only there` }))];
}

function consoleDifferences(trace: Trace, other: Trace): Difference[] {
  const usual = new Set(other.console.map(({ text }) => withoutIds(text)));
  return trace.console
    .filter((entry) => isOwnError(entry) && !usual.has(withoutIds(entry.text)))
    .map(({ time, text }) => ({ time, text: `Only here, the console shows ${clip(text, 160)}` }));
}
