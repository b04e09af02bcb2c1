import type { Fact } from "../../../../model/case.ts";
import type { PlannedTest } from "../../../../model/generator.ts";
import { clip } from "../../../../model/text.ts";
import type { Value } from "../../../../model/value.ts";
import { type Gesture, type Locator, mapRecorders, type ScreenResult } from "../../probe/component/model.ts";
import { type Stubbing, stubIndex } from "../../probe/manifest.ts";

export type Scenario = Pick<PlannedTest, "steps" | "results" | "facts">;

const LONGEST_QUOTE = 32;
const VERBS: Record<string, string> = {
  click: "clicking",
  doubleClick: "double-clicking",
  blur: "leaving",
  mouseEnter: "hovering over",
};

export function locatorIn({ path: [, by, text, name, nth = -1] }: Fact): Locator {
  return { by, text, name: name || undefined, nth: Number(nth) < 0 ? undefined : nth } as Locator;
}

function recordersIn(value: Value, hint = "back"): string[] {
  const names: string[] = [];
  mapRecorders(value, hint, (name) => {
    names.push(name);
    return value;
  });
  return names;
}

/** The flags that are set, and what is empty or missing, in what a hook's stub answers. */
function statesIn(answer: Value | undefined): [string, Value][] {
  if (answer?.t !== "record") return [];
  return answer.fields.flatMap(([name, value]): [string, Value][] => {
    if (value.t === "unit" || value.t === "null") return [[name, { t: "list", items: [] }]];
    if (value.t === "record") return statesIn(value);
    return (value.t === "bool" && value.v) || (value.t === "list" && value.items.length === 0) ? [[name, value]] : [];
  });
}

/** What a user would see and do, and then ever more of the props, until the title tells the test from others. */
export function titlesOf({ steps, results, facts }: Scenario, { stubs, uses }: Stubbing): string[] {
  const [props, ...answers] = steps[0]?.args ?? [];
  const telling = facts.filter(({ weak }) => !weak);
  // An event is known by what it sends, and a first rendering by what it shows.
  const fact = telling.find(({ about }) => about === (steps.length > 1 ? "calls" : "result")) ?? telling[0];
  const nameAt = (arg: number): string | undefined =>
    stubs[uses[steps[0]?.op.target ?? -1]?.find((use) => use.arg === arg)?.stub ?? -1]?.name;
  const isCalled = (_: Value, at: number): boolean => !results[0]?.idleStubs?.includes(at + 1);
  const callbacks = steps.flatMap(({ args }) => args.flatMap((arg, at) => recordersIn(arg, nameAt(at))));
  const callee = callbacks[fact?.index ?? 0] ?? stubs[stubIndex(fact?.index ?? 0)]?.name;
  const outcome = !fact ? "renders" : fact.about === "calls" ? `calls ${callee}` : sightOf(fact);
  const actions = results.flatMap(({ gestures = [] }: ScreenResult) => actionOf(gestures) ?? []).slice(-2);
  const deeds = actions.join(", then ").replace(/^(clicking .*, then )clicking /, "$1");
  const failing = answers.findIndex(
    (answer, at) => answer.t === "callback" && answer.does === "throws" && isCalled(answer, at),
  );
  const failed = nameAt(failing + 1);
  const after = (deeds && ` after ${deeds}`) + (failed ? ` when ${failed} fails` : "");
  const fields = [
    ...answers.filter(isCalled).flatMap((answer) => statesIn(answer.t === "callback" ? answer.value : undefined)),
    ...(props?.t === "record" ? props.fields.filter(([, value]) => value.t !== "callback") : []),
  ];
  const labelled = ([name, value]: [string, Value]): string => {
    if (value.t === "bool") return value.v ? name : `${name} off`;
    if (value.t === "list") return `${value.items.length || "no"} ${name}`;
    if (value.t === "str" && value.v.length <= 20) return `${name} ${JSON.stringify(value.v)}`;
    return value.t === "float" ? `${name} ${value.v}` : name;
  };
  const marked = fields.filter(
    ([, value]) => (value.t === "bool" && value.v) || (value.t === "list" && value.items.length === 0),
  );
  return [marked, fields].map(
    (shown) =>
      outcome + after + (shown.length > 0 ? ` with ${[...new Set(shown.map(labelled))].slice(0, 4).join(", ")}` : ""),
  );
}

function called({ by, text, name }: Locator): string {
  if (by !== "Role") return `"${clip(text, LONGEST_QUOTE)}"`;
  if (text === "button" && name !== undefined) return `"${clip(name, LONGEST_QUOTE)}"`;
  return name === undefined ? `the ${text}` : `the "${clip(name, LONGEST_QUOTE)}" ${text}`;
}

function sightOf(fact: Fact): string {
  const { path, value } = fact;
  if (path[0] === "empty") return "renders nothing";
  const subject = called(locatorIn(fact));
  if (value.t === "list") return `${value.items.length === 0 ? "removes" : "shows"} ${subject}`;
  if (value.t === "bool") {
    const verbs = path[0] === "disabled" ? ["enables", "disables"] : ["unchecks", "checks"];
    return `${verbs[Number(value.v)]} ${subject}`;
  }
  return path[0] === "value" && value.t === "str" && value.v === ""
    ? `clears ${subject}`
    : `sets the ${path[0]} of ${subject}`;
}

function actionOf(gestures: readonly Gesture[]): string | undefined {
  const last = gestures.at(-1);
  if (!last) return undefined;
  if (gestures.length > 1) return "submitting the filled form";
  if (last.isOnForm) return "submitting the form";
  if (last.event === "keyDown") return `pressing ${last.value}`;
  return `${VERBS[last.event] ?? "changing"} ${called(last.on)}`;
}
