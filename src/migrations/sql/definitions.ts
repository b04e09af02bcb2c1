import { type Effect, qualified, renamed, unread } from "../change.ts";
import { alterTable } from "./alter-table.ts";
import { columnsOf } from "./columns.ts";
import { after, Cursor, hasOuter, lastPart, nameOf, split, words } from "./cursor.ts";
import { tableFromQuery } from "./rows.ts";

/** `undefined` stands for a part that is not known. */
export type Reading = (Effect | undefined)[];

const TABLE_KINDS = words("GLOBAL LOCAL PRIVATE TEMP TEMPORARY UNLOGGED VIRTUAL FOREIGN EXTERNAL ONLINE IGNORE");
/** The first word of each kind of object that holds no rows. */
const OTHER_OBJECTS = words(`INDEX UNIQUE CLUSTERED NONCLUSTERED COLUMNSTORE FULLTEXT SPATIAL BITMAP PRIMARY XML VIEW
  MATERIALIZED RECURSIVE FORCE NOFORCE EDITIONABLE ALGORITHM DEFINER SQL SEQUENCE TYPE DOMAIN EXTENSION FUNCTION
  PROCEDURE PROC ROUTINE AGGREGATE TRIGGER EVENT PACKAGE RULE POLICY ROLE USER GROUP LOGIN SYNONYM PUBLIC STATISTICS
  COLLATION CONVERSION CAST OPERATOR LANGUAGE TRUSTED PROCEDURAL TEXT SERVER DATA PUBLICATION SUBSCRIPTION TABLESPACE
  DEFAULT DATABASE SCHEMA SESSION SYSTEM ACCESS TRANSFORM PARTITION AUTHORIZATION SECURITY LARGE DIRECTORY CONTEXT
  ALIAS`);
/** Dropping one of these with CASCADE drops the columns that use it. */
const COLUMN_MAKERS = words("TYPE DOMAIN EXTENSION COLLATION");

const harmlessIfKnown = (kind: string): Reading => (OTHER_OBJECTS.has(kind) ? [] : [undefined]);
const names = (cursor: Cursor): string[] => split(cursor.rest()).map(nameOf);
const isTemporary = (kinds: readonly string[]): boolean => kinds.some((kind) => kind.startsWith("TEMP"));

export function create(cursor: Cursor): Reading {
  const replaces = cursor.take("OR", "REPLACE");
  cursor.take("OR", "ALTER");
  const temporary = isTemporary(cursor.skip(TABLE_KINDS));
  const kind = cursor.next();
  const unlessExists = cursor.take("IF", "NOT", "EXISTS");
  const name = cursor.name();
  if (kind === "SCHEMA" || kind === "DATABASE") {
    return [{ kind: replaces ? "drop-schema" : "create-schema", schema: name, unlessExists }];
  }
  if (kind !== "TABLE") return harmlessIfKnown(kind);
  const definition = cursor.group();
  const query = hasOuter(cursor.rest(), "AS") ? after(cursor.rest(), "AS") : cursor.rest();
  const made = tableFromQuery(name, query);
  const inherits = hasOuter(cursor.rest(), "INHERITS");
  const columns = definition && !inherits ? columnsOf(definition) : made.columns;
  return [
    ...(replaces && !temporary ? [{ kind: "drop-table", table: name } as const] : []),
    { kind: "create-table", table: name, columns, unlessExists, temporary },
    ...made.copies,
  ];
}

