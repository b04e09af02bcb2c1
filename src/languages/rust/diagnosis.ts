import { type Rules, readingBy, type Symptom } from "../../model/failure.ts";
import type { Problem } from "../../model/run.ts";
import { clip } from "../../model/text.ts";

const MAX_HEADLINE = 500;

const RULES: Rules = [
  [/^assertion /, () => ({ category: "expectation_mismatch" })],
  [/test did not panic as expected/, () => ({ category: "expectation_mismatch", missedError: true })],
  [
    /^called `Option::unwrap\(\)` on a `None` value/,
    () => ({ category: "null_access", nothing: "None", subject: "unwrap" }),
  ],
  [
    /^index out of bounds|^(?:range|byte|slice|\w+ byte) .*index .*out of (?:range|bounds)|^\w+ index \(is \d+\)/,
    () => ({ category: "index_out_of_range" }),
  ],
  [
    /^attempt to (?:divide by zero|calculate the remainder with a divisor of zero)/,
    () => ({ category: "division_by_zero" }),
  ],
  [
    /^attempt to (\w+) .*with overflow/,
    (verb) => ({
      category: "thrown_error",
      hint: `The type cannot hold the result: check the operands before you ${verb}, or use a checked or saturating operation.`,
    }),
  ],
  [/has overflowed its stack/, () => ({ category: "thrown_error", hint: "Look for a recursion with no end." })],
  [
    /^error\[E0432\]: unresolved import `(.+?)`|^error\[E0(?:433|463|583)\]: .*(?:crate|module) (?:for )?`(.+?)`/,
    (path, name) => ({ category: "missing_module", subject: path ?? name }),
  ],
  [
    /^error(?:\[E\d+\])?: (?:cannot find|no (?:method|field|function|variant|associated)|failed to resolve)[^`]*`(.+?)`/,
    (subject) => ({ category: "undefined_name", subject }),
  ],
  [/^error\[E0(?:308|277|061|369|604|605|606)\]/, () => ({ category: "type_mismatch" })],
  [
    /^error: (?:expected|unexpected|mismatched closing|this file contains an unclosed|unknown start of token)/,
    () => ({ category: "syntax_error" }),
  ],
];

export function diagnose({ message, received }: Problem): Symptom {
  const lines = message.split("\n").map((line) => clip(line.trim(), MAX_HEADLINE));
  const panic = lines.findIndex((line) => line.includes("panicked "));
  const quoted = /panicked at '(.*?)(?:', .*)?$/.exec(lines[panic] ?? "")?.[1];
  const stated = lines.find((line) => /^(?:error\b|Error: |note: test did not)|overflowed its stack/.test(line));
  const headline = quoted ?? (panic >= 0 ? lines[panic + 1] : stated) ?? lines.find(Boolean) ?? "";
  const known = readingBy(RULES, headline);
  if (known?.category === "type_mismatch") {
    const label = lines.map((line) => /\^ (expected .*, found .*)/.exec(line)?.[1]).find(Boolean);
    return { headline, ...known, hint: label && `Convert the value, or change the declared type: ${label}.` };
  }
  // Advice that rustc only words, and does not draw.
  const help = lines.map((line) => /^(?:= |\|[ ^|-]*)?help: (.*)/.exec(line)?.[1]).find(Boolean);
  if (help && headline.startsWith("error")) return { headline, category: "unknown", ...known, hint: `rustc: ${help}.` };
  if (known) return { headline, ...known };
  if (received !== undefined) return { headline, category: "expectation_mismatch" };
  return { headline, category: panic >= 0 || headline.startsWith("Error: ") ? "thrown_error" : "unknown" };
}
