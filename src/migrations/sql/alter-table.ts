import { type Effect, qualified, renamed } from "../change.ts";
import { columnOf, isConstraint } from "./columns.ts";
import { Cursor, depthStep, hasOuter, lastPart, nameOf, split, words } from "./cursor.ts";
import type { Token } from "./tokens.ts";

/** `undefined` is an action that is not known. */
type Action = (cursor: Cursor, table: string) => Effect[] | undefined;

const HARMLESS = words(`ENABLE DISABLE VALIDATE OWNER CLUSTER RESET INHERIT NO OF NOT REPLICA FORCE ATTACH DETACH CHECK
  NOCHECK ALGORITHM LOCK ENGINE AUTO_INCREMENT COMMENT DEFAULT CHARACTER CHARSET COLLATE CONVERT ROW_FORMAT ORDER
  KEY_BLOCK_SIZE REBUILD REORGANIZE COALESCE ANALYZE OPTIMIZE REPAIR PARTITION REMOVE MOVE SHRINK LOGGING NOLOGGING
  PARALLEL NOPARALLEL COMPRESS NOCOMPRESS CACHE NOCACHE READ SPLIT MERGE TABLESPACE OPTIONS STATS_PERSISTENT MAX_ROWS
  AVG_ROW_LENGTH ENCRYPTION COMPRESSION WITHOUT WITH MATERIALIZE`);
const NOT_COLUMNS = words("CONSTRAINT PRIMARY FOREIGN UNIQUE CHECK DEFAULT");
const MAYBE_NOT_COLUMNS = words("INDEX KEY PERIOD SYSTEM UNUSED SUPPLEMENTAL LOB PARTITION SUBPARTITION PROJECTION");
const DROP_OPTIONS = words("CASCADE RESTRICT");
const COLUMN_SETTINGS = words("SET DROP ADD RESET RESTART OPTIONS");
const ORACLE_SETTINGS = words(
  "NULL NOT DEFAULT CONSTRAINT VISIBLE INVISIBLE UNIQUE PRIMARY CHECK REFERENCES GENERATED",
);

/** Whether the action is about an index, a constraint or the like. `DROP key` alone drops a column called key. */
function isAboutOther(cursor: Cursor): boolean {
  if (NOT_COLUMNS.has(cursor.key())) return true;
  return MAYBE_NOT_COLUMNS.has(cursor.key()) && cursor.peek(1) !== undefined && !DROP_OPTIONS.has(cursor.key(1));
}

/** One entry, or Oracle's list of them in parentheses. */
function entries(cursor: Cursor): readonly (readonly Token[])[] {
  const group = cursor.group();
  return group ? split(group) : [cursor.rest()];
}

const add: Action = (cursor, table) => {
  const isColumn = cursor.take("COLUMN");
  const unlessExists = cursor.take("IF", "NOT", "EXISTS");
  return entries(cursor)
    .filter((entry) => isColumn || !isConstraint(entry))
    .map((entry) => ({ kind: "add-column", table, column: columnOf(entry), unlessExists }));
};

const drop: Action = (cursor, table) => {
  if (!cursor.take("COLUMN") && isAboutOther(cursor)) {
    return cursor.key().endsWith("PARTITION") ? [{ kind: "truncate", table }] : [];
  }
  cursor.take("IF", "EXISTS");
  return entries(cursor).map((entry) => ({ kind: "drop-column", table, column: nameOf(entry) }));
};

const alter: Action = (cursor, table) => {
  const isOther = NOT_COLUMNS.has(cursor.key()) || (cursor.key() === "INDEX" && cursor.key(2).endsWith("VISIBLE"));
  if (isOther) return [];
  cursor.take("COLUMN");
  cursor.take("IF", "EXISTS");
  const column = cursor.name();
  if (cursor.take("SET", "NOT", "NULL")) return [{ kind: "set-not-null", table, column }];
  if (cursor.take("RENAME", "TO")) return [{ kind: "rename-column", table, column, to: cursor.name() }];
  if (!cursor.take("SET", "DATA") && COLUMN_SETTINGS.has(cursor.key())) return [];
  return cursor.peek() && [{ kind: "retype", table, column }];
};

