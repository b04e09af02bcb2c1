import { type Rules, readingBy, type Symptom } from "../../model/failure.ts";
import type { Problem } from "../../model/run.ts";
import { readFailure } from "./failure.ts";

const MAX_HEADLINE = 500;
const EXCEPTION = /^(?:[\w.<>]+\.)?(?:[A-Z]\w*(?:Error|Exception|Exit|Warning)|Exception|StopIteration|Failed)(?::|$)/;
const QUALIFIED = /^(?:[a-z_]\w*\.)+[A-Z]\w*(?::|$)/;
const ASSERTION = /^(?:AssertionError\b|assert )/;

/** By the interpreter's and pytest's own words. */
const RULES: Rules = [
  [/^Failed: DID NOT (?:RAISE|WARN)|^AssertionError: \w+ not raised/, () => mismatch({ missedError: true })],
  [
    /^(?:AssertionError: )?assert <coroutine object/,
    () => mismatch({ hint: "The value is a coroutine: `await` the call." }),
  ],
  [ASSERTION, () => mismatch()],
  [/^\[XPASS\(strict\)\]/, () => mismatch({ hint: "The test passes now: remove its xfail mark." })],
  [/^AttributeError: 'NoneType' object has no attribute '(\w+)'/, (subject) => none(subject)],
  [/^TypeError: .*'NoneType'|^TypeError: .*\bNoneType (?:object|found)|^TypeError: .* not "?NoneType/, () => none()],
  [/^IndexError\b/, () => ({ category: "index_out_of_range" })],
  [/^KeyError: (.*)/, (subject) => ({ category: "index_out_of_range", subject, missingKey: true })],
  [/^(?:ZeroDivisionError|decimal\.Division(?:ByZero|Undefined))\b/, () => ({ category: "division_by_zero" })],
  [/^NameError: (?:global )?name '(\w+)'/, (subject) => ({ category: "undefined_name", subject })],
  [
    /^UnboundLocalError: .*? variable '(\w+)'/,
    (subject) => ({
      category: "undefined_name",
      subject,
      hint: `Assign \`${subject}\` on every path before this line, or declare it \`global\` or \`nonlocal\`.`,
    }),
  ],
  [
    /^ImportError: cannot import name '(\w+)' from partially initialized/,
    (subject) => ({ category: "undefined_name", subject, hint: "The modules import each other: break the cycle." }),
  ],
  [/^ImportError: cannot import name '(\w+)'/, (subject) => ({ category: "undefined_name", subject })],
  [
    /^fixture '(\w+)' not found/,
    (subject) => ({
      category: "undefined_name",
      subject,
      hint: `Define the fixture \`${subject}\` in this file or a conftest.py, or install the plug-in that has it.`,
    }),
  ],
  [/No module named '?([\w.]+)/, (subject) => ({ category: "missing_module", subject })],
  [/^AttributeError: .* has no attribute '(\w+)'/, (subject) => ({ category: "type_mismatch", subject })],
  [/^TypeError\b/, () => ({ category: "type_mismatch" })],
  [/^(?:Syntax|Indentation|Tab)Error\b/, () => ({ category: "syntax_error" })],
  [/^Failed: Timeout|^(?:[\w.]+\.)?Timeout(?:Error|Expired)\b/, () => ({ category: "timeout" })],
  [
    /^RecursionError\b/,
    () => ({ category: "thrown_error", hint: "The recursion never ends: check its base case against these inputs." }),
  ],
];

export function diagnose({ message, expected, received }: Problem): Symptom {
  const lines = (readFailure(message).brief ?? message)
    .split("\n", 60)
    .map((line) =>
      line
        .replace(/^E {3}/, "")
        .trim()
        .slice(0, MAX_HEADLINE),
    )
    .filter(Boolean);
  const isRaised = (line: string): boolean => EXCEPTION.test(line) || QUALIFIED.test(line);
  // The page that pytest prints for a failed import opens with a line that names no cause.
  const headline = lines.find((line) => isRaised(line) || readingBy(RULES, line)) ?? lines[0] ?? "";
  const ruled = readingBy(RULES, headline);
  if (ruled) return { headline, meant: /Did you mean: '([\w.]+)'\?/.exec(headline)?.[1], ...ruled };
  if (expected !== undefined || received !== undefined) return { headline, ...mismatch() };
  return { headline, category: isRaised(headline) || /^[A-Z]\w*: /.test(headline) ? "thrown_error" : "unknown" };
}

function mismatch(more: Partial<Symptom> = {}): Omit<Symptom, "headline"> {
  return { category: "expectation_mismatch", ...more };
}

function none(subject?: string): Omit<Symptom, "headline"> {
  return { category: "null_access", nothing: "None", subject };
}
