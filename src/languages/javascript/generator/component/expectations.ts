import type { Fact } from "../../../../model/case.ts";
import type { Value } from "../../../../model/value.ts";
import type { Locator } from "../../probe/component/model.ts";
import { type Doc, joined } from "../print/layout.ts";
import { locatorIn } from "./titles.ts";

/** How the file around a test spells things. */
export interface Voice {
  hasMatchers: boolean;
  expect(): string;
  screen(): string;
  text(raw: string): string;
  spell(value: Value): Doc;
}

/** A query for one element, or for all that match. `find` waits for them. */
export function query(voice: Voice, how: "get" | "find" | "query", on: Locator, isAll = false): string {
  const options = on.name === undefined ? "" : `, { name: ${voice.text(on.name)} }`;
  const all = isAll || on.nth !== undefined ? "All" : "";
  const call = `${how === "find" ? "await " : ""}${voice.screen()}.${how}${all}By${on.by}(${voice.text(on.text)}${options})`;
  return on.nth === undefined ? call : `${how === "find" ? `(${call})` : call}[${on.nth}]`;
}

function that(voice: Voice, actual: Doc, matcher: string, ...expected: Doc[]): Doc {
  return [`${voice.expect()}(`, actual, `).${matcher}(`, joined(expected), ")"];
}

export function isPresence({ about, path, value }: Fact): boolean {
  return about === "result" && path[0] === "count" && value.t === "list" && value.items.length > 0;
}

export function screenExpectation(voice: Voice, fact: Fact, how: "get" | "find"): Doc {
  const { hasMatchers } = voice;
  const { path, value } = fact;
  const asked = String(path[0]);
  if (asked === "empty")
    return hasMatchers
      ? that(voice, "container", "toBeEmptyDOMElement")
      : that(voice, "container.firstChild", "toBeNull");
  const on = locatorIn(fact);
  if (value.t === "list") {
    const { length } = value.items;
    if (length > 1) return that(voice, query(voice, how, on, true), "toHaveLength", String(length));
    if (length === 1) return that(voice, query(voice, how, on), hasMatchers ? "toBeInTheDocument" : "toBeTruthy");
    return that(voice, query(voice, "query", on), hasMatchers ? "not.toBeInTheDocument" : "toBeNull");
  }
  const element = query(voice, "get", on);
  const isProperty = asked === "value" || value.t === "bool";
  if (hasMatchers && value.t === "bool") {
    const matchers = asked === "disabled" ? ["toBeEnabled", "toBeDisabled"] : ["not.toBeChecked", "toBeChecked"];
    return that(voice, element, matchers[Number(value.v)] ?? "");
  }
  // `toHaveValue` reads these as numbers.
  if (hasMatchers && asked === "value" && !/^(spinbutton|slider)$/.test(on.text))
    return that(voice, element, "toHaveValue", voice.spell(value));
  if (isProperty) return that(voice, element, "toHaveProperty", voice.text(asked), voice.spell(value));
  return hasMatchers
    ? that(voice, element, "toHaveAttribute", voice.text(asked), voice.spell(value))
    : that(voice, `${element}.getAttribute(${voice.text(asked)})`, "toBe", voice.spell(value));
}

export function callExpectations(voice: Voice, mock: string, { path, value }: Fact): Doc[] {
  if (path[0] === "length") return [that(voice, mock, "toHaveBeenCalledTimes", voice.spell(value))];
  if (path[0] !== "all" || value.t !== "list")
    return [that(voice, `${mock}.mock.calls[${path[0]}]?.[0]`, "toEqual", voice.spell(value))];
  const [only, second] = value.items;
  if (!only) return [that(voice, mock, "not.toHaveBeenCalled")];
  if (second || only.t !== "list") return [that(voice, `${mock}.mock.calls`, "toEqual", voice.spell(value))];
  return [
    that(voice, mock, "toHaveBeenCalledTimes", "1"),
    ...(only.items.length > 0 ? [that(voice, mock, "toHaveBeenCalledWith", ...only.items.map(voice.spell))] : []),
  ];
}
