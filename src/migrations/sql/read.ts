import type { Change } from "../change.ts";
import { candidatesFor, type Dialect } from "./dialect.ts";
import { type Routines, Script } from "./script.ts";
import { type Token, tokenize } from "./tokens.ts";

export interface SqlOptions {
  /** Where the project states it. */
  dialect?: Dialect;
  firstLine?: number;
  delimiter?: string;
  /** What earlier scripts defined. This script's routines are added. */
  routines?: Routines;
}

const ADDITIVE = new Set<Change["kind"]>(["create-table", "create-schema", "copy", "unread"]);

function isHarm(change: Change): boolean {
  return change.kind === "add-column" ? change.column.required === true : !ADDITIVE.has(change.kind);
}

const BEFORE_NAME = /^(?:[.(]|TABLE|COLUMN|ADD|PROCEDURE|PROC|FUNCTION|EXEC|EXECUTE|INTO|FROM)$/;

/** What a wrong dialect leaves: half a comment, a loose backslash, the `s` of "it's", a bracket that is no array's. */
function debrisIn(tokens: readonly Token[]): number {
  return tokens.filter(({ key }, index) => {
    const previous = tokens[index - 1];
    if (key === "[") return BEFORE_NAME.test(previous?.key ?? "");
    return (
      key === "\\" || (key === "/" && previous?.key === "*") || (/^[ST]$/.test(key) && previous?.kind === "string")
    );
  }).length;
}

/**
 * What a script does. Few projects state their dialect, so it is read in each that could differ. The reading with the
 * fewest malformed statements wins. Where several are equally sound, the harm that any of them finds counts.
 */
export function readSql(text: string, options: SqlOptions = {}): Change[] {
  const { dialect, firstLine, delimiter, routines = new Map() } = options;
  const [best, ...others] = (dialect ? [dialect] : candidatesFor(text))
    .map((candidate) => {
      const script = new Script(candidate, routines);
      const tokens = tokenize(text, candidate, firstLine, delimiter);
      const changes = script.read(tokens);
      return {
        script,
        changes,
        unclosed: Number(tokens.at(-1)?.kind === "broken"),
        malformed: changes.filter((change) => change.kind === "unread" && change.malformed).length + debrisIn(tokens),
        harm: changes.filter(isHarm).length,
      };
    })
    .sort(
      (a, b) =>
        a.unclosed - b.unclosed || a.malformed - b.malformed || b.harm - a.harm || b.changes.length - a.changes.length,
    );
  if (!best) return [];
  for (const [name, body] of best.script.defined) routines.set(name, body);
  const rivals = others.filter(({ unclosed, malformed }) => unclosed === best.unclosed && malformed === best.malformed);
  if (rivals.length === 0) return best.changes;
  const seen = new Set(best.changes.map((change) => JSON.stringify(change)));
  const overlooked = rivals
    .flatMap(({ changes }) => changes)
    .filter((change) => isHarm(change) && !seen.has(JSON.stringify(change)));
  return [...best.changes, ...overlooked];
}
