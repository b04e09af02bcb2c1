import { type Rules, readingBy, type Symptom } from "../../model/failure.ts";
import type { Problem } from "../../model/run.ts";
import { clip } from "../../model/text.ts";
import { complaintIn, PLACED } from "./failure.ts";

const MAX_HEADLINE = 500;

const PANICS: Rules = [
  [/nil pointer dereference/, () => ({ category: "null_access", nothing: "nil" })],
  [
    /assignment to entry in nil map/,
    () => ({
      category: "null_access",
      nothing: "nil",
      hint: "Create the map with `make` before this line writes to it.",
    }),
  ],
  [/(?:index|slice bounds) out of range/, () => ({ category: "index_out_of_range" })],
  [/integer divide by zero|^(?:invalid operation: )?division by zero/, () => ({ category: "division_by_zero" })],
  [
    /interface conversion: /,
    () => ({ category: "type_mismatch", hint: "Assert the type that the value has, or check it: `v, ok := x.(T)`." }),
  ],
  [/test timed out after|all goroutines are asleep/, () => ({ category: "timeout" })],
];

const COMPILER: Rules = [
  [
    /^undefined: (?:\w+\.)?(\S+)(?: \(but have (\w+))?/,
    (subject, meant) => ({ category: "undefined_name", subject, meant }),
  ],
  [
    / undefined \(type \*?(.*) has no field or method (\w+)(?:, but does have (?:field |method )?(\w+))?/,
    (holder, subject, meant) => ({ category: "undefined_name", subject, meant, holder }),
  ],
  [
    /^unknown field (\w+) in struct literal of type ([\w.]+)(?:, but does have (\w+))?/,
    (subject, holder, meant) => ({ category: "undefined_name", subject, meant, holder }),
  ],
  [
    / format (%\S+) has arg (.+) of wrong type (.+)/,
    (verb, value, type) => ({
      category: "type_mismatch",
      hint: `Format \`${value}\` with a verb for \`${type}\`, such as \`%v\`, in place of \`${verb}\`.`,
    }),
  ],
  [
    /^(?:no required module provides package|cannot find package|missing go\.sum entry for module providing package) "?([^\s;"]+)/,
    (subject) => ({ category: "missing_module", subject, hint: `Correct the import, or run \`go get ${subject}\`.` }),
  ],
  [/^package (\S+) is not in (?:std|GOROOT)/, (subject) => ({ category: "missing_module", subject })],
  [
    /^cannot use (.+?) \(.* as (.+?) value in /,
    (value, type) => ({
      category: "type_mismatch",
      hint: `Give a value of type \`${type}\` in place of \`${value}\`.`,
    }),
  ],
  [
    /mismatched types|^cannot (?:use|convert) |^(?:not enough|too many) (?:arguments|return values)|^assignment mismatch| of wrong type /,
    () => ({ category: "type_mismatch" }),
  ],
  [
    /^declared and not used: (\w+)|^(.+) imported (?:as \w+ )?and not used/,
    (name, path) => ({ category: "syntax_error", hint: `Use \`${name ?? path}\`, or remove it.` }),
  ],
  [/^syntax error|^expected .*, found |^missing ',' /, () => ({ category: "syntax_error" })],
];

export function diagnose({ message, received }: Problem): Symptom {
  const lines = message.split("\n").map((line) => clip(line.trim(), MAX_HEADLINE));
  const panic = lines.find((line) => /^(?:panic|fatal error): /.test(line));
  if (panic) {
    const headline = panic.replace(/^panic: | \[recovered.*/g, "");
    return { headline, ...(readingBy(PANICS, headline) ?? { category: "thrown_error" }) };
  }
  const at = complaintIn(lines);
  const said = lines[Math.max(0, at)]?.replace(PLACED, "") ?? "";
  const headline = said || (lines.find((line) => line.startsWith("Error:"))?.replace(/^Error:\s*/, "") ?? "");
  const isCompilers = PLACED.exec(lines[at] ?? "")?.[3] !== undefined;
  const known = isCompilers || received === undefined ? readingBy([...COMPILER, ...PANICS], headline) : undefined;
  if (known) return { headline, ...known };
  if (isCompilers || (at < 0 && received === undefined)) return { headline, category: "unknown" };
  const missedError = /(?:expected|want(?:ed)?) (?:an )?err(?:or)?\b.*\b(?:nil|none)|error is expected but got nil/i;
  return { headline, category: "expectation_mismatch", isSpaced: true, missedError: missedError.test(headline) };
}
