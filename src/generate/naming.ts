import type { Operation } from "../model/case.ts";
import type { PlannedTest, Subject, Wording } from "../model/generator.ts";
import type { Choice } from "../search/select.ts";
import type { Task } from "./aim.ts";
import { circumstancesOf } from "./wording/circumstances.ts";
import { conditionOf, publicNames } from "./wording/condition.ts";
import { outcomeOf } from "./wording/outcome.ts";
import { type Scene, sceneOf } from "./wording/scene.ts";

/** A name longer than this gives way to a shorter one that is as true. */
const LONGEST_NAME = 80;

/** Orders the chosen cases as the source orders its functions, and names each after what it checks. */
export function planTests(chosen: readonly Choice[], subject: Subject, existing: string, task?: Task): PlannedTest[] {
  const opOf = (scene: Scene): Operation => scene.focus.op;
  const scenes = chosen
    .map((choice) => sceneOf(choice, subject))
    .sort((a, b) => opOf(a).target - opOf(b).target || rankOf(a) - rankOf(b));
  const known = publicNames(chosen);
  const taken = bare(existing);
  const used = new Set<string>();
  // The task's name goes to the test that closes most of its gap.
  const closes = ({ choice }: Scene): number =>
    choice.points.filter((point) => task?.lines?.includes(subject.api.points[point]?.line ?? 0)).length;
  const [named] = scenes.toSorted((a, b) => closes(b) - closes(a));
  return scenes.map((scene) => {
    const { group, choice } = scene;
    const siblings = scenes.filter((other) => other.group === group);
    const asked = scene === named ? task?.testName?.replace(/\s+/g, " ").trim() : undefined;
    const options = [
      ...(asked ? [asked] : []),
      ...wordedNames(scene, siblings, known),
      ...namesFor(scene, siblings, known),
    ];
    // A title also stands for its test when a type error or a result is traced back, so it is unique in its suite.
    const isFree = (name: string): boolean => !used.has(`${group} ${name}`) && !taken.includes(bare(name));
    let name = options.find(isFree);
    for (let number = 2; name === undefined; number++) name = [`${options.at(-1)} (${number})`].find(isFree);
    used.add(`${group} ${name}`);
    const { steps, facts, observation } = choice.trial;
    return { group, name, isNamedByCaller: name === asked, steps, results: observation.steps, facts };
  });
}

/** A function's own tests come first, then those that see it through another call, then its errors. */
function rankOf(scene: Scene): number {
  return scene.error || wordingOf(scene)?.isFailure ? 2 : Number(scene.focus !== scene.last);
}

function bare(text: string): string {
  return text.replace(/[\\"']/g, "");
}

function wordingOf({ subject, choice: { trial } }: Scene): Wording | undefined {
  return subject.wordingOf?.({ ...trial, results: trial.observation.steps });
}

/** Names in the language's own words, where it has some. */
function wordedNames(scene: Scene, siblings: readonly Scene[], known: ReadonlySet<string>): string[] {
  const wording = wordingOf(scene);
  if (!wording) return [];
  const { outcome = outcomeOf(scene), cause, inputs } = wording;
  const peers = siblings.filter((other) => other !== scene);
  const isOrdinary = !scene.error && siblings.find((other) => wordingOf(other)?.outcome === wording.outcome) === scene;
  const condition = isOrdinary && !wording.isFailure ? undefined : conditionOf(scene, peers, known);
  return [
    cause && `${outcome} when ${cause}`,
    condition?.isCause && `${outcome} when ${condition.when}`,
    isOrdinary && wording.outcome,
    inputs && `${outcome} for ${inputs}`,
    condition && `${outcome} when ${condition.when}`,
    wording.outcome && `${outcome} ${circumstancesOf(scene)[0]}`.trim(),
  ].filter((name) => typeof name === "string" && name !== "") as string[];
}

/** True names for a test, best first. */
function namesFor(scene: Scene, siblings: readonly Scene[], known: ReadonlySet<string>): string[] {
  const { steps, facts, observation } = scene.choice.trial;
  const own = scene.subject.titlesOf?.({ steps, facts, results: observation.steps });
  if (own) return own;
  const peers = siblings.filter((other) => other !== scene);
  const outcome = outcomeOf(scene);
  const settings = circumstancesOf(scene);
  // Where a sibling has the same circumstances in brief, the difference lies in the detail.
  const telling = settings.findIndex((text, level) => peers.every((peer) => circumstancesOf(peer)[level] !== text));
  const byInput = settings.slice(Math.max(0, telling)).map((text) => `${outcome} ${text}`.trim());
  // A function's first test is its ordinary example.
  const condition = siblings[0] === scene && !scene.error ? undefined : conditionOf(scene, peers, known);
  if (!condition) return byInput;
  const byCondition = [outcome, outcomeOf(scene, "briefly")].map((text) => `${text} when ${condition.when}`);
  if ((byCondition[0]?.length ?? 0) > LONGEST_NAME) byCondition.reverse();
  const inputsTell = telling >= 0 && (byInput[0]?.length ?? 0) <= LONGEST_NAME;
  return condition.isCause || !inputsTell ? [...byCondition, ...byInput] : byInput;
}
