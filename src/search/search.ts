import type { Fact, Operation } from "../model/case.ts";
import { type Context, timeLeftMs } from "../model/context.ts";
import type { Api, Point } from "../model/generator.ts";
import { hasStrayStep } from "./cases.ts";
import { explore } from "./explore.ts";
import { expose } from "./expose.ts";
import { hunt } from "./hunt.ts";
import { Lab, type Setting, type Trial } from "./lab.ts";
import type { Probe } from "./probe.ts";
import { type Choice, type Goals, select } from "./select.ts";
import { type Simplifier, shorterCases, shrink, simplerCases } from "./shrink.ts";
import { stabilise } from "./stabilise.ts";
import { Proposer } from "./vary.ts";

/** How many fields are asserted, though no mutant needs them, where the whole cannot be. */
const LEADING_FACTS = 3;

export interface Findings {
  /** Each trial's facts are cut down to those worth asserting. */
  chosen: Choice[];
  /** Trials that can be no tests, plainest first. */
  flawed: Trial[];
  /** Points that some case reached, fit for a test or not. */
  reached: Set<number>;
  /** Operations that a case could call. */
  callable: Operation[];
  /** By target: the type of a parameter that nothing could make. */
  unbuildable: ReadonlyMap<number, string>;
  /** Time ran out, so a longer call may find more. */
  hurried: boolean;
}

export interface Search extends Setting {
  /** Probes in other surroundings, for replays. */
  others: readonly Probe[];
  /** Awaited only after exploring, so that it can be worked out meanwhile. */
  goals: Promise<Goals>;
}

/** Finds a few plain, steady cases that reach the goals, within the context's deadline. */
export async function search(setting: Search, context: Context): Promise<Findings> {
  const lab = new Lab(setting);
  const proposer = new Proposer(lab);
  const allow = (share: number): number => {
    lab.until = Date.now() + timeLeftMs(context) * share;
    return lab.until;
  };

  allow(0.45);
  const corpus = await explore(lab, proposer, (found) =>
    context.progress(`Exploring: ${found.trials().length} cases kept`),
  );
  const known = corpus.trials();
  const goals = await setting.goals;
  await stabilise(known, setting.others, allow(0.25));

  context.progress("Looking for inputs that expose small faults");
  allow(0.45);
  const killers = await hunt(lab, proposer, known, [...goals.mutants]);
  const sound = [...new Set([...known, ...killers])].filter((trial) => !trial.flaw);
  const first = select(lab.api, sound, goals);
  await challengeAll(lab, first, goals);

  context.progress("Simplifying the cases");
  allow(0.55);
  const second = select(lab.api, trialsOf(first), goals);
  // Needless calls go first, since they are what a reader minds most if time runs out.
  const shrunk = await shrinkAll(lab, await shrinkAll(lab, second, shorterCases), simplerCases);
  await challengeAll(lab, shrunk, goals);

  const exposed = await expose(lab, proposer, [...corpus.flawed.values()], shrunk, goals);

  const finalists = [...new Set(trialsOf([...shrunk, ...second, ...exposed]))];
  for (const late of await stabilise(finalists, setting.others, allow(1)))
    late.flaw = { kind: "unstable", detail: "could not be replayed within the time limit" };
  const steady = shrunk.map(({ trial }, index) => (trial.flaw ? second[index]?.trial : trial));
  const chosen = select(
    lab.api,
    [...new Set(steady)].flatMap((trial) => (trial && !trial.flaw ? [trial] : [])),
    goals,
  );
  chosen.push(...exposed.filter(({ trial }) => !trial.flaw && !chosen.some((other) => other.trial === trial)));
  for (const choice of chosen) choice.trial.facts = worthAsserting(choice);

  const flawed = [...corpus.flawed.values(), ...known, ...finalists].filter(
    (trial) => trial.flaw && !hasStrayStep(trial.steps),
  );
  return {
    chosen,
    flawed: [...new Set(flawed)].sort((a, b) => a.cost - b.cost),
    reached: new Set(known.flatMap((trial) => [...trial.points])),
    callable: [
      ...lab.entries,
      ...known.flatMap((trial) => trial.observation.steps.flatMap((step) => step.offers ?? [])),
    ],
    unbuildable: proposer.unbuildable,
    hurried: lab.hurried,
  };
}

/** All that is not yet covered, in the lines asked for. */
export function goalsFor(api: Api, covered: ReadonlySet<number>, isWanted: (line: number) => boolean): Goals {
  const open = [...api.points.entries()].filter(([index, point]) => !covered.has(index) && isWanted(point.line));
  const indexes = (entries: typeof open): Set<number> => new Set(entries.map(([index]) => index));
  const code = open.filter(([, point]) => point.kind !== "difference");
  // Tests that exist have had their chance at the mutants on their lines, and a second call must add nothing twice.
  const testedLines = new Set([...covered].map((index) => api.points[index]?.line));
  const testedTargets = new Set([...covered].map((index) => api.points[index]?.target));
  const codeLines = new Set(api.points.flatMap(({ kind, line }) => (kind === "difference" ? [] : line)));
  // On a line where no statement starts, such as a signature, a mutant goes with its function.
  const hadItsChance = ({ line, target }: Point): boolean =>
    testedLines.has(line) || (!codeLines.has(line) && target !== undefined && testedTargets.has(target));
  return {
    points: indexes(code),
    mutants: indexes(
      open.filter(([, point]) => point.mutable && (point.kind !== "difference" || !hadItsChance(point))),
    ),
    targets: new Set(
      code.flatMap(([, { target }]) => (target === undefined || testedTargets.has(target) ? [] : [target])),
    ),
  };
}

/** Two at a time, which keeps both probes at work. */
async function shrinkAll(lab: Lab, choices: readonly Choice[], simpler: Simplifier): Promise<Choice[]> {
  const shrunk = [...choices];
  const open = choices.entries();
  const work = async (): Promise<void> => {
    for (const [at, choice] of open)
      shrunk[at] = { ...choice, trial: await shrink(lab, choice.trial, choice, simpler) };
  };
  await Promise.all([work(), work()]);
  return shrunk;
}

function trialsOf(choices: readonly Choice[]): Trial[] {
  return choices.map((choice) => choice.trial);
}

/** Learns all that each trial kills, so that the next selection can do with fewer. */
async function challengeAll(lab: Lab, choices: readonly Choice[], goals: Goals): Promise<void> {
  const killable = new Set(choices.flatMap((choice) => choice.mutants));
  await lab.challenge(
    trialsOf(choices).flatMap((trial) =>
      [...trial.points]
        .filter((point) => goals.mutants.has(point) && killable.has(point))
        .map((point) => [trial, point] as const),
    ),
  );
}

function worthAsserting({ trial, mutants }: Choice): Fact[] {
  const last = trial.steps.at(-1)?.id;
  const telling = trial.facts.filter((fact) => !fact.weak && (fact.step === last || fact.about === "calls"));
  const kept = new Set(telling.slice(0, telling[0]?.path.length === 0 ? 1 : LEADING_FACTS));
  for (const fact of telling) if (fact.path.length === 0) kept.add(fact);
  for (const mutant of mutants) {
    const noticing = trial.mutants.get(mutant) ?? [];
    const best = noticing.find((fact) => kept.has(fact)) ?? noticing.findLast((fact) => !fact.weak) ?? noticing[0];
    if (best) kept.add(best);
  }
  return trial.facts.filter((fact) => kept.has(fact));
}