const modify: Action = (cursor, table) => {
  const isColumn = cursor.take("COLUMN");
  if (!isColumn && (NOT_COLUMNS.has(cursor.key()) || /^(?:LOB|(?:SUB)?PARTITION)$/.test(cursor.key()))) return [];
  cursor.take("IF", "EXISTS");
  return entries(cursor).flatMap((entry): Effect[] => {
    const column = nameOf(entry);
    if (!ORACLE_SETTINGS.has(entry[1]?.key ?? "")) return [{ kind: "modify", table, column }];
    return hasOuter(entry, "NOT", "NULL") ? [{ kind: "set-not-null", table, column }] : [];
  });
};

const change: Action = (cursor, table) => {
  cursor.take("COLUMN");
  cursor.take("IF", "EXISTS");
  const [column, to] = [cursor.name(), cursor.name()];
  const isRenamed = column.toLowerCase() !== to.toLowerCase();
  return [isRenamed ? { kind: "rename-column", table, column, to } : { kind: "modify", table, column }];
};

const rename: Action = (cursor, table) => {
  if (cursor.take("TO") || cursor.take("AS") || !hasOuter(cursor.rest(), "TO")) {
    return [{ kind: "rename-table", table, to: renamed(table, cursor.name()) }];
  }
  if (!cursor.take("COLUMN") && cursor.key(1) !== "TO" && isAboutOther(cursor)) return [];
  cursor.take("IF", "EXISTS");
  const column = cursor.name();
  return cursor.take("TO") ? [{ kind: "rename-column", table, column, to: cursor.name() }] : undefined;
};

const set: Action = (cursor, table) => {
  if (cursor.take("UNUSED")) return drop(cursor, table);
  return cursor.take("SCHEMA") ? [{ kind: "rename-table", table, to: qualified(cursor.name(), lastPart(table)) }] : [];
};

const ACTIONS = new Map<string, Action>([
  ["ADD", add],
  ["DROP", drop],
  ["ALTER", alter],
  ["MODIFY", modify],
  ["CHANGE", change],
  ["RENAME", rename],
  ["SET", set],
  ["TRUNCATE", (_, table) => [{ kind: "truncate", table }]],
]);

/** Oracle puts no commas between actions. */
function splitUnseparated(tokens: readonly Token[]): Token[][] {
  const actions: Token[][] = [];
  let depth = 0;
  tokens.forEach((token, index) => {
    const next = tokens[index + 1]?.key;
    const opens = depth === 0 && ACTIONS.has(token.key) && (next === "(" || next === "COLUMN" || next === "UNUSED");
    const isSetOption = token.key === "SET" && next === "(";
    if (index === 0 || (opens && index > 2 && !isSetOption)) actions.push([]);
    actions.at(-1)?.push(token);
    depth += depthStep(token);
  });
  return actions;
}

/** What follows ALTER TABLE. An action that is not known comes back as `undefined`, among the others. */
export function alterTable(cursor: Cursor): (Effect | undefined)[] {
  cursor.take("IF", "EXISTS");
  cursor.take("ONLY");
  if (cursor.take("ALL", "IN")) return [];
  const table = cursor.name();
  cursor.take("*");
  if (!cursor.take("WITH", "CHECK")) cursor.take("WITH", "NOCHECK");
  if (!cursor.peek()) return [undefined];
  // SQL Server names the verb once for a list: DROP COLUMN a, b.
  let carried: Action | undefined;
  return split(cursor.rest())
    .flatMap(splitUnseparated)
    .flatMap((tokens) => {
      const part = new Cursor(tokens);
      const action = ACTIONS.get(part.key());
      if (action) {
        part.next();
        const listsOthers = part.key().endsWith("PARTITION") || (action === drop && isAboutOther(part));
        carried = listsOthers ? () => [] : action === add || action === drop ? action : undefined;
        return (part.peek() && action(part, table)) ?? [undefined];
      }
      if (part.key() === "COLUMN") carried = drop;
      const isListed = carried === drop ? tokens.length === 1 : carried === add && hasOuter(tokens, "NOT", "NULL");
      if (!isListed && (HARMLESS.has(part.key()) || part.key(1) === "=")) return [];
      return (part.key() !== "#" && !part.key().includes("{") ? carried?.(part, table) : undefined) ?? [undefined];
    });
}
