import type { Step } from "../../model/case.ts";
import type { Value } from "../../model/value.ts";
import { paramsOf } from "../../search/cases.ts";
import { summaryOf } from "./outcome.ts";
import { calleeOf, type Scene } from "./scene.ts";

const LONGEST_CLAUSE = 48;

const described = new WeakMap<Scene, string[]>();

/** What a test passes in and what went before, in three degrees of detail. */
export function circumstancesOf(scene: Scene): string[] {
  const levels = described.get(scene) ?? describe(scene);
  described.set(scene, levels);
  return levels;
}

function describe(scene: Scene): string[] {
  const { choice, focus, last } = scene;
  const { steps, observation } = choice.trial;
  const history = steps.slice(0, steps.indexOf(focus)).filter(({ on }) => on !== undefined);
  const maker = steps.find(({ id, on }) => id === focus.on && on === undefined);
  const inputs = inputsOf(focus, scene);
  const made = maker ? settingsOf(maker, scene) : "";
  const given = made && `given ${made}`;
  const type = observation.steps.find(({ id }) => id === maker?.id)?.type;
  const fresh = history.length === 0 && type && !/^(object|function)$/i.test(type) ? `on a new ${type}` : given;
  // A text is an object's content. Numbers and options are mostly there because it cannot be built without them.
  const isContent = maker?.args[0]?.t === "str";
  const after = historyOf(history, scene);
  const start = isContent ? given : inputs || after || focus !== last ? "" : fresh;
  return [
    [inputs, start, after],
    [inputs, given, after],
    [inputs, given, type && `on ${type}`, after],
  ].map((clauses) => clauses.filter(Boolean).join(" "));
}

/** Required arguments by their values, and options by name. A callback is seen in the outcome. */
function inputsOf(step: Step, scene: Scene): string {
  const params = paramsOf(scene.subject.api, step.op);
  const plain: string[] = [];
  const options: string[] = [];
  for (const [index, arg] of step.args.entries()) {
    const param = params[index];
    const isOption = index > 0 && param?.optional && !param.rest;
    if ((arg.t === "callback" && arg.does !== "throws") || (isOption && arg.t === "unit")) continue;
    if (arg.t === "record" && !arg.type && arg.fields.length > 0 && (isOption || step.op.how === "new"))
      options.push(...arg.fields.map(([name, value]) => labelled(name, value, step, scene)));
    else if (isOption) options.push(labelled(param.name, arg, step, scene));
    else plain.push(argumentOf(arg, step, scene));
  }
  return [
    plain.length > 0 && `for ${listed(plain)}`,
    options.length > 0 && `${step.op.how === "new" ? "given" : "with"} ${listed(options)}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** What an object was built from. A bare number says nothing, so it gets its parameter's name. */
function settingsOf(step: Step, scene: Scene): string {
  const params = paramsOf(scene.subject.api, step.op);
  return listed(
    step.args.flatMap((arg, index) => {
      if (arg.t === "unit") return [];
      if (arg.t === "record") return arg.fields.map(([name, value]) => labelled(name, value, step, scene));
      const name = arg.t === "str" || arg.t === "ref" || arg.t === "list" ? undefined : params[index]?.name;
      return name ? labelled(name, arg, step, scene) : argumentOf(arg, step, scene);
    }),
  );
}

function labelled(name: string, value: Value, step: Step, scene: Scene): string {
  return value.t === "callback" && value.does !== "throws" ? name : `${name} ${argumentOf(value, step, scene)}`;
}

function argumentOf(value: Value, step: Step, { choice, subject }: Scene): string {
  if (value.t === "callback") return value.does === "throws" ? "a failing callback" : "a callback";
  if (value.t !== "ref") return summaryOf(value, subject);
  if (value.step === step.on) return "itself";
  const type = choice.trial.observation.steps.find(({ id }) => id === value.step)?.type ?? "object";
  const [content] = choice.trial.steps.find(({ id }) => id === value.step)?.args ?? [];
  return content?.t === "str"
    ? `${type} ${summaryOf(content, subject)}`
    : `${/^[aeio]/i.test(type) ? "an" : "a"} ${type}`;
}

/** The earlier calls in full where that is short, and else by name. */
function historyOf(steps: readonly Step[], scene: Scene): string {
  if (steps.length === 0) return "";
  const names = steps.map((step) => calleeOf(step, scene.subject));
  const calls = steps.map((step, index) =>
    step.op.how === "get"
      ? `reading ${names[index]}`
      : `${names[index]}(${step.args.map((arg) => argumentOf(arg, step, scene)).join(", ")})`,
  );
  const full = runsOf(calls).join(", ");
  return `after ${full.length <= LONGEST_CLAUSE * 0.75 ? full : listed(runsOf(names))}`;
}

/** Each run of equal texts once, with how often it came. */
function runsOf(texts: readonly string[]): string[] {
  const starts = [...texts.keys()].filter((index) => texts[index] !== texts[index - 1]);
  return starts.map((start, at) => {
    const times = (starts[at + 1] ?? texts.length) - start;
    return `${texts[start]}${times === 1 ? "" : times === 2 ? " twice" : ` ${times} times`}`;
  });
}

/** As many whole items as fit a clause. */
function listed(items: readonly string[]): string {
  const kept = items.filter((_, index) => index === 0 || items.slice(0, index + 1).join(", ").length <= LONGEST_CLAUSE);
  return kept.join(", ") + (kept.length < items.length ? " and more" : "");
}
