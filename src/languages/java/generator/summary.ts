import type { Value } from "../../../model/value.ts";
import type { Catalogue } from "./catalogue.ts";
import { quote } from "./literals.ts";
import { ADD, THEN } from "./shapes.ts";
import { memberOf, type Seen } from "./spell.ts";
import { OPTIONAL, shortName, simpleName } from "./types.ts";

/** A value in a few words, where its type is not at hand: for a test's name, or a report. */
export function summary(value: Seen, catalogue: Catalogue): string {
  const all = (values: readonly Value[]): string[] => values.map((part) => summary(part, catalogue));
  switch (value.t) {
    case "str":
      return quote(value.v, value.as === "char" ? "'" : '"');
    case "list":
      return `[${all(value.items).join(", ")}]`;
    case "map":
      return `{${value.entries.map((entry) => all(entry).join("=")).join(", ")}}`;
    case "record":
      return `{${value.fields.map(([name, field]) => `${name}: ${summary(field, catalogue)}`).join(", ")}}`;
    case "native":
      return value.type === "java.lang.Class"
        ? `${simpleName(value.v)}.class`
        : value.v || `a ${simpleName(value.type)}`;
    case "variant": {
      const [first, calls] = value.items;
      const items = all(value.items);
      if (value.name === THEN)
        return [items[0], ...(calls?.t === "list" ? calls.items : []).map((call) => chained(call, catalogue))].join(
          ".",
        );
      const member = memberOf(value, catalogue);
      if (!member)
        return value.type === OPTIONAL ? `Optional.${value.name}(${items})` : first ? `${items}` : value.name;
      if (member.kind === "method") return `${items[0]}.${member.name}()`;
      const head =
        member.kind === "static" ? `${shortName(member.owner)}.${member.name}` : `new ${shortName(member.owner)}`;
      return `${head}(${items.join(", ")})`;
    }
    case "callback":
      return "a lambda";
    case "unit":
      return "normally";
    case "ref":
      return "…";
    default:
      return "v" in value ? String(value.v) : "null";
  }
}

function chained(call: Value, catalogue: Catalogue): string {
  if (call.t !== "variant") return "";
  const [getter, item] = call.name === ADD ? call.items : [];
  if (getter && item) return `${chained(getter, catalogue)}.add(${summary(item, catalogue)})`;
  return `${memberOf(call, catalogue)?.name}(${call.items.map((item) => summary(item, catalogue)).join(", ")})`;
}
