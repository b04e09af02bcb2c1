import type { FailureReading } from "../../model/failure.ts";

type Compared = Pick<FailureReading, "expected" | "received">;

const WANT = String.raw`(?:want(?:ed|s)?|expect(?:ed|ing)?)\b`;
const GOT = String.raw`(?:got|actual(?:ly)?|have|received)\b`;
const JOIN = `[,;.]? (?:but |and )?`;
const LABEL = ` ?[:=]? +`;
const GOT_FIRST = new RegExp(String.raw`\b${GOT}${LABEL}(.+?)${JOIN}${WANT}${LABEL}(.+)$`, "i");
const WANT_FIRST = new RegExp(String.raw`\b${WANT}${LABEL}(.+?)${JOIN}${GOT}${LABEL}(.+)$`, "i");
const RESULT_FIRST = new RegExp(`(?: ==? | returned )(.+?)${JOIN}${WANT}${LABEL}(.+)$`, "i");
/** "expected 0.25 to pass" and "expected no error" name no value. */
const WISH = /^[^"]* to [a-z]+\b|^(?:no|an?|some) [a-z]/;
const MAX_SENTENCE = 1000;
const MAX_LINES = 2000;

/** The two values of a comparison, from the lines of a message that start with its complaint. */
export function comparedValues(all: readonly string[]): Compared {
  const lines = all.slice(0, MAX_LINES).map((line) => line.replace(/^\s*\S{1,400}\.go:\d+: ?/, ""));
  return diffed(lines) ?? inSentence(lines[0] ?? "") ?? labelled(lines) ?? ofExample(lines) ?? {};
}

function inSentence(line: string): Compared | undefined {
  if (line.length > MAX_SENTENCE) return undefined;
  const [, received, second] = GOT_FIRST.exec(line) ?? RESULT_FIRST.exec(line) ?? [];
  if (received) return { received, expected: second };
  const [, wanted, got] = WANT_FIRST.exec(line) ?? [];
  // "expected 1+1 = 3, got 2"
  const expected = wanted?.replace(/^[^"]* (?:=|to be|to equal) /, "");
  return expected && !WISH.test(expected) ? { expected, received: got } : undefined;
}

/** A value on each of two lines, as testify prints them. */
function labelled(lines: readonly string[]): Compared | undefined {
  const after = (label: string): string | undefined => {
    const pattern = new RegExp(String.raw`^${label} *[:=] *(\S.*)`, "i");
    return lines.map((line) => pattern.exec(line.trim())?.[1]).find(Boolean);
  };
  const [expected, received] = [after(WANT), after(GOT)];
  return expected && received ? { expected, received } : undefined;
}

/** cmp.Diff does not say which side is which, so the test's own legend does: `(-want +got)`. */
function diffed(lines: readonly string[]): Compared | undefined {
  const legend = /([-+])(?:want|expected),? ?[-+](?:got|actual)|[-+](?:got|actual),? ?([-+])(?:want|expected)/i;
  const [, first, second] = legend.exec(lines[0] ?? "") ?? [];
  const wanted = first ?? second;
  if (!wanted) return undefined;
  const side = (sign: string): string =>
    lines
      .slice(1)
      .flatMap((line) => (line.trimStart().startsWith(sign) ? line.trim().slice(1).trim().replace(/,$/, "") : []))
      .join("\n");
  return { expected: side(wanted), received: side(wanted === "-" ? "+" : "-") };
}

function ofExample(lines: readonly string[]): Compared | undefined {
  const got = lines.findIndex((line) => line.trim() === "got:");
  const want = lines.findLastIndex((line) => /^want(?: \(unordered\))?:$/.test(line.trim()));
  if (got < 0 || want < got) return undefined;
  const text = (from: number, to?: number): string => lines.slice(from, to).join("\n").trim();
  return { received: text(got + 1, want), expected: text(want + 1) };
}
