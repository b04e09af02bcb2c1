import { type FieldShape, type Shape, str } from "../../../../model/value.ts";
import type { Description, Marks } from "../description.ts";
import { containerFor, NATIVES } from "../library.ts";
import { union } from "../shapes.ts";
import { argOf, isArray, OPTIONAL, rawOf, STRING, unboxed } from "../types.ts";

const DEEPEST = 2;
const REQUIRED = ["NotNull", "NotBlank", "NotEmpty"];
const FUTURE = "2999-01-01";
const text = (content: string): Shape => ({ k: "const", value: str(content) });

/** A value that travels as one word, within its validation annotations. */
export function wordOf(type: string, name: string, marks: Marks, { types }: Description): Shape | undefined {
  const plain = unboxed(rawOf(type) === OPTIONAL ? argOf(type) : type);
  if (plain === STRING) return textOf(name, marks);
  if (plain === "boolean") return { k: "bool" };
  if (/^(?:int|long|short|java\.math\.BigInteger)$/.test(plain)) return wholeOf(marks);
  if (/^(?:double|float|java\.math\.BigDecimal)$/.test(plain)) return { k: "float" };
  const info = types[plain];
  const samples = info?.isEnum ? info.constants : /^java\.time\.|\.UUID$/.test(plain) ? NATIVES[plain]?.samples : [];
  const isAhead = marks.Future ?? marks.FutureOrPresent;
  return union(
    (samples ?? []).slice(0, 8).map((sample) => [1, text(isAhead ? sample.replace(/^\d+-\d+-\d+/, FUTURE) : sample)]),
  );
}

function textOf(name: string, marks: Marks): Shape {
  if (marks.Email) return text("ada@example.com");
  const sample = sampleOf(marks.Pattern?.regexp?.[0]);
  const least = Number((marks.Size ?? marks.Length)?.min?.[0] ?? 0);
  return sample ? text(sample) : least > 3 ? text("a".repeat(least)) : { k: "str", name };
}

function wholeOf(marks: Marks): Shape {
  const min = marks.Min?.value?.[0] ?? (marks.Positive ? "1" : marks.PositiveOrZero ? "0" : "-32768");
  return { k: "int", min, max: marks.Max?.value?.[0] ?? String(Math.max(Number(min), 0) + 32767) };
}

/** A text for a pattern that is a row of characters and classes with counts, as most in validation are. */
function sampleOf(pattern: string | undefined): string | undefined {
  if (!pattern) return undefined;
  try {
    const atoms = pattern.replace(/^\^|\$$/g, "").matchAll(/(\[[^\]]*\]|\\.|[^()])(?:\{(\d+)[,\d]*\}|([?*+]))?/g);
    const pieces = [...atoms].map(([, atom = "", times = "1", sign]) => {
      const one = [..."1aA-_ .@", atom.at(-1) ?? "", atom.charAt(1)].find((character) =>
        new RegExp(atom).test(character),
      );
      return (one ?? "").repeat(sign === "?" ? 0 : Number(times));
    });
    const sample = pieces.join("");
    return new RegExp(`^(?:${pattern})$`).test(sample) ? sample : undefined;
  } catch {
    // Java's patterns have syntax that ours lack.
    return undefined;
  }
}

/** The fields of a form, which are single words. */
export function formOf(type: string, description: Description): FieldShape[] {
  return (description.types[type]?.fields ?? []).flatMap(({ name, type: held, marks }) => {
    const shape = marks.Id ? undefined : wordOf(held, name, marks, description);
    return shape ? { name, shape, optional: !isRequired(marks) } : [];
  });
}

export function jsonOf(
  type: string,
  name: string,
  marks: Marks,
  description: Description,
  depth = 0,
): Shape | undefined {
  const word = wordOf(type, name, marks, description);
  if (word || depth > DEEPEST) return word;
  const container = containerFor(type);
  if (container?.endsWith("Map"))
    return { k: "record", fields: [{ name: "name", shape: { k: "str" }, optional: true }] };
  if (container || isArray(type)) {
    const of = jsonOf(argOf(type), name, {}, description, depth + 1);
    return of && { k: "list", of };
  }
  const fields = description.types[type]?.fields?.flatMap((field) => {
    const shape = field.marks.JsonIgnore
      ? undefined
      : jsonOf(field.type, field.name, field.marks, description, depth + 1);
    const optional = !isRequired(field.marks) && field.type.includes(".");
    return shape ? { name: field.marks.JsonProperty?.value?.[0] ?? field.name, shape, optional } : [];
  });
  return fields && (depth === 0 ? mostlyValid(fields) : { k: "record", fields });
}

/** Sometimes without what validation asks for. */
export function mostlyValid(fields: FieldShape[]): Shape {
  const valid: Shape = { k: "record", fields };
  const partial: Shape = { k: "record", fields: fields.map((field) => ({ ...field, optional: true })) };
  return union([
    [4, valid],
    [1, partial],
  ]) as Shape;
}

function isRequired(marks: Marks): boolean {
  return REQUIRED.some((name) => marks[name]);
}
