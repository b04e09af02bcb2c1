import type { Case } from "../model/case.ts";
import type { Tally } from "../model/coverage.ts";
import { ALREADY_COVERED, type Api, type PlannedTest, qualifiedName, type Subject } from "../model/generator.ts";
import { clip } from "../model/text.ts";
import type { Value } from "../model/value.ts";
import { needs, paramsOf, valuesIn } from "../search/cases.ts";
import type { Trial } from "../search/lab.ts";
import type { Findings } from "../search/search.ts";
import { isOdd, paramAt } from "../search/shapes.ts";

const MOST_BUGS = 10;
const MOST_ALIKE = 3;
/** Beyond this, running out of fuel may only mean a large input. */
const SMALL_NUMBER = 10;

export interface Coverage {
  lines: Tally;
  branches: Tally;
  uncoveredLines: number[];
}

export interface Miss {
  target: string;
  line: number;
  reason: string;
  /** The conditions in it that no test has met. */
  unmet: string[];
  collaborators: string[];
  /** Where it is one of these, no other input would help. */
  barrier?: "effect" | "hidden";
}

export interface SuspectedBug {
  target: string;
  line: number;
  call: string;
  problem: string;
}

/** A line counts where a statement starts on it, and is covered when one that does has run. */
export function coverageOf({ points }: Api, reached: ReadonlySet<number>): Coverage {
  const lines = new Map<number, boolean>();
  const branches = [...points.entries()].filter(([, point]) => point.kind === "branch");
  for (const [index, { kind, line }] of points.entries()) {
    if (kind === "statement") lines.set(line, (lines.get(line) ?? false) || reached.has(index));
  }
  const uncoveredLines = [...lines].flatMap(([line, covered]) => (covered ? [] : [line])).sort((a, b) => a - b);
  return {
    lines: { covered: lines.size - uncoveredLines.length, total: lines.size },
    branches: { covered: branches.filter(([index]) => reached.has(index)).length, total: branches.length },
    uncoveredLines,
  };
}

export interface Outcome {
  findings: Findings;
  written: readonly PlannedTest[];
  dropped: ReadonlyMap<PlannedTest, string>;
  before: ReadonlySet<number>;
  after: ReadonlySet<number>;
}

/** Why each of these targets got no test. One that no test can call counts as tested once a new test runs it. */
export function missesOf(subject: Subject, targets: readonly number[], outcome: Outcome): Miss[] {
  const { api } = subject;
  const { findings, written, before, after } = outcome;
  return targets.flatMap((index) => {
    const target = api.targets[index];
    const own = [...api.points.keys()].filter(
      (point) => api.points[point]?.target === index && api.points[point]?.kind !== "difference",
    );
    const isCallable = findings.callable.some((op) => op.target === index);
    const isCalled = written.some((test) => test.steps.some((step) => step.op.target === index));
    const gained = own.some((point) => after.has(point) && !before.has(point));
    const isWhole = own.every((point) => after.has(point));
    if (!target || isCalled || (gained && (isWhole || !isCallable || written.length === 0))) return [];
    const tested = own.some((point) => before.has(point));
    const reason =
      tested && !own.some((point) => !before.has(point)) ? ALREADY_COVERED : reasonFor(subject, index, tested, outcome);
    const hasEffect = findings.flawed.some(
      ({ steps, flaw }) => (flaw?.kind === "effect" || flaw?.kind === "setup") && steps.at(-1)?.op.target === index,
    );
    const isRun = own.some((point) => findings.reached.has(point));
    const barrier = hasEffect ? "effect" : isCallable || isRun ? undefined : "hidden";
    const open = own.flatMap((point) => (!after.has(point) && api.points[point]?.when) || []);
    const { startLine: line, collaborators = [] } = target;
    return [{ target: qualifiedName(target), line, reason, unmet: [...new Set(open)], collaborators, barrier }];
  });
}

