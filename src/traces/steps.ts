import type { Place } from "../model/run.ts";
import type { Before } from "./event-shapes.ts";
import { isSecretName, type Secrets } from "./secrets.ts";
import type { Step } from "./trace.ts";

/** One step as the runner saw it, as the browser did, or both. */
export interface Call {
  id: string;
  runner?: Before;
  browser?: Before;
  place?: Place;
  start: number;
  end?: number;
  error?: string;
  log: string[];
}

const TYPING = /^(?:fill|type|keyboardType|keyboardInsertText)$/;
const MAX_DEPTH = 50;

function textOf(call: Call, name: string): string | undefined {
  const value = call.browser?.params?.[name] ?? call.runner?.params?.[name];
  return typeof value === "string" ? value : undefined;
}

function typedBy(call: Call): string | undefined {
  return TYPING.test(call.browser?.method ?? "") ? (textOf(call, "value") ?? textOf(call, "text")) : undefined;
}

/** The locator as the test wrote it, where the trace has that, or else Playwright's selector. */
function targetOf(call: Call): string | undefined {
  const selector = textOf(call, "selector");
  const awaited = selector && call.log.find((line) => /^waiting for (?:getBy|get_by|locator|frameLocator)/i.test(line));
  return call.runner?.subtitle ?? (awaited ? awaited.slice("waiting for ".length) : selector) ?? textOf(call, "url");
}

/** Text typed at the keyboard goes to the element that the call before it aimed at. */
export function learnTyped(calls: readonly Call[], secrets: Secrets): void {
  let isSecretField = false;
  for (const call of calls) {
    if (textOf(call, "selector")) {
      const element = call.log.find((line) => line.includes("resolved to <")) ?? "";
      isSecretField = isSecretName(targetOf(call) ?? "") || /password|one-time-code|cc-(?:number|csc)/i.test(element);
    }
    const typed = typedBy(call);
    if (typed && isSecretField) secrets.add(typed);
  }
}

function titleOf(call: Call, mask: Secrets["mask"]): string {
  const event = call.runner ?? call.browser;
  const given = event?.title ?? event?.apiName ?? `${event?.class}.${event?.method}`;
  const name = given.replace(/\{(\w+)\}/g, (whole, parameter: string) => textOf(call, parameter) ?? whole);
  const typed = typedBy(call);
  // Playwright cuts a long value in its title, and a cut secret would not be recognised.
  const head = typed === undefined ? name : `${name.split(' "', 1)[0]} ${JSON.stringify(typed)}`;
  const target = targetOf(call);
  return mask(target && !head.includes(target) ? `${head} ${target}` : head);
}

/** The runner's own hooks and fixtures are left out, unless they failed. */
export function stepsOf(calls: readonly Call[], { mask }: Secrets): Step[] {
  const parentOf = (call: Call): string | undefined => (call.runner ?? call.browser)?.parentId;
  const isOwn = (call: Call): boolean => (call.runner ? call.place?.file?.startsWith("project#") === false : true);
  const shown = calls.filter((call) => isOwn(call) || call.error !== undefined);
  const byId = new Map(calls.map((call) => [call.id, call]));
  const shownIds = new Set(shown.map(({ id }) => id));
  const groups = new Set<string>();
  const depthOf = (call: Call): number => {
    let depth = 0;
    let outer = byId.get(parentOf(call) ?? "");
    for (let level = 0; outer && level < MAX_DEPTH; level++, outer = byId.get(parentOf(outer) ?? "")) {
      groups.add(outer.id);
      if (shownIds.has(outer.id)) depth++;
    }
    return depth;
  };
  const depths = shown.map(depthOf);
  return shown.map((call, at) => ({
    id: call.id,
    title: titleOf(call, mask),
    method: call.browser?.method,
    depth: depths[at] ?? 0,
    isGroup: groups.has(call.id),
    start: call.start,
    end: call.end,
    error: call.error && mask(call.error),
    log: call.log.map(mask),
    file: call.place?.file,
    line: call.place?.line,
  }));
}
