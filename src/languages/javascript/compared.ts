import type { FailureReading } from "../../model/failure.ts";

type Compared = Pick<FailureReading, "expected" | "received">;

/** The heading of a diff, and the sign that marks the expected side under it. */
const DIFF_HEADINGS: readonly [RegExp, "+" | "-"][] = [
  [/^\+ Received(?: +\+ \d+)?$/, "-"],
  [/^\+ expected - actual$/, "+"],
  [/^\+ actual - expected/, "-"],
];
const DIFF_END = /^\s*(?:at |❯ |(?:> *)?\d+ ?\|)/;

/** The two sides of a failed assertion, as Jest, Vitest, Mocha, Chai and node:assert print them. */
export function comparedValues(lines: readonly string[]): Compared {
  return labelled(lines) ?? diffed(lines) ?? inline(lines) ?? {};
}

function labelled(lines: readonly string[]): Compared | undefined {
  const valueAfter = (label: RegExp): string | undefined => {
    const at = lines.findIndex((line) => label.test(line));
    return at < 0 ? undefined : lines[at]?.replace(label, "").trim() || lines[at + 1]?.trim();
  };
  const expected = valueAfter(/^\s*Expected(?! values)(?: [a-z ]{1,40})?:(?= |$)/);
  const received = valueAfter(/^\s*Received(?: [a-z ]{1,40})?:(?= |$)/);
  return received === undefined ? undefined : { expected, received };
}

function diffed(lines: readonly string[]): Compared | undefined {
  for (const [heading, sign] of DIFF_HEADINGS) {
    const at = lines.findIndex((line) => heading.test(line.trim()));
    if (at < 0) continue;
    const indent = lines[at]?.indexOf("+") ?? 0;
    const after = lines.slice(at + 1);
    const end = after.findIndex((line) => DIFF_END.test(line));
    const body = after
      .slice(0, end < 0 ? undefined : end)
      .map((line) => line.slice(indent))
      .filter((line) => /^[-+ ]/.test(line) && !/^\s*\^?$/.test(line));
    // Mocha puts no space after the sign.
    const side = (other: string): string =>
      body.flatMap((line) => (line.startsWith(other) ? [] : line.slice(sign === "+" ? 1 : 2))).join("\n");
    return { expected: side(sign === "+" ? "-" : "+"), received: side(sign) };
  }
  return undefined;
}

function inline(lines: readonly string[]): Compared | undefined {
  const short = lines.slice(0, 4).filter((line) => line.length < 500);
  const pattern = short[0]?.includes("strictly equal")
    ? /^\s*(.+?) !== (.+)$/
    : /\bexpected (.+?) to (?:be(?= [^a-z]| true| false| null| undefined)|(?:deeply |strictly )?equal) (.+?)(?: \/\/ Object\.is equality)?$/;
  const [, received, expected] = short.map((line) => pattern.exec(line)).find(Boolean) ?? [];
  return received === undefined ? undefined : { expected, received };
}