function reasonFor(subject: Subject, index: number, tested: boolean, { findings, dropped }: Outcome): string {
  const { api } = subject;
  const drop = [...dropped].find(([test]) => test.steps.at(-1)?.op.target === index);
  if (drop) return drop[1];
  const seriousness = ["effect", "setup", "volatile", "unstable", "waits", "hang", "silent", "garbled", "crash"];
  const rank = (trial: Trial): number => seriousness.indexOf(trial.flaw?.kind ?? "");
  const [flawed] = findings.flawed
    .filter((trial) => trial.steps.at(-1)?.op.target === index)
    .sort((a, b) => rank(a) - rank(b));
  if (tested && (!flawed || rank(flawed) > 3))
    return "existing tests cover it in part, and no input was found that reaches the rest";
  if (flawed?.flaw) {
    const { kind, detail } = flawed.flaw;
    const call = callText(subject, flawed.steps);
    if (kind === "effect") return `it ${detail}, which a test would do for real; it needs a stub`;
    if (kind === "setup") return `it needs set-up that testloop could not supply: ${detail}`;
    return kind === "crash" ? `no input was found that it accepts: ${call} raises ${detail}` : `${call} ${detail}`;
  }
  const type = findings.unbuildable.get(index);
  if (type) return `it needs a ${type}, which testloop cannot build`;
  if (findings.callable.some((op) => op.target === index)) {
    return findings.hurried
      ? "time ran out; call again with a larger time_limit_s"
      : "no case of it adds to what the other tests check";
  }
  const target = api.targets[index];
  const blocker =
    target?.blocker ??
    (target?.kind === "method"
      ? "no exported function or constructor gave an object that has it"
      : "it is not exported");
  return `${blocker}, and no new test reaches it`;
}

/** Crashes, hangs and NaNs on input that the declared types admit. Those on guessed input prove nothing. */
export function suspectedBugsOf(subject: Subject, { flawed }: Findings): SuspectedBug[] {
  const { api } = subject;
  const bugs = new Map<string, SuspectedBug>();
  for (const { steps, flaw, observation } of flawed) {
    const last = steps.at(-1);
    const target = last && api.targets[last.op.target];
    if (!last || !target || target.role === "helper" || !flaw || !isWellTyped(api, steps)) continue;
    const numbers = valuesIn(steps).flatMap((value) =>
      value.t === "float" || value.t === "int" ? [Math.abs(Number(value.v))] : [],
    );
    if (!numbers.every((number) => Number.isFinite(number) && (flaw.kind !== "hang" || number <= SMALL_NUMBER)))
      continue;
    if (flaw.kind !== "crash" && flaw.kind !== "hang" && flaw.kind !== "garbled") continue;
    const line = api.points[observation.obstacle?.point ?? -1]?.line ?? target.startLine;
    const problem = flaw.kind === "crash" ? `raises ${flaw.detail}` : flaw.detail;
    const key = `${flaw.kind === "hang" ? last.op.target : line} ${flaw.kind}`;
    if (!bugs.has(key))
      bugs.set(key, { target: subject.nameOf(last.op), line, call: callText(subject, steps), problem });
  }
  return folded([...bugs.values()]).slice(0, MOST_BUGS);
}

/** A problem that many places share is told once, with their lines, so that it crowds out no other. */
function folded(bugs: readonly SuspectedBug[]): SuspectedBug[] {
  const kindOf = ({ problem }: SuspectedBug): string => problem.replace(/\d+|\b(add|subtract|multiply)\b/g, "");
  return bugs.flatMap((bug) => {
    const alike = bugs.filter((other) => kindOf(other) === kindOf(bug));
    if (alike.length <= MOST_ALIKE) return bug;
    if (bug !== alike[0]) return [];
    const places = alike.slice(1).map(({ target, line }) => `${target} (line ${line})`);
    return {
      ...bug,
      problem: `${bug.problem}; the like in ${places.length} more places: ${clip(places.join(", "), 400)}`,
    };
  });
}

function isWellTyped(api: Api, steps: Case): boolean {
  const isDeclared = steps.every(
    ({ op, args }) =>
      !api.targets[op.target]?.trustsCallers &&
      !paramsOf(api, op).some(({ stub }) => stub) &&
      args.every((arg, index) => {
        const param = paramAt(paramsOf(api, op), index);
        return param?.type !== undefined && !isOdd(param.shape, arg);
      }),
  );
  // What a made-up callback returns is a guess, whatever its type.
  return isDeclared && !valuesIn(steps).some((value) => value.t === "callback" && value.does !== "records");
}

/** One call as it is; several as statements, with a letter for each result that a later one uses. */
function callText(subject: Subject, steps: Case): string {
  const used = steps.filter(({ id }) => steps.some((step) => needs(step).includes(id)));
  const letterOf = (id: number): string => String.fromCharCode(97 + used.findIndex((step) => step.id === id));
  const spell = (value: Value): string => (value.t === "ref" ? letterOf(value.step) : subject.spell(value));
  const calls = steps.map((step) => {
    const { id, op, args, on } = step;
    const prefix = (op.how === "new" && subject.newPrefix) || "";
    const name = on === undefined ? prefix + subject.nameOf(op) : [letterOf(on), ...op.path].join(".");
    const call = op.how === "get" ? name : `${name}(${args.map(spell).join(", ")})`;
    return used.includes(step) ? `${letterOf(id)} = ${call}` : call;
  });
  return clip(calls.join("; "), 200);
}
