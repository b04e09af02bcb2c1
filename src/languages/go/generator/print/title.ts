import type { Fact, Step } from "../../../../model/case.ts";
import { count } from "../../../../model/text.ts";
import { partsOf, type Value } from "../../../../model/value.ts";
import type { Callee, Catalogue } from "../catalogue.ts";
import { capitalised, plain } from "../names.ts";
import { summary } from "../summary.ts";
import { wireText } from "../wire.ts";
import type { Check, Failure, Script } from "./form.ts";

const LONGEST_PART = 40;
/** Arguments that are the same in nearly every test. */
const SCENERY = new Set(["buffer", "background", "empty", "room", "records"]);

/** A subtest's name: what happens, and the condition or the input that brings it about. */
export function titleOf(script: Script, catalogue: Catalogue): string {
  const { test, failure } = script;
  if (test.isNamedByCaller) return test.name;
  if (catalogue.callees[test.steps.at(-1)?.op.target ?? -1]?.served) return exchangeOf(script, catalogue);
  const outcome = failure ? failureOf(failure, catalogue) : outcomeOf(script, catalogue);
  const conditions = (catalogue.description.points ?? []).flatMap(({ when }) => when ?? []);
  const condition = conditions.find((when) => test.name.endsWith(` when ${when}`));
  const fault = catalogue.description.application ? faultOf(test.steps) : undefined;
  if (fault) return `${outcome} when ${fault}`;
  const setting = circumstances(test.steps, catalogue);
  // A condition that is a call says less than the input itself.
  const isClear = condition !== undefined && (setting === "" || !/\) is (true|false)$/.test(condition));
  return `${outcome} ${isClear ? `when ${condition}` : setting}`.trim();
}

/** The status, and what about the request or the collaborators brings it about. */
function exchangeOf({ test }: Script, { description, callees }: Catalogue): string {
  const { op, args } = test.steps.at(-1) as Step;
  const request = args.at(-1);
  const parts = new Map(request?.t === "record" ? request.fields : []);
  const textOf = (value: Value | undefined): string =>
    wireText(value) ?? (value && "v" in value ? String(value.v) : "");
  const status = textOf(test.facts.find(({ path }) => path[0] === "Status")?.value);
  const route = callees[op.target]?.served?.isRouter
    ? ` to ${textOf(parts.get("Method"))} ${textOf(parts.get("Target"))}`
    : "";
  const condition = description.points?.find(({ when }) => when && test.name.endsWith(` when ${when}`))?.when;
  const body = { "{": "the body is not JSON", "{}": "the body has no fields" }[textOf(parts.get("Body"))];
  const cause =
    faultOf(test.steps) ??
    (status.startsWith("4") ? body : undefined) ??
    (/\b(err|ok)\b/.test(condition ?? "") ? undefined : condition);
  return `responds ${status}${route}${cause ? ` when ${cause}` : ""}`;
}

/** Which methods of the fakes fail. */
function faultOf(steps: readonly Step[]): string | undefined {
  const failing = steps
    .flatMap(({ args }) => args.flatMap(partsOf))
    .flatMap((part) => (part.t === "variant" && part.name === "fake" ? part.items : []))
    .flatMap((results) => (results.t === "record" ? results.fields : []))
    .flatMap(([name, value]) => (name.endsWith("Err") && value.t !== "null" ? [capitalised(name.slice(0, -3))] : []));
  return failing.length > 0 ? `${failing.join(" and ")} ${failing.length > 1 ? "fail" : "fails"}` : undefined;
}

function failureOf({ panics, message, is, wraps }: Failure, { description }: Catalogue): string {
  const verb = panics ? "panics" : "fails";
  const named = is ?? wraps;
  const gist = message?.split(": ").findLast((part) => /^[\w ]+ [\w ]+$/.test(part) && part.length <= LONGEST_PART);
  return named ? `${verb} with ${plain(description, named)}` : gist ? `${verb} with "${gist}"` : verb;
}

function outcomeOf({ checks, canFail }: Script, { description }: Catalogue): string {
  const telling = checks.filter((check): check is Check => typeof check === "object");
  const rank = ({ fact }: Check): number => (fact.weak ? 2 : fact.about === "calls" && fact.value.t === "str" ? 0 : 1);
  const [first] = telling.toSorted((a, b) => rank(a) - rank(b));
  if (!first || (canFail && first.fact.about === "calls" && first.fact.value.t !== "str")) return "succeeds";
  const { about, path, value, view, approximate } = first.fact;
  const spelled = typeof first.want === "string" ? first.want : first.want.text;
  const isWord = ["int", "ref", "variant"].includes(value.t);
  const shown = approximate
    ? `about ${Number(Number(spelled).toPrecision(4))}`
    : brief(isWord ? plain(description, spelled) : summary(value, description), value);
  const field = path.join(".").replace(/^\./, "");
  if (about === "calls") return first.label === "sent" ? `sends ${shown}` : callsOf(first.fact, shown);
  if (about === "result") return field ? `gives ${field} ${shown}` : `${view ? "yields" : "returns"} ${shown}`;
  return `leaves ${about === "receiver" && field ? field : first.label.replace(/\[:.*/, "")} at ${shown}`;
}

function callsOf({ value }: Fact, shown: string): string {
  if (value.t === "str") return `writes ${value.v === "" ? "nothing" : shown}`;
  const calls = value.t === "list" ? value.items.length : value.t === "int" ? Number(value.v) : 0;
  return calls > 0 ? `makes ${count(calls, "call")}` : "makes no call";
}

function brief(text: string, value: Value): string {
  if (text.length <= LONGEST_PART) return text;
  if (value.t === "list") return count(value.items.length, "item");
  if (value.t === "map") return count(value.entries.length, "entry", "entries");
  return value.t === "str" ? count(value.v.length, "character") : "the expected value";
}

function circumstances(steps: readonly Step[], { description, callees }: Catalogue): string {
  const inputs = ({ args }: Step): string =>
    args
      .filter(
        (arg) =>
          arg.t !== "ref" &&
          !(arg.t === "variant" && (SCENERY.has(arg.name) || description.types[arg.type]?.kind === "func")),
      )
      .map((arg) => summary(arg, description))
      .join(", ");
  const clause = (word: string, text: string | undefined): string[] =>
    text && text.length <= LONGEST_PART ? [`${word} ${text}`] : [];
  const last = steps.at(-1) as Step;
  const before = steps.slice(0, -1);
  const nameOf = ({ op }: Step): string => (callees[op.target] as Callee).name;
  const settings = before.filter(({ op }) => op.how === "set").map((step) => `${nameOf(step)} ${inputs(step)}`);
  const calls = before.filter(({ op, on }) => on !== undefined && op.how === "call");
  const receiver = before.find(({ id }) => id === last.on);
  const fault = before
    .flatMap(({ args }) => args.flatMap(partsOf))
    .find((part) => part.t === "variant" && part.name.startsWith("failing"));
  const own = clause("for", inputs(last));
  const history = calls.map((step) =>
    own.length === 0 && calls.length === 1 ? `${nameOf(step)}(${inputs(step)})` : nameOf(step),
  );
  return [
    ...own,
    ...clause(
      "on",
      fault
        ? summary(fault, description)
        : own.length === 0 && receiver?.on === undefined && receiver
          ? inputs(receiver)
          : "",
    ),
    ...clause("with", settings.join(", ")),
    ...clause("after", history.join(", ")),
  ].join(" ");
}
