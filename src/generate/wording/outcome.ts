import type { Fact } from "../../model/case.ts";
import type { Subject } from "../../model/generator.ts";
import { count } from "../../model/text.ts";
import { sameValue, type Value } from "../../model/value.ts";
import { calleeOf, type Scene } from "./scene.ts";

const LONGEST_VALUE = 28;
const LONGEST_MESSAGE = 45;

/** What the test sees happen, as the start of its name. `briefly` names an error by its type. */
export function outcomeOf(scene: Scene, manner?: "briefly"): string {
  const { choice, last, focus, error, subject } = scene;
  if (error) return errorOf(error.value, manner === undefined);
  const fact = choice.trial.facts.find(({ step, weak }) => step === last.id && !weak);
  if (!fact) return "runs";
  if (focus === last) return effectOf(fact, scene);
  const reader = calleeOf(last, subject);
  if (fact.about !== "result" || fact.path.length > 0) return `${reader} then ${effectOf(fact, scene)}`;
  return `${last.op.how === "get" ? `leaves ${reader} at` : `makes ${reader}() give`} ${shown(fact, subject)}`;
}

function effectOf(fact: Fact, scene: Scene): string {
  const { about, path, value, view } = fact;
  const { last, subject } = scene;
  const field = path.join(".");
  const text = shown(fact, subject);
  if (about === "calls") return callsOf(fact);
  if (about === "argument") return `changes its argument${field ? `'s ${field}` : ""} to ${text}`;
  if (value.t === "ref" && !field) return `returns ${identityOf(value.step, scene)}`;
  if (about === "receiver" || last.op.how === "new") return stateOf(fact, subject);
  if (last.op.how === "pipe" || (view && view !== "text"))
    return `yields ${value.t === "list" && value.items.length === 0 ? "nothing" : text}`;
  if (field === "length" && value.t === "float") return `returns ${count(Number(value.v), "item")}`;
  if (field) return `returns a result whose ${field} is ${text}`;
  return `${last.op.how === "get" ? "is" : "returns"} ${text}`;
}

function stateOf(fact: Fact, subject: Subject): string {
  const field = fact.path.join(".");
  const text = shown(fact, subject);
  const isLong = subject.spell(fact.value).length > LONGEST_VALUE;
  if (fact.about !== "receiver")
    return field ? `starts with ${field} ${text}` : `builds ${isLong ? "an instance" : text}`;
  return field ? `leaves ${field} at ${text}` : isLong ? "leaves the expected state" : `becomes ${text}`;
}

function callsOf({ path, value }: Fact): string {
  const times =
    path.length === 0 && value.t === "list"
      ? value.items.length
      : path.join() === "length" && value.t === "float"
        ? Number(value.v)
        : undefined;
  return times === undefined ? "calls back" : `calls back ${["never", "once", "twice"][times] ?? `${times} times`}`;
}

function identityOf(step: number, { last }: Scene): string {
  if (step === last.on) return "itself";
  return last.args.some((arg) => sameValue(arg, { t: "ref", step })) ? "its argument" : "the same object";
}

function errorOf(error: Value, quotes: boolean): string {
  const [name, message] =
    error.t === "record" ? error.fields.map(([, field]) => (field.t === "str" ? field.v : "")) : [];
  const gist = message
    ?.split(/[:.]\s|\n/)[0]
    ?.replace(/\p{C}/gu, " ")
    .replace(/^(["'])(.*)\1$/, "$2")
    .trim();
  // A message of one word is mostly the input over again, such as a missing key.
  return quotes && gist?.includes(" ") && gist.length <= LONGEST_MESSAGE
    ? `throws "${gist}"`
    : `throws ${name ?? "an error"}`;
}

function shown({ value, approximate }: Fact, subject: Subject): string {
  if (approximate && value.t === "float") return `about ${Number(Number(value.v).toPrecision(4))}`;
  return value.t === "ref" ? "the same object" : summaryOf(value, subject);
}

/** A value as code where that is short, and else in words. Half a value would say nothing. */
export function summaryOf(value: Value, subject: Subject): string {
  const text = subject.spell(value);
  if (text.length <= LONGEST_VALUE) return text;
  switch (value.t) {
    case "list":
      return count(value.items.length, "item");
    case "map":
      return count(value.entries.length, "entry", "entries");
    case "str":
      return `a text of ${count([...value.v].length, "character")}`;
    case "record": {
      const names = value.fields.map(([name]) => name).join(", ");
      return `an object with ${names.length <= LONGEST_VALUE ? names : count(value.fields.length, "field")}`;
    }
    case "variant":
      return value.name;
    default:
      return "type" in value ? `a ${value.type}` : "a long number";
  }
}
