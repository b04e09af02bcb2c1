import type { Value } from "../../../model/value.ts";
import type { Description } from "./description.ts";
import { plain } from "./names.ts";
import { quote, type Scope, spell } from "./spell.ts";
import { wireText } from "./wire.ts";

const STAND_INS: Record<string, string> = {
  buffer: "&out",
  "failing-reader": "a failing reader",
  "failing-writer": "a failing writer",
  background: "ctx",
  cancelled: "a cancelled context",
  empty: "ch",
  zone: "UTC+2",
};

/** A value in a few words, where its type is not at hand: for a test's name, or a report. */
export function summary(value: Value, description: Description): string {
  const inner = (part: Value): string => summary(part, description);
  const scope: Scope = { description, step: () => "…", declare: (name) => name, record: () => {} };
  switch (value.t) {
    case "str":
      return quote(value.v).startsWith("`") ? `'${value.v}'` : quote(value.v);
    case "list":
      return `[${value.items.map(inner).join(" ")}]`;
    case "map":
      return `{${value.entries.map((entry) => entry.map(inner).join(": ")).join(", ")}}`;
    case "record":
      return `${description.types[value.type ?? ""]?.name ?? ""}{${value.fields.map(([name, field]) => `${name}: ${inner(field)}`).join(", ")}}`;
    case "native":
    case "float":
      return value.v;
    case "variant": {
      const [first] = value.items;
      const sent = wireText(value);
      if (sent !== undefined) return `'${sent}'`;
      if (value.name === "fails-once") return "a func that fails once";
      if (description.types[value.type]?.kind === "func") return "a func";
      if (value.name === "as" && ["int", "float"].includes(description.types[value.type]?.kind ?? ""))
        return plain(description, spell(value, value.type, scope));
      if (first && value.name !== "room") return inner(first);
      return STAND_INS[value.name] ?? plain(description, spell(value, value.type, scope));
    }
    default:
      return spell(value, "", scope);
  }
}
