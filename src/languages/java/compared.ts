import type { FailureReading } from "../../model/failure.ts";

type Compared = Pick<FailureReading, "expected" | "received">;

/** The words before, between and after the two values, in the order that they are tried. */
const WORDINGS: readonly [before: RegExp, between: RegExp, after: string][] = [
  // JUnit 5 and 4. Values that print alike get their class and hash first.
  [/[Ee]xpected(?: same)?: ?(?:[\w.$]+(?:@\w+)?)?</, /> (?:but was|was not): ?(?:[\w.$]+(?:@\w+)?)?</, ">"],
  [/expected \[/, /\] but found \[/, "]"],
  // AssertJ and Truth
  [/^ *expected ?: /m, /\n *but was ?: /, ""],
  // Hamcrest
  [/^ *Expected: (?:is )?/m, /\n *but: was /, ""],
];

/** The two sides of a failed assertion, from the lines of a trace that are not frames. */
export function comparedValues(said: readonly string[]): Compared {
  const text = said.join("\n").split(/^[ \t]*(?:Caused by|Suppressed): /m)[0] ?? "";
  for (const [before, between, after] of WORDINGS) {
    const start = before.exec(text);
    const rest = start ? text.slice(start.index + start[0].length) : "";
    const middle = between.exec(rest);
    if (!middle) continue;
    const tail = rest.slice(middle.index + middle[0].length);
    // A report may repeat the message, and assertAll lists several.
    const last = tail.split(/\n(?=[ \t]*(?:[a-z]\w*\.)+[A-Z]|.*expected: ?<)/)[0] ?? "";
    const sides = [
      rest.slice(0, middle.index),
      after && last.includes(after) ? last.slice(0, last.lastIndexOf(after)) : last.trim(),
    ];
    const [expected, received] = sides.map((side) => tidy(side, text));
    return { expected, received };
  }
  return {};
}

function tidy(side: string, text: string): string {
  // JUnit 4 brackets the part of a text that differs, and Hamcrest every value that is no text.
  if (text.includes("ComparisonFailure")) return side.replace(/^([^[]*)\[(.*)\]/s, "$1$2");
  return text.includes("but: was") ? side.replace(/^<(.*)>$/s, "$1") : side;
}
