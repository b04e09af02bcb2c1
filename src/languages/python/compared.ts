import type { FailureReading } from "../../model/failure.ts";

type Compared = Pick<FailureReading, "expected" | "received">;

const CONSTANT = /^(?:[-\d"'[{]|[bf]["']|(?:None|True|False)\b|expect|want)/i;

/** The two sides of a failed comparison, from what the exception says and the line of source that raised it. */
export function comparedValues(said: readonly string[], source: string): Compared {
  const stated = said.map((line) => /^(?:AssertionError: )?assert (.+)/.exec(line)?.[1]).find(Boolean);
  if (stated) {
    const sides = splitAt(stated, " == ") ?? splitAt(stated, " is ");
    if (!sides || sides[1].startsWith("not ")) return {};
    return ordered(sides, splitAt(source.replace(/^assert /, ""), " == "));
  }
  const unequal = /^AssertionError: (?:\w+ differ: )?(.+)/.exec(said[0] ?? "")?.[1];
  const sides = unequal ? splitAt(unequal, " != ") : undefined;
  if (!sides) return mockCall(said) ?? docTest(said) ?? {};
  const second = splitAt(sides[1], " : ")?.[0] ?? sides[1];
  return ordered([sides[0], second.replace(/ within \S+ (?:places|delta).*/, "")], argumentsIn(source));
}

/** Python's custom is to put the expected value second. A constant that stands first against no other shows otherwise. */
function ordered([first, second]: [string, string], written: [string, string] | undefined): Compared {
  const isReversed = written !== undefined && CONSTANT.test(written[0]) && !CONSTANT.test(written[1]);
  return isReversed ? { expected: first, received: second } : { expected: second, received: first };
}

function argumentsIn(source: string): [string, string] | undefined {
  return splitAt(source.slice(source.indexOf("(") + 1), ", ");
}

function mockCall(said: readonly string[]): Compared | undefined {
  const after = (label: RegExp): string | undefined => said.find((line) => label.test(line))?.replace(label, "");
  const [expected, received] = [after(/^\s*Expected: /), after(/^\s*Actual: /)];
  return expected && received ? { expected, received } : undefined;
}

function docTest(said: readonly string[]): Compared | undefined {
  const [expected, got] = [said.indexOf("Expected:"), said.indexOf("Got:")];
  if (expected < 0 || got < expected) return undefined;
  const block = (lines: readonly string[]): string => lines.map((line) => line.trim()).join("\n");
  return { expected: block(said.slice(expected + 1, got)), received: block(said.slice(got + 1)) };
}

/** The text on each side of the first separator that is outside quotes and brackets. */
function splitAt(text: string, separator: string): [string, string] | undefined {
  let depth = 0;
  let quote = "";
  for (let at = 0; at < text.length; at++) {
    const character = text[at] as string;
    if (quote) {
      if (character === "\\") at++;
      else if (character === quote) quote = "";
    } else if (depth === 0 && text.startsWith(separator, at)) {
      return [text.slice(0, at), text.slice(at + separator.length)];
    } else if (character === '"' || character === "'") quote = character;
    else if ("([{".includes(character)) depth++;
    else if (")]}".includes(character)) depth--;
  }
  // pytest shortens a long value in the middle, which may take a quote or a bracket with it.
  const pieces = text.includes("...") ? text.split(separator) : [];
  return pieces.length === 2 ? (pieces as [string, string]) : undefined;
}
