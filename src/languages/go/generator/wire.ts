import type { Value } from "../../../model/value.ts";

/** A parameter of a route, as Gin or a ServeMux has it. */
export const PLACEHOLDER = /[:*](\w+)|\{(\w*)[^{}]*\}/g;

/** The text that a part of a request is sent as, or undefined for any other value. harness/application.go agrees. */
export function wireText(value: Value | undefined): string | undefined {
  if (value?.t !== "variant" || value.type !== "string") return undefined;
  const [first, params, query] = value.items;
  if (value.name === "json") return first && jsonText(first);
  if (value.name === "form") return pairs(first);
  if (value.name !== "target") return undefined;
  const given = new Map(textsOf(params));
  const route = first?.t === "str" ? first.v : "/";
  const path = route.replace(PLACEHOLDER, (_, gin?: string, mux?: string) => given.get(gin ?? mux ?? "") ?? "");
  return `${path}?${pairs(query)}`.replace(/\?$/, "");
}

function textsOf(value: Value | undefined): [string, string][] {
  return value?.t === "record" ? value.fields.map(([name, inner]) => [name, inner.t === "str" ? inner.v : ""]) : [];
}

function pairs(value: Value | undefined): string {
  return textsOf(value)
    .map((pair) => pair.join("="))
    .join("&");
}

function jsonText(value: Value): string {
  if (value.t === "record")
    return `{${value.fields.map(([name, inner]) => `${JSON.stringify(name)}:${jsonText(inner)}`).join(",")}}`;
  if (value.t === "list") return `[${value.items.map(jsonText).join(",")}]`;
  return value.t === "int" || value.t === "float" ? value.v : JSON.stringify("v" in value ? value.v : null);
}
