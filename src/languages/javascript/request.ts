// How a route's arguments make a request, on which the probe and the printer must agree.

import type { Value } from "../../model/value.ts";
import type { Route } from "./probe/manifest.ts";

export type Request = { url: string } & Partial<Record<"headers" | "body" | "context" | "error", Value>>;

export function requestOf({ path, parts }: Route, args: readonly Value[]): Request {
  const part = (name: string): Value | undefined => args[parts.indexOf(name)];
  const texts = (name: string): [string, string][] => {
    const value = part(name);
    return value?.t === "record" ? value.fields.map(([key, field]) => [key, "v" in field ? String(field.v) : ""]) : [];
  };
  const filled = (name: string): Value | undefined => (texts(name).length > 0 ? part(name) : undefined);
  const inPath = new Map(texts("params"));
  const query = String(new URLSearchParams(texts("query")));
  const url =
    path.replace(/:(\w+)\??/g, (_, name) => encodeURIComponent(inPath.get(name) ?? "")) + (query && `?${query}`);
  return { url, headers: filled("headers"), body: part("body"), context: filled("context"), error: part("error") };
}
