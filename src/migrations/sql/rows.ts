import type { Column, Effect } from "../change.ts";
import { after, before, Cursor, hasOuter, isName, nameOf, split, words } from "./cursor.ts";
import type { Token } from "./tokens.ts";

const DELETE_OPTIONS = words("LOW_PRIORITY QUICK IGNORE");

/** The value of a WHERE clause that does not depend on the row, such as `1 = 1`. */
function constantFilter(tokens: readonly Token[]): boolean | undefined {
  const clause = before(after(tokens, "WHERE"), "RETURNING", "ORDER", "LIMIT");
  const text =
    clause.length > 9 ? "" : clause.map(({ key }) => (key === "(" || key === ")" ? "" : key || "?")).join("");
  const [, left, right] = /^(\d+)=(\d+)$/.exec(text) ?? [];
  if (left) return left === right;
  return text === "TRUE" || text === "1" ? true : text === "FALSE" || text === "0" ? false : undefined;
}

/** What follows DELETE. */
export function deleteRows(cursor: Cursor): (Effect | undefined)[] {
  if (hasOuter(cursor.rest(), "WHERE") && constantFilter(cursor.rest()) !== true) return [];
  cursor.skip(DELETE_OPTIONS);
  if (cursor.take("TOP")) cursor.group();
  cursor.take("PERCENT");
  // In `DELETE o FROM orders o`, the first name is an alias.
  const alias = cursor.key() === "FROM" ? "" : nameOf(cursor.rest());
  const from = after(cursor.rest(), "FROM");
  const joins = hasOuter(from, "JOIN") || hasOuter(from, ",");
  const table = (alias && joins ? "" : nameOf(from[0]?.key === "ONLY" ? from.slice(1) : from)) || alias;
  return [table ? { kind: "delete", table } : undefined];
}

function copies(table: string, query: readonly Token[], columns: string[] | undefined): Effect[] {
  const from = nameOf(after(query, "FROM"));
  const isEmpty = constantFilter(query) === false || hasOuter(query, "LIMIT", "0") || hasOuter(query, "NO", "DATA");
  return from && !isEmpty ? [{ kind: "copy", table, from, columns }] : [];
}

/** What follows INSERT. */
export function insertRows(cursor: Cursor): Effect[] {
  const target = new Cursor(hasOuter(cursor.rest(), "INTO") ? after(cursor.rest(), "INTO") : cursor.rest());
  const table = target.name();
  const listed = target.key(1) === "SELECT" ? undefined : target.group();
  const query = target.group() ?? target.rest();
  if (cursor.key() === "OVERWRITE")
    return [{ kind: "truncate", table: nameOf(after(cursor.rest(), "TABLE")) || table }];
  if (!hasOuter(query, "SELECT")) return [];
  const selected = before(after(query, "SELECT"), "FROM");
  const named = hasOuter(selected, "*") ? undefined : selected.filter(isName).map(({ text }) => text);
  return copies(table, query, listed ? split(listed).map(nameOf) : named);
}

/** The columns and rows that a new table gets from a query. */
export function tableFromQuery(table: string, tokens: readonly Token[]): { columns?: Column[]; copies: Effect[] } {
  const query = new Cursor(tokens).group() ?? tokens;
  if (!hasOuter(query, "SELECT")) return { copies: [] };
  const lasts = split(before(after(query, "SELECT"), "INTO", "FROM")).map((entry) => entry.at(-1));
  const names = lasts.some((last) => last?.key === "*") ? undefined : lasts.filter(isName).map(({ text }) => text);
  return { columns: names?.map((name) => ({ name })), copies: copies(table, query, names) };
}

/** A whole `SELECT ... INTO table`. */
export function selectInto(tokens: readonly Token[]): Effect[] {
  const target = new Cursor(after(tokens, "INTO"));
  const temporary = target.take("TEMP") || target.take("TEMPORARY");
  target.take("UNLOGGED");
  target.take("TABLE");
  const table = target.name();
  if (!table || table.startsWith("@")) return [];
  const made = tableFromQuery(table, tokens);
  return [{ kind: "create-table", table, columns: made.columns, temporary }, ...made.copies];
}
