import type { Fact, Operation, Step } from "../model/case.ts";
import type { PlannedTest, Subject } from "../model/generator.ts";
import { clip, count } from "../model/text.ts";
import type { Value } from "../model/value.ts";
import type { Choice } from "../search/select.ts";
import type { Task } from "./aim.ts";

const LONGEST_VALUE = 32;
const LONGEST_INPUTS = 48;

/** Orders the chosen cases as the source orders its functions, and names each after what it checks. */
export function planTests(chosen: readonly Choice[], subject: Subject, existing: string, task?: Task): PlannedTest[] {
  const lastOf = (choice: Choice): Step => choice.trial.steps.at(-1) as Step;
  const opOf = (choice: Choice): Operation => choice.about ?? lastOf(choice).op;
  const raises = (choice: Choice): number => Number(choice.trial.facts.some((fact) => fact.about === "error"));
  const ordered = chosen.toSorted((a, b) => opOf(a).target - opOf(b).target || raises(a) - raises(b));
  const groupOf = (choice: Choice): string => subject.nameOf(opOf(choice));
  const used = new Set<string>();
  // The task's name goes to the test that closes most of its gap.
  const closes = (choice: Choice): number =>
    choice.points.filter((point) => task?.lines?.includes(subject.api.points[point]?.line ?? 0)).length;
  const [named] = ordered.toSorted((a, b) => closes(b) - closes(a));
  return ordered.map((choice) => {
    const { steps, facts, observation } = choice.trial;
    const group = groupOf(choice);
    const peers = ordered.filter((other) => other !== choice && groupOf(other) === group);
    const reader = choice.about ? `${lastOf(choice).op.path.at(-1) ?? "a call"} ` : "";
    const outcome = reader + outcomeOf(lastOf(choice), facts, subject);
    // A function's first test is its ordinary example.
    const isFirst = ordered.find((other) => groupOf(other) === group) === choice && !raises(choice);
    const condition = isFirst ? undefined : conditionOf(choice, peers, subject);
    const inputs = inputsOf(steps, subject);
    const options = [
      choice === named ? task?.testName?.replace(/\s+/g, " ").trim() || undefined : undefined,
      condition && `${outcome} when ${condition}`,
      `${outcome} ${inputs}`.trim(),
    ].filter((name) => name !== undefined);
    // A title also stands for its test when a type error or a result is traced back, so it is unique in its suite.
    const isFree = (name: string): boolean => !used.has(`${group} ${name}`) && !bare(existing).includes(bare(name));
    let name = options.find(isFree);
    for (let number = 2; name === undefined; number++) name = [`${options.at(-1)} (${number})`].find(isFree);
    used.add(`${group} ${name}`);
    return {
      group,
      name,
      isNamedByCaller: name === options[0] && choice === named && Boolean(task?.testName),
      steps,
      results: observation.steps,
      facts,
    };
  });
}

function bare(text: string): string {
  return text.replace(/[\\"']/g, "");
}

function outcomeOf(last: Step, facts: readonly Fact[], subject: Subject): string {
  const own = facts.filter((fact) => fact.step === last.id && !fact.weak);
  const fact = own.find(({ about }) => about === "error") ?? own[0];
  if (!fact) return "runs";
  const { about, path, value, view, approximate } = fact;
  if (about === "error") return errorOf(value);
  const shown =
    approximate && value.t === "float" ? `about ${Number(Number(value.v).toPrecision(4))}` : summaryOf(value, subject);
  const field = path.join(".");
  if (about === "calls")
    return value.t === "list"
      ? `calls back ${value.items.length === 1 ? "once" : `${value.items.length} times`}`
      : "calls back";
  if (about === "argument") return `changes its argument${field ? `'s ${field}` : ""} to ${shown}`;
  if (value.t === "ref" && !field) return `returns ${shown}`;
  if (about === "receiver" || last.op.how === "new")
    return field ? `sets ${field} to ${shown}` : `${about === "receiver" ? "becomes" : "builds"} ${shown}`;
  if (last.op.how === "pipe" || (view && view !== "text")) return `yields ${shown}`;
  if (field === "length" && value.t === "float") return `returns ${count(Number(value.v), "item")}`;
  return field ? `returns a result whose ${field} is ${shown}` : `${last.op.how === "get" ? "is" : "returns"} ${shown}`;
}

function errorOf(error: Value): string {
  const [name, message] =
    error.t === "record" ? error.fields.map(([, field]) => (field.t === "str" ? field.v : "")) : [];
  const gist = message
    ?.split(/[:.]\s|\n/)[0]
    ?.replace(/\p{C}/gu, " ")
    .trim();
  return gist && gist.length <= 45 ? `throws "${gist}"` : `throws ${name ?? "an error"}`;
}

function summaryOf(value: Value, subject: Subject): string {
  if (value.t === "ref") return "the same object";
  const text = subject.spell(value);
  if (text.length <= LONGEST_VALUE) return text;
  if (value.t === "list") return count(value.items.length, "item");
  if (value.t === "map") return count(value.entries.length, "entry", "entries");
  return value.t === "record"
    ? clip(`an object with ${value.fields.map(([name]) => name).join(", ")}`, 45)
    : clip(text, LONGEST_VALUE);
}

/** The condition that sets this test apart from the others of its function. */
function conditionOf(
  { trial, points, mutants }: Choice,
  peers: readonly Choice[],
  { api }: Subject,
): string | undefined {
  const target = trial.steps.at(-1)?.op.target;
  const candidates = [...new Set([...points, ...mutants])].flatMap((index) => {
    const { when, opposite, line, target: home } = api.points[index] ?? {};
    const sharers = peers.filter((peer) => peer.trial.points.has(index)).length;
    // A condition that went both ways, as a loop's does, says nothing about the case.
    if (!when || trial.points.has(opposite ?? -1) || sharers * 2 >= peers.length) return [];
    return [{ when, rank: sharers * 4 + (home === target ? 0 : 2) + (/ is not /.test(when) ? 1 : 0), line: line ?? 0 }];
  });
  return candidates.sort((a, b) => a.rank - b.rank || b.line - a.line)[0]?.when;
}

function inputsOf(steps: readonly Step[], subject: Subject): string {
  const spelled = (step: Step): string =>
    step.args
      .map((arg) => (arg.t === "callback" ? "a callback" : arg.t === "ref" ? "another instance" : subject.spell(arg)))
      .join(", ");
  const last = steps.at(-1) as Step;
  const before = steps.slice(0, -1).findLast((step) => step.on !== undefined);
  const receiver = steps.find((step) => step.id === last.on);
  const given = spelled(last) && `for ${clip(spelled(last), LONGEST_INPUTS)}`;
  if (before)
    return `${given} after ${before.op.path.at(-1) ?? "a call"}(${clip(spelled(before), LONGEST_VALUE)})`.trim();
  return receiver && spelled(receiver) && given.length < LONGEST_VALUE
    ? `${given} given ${clip(spelled(receiver), LONGEST_VALUE)}`.trim()
    : given;
}
