import { type Rules, readingBy, type Symptom } from "../../model/failure.ts";
import type { Problem } from "../../model/run.ts";

const MAX_HEADLINE = 600;
const THROWN = /^(?:[\w$]+\.)*[\w$]*(?:Exception|Error|Failure|Throwable)(?::|$| at )/;
const COMPILED = /\.(?:java|kt):/;
const ASSERTION =
  /^(?:[\w.]+\.)?(?:Assertion\w*Error|ComparisonFailure|MultipleFailuresError|\w*Assert\w*)\b|^[Ee]xpected\b/;

/** By the JVM's, javac's and the assertion libraries' own words. */
const RULES: Rules = [
  [
    /to be thrown, but nothing was thrown|Expected exception: |Expecting code to raise a throwable/,
    () => ({ category: "expectation_mismatch", missedError: true }),
  ],
  [
    /^\S*(?:Timeout|TimedOut)Exception\b|execution (?:timed out after|exceeded timeout)/,
    () => ({ category: "timeout" }),
  ],
  [ASSERTION, () => ({ category: "expectation_mismatch" })],
  [
    /^\S*NullPointer(?:Exception)?\b(?:.*?Cannot (?:invoke "[^"(]*?(\w+)\(|(?:read|assign) field "(\w+)"|read the array (length)))?/,
    (...names) => ({ category: "null_access", nothing: "null", subject: names.find(Boolean) }),
  ],
  [/^\S*IndexOutOfBounds/, () => ({ category: "index_out_of_range" })],
  [/^\S*Arithmetic(?:Exception)?\b.*(?:by zero|Division undefined)/, () => ({ category: "division_by_zero" })],
  [/cannot find symbol(?: symbol ?: \w+ ([\w$]+))?/, (subject) => ({ category: "undefined_name", subject })],
  [/Unresolved reference:? '?(\w+)/, (subject) => ({ category: "undefined_name", subject })],
  [/package ([\w.]+) does not exist/, (subject) => missing(subject)],
  [/^\S*(?:ClassNotFoundException|NoClassDefFoundError): ([\w./$]+)$/, (subject) => missing(subject)],
  [
    /incompatible types: (?:possible lossy conversion from (\S+)|(\S+) cannot be converted) to (\S+)/,
    (wider, other, wanted) => ({
      category: "type_mismatch",
      hint: `Convert the \`${wider ?? other}\` to \`${wanted}\`, or change the declared type.`,
    }),
  ],
  [
    /^\S*ClassCast|incompatible types|bad operand type|cannot be applied to|no suitable (?:method|constructor)/,
    () => ({ category: "type_mismatch" }),
  ],
  [
    /\.java:.*(?:['>] expected|, or \w+ expected|illegal start of|reached end of file|not a statement|unclosed \w+)/,
    () => ({ category: "syntax_error" }),
  ],
  [
    /^\S*StackOverflow/,
    () => ({ category: "thrown_error", hint: "The recursion never ends: check its base case against these inputs." }),
  ],
];

export function diagnose({ message, expected, received }: Problem): Symptom {
  const lines = message
    .replace(/cannot find symbol\n\s*/, "cannot find symbol ")
    .split("\n", 400)
    .map((line) => line.trim().replace(/\s+/g, " ").slice(0, MAX_HEADLINE))
    .filter((line) => line !== "" && !line.startsWith("at "));
  // A class's own failure comes after the class's name.
  const titled = lines[0]?.replace(/^[\w.$ ]+: (?=[a-z]\w*\.[\w.]+(?:Exception|Error))/, "");
  const stated = lines.find((line) => THROWN.test(line) || COMPILED.test(line)) ?? titled ?? "";
  // The place is that of the last cause, so the class must be too.
  const cause = lines.findLast((line) => line.startsWith("Caused by: "))?.slice("Caused by: ".length);
  const headline = cause ?? stated;
  // AssertJ says what it expected on the line below the exception's name.
  const ruled = readingBy(
    RULES,
    headline.endsWith(":") ? `${headline} ${lines[lines.indexOf(headline) + 1]}` : headline,
  );
  if (ruled?.category === "expectation_mismatch" && /^-?(?:Infinity|NaN)$/.test(received ?? "")) {
    return { headline, ...ruled, disguises: ["division_by_zero"] };
  }
  const holder = lines
    .map((line) => /^location ?: .*?(?:of type|class|interface) (?:[a-z]\w*\.)*(\w+)/.exec(line)?.[1])
    .find(Boolean);
  if (ruled) return { headline, holder, ...ruled };
  if (expected !== undefined || received !== undefined) return { headline, category: "expectation_mismatch" };
  return { headline, category: THROWN.test(headline) ? "thrown_error" : "unknown" };
}

function missing(subject: string): Omit<Symptom, "headline"> {
  const hint = `Add the dependency that holds \`${subject}\` to the build, or correct the name.`;
  return { category: "missing_module", subject, hint };
}
