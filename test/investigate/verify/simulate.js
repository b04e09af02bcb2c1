import { conclude } from "../../../src/investigate/verify/conclude.ts";
import { noReruns } from "../../../src/investigate/verify/reruns.ts";
import { wayOf } from "../../../src/investigate/verify/ways.ts";
import { proofOf } from "../../../src/investigate/verify/wording.ts";

export const WRONG_SUM = "AssertionError: expected 3 to be 4";

/** Numbers from 0 to 1 that a seed decides. */
export function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

const ways = new Map();
function cachedWay(message) {
  if (!ways.has(message)) ways.set(message, wayOf({ message }));
  return ways.get(message);
}

/**
 * The whole experiment on a made-up test. `here` and `base` are each a rate of failure, an outcome that is no result,
 * or a function of the scope that gives one. `budget` is how many reruns there is time for.
 */
export function simulate(world, random = randomFrom(1)) {
  const { reached = true, knownFlaky = false, hasBase = true, budget = Infinity, says = () => WRONG_SUM } = world;
  const prior = {
    reported: cachedWay(world.reported ?? says("here", random)),
    isError: world.isError ?? false,
    hasBase,
    isReached: reached,
    isKnownFlaky: knownFlaky,
    suite: world.suite ?? "file",
  };
  const signs = {
    cause: { category: prior.reported.outage ? "network" : "assertion" },
    change: "tests",
    relation: reached ? "it depends on the change" : undefined,
    history: knownFlaky ? { flakyProbability: 0.8, failures: 5, runs: 20 } : undefined,
  };
  const sight = ({ side, scope }) => {
    const rate = typeof world[side] === "function" ? world[side](scope) : world[side];
    if (typeof rate === "string") return { outcome: rate, why: "it could not be built" };
    return random() < rate ? { outcome: "failed", way: cachedWay(says(side, random)) } : { outcome: "passed" };
  };
  const reruns = noReruns();
  let runs = 0;
  let standing = conclude(prior, reruns);
  while (standing.wanted.length > 0 && runs < budget) {
    for (const setting of standing.wanted)
      if (runs++ < budget) reruns[setting.side][setting.scope].push(sight(setting));
    if (runs > 1000) throw new Error("The experiment does not end.");
    standing = conclude(prior, reruns);
  }
  return { ...proofOf({ prior, reruns, standing, signs, base: hasBase ? "4f2a9c1" : undefined }), runs, reruns, signs };
}

/** The share of experiments that end in each class, and their mean number of reruns. */
export function shares(world, times) {
  const random = randomFrom(7);
  const found = { regression: 0, flaky: 0, pre_existing: 0, unknown: 0, open: 0, runs: 0 };
  for (let at = 0; at < times; at++) {
    const { classification = "open", runs } = simulate(world, random);
    found[classification]++;
    found.runs += runs;
  }
  return Object.fromEntries(Object.entries(found).map(([name, sum]) => [name, sum / times]));
}
