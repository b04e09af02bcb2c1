import type { Fact, Step } from "../../../../model/case.ts";
import type { PlannedTest, Wording } from "../../../../model/generator.ts";
import type { Value } from "../../../../model/value.ts";
import { type Route, type Stub, stubIndex } from "../../probe/manifest.ts";
import { requestOf } from "../../request.ts";
import { fieldAt } from "../../spelling.ts";
import type { Service } from "./index.ts";

const LONGEST_MESSAGE = 40;

type Test = Pick<PlannedTest, "steps" | "results" | "facts">;

/** Names a service's test by its status or its effect, and by what its stubs did. */
export function wordingOf(test: Test, service: Service): Wording | undefined {
  const step = test.steps.at(-1) as Step;
  const route = service.routes.find(({ target }) => target === step.op.target);
  if (!route && !test.steps.some(({ op }) => service.stubbing.uses[op.target]?.length)) return undefined;
  const facts = test.facts.filter((fact) => fact.step === step.id);
  const outcome = route ? answerIn(facts, route) : effectIn(facts, service.stubbing.stubs);
  return {
    outcome,
    isFailure: /^responds [45]/.test(outcome ?? ""),
    cause: causeIn(test, service),
    inputs: route && inputsOf(route, step),
  };
}

function textOf(value: Value | undefined): string | undefined {
  return value && "v" in value ? String(value.v) : undefined;
}

function answerIn(facts: readonly Fact[], route: Route): string {
  const part = (name: string): Value | undefined =>
    facts.find(({ about, path }) => about === "result" && path.join() === name)?.value;
  const inBody = (name: string): string | undefined => textOf(fieldAt(part("body"), [name]));
  if (route.passesOn && inBody("next")) return "passes the request on";
  const status = textOf(part("status")) ?? "";
  const message = status.startsWith("4") ? (inBody("message") ?? inBody("error")) : undefined;
  const isQuotable = message && message.length <= LONGEST_MESSAGE && /^[\w ,.']+$/.test(message);
  return `responds ${status}${isQuotable ? ` "${message}"` : ""}`.trim();
}

function effectIn(facts: readonly Fact[], stubs: readonly Stub[]): string | undefined {
  const error = facts.find(({ about }) => about === "error")?.value;
  if (error) {
    const [, code] = (error.t === "record" && error.fields.find(([name]) => !/^(name|message)$/.test(name))) || [];
    return code && `fails with ${textOf(code)}`;
  }
  const changed = stubs.findLast(
    ({ changes, name }, index) =>
      changes &&
      !/token|sign/i.test(name) &&
      facts.some((fact) => fact.about === "calls" && fact.index === stubIndex(index) && !fact.weak),
  );
  return changed && `calls ${changed.name}`;
}

/** A stub that fails, or else one whose empty answer ends in a refusal. */
function causeIn({ steps, results, facts }: Test, { stubbing }: Service): string | undefined {
  const uses = steps.flatMap((step) => (stubbing.uses[step.op.target] ?? []).map((use) => ({ ...use, step })));
  const called = uses.flatMap(({ stub, arg, field, step }) => {
    const idle = results.find(({ id }) => id === step.id)?.idleStubs ?? [];
    const behaviour = fieldAt(step.args[arg], field);
    const isUncalled = facts.some((fact) => fact.about === "calls" && fact.index === stubIndex(stub) && fact.weak);
    if (behaviour?.t !== "callback" || idle.includes(arg) || isUncalled) return [];
    return [{ ...behaviour, name: stubbing.stubs[stub]?.name }];
  });
  const failing = called.find(({ does }) => does === "throws");
  if (failing) return `${failing.name} fails`;
  const isNotFound = facts.some(({ about, path, value }) =>
    about === "error"
      ? /"404"|not found/i.test(JSON.stringify(value))
      : `${path}` === "status" && textOf(value) === "404",
  );
  const empty = called.find(({ value }) => value?.t === "null");
  return empty && (isNotFound || called.length === 1) ? `${empty.name} finds nothing` : undefined;
}

function inputsOf(route: Route, { args }: Step): string {
  const { url, body, headers, context } = requestOf(route, args);
  const keys = (value: Value | undefined): string =>
    value?.t === "record" ? value.fields.map(([name]) => name).join(", ") : "";
  const parts = [
    /\?.*/.exec(url)?.[0],
    body && (keys(body) ? `a body with ${keys(body)}` : "an empty body"),
    headers && `the header ${keys(headers)}`,
    route.parts.includes("context") && (context ? `a request with ${keys(context)}` : "a bare request"),
  ];
  return parts.filter(Boolean).join(" and ");
}