export function drop(cursor: Cursor): Reading {
  if (isTemporary(cursor.skip(TABLE_KINDS))) return [];
  const kind = cursor.next();
  cursor.take("IF", "EXISTS");
  if (!cursor.peek()) return [undefined];
  const cascades = hasOuter(cursor.rest(), "CASCADE");
  if (kind === "TABLE" || kind === "TABLES") return names(cursor).map((table) => ({ kind: "drop-table", table }));
  if (kind === "SCHEMA" || (kind === "DATABASE" && cursor.key() !== "LINK") || (kind === "USER" && cascades)) {
    return names(cursor).map((schema) => ({ kind: "drop-schema", schema }));
  }
  if (cascades && COLUMN_MAKERS.has(kind)) {
    return [unread(`DROP ${kind} ${cursor.name()} CASCADE also drops any column that uses it.`)];
  }
  return kind === "TABLESPACE" && hasOuter(cursor.rest(), "INCLUDING") ? [undefined] : harmlessIfKnown(kind);
}

export function alter(cursor: Cursor): Reading {
  cursor.skip(TABLE_KINDS);
  const kind = cursor.next();
  if (kind === "TABLE") return alterTable(cursor);
  if (kind !== "SCHEMA") return harmlessIfKnown(kind);
  const schema = cursor.name();
  if (cursor.take("RENAME", "TO")) return [{ kind: "rename-table", table: `${schema}.*`, to: `${cursor.name()}.*` }];
  if (!cursor.take("TRANSFER") || (cursor.key(1) === "::" && !cursor.take("OBJECT", "::"))) return [];
  const table = cursor.name();
  return [{ kind: "rename-table", table, to: qualified(schema, lastPart(table)) }];
}

export function truncate(cursor: Cursor): Reading {
  cursor.take("TABLE");
  if (!cursor.peek()) return [undefined];
  return split(cursor.rest()).map((entry) => ({
    kind: "truncate",
    table: nameOf(entry[0]?.key === "ONLY" ? entry.slice(1) : entry),
  }));
}

/** MySQL's RENAME TABLE and Oracle's bare RENAME. */
export function rename(cursor: Cursor): Reading {
  if (cursor.key(1) !== "TO" && (cursor.take("USER") || cursor.take("INDEX"))) return [];
  if (!cursor.take("TABLE")) cursor.take("TABLES");
  cursor.take("IF", "EXISTS");
  return split(cursor.rest()).map((entry) => {
    const pair = new Cursor(entry);
    const table = pair.name();
    return pair.take("TO") ? { kind: "rename-table", table, to: pair.name() } : undefined;
  });
}

const RENAME_PARAMETERS = ["@OBJNAME", "@NEWNAME", "@OBJECTTYPE"];
const CONSTRAINT_NAME = /^(?:PK|FK|DF|CK|UQ|UK|IX|AK)_|_(?:pkey|fkey|key|idx|df)$/i;

/** The arguments of SQL Server's sp_rename. */
export function spRename(cursor: Cursor): Reading {
  const given: (string | undefined)[] = [];
  split(cursor.group() ?? cursor.rest()).forEach((argument, position) => {
    const [first, second, third] = argument;
    const value = second?.key === "=" ? third : first;
    const index =
      second?.key === "=" ? RENAME_PARAMETERS.indexOf(first?.key.replace("OBJTYPE", "OBJECTTYPE") ?? "") : position;
    if (index >= 0 && !value?.key.startsWith("@")) given[index] = value?.text.replace(/[[\]"]/g, "");
  });
  const [from, to = "", type = ""] = given;
  if (/^(?:INDEX|STATISTICS|USERDATATYPE)$/i.test(type)) return [];
  if (!from) return [unread("sp_rename is given a name that is known only when it runs.")];
  const parts = from.split(".");
  const last = lastPart(from);
  if (/^COLUMN$/i.test(type) || (!type && parts.length > 2 && !CONSTRAINT_NAME.test(last))) {
    return [{ kind: "rename-column", table: parts.slice(0, -1).join("."), column: last, to }];
  }
  // Tables and constraints share one call, and only the name tells them apart.
  const isConstraint = CONSTRAINT_NAME.test(last) && CONSTRAINT_NAME.test(to) && !/_key$/i.test(last);
  return isConstraint ? [] : [{ kind: "rename-table", table: from, to: renamed(from, to) }];
}
