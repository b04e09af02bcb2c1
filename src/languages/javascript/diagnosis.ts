import type { Symptom } from "../../model/failure.ts";
import type { Problem } from "../../model/run.ts";

type Reading = Omit<Symptom, "headline">;

const MAX_HEADLINE = 500;
const ERROR_NAME = /^(?:Uncaught )?[\w.]*(?:Error|Exception)\b(?: \[\w+\])?(?::\s*|$)/;
const ASSERTION =
  /^(?:AssertionError|(?:Error: )?expect[(.]|expected |Expected (?:values|"actual")|assert[.(]|Missing expected|The (?:expression|input) |Snapshot )/;
const NO_ERROR =
  /did not throw|Missing expected (?:exception|rejection)|to throw(?: an error| \w+)?$|promise resolved .{0,200}instead of reject/m;
const MEANT = /Did you mean (?:to (?:write|import) |the (?:instance|static) member )?['"](.+?)['"]\?/;

/** By V8's, TypeScript's and the runners' own words. The first that fits decides. */
const RULES: readonly [RegExp, (...groups: string[]) => Reading][] = [
  [/^Cannot (?:read|set) properties of (null|undefined)(?: \(\w+ '(.*)'\))?/, (nothing, key) => absent(nothing, key)],
  [/^Cannot (?:read|set) property '(.*)' of (null|undefined)/, (key, nothing) => absent(nothing, key)],
  [/^Cannot destructure property '(.*?)' of .* as it is (null|undefined)/, (key, nothing) => absent(nothing, key)],
  [/^Cannot convert undefined or null to object/, () => absent("null or undefined")],
  [/^(?:object )?(null|undefined) is not iterable/, (nothing) => absent(nothing)],
  [/^Division by zero/, () => ({ category: "division_by_zero" })],
  [/^(\S+) is not defined/, (subject) => ({ category: "undefined_name", subject, hint: globalHint(subject) })],
  [
    /\bTS\d+: (?:Cannot find name|.*? has no exported member(?: named)?|Property(?= '.*?' does not exist)|Object literal may only specify known properties, \w+) '(.*?)'/,
    (subject) => ({ category: "undefined_name", subject }),
  ],
  [/\bTS283[45]: .*Did you mean '(.*)\.[cm]?js'/, (subject) => ({ category: "missing_module", subject })],
  [
    /^Cannot access '(.*)' before initialization/,
    (subject) => ({
      category: "undefined_name",
      subject,
      hint: `Declare \`${subject}\` before this line runs; if it is imported, break the cycle of imports.`,
    }),
  ],
  [/(?:does not provide an export named|Named export) '(.*?)'/, (subject) => ({ category: "undefined_name", subject })],
  [
    /(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?([^'"]+?)(?:['"]| \(|$)/,
    (subject) => ({ category: "missing_module", subject }),
  ],
  [
    /^(?:thrown: "Exceeded timeout|Timeout of \d|(?:test|hook) timed out|Timeout - Async)/i,
    () => ({ category: "timeout" }),
  ],
  [
    /^Cannot use import statement outside a module/,
    () => ({
      category: "syntax_error",
      hint: 'An ES module was loaded as CommonJS: set "type": "module" in package.json, or have the runner transform it.',
    }),
  ],
  [
    /^(?:Jest encountered an unexpected token|Transform failed|Parse failure|Failed to parse source)|\bTS1\d{3}:/,
    () => ({ category: "syntax_error" }),
  ],
  [
    /^(.+?) is not (?:a function|a constructor|(?:async )?iterable)/,
    (subject) => ({ category: "type_mismatch", subject: subject.replace(/^\(0 ?, (.*)\)$/, "$1") }),
  ],
  [
    /^The "(.*?)" (?:argument|property) must be|^Cannot (?:mix BigInt|convert)|\bTS2\d{3}:/,
    () => ({ category: "type_mismatch" }),
  ],
  [
    /^(?:Invalid array length|Offset is outside the bounds|Index out of range)/,
    () => ({ category: "index_out_of_range" }),
  ],
  [
    /^Maximum call stack size/,
    () => ({ category: "thrown_error", hint: "The recursion never ends: check its base case against these inputs." }),
  ],
];

export function diagnose({ message, expected, received }: Problem): Symptom {
  const lines = message
    .split("\n", 60)
    .map((line) => line.trim().slice(0, MAX_HEADLINE))
    .filter((line) => line !== "" && !line.startsWith("at "));
  const stated = (line: string): boolean =>
    ERROR_NAME.test(line) || ASSERTION.test(line) || ruleFor(line) !== undefined;
  const headline = lines.find(stated) ?? lines[0] ?? "";
  // An assertion may quote any error's words, so it comes first.
  const ruled = ASSERTION.test(headline) ? undefined : ruleFor(headline);
  if (ruled)
    return {
      headline,
      meant: MEANT.exec(ruled.category === "missing_module" ? lines.join("\n") : headline)?.[1],
      ...ruled,
    };
  if (ASSERTION.test(headline) || expected !== undefined || received !== undefined) {
    return { headline, ...assertion(lines.join("\n"), expected, received) };
  }
  // JSON.parse and RegExp raise SyntaxError about their data, in a file that is sound.
  if (/^SyntaxError\b/.test(headline) && !/JSON|regular expression|BigInt/.test(headline)) {
    return { headline, category: "syntax_error" };
  }
  if (/^TypeError\b/.test(headline)) return { headline, category: "type_mismatch" };
  return {
    headline,
    category: ERROR_NAME.test(headline) || headline.startsWith("thrown:") ? "thrown_error" : "unknown",
  };
}

function ruleFor(line: string): Reading | undefined {
  const words = line.replace(ERROR_NAME, "");
  for (const [pattern, read] of RULES) {
    const match = pattern.exec(words);
    if (match) return read(...match.slice(1));
  }
  return undefined;
}

/** Reading past a list's end gives undefined, and only the next step fails. */
function absent(nothing: string, subject?: string): Reading {
  return {
    category: "null_access",
    nothing,
    subject,
    disguises: nothing === "undefined" ? ["index_out_of_range"] : [],
  };
}

function assertion(text: string, expected: string | undefined, received = ""): Reading {
  const category = "expectation_mismatch";
  if (NO_ERROR.test(text)) return { category, missedError: true };
  if (/^Promise\b/.test(received)) return { category, hint: "The value is a promise: `await` the call." };
  const isNew = (pattern: RegExp): boolean => pattern.test(received) && !pattern.test(expected ?? "");
  if (isNew(/\bInfinity\b/)) return { category, disguises: ["division_by_zero"] };
  if (isNew(/\bNaN\b/)) return { category, disguises: ["division_by_zero", "index_out_of_range"] };
  return { category, disguises: isNew(/\bundefined\b/) ? ["index_out_of_range"] : [] };
}

function globalHint(name: string): string | undefined {
  if (/^(?:describe|it|test|expect|vi|jest|(?:before|after)(?:Each|All)?)$/.test(name)) {
    return `Import \`${name}\` from the test runner: it is not a global in this run.`;
  }
  if (/^(?:require|module|exports|__dirname|__filename)$/.test(name)) {
    return `\`${name}\` does not exist in an ES module: use import, export or import.meta, or name the file .cjs.`;
  }
  return /^(?:window|document|localStorage|navigator)$/.test(name)
    ? `\`${name}\` is a browser's global: run this test in a DOM environment such as jsdom.`
    : undefined;
}
