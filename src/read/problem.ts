import { resolve } from "node:path";
import type { FailureReading } from "../model/failure.ts";
import type { Language } from "../model/language.ts";
import type { Problem } from "../model/run.ts";
import { clip, textOrNothing } from "../model/text.ts";
import { withoutEscapes } from "./clean.ts";
import { foreignPlace } from "./foreign.ts";

const MAX_MESSAGE = 200_000;

export interface Placing {
  languages: readonly Language[];
  /** The folder that relative paths start from, where it is known. */
  root?: string;
}

/** Reads a problem's text for the user's nearest frame and the compared values. Its own place is the fallback. */
export function placeProblem(problem: Problem, { languages, root }: Placing): Problem {
  const text = dedent(withoutEscapes(clip(textOrNothing(problem.message) ?? "", MAX_MESSAGE)).replaceAll("\r\n", "\n"));
  const reading = bestReading(text, languages);
  const foreign = reading?.frames.length ? undefined : foreignPlace(text);
  const place = reading?.frames.find((frame) => !frame.library) ?? foreign ?? problem;
  const file = textOrNothing(place.file);
  return {
    message: reading?.brief || text.trim() || "No message was reported.",
    file: file && root ? resolve(root, file) : file,
    line: Number.isSafeInteger(place.line) ? place.line : undefined,
    column: Number.isSafeInteger(place.column) ? place.column : undefined,
    expected: textOrNothing(problem.expected) ?? reading?.expected,
    received: textOrNothing(problem.received) ?? reading?.received,
  };
}

function bestReading(text: string, languages: readonly Language[]): FailureReading | undefined {
  const cued = languages.map((language) =>
    language.frameCue?.test(text) === false ? undefined : language.readFailure(text),
  );
  return (
    cued.find((reading) => reading?.frames.some((frame) => !frame.library)) ??
    cued.find((reading) => reading?.frames.length) ??
    languages
      .map((language, at) => cued[at] ?? language.readFailure(text))
      .find(({ received }) => received !== undefined)
  );
}

function dedent(text: string): string {
  const lines = text.split("\n");
  const indent = lines.find((line) => line.trim() !== "")?.search(/\S/) ?? 0;
  return indent === 0 ? text : lines.map((line) => line.slice(Math.min(indent, line.search(/\S|$/)))).join("\n");
}
