import type { Change } from "../change.ts";
import { candidatesFor, type Dialect } from "./dialect.ts";
import { type Routines, Script } from "./script.ts";
import { tokenize } from "./tokens.ts";

export interface SqlOptions {
  /** Where the project states it. */
  dialect?: Dialect;
  firstLine?: number;
  delimiter?: string;
  /** What earlier scripts defined. This script's routines are added. */
  routines?: Routines;
}

const ADDITIVE = new Set<Change["kind"]>(["create-table", "create-schema", "add-column", "copy", "unread"]);

/**
 * What a script does. Few projects state their dialect, so it is read in each that could differ. The reading with the
 * fewest malformed statements wins, and among equals the one that finds the most harm.
 */
export function readSql(text: string, options: SqlOptions = {}): Change[] {
  const { dialect, firstLine, delimiter, routines = new Map() } = options;
  const [best] = (dialect ? [dialect] : candidatesFor(text))
    .map((candidate) => {
      const script = new Script(candidate, routines);
      const tokens = tokenize(text, candidate, firstLine, delimiter);
      const changes = script.read(tokens);
      return {
        script,
        changes,
        unclosed: Number(tokens.at(-1)?.kind === "broken"),
        malformed: changes.filter((change) => change.kind === "unread" && change.malformed).length,
        harm: changes.filter(({ kind }) => !ADDITIVE.has(kind)).length,
      };
    })
    .sort(
      (a, b) =>
        a.unclosed - b.unclosed || a.malformed - b.malformed || b.harm - a.harm || b.changes.length - a.changes.length,
    );
  for (const [name, body] of best?.script.defined ?? []) routines.set(name, body);
  return best?.changes ?? [];
}
