import { createContext, Script } from "node:vm";
import { messageOf, UserError } from "../model/errors.ts";
import { clip } from "../model/text.ts";

/** What one pattern may take, and all of them together. Both grow with the amount of text. */
const PATTERN_MS = 300;
const ALL_PATTERNS_MS = 2000;
const CHARACTERS_PER_MS = 10_000;

export interface Matches {
  /** For each text that a pattern matches, the first such pattern. */
  patternOf: Map<string, string>;
  /** A sentence for each pattern that was not used. */
  notes: string[];
}

/** Why `source` is not a regex, if it is not. */
export function patternProblem(source: string): string | undefined {
  try {
    new RegExp(source, "i");
    return undefined;
  } catch (error) {
    return `"${clip(source, 200)}" is not a regular expression (${messageOf(error).split(": ").at(-1)})`;
  }
}

/**
 * Tries users' regexes, in any letter case, on texts. A pattern that runs away is stopped and counts for no text, as
 * does one that matches the empty text: `quota|` would excuse every failure.
 */
export function matchPatterns(sources: readonly string[], texts: readonly string[]): Matches {
  const problem = sources.map(patternProblem).find(Boolean);
  if (problem)
    throw new UserError(`The pattern ${problem}.`, "Put a backslash before a character that is meant as text.");
  const matches: Matches = { patternOf: new Map(), notes: [] };
  if (sources.length === 0 || texts.length === 0) return matches;
  const readingMs = Math.ceil(texts.reduce((sum, text) => sum + text.length, 0) / CHARACTERS_PER_MS);
  const deadline = Date.now() + ALL_PATTERNS_MS + readingMs * sources.length;
  const limited = timeLimiter();
  for (const source of new Set(sources)) {
    const regex = new RegExp(source, "i");
    const ms = Math.min(PATTERN_MS + readingMs, deadline - Date.now());
    const found = limited(() => (regex.test("") ? "anything" : texts.filter((text) => regex.test(text))), ms);
    if (Array.isArray(found)) {
      for (const text of found) if (!matches.patternOf.has(text)) matches.patternOf.set(text, source);
    } else {
      const why = found ? "it matches even an empty message" : "it took too long";
      matches.notes.push(`The pattern "${clip(source, 100)}" was not used: ${why}.`);
    }
  }
  return matches;
}

/** Only a script's time limit can interrupt a running regex. Work that is interrupted gives `undefined`. */
function timeLimiter(): <T>(work: () => T, ms: number) => T | undefined {
  const script = new Script("work()");
  const scope = createContext({});
  return (work, ms) => {
    scope.work = work;
    try {
      return ms > 0 ? script.runInContext(scope, { timeout: ms }) : undefined;
    } catch {
      return undefined;
    }
  };
}
