import type { Column } from "../change.ts";
import { Cursor, findOuter, hasOuter, isName, split, words } from "./cursor.ts";
import type { Token } from "./tokens.ts";

const ALWAYS_CONSTRAINTS = words("CONSTRAINT PRIMARY FOREIGN UNIQUE CHECK DEFAULT LIKE");
/** These also name columns, in databases that do not reserve them. */
const MAYBE_CONSTRAINTS = words("INDEX KEY FULLTEXT SPATIAL EXCLUDE PERIOD PARTITION SUBPARTITION SUPPLEMENTAL SYSTEM");
const CONSTRAINT_WORDS = words("( INDEX KEY USING FOR LOG VERSIONING IF");
const FILLED = words(`DEFAULT IDENTITY AUTO_INCREMENT AUTOINCREMENT GENERATED AS SERIAL BIGSERIAL SMALLSERIAL SERIAL2
  SERIAL4 SERIAL8 ROWVERSION`);

/** Whether an entry of a table's definition is a constraint, an index or the like, and not a column. */
export function isConstraint(tokens: readonly Token[]): boolean {
  const [first = "", second = "", third = "", fourth = ""] = tokens.slice(0, 4).map(({ key }) => key);
  if (ALWAYS_CONSTRAINTS.has(first)) return true;
  if (!MAYBE_CONSTRAINTS.has(first)) return false;
  // `KEY name (column)` against `key varchar(20)`.
  const listsColumns = third === "(" && isName(tokens[3]) && !/^(?:\d+|MAX)$/.test(fourth);
  return CONSTRAINT_WORDS.has(second) || listsColumns || third === "USING" || third === "VALUES";
}

export function columnOf(tokens: readonly Token[]): Column {
  const cursor = new Cursor(tokens);
  const name = cursor.name();
  const rest = cursor.rest();
  const fills = (key: string, index: number): boolean =>
    FILLED.has(key) && rest[index - 1]?.key !== "SET" && !(key === "DEFAULT" && rest[index + 1]?.key === "NULL");
  const isNotNull = hasOuter(rest, "NOT", "NULL") || hasOuter(rest, "PRIMARY", "KEY");
  return { name, required: isNotNull && findOuter(rest, fills) < 0, computed: hasOuter(rest, "AS", "(") };
}

/** The columns that a table's definition lists, unless it also takes some from another table. */
export function columnsOf(definition: readonly Token[]): Column[] | undefined {
  const entries = split(definition);
  if (entries.some(([first]) => first?.key === "LIKE")) return undefined;
  return entries.filter((entry) => !isConstraint(entry)).map(columnOf);
}
