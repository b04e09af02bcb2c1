import type { Fact, Step } from "../../../model/case.ts";
import type { PlannedTest } from "../../../model/generator.ts";
import { childrenOf, partsOf, sameValue, type Value } from "../../../model/value.ts";
import { type Application, inBrief, isFields, pathsUsed, recordsOf } from "./rig.ts";

/** A reason is cut to this many words, so that what follows it still fits in a name. */
const MOST_WORDS = 6;

/** The words of each test's name. Tests with the same outcome are told apart by an input that only one of them has. */
export function titlesOf(tests: readonly PlannedTest[], application?: Application): Map<PlannedTest, string> {
  if (!application) return new Map(tests.map((test) => [test, `${test.group} ${test.name}`]));
  const described = tests.map((test) => {
    // A stub is known by its identity, which the search may have shared between two places.
    const copy: PlannedTest = JSON.parse(JSON.stringify(test));
    const traits = copy.steps.flatMap(({ args }) => args.flatMap((arg) => traitsOf(arg, copy, application)));
    return { test, title: titleOf(copy, application), traits };
  });
  const used = new Set<string>();
  return new Map(
    described.map(({ test, title, traits }) => {
      const peers = described.filter((other) => other.test !== test && other.title === title);
      const sharers = (trait: Trait): number =>
        peers.filter((peer) => peer.traits.some(({ words }) => words === trait.words)).length;
      const telling = traits
        .filter((trait) => sharers(trait) < peers.length)
        .sort((a, b) => a.rank - b.rank || sharers(a) - sharers(b))
        .map(({ words }) => `${title} ${words}`);
      const chosen = [...telling, title].find((option) => !used.has(option)) ?? title;
      used.add(chosen);
      return [test, chosen];
    }),
  );
}

/** A list of stubs and requests, as the engine would give, tells a reader nothing. */
function titleOf({ group, name, steps, facts }: PlannedTest, application: Application): string {
  const last = steps.at(-1) as Step;
  const route = application.routes[last.op.target];
  const values = [...steps.flatMap(({ args }) => args), ...facts.map(({ value }) => value)].flatMap(partsOf);
  if (!values.some(({ t }) => t === "record" || t === "opaque")) return `${group} ${name}`;
  const condition = / when .*/.exec(name)?.[0] ?? "";
  const telling = facts.filter(({ step, weak }) => step === last.id && !weak);
  const isForwarded = ({ about, value }: Fact): boolean =>
    !route &&
    about === "result" &&
    telling.length > 1 &&
    values.some((part) => part.t === "callback" && part.value && sameValue(part.value, value));
  const { about, value } = telling.find((fact) => !isForwarded(fact)) ?? {};
  if (route) return `${route.handler} responds ${answerOf(value)}`;
  const message = about === "error" && value?.t === "record" ? value.fields[1]?.[1] : undefined;
  if (message?.t === "str") return `${group} raises ${brief(message.v)}`;
  const change = about === "calls" && value?.t === "list" ? value.items : [];
  if (change[0]?.t === "int" && change[1]?.t === "str") {
    const stub = inBrief(recordsOf(steps)[Number(change[0].v)] as Value, application);
    return `${group} ${change.length > 2 ? "calls" : "skips"} ${lastCall(change[1].v) ?? stub}${condition}`;
  }
  if (value && (isFields(value) || value.t === "opaque")) return `${group} succeeds${condition}`;
  return `${group} ${name.replace(/ (for|given|with|on a new) (?!.* when ).*/, "")}`;
}

/** A response's status, with the reason that it gives or its one flag. */
function answerOf(response: Value | undefined): string {
  const { status, body } = Object.fromEntries(response?.t === "record" ? response.fields : []);
  const fields = body?.t === "record" ? body.fields : [];
  const reason = fields.find(([key]) => /^(detail|error)$/.test(key))?.[1];
  const [key, only] = (fields.length === 1 && fields[0]) || [];
  const said = reason?.t === "str" ? brief(reason.v) : only?.t === "bool" ? `with ${key} ${only.v}` : "";
  return `${status?.t === "int" ? status.v : ""} ${said}`.trim();
}

function brief(message: string): string {
  const words = message
    .replace(/'/g, "")
    .split(/\s+/)
    .filter((word) => !/^(the|an?|this)$/i.test(word));
  return words
    .slice(0, MOST_WORDS)
    .join(" ")
    .replace(/( (in|to|of|as|be|with|for))+$/, "");
}

function lastCall(path: string): string | undefined {
  return /(\w+)\(\)$/.exec(path)?.[1];
}

/** Something about an input that may explain why a test is there. The lowest rank says most. */
interface Trait {
  words: string;
  rank: number;
}

function traitsOf(value: Value, test: PlannedTest, application: Application): Trait[] {
  const within = (part: Value): Trait[] => traitsOf(part, test, application);
  if (value.t !== "record" || value.type?.startsWith("datetime:")) return childrenOf(value).flatMap(within);
  if (value.type?.startsWith("stub#")) {
    // An answer that was never asked for is not in the test.
    const used = pathsUsed(test, recordsOf(test.steps).indexOf(value));
    const name = inBrief(value, application) ?? "";
    return value.fields.flatMap(([path, answer]) =>
      used.includes(path) ? [...answerTraits(lastCall(path) ?? name, answer), ...within(answer)] : [],
    );
  }
  const own = value.fields.flatMap(([key, field]): Trait[] => {
    if (field.t === "bool") return [{ words: `when ${field.v ? "" : "not "}${key.replace(/^is_/, "")}`, rank: 0 }];
    if (/^(patches|overrides|request)$/.test(value.type ?? "")) return [];
    return [{ words: `with ${field.t === "null" ? "no " : ""}${key}`, rank: 2 }];
  });
  return [...own, ...childrenOf(value).flatMap(within)];
}

function answerTraits(callee: string, answer: Value): Trait[] {
  if (answer.t !== "callback") return [];
  const { does, value } = answer;
  if (does === "throws") return [{ words: `when ${callee} raises`, rank: 0 }];
  if (value?.t === "bool") return [{ words: `when ${callee} is ${value.v}`, rank: 1 }];
  const isEmpty = value?.t === "null" || (value?.t === "list" && value.items.length === 0);
  const subject = /^(all|first|one|scalar|exec)/.test(callee) ? "query" : callee;
  if (isEmpty) return [{ words: `when ${subject} finds nothing`, rank: 1 }];
  return value?.t === "record" || value?.t === "list" ? [{ words: `when ${subject} finds one`, rank: 3 }] : [];
}
