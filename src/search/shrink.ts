import type { Case } from "../model/case.ts";
import { childrenOf, float, mapChildren, type Shape, sameValue, str, type Value } from "../model/value.ts";
import { paramsOf, valuesIn, withArgs, withoutStep } from "./cases.ts";
import { kills, type Lab, type Trial } from "./lab.ts";
import { namedSamples } from "./scalars.ts";
import { argsFit, childShape, narrow, paramAt } from "./shapes.ts";

const MOST_ROUNDS = 25;
const CHUNK = 16;
const MOST_CANDIDATES = 96;
const SMALL = ["1", "2"].flatMap((v): Value[] => [
  { t: "int", v },
  { t: "float", v },
]);
const MOST_LISTED = 8;
const PLAIN_NUMBERS = [1, 2, 3, 5, 10, 100, 0, -1, 0.5];

/** What a simpler case must still do. */
export interface Duty {
  points: readonly number[];
  mutants: readonly number[];
}

export type Simplifier = (lab: Lab, steps: Case) => Case[];

/** The plainest case found that does the same duty. */
export async function shrink(lab: Lab, start: Trial, duty: Duty, simpler: Simplifier): Promise<Trial> {
  let best = start;
  for (let round = 0; round < MOST_ROUNDS && lab.hasTime(); round++) {
    const found = await firstSimpler(lab, best, duty, simpler(lab, best.steps));
    if (!found) break;
    best = found;
  }
  return best;
}

async function firstSimpler(lab: Lab, trial: Trial, duty: Duty, cases: Case[]): Promise<Trial | undefined> {
  const cost = lab.costOf(trial.steps);
  const candidates = cases
    .map((steps) => ({ steps, cost: lab.costOf(steps) }))
    .filter((candidate) => candidate.steps.length > 0 && candidate.cost < cost - 0.01)
    .sort((a, b) => a.cost - b.cost)
    .slice(0, MOST_CANDIDATES);
  const outcome = ({ steps, facts }: Trial): string =>
    `${steps.at(-1)?.op.target} ${facts.some((fact) => fact.about === "error")}`;
  for (let at = 0; at < candidates.length; at += CHUNK) {
    for (const simpler of await lab.try(candidates.slice(at, at + CHUNK).map(({ steps }) => steps))) {
      if (simpler.flaw || outcome(simpler) !== outcome(trial)) continue;
      if (![...duty.points, ...duty.mutants].every((point) => simpler.points.has(point))) continue;
      await lab.challenge(duty.mutants.map((mutant) => [simpler, mutant]));
      if (duty.mutants.every((mutant) => kills(simpler, mutant))) return simpler;
    }
  }
  return undefined;
}

export function shorterCases(_lab: Lab, steps: Case): Case[] {
  return steps.slice(0, -1).map((step) => withoutStep(steps, step.id));
}

export function simplerCases(lab: Lab, steps: Case): Case[] {
  const plainer = steps.flatMap(({ id, op, args }) => {
    const params = paramsOf(lab.api, op);
    const changed = args.flatMap((arg, index) =>
      simplerValues(arg, paramAt(params, index)?.shape ?? { k: "any" }, lab).map((value) => args.with(index, value)),
    );
    return [args.slice(0, -1), ...changed]
      .filter((next) => argsFit(params, next))
      .map((next) => withArgs(steps, id, next));
  });
  return [...shorterCases(lab, steps), ...plainer, ...renamedKeys(lab, steps)];
}

/** A value that several calls share only gets simpler in all of them at once. */
function renamedKeys(lab: Lab, steps: Case): Case[] {
  const values = valuesIn(steps).filter((value) => value.t === "str" || value.t === "float" || value.t === "int");
  const shared = values.filter((value, index) => values.findIndex((other) => sameValue(other, value)) < index);
  return shared
    .flatMap((from) =>
      (from.t === "str" ? [str("abc"), str("key")] : SMALL).map((to) => {
        const swap = (value: Value): Value => (sameValue(value, from) ? to : mapChildren(value, swap));
        return steps.map((step) => ({ ...step, args: step.args.map(swap) }));
      }),
    )
    .filter((changed) => changed.every((step) => argsFit(paramsOf(lab.api, step.op), step.args)));
}

function simplerValues(value: Value, declared: Shape, lab: Lab): Value[] {
  const shape = narrow(declared, value);
  const inner = childrenOf(value).flatMap((child, index) =>
    simplerValues(child, childShape(shape, value, index), lab).map((simpler) =>
      mapChildren(value, (old, at) => (at === index ? simpler : old)),
    ),
  );
  // An argument of an odd kind is often there by chance.
  const ordinary = declared.k === "any" || declared.k === "union" ? [...SMALL, str("abc")] : [];
  const listed = declared.k === "union" && shape.k === "const" ? declared.options.slice(0, MOST_LISTED) : [];
  const alternatives = listed.flatMap((option) => (option.shape.k === "const" ? [option.shape.value] : []));
  return [...ordinary, ...alternatives, ...simplerWholes(value, shape, lab), ...inner];
}

function simplerWholes(value: Value, shape: Shape, lab: Lab): Value[] {
  const without = <T>(items: readonly T[]): T[][] => items.map((_, index) => items.toSpliced(index, 1));
  switch (value.t) {
    case "float": {
      const number = Number(value.v);
      const rounded = [
        Math.round(number),
        Math.abs(number),
        ...[1, 2, 3].map((digits) => Number(number.toPrecision(digits))),
      ];
      return [...PLAIN_NUMBERS, ...rounded].map(float);
    }
    case "int":
      return [
        ...PLAIN_NUMBERS.filter(Number.isInteger).map(String),
        String(BigInt(value.v) / 10n),
        ...[1, 2].map((digits) => value.v.replace(new RegExp(`(?<=\\d{${digits}})\\d`, "g"), "0")),
      ].map((v) => ({ t: "int", v }));
    case "str": {
      const known = [
        ...namedSamples(shape.k === "str" ? shape.name : undefined),
        ...lab.pool.exampleTexts.slice(0, 12),
      ];
      return ["abc", "hello", ...known, ...simplerTexts(value.v)].map(str);
    }
    case "list":
      return [value.items.slice(0, value.items.length >> 1), ...without(value.items)].map((items) => ({
        ...value,
        items,
      }));
    case "map":
      return without(value.entries).map((entries) => ({ ...value, entries }));
    case "record":
      return without(value.fields).map((fields) => ({ ...value, fields }));
    default:
      return [];
  }
}

/** The text without a half, a line, a word or a sign, or with a plainer word or number. */
function simplerTexts(text: string): string[] {
  const pieces: string[] = text.match(/\p{L}+|\d+|./gsu) ?? [];
  const cut = (parts: string[], length: number): string[] => parts.map((_, at) => parts.toSpliced(at, length).join(""));
  const half = pieces.length >> 1;
  return [
    pieces.slice(0, half).join(""),
    pieces.slice(half).join(""),
    ...cut(text.split(/(?<=\n)/), 1),
    ...[4, 2, 1].flatMap((length) => cut(pieces, length)),
    ...pieces.flatMap((piece, at) => {
      const plain = /^\d/.test(piece)
        ? ["1", "2"]
        : /^\p{L}/u.test(piece)
          ? ["a", "abc", piece.slice(1), piece.slice(0, -1)]
          : [];
      return plain.map((word) => pieces.with(at, word).join(""));
    }),
  ];
}
