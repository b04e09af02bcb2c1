import { depthStep, isName, isNamePlace, words } from "./cursor.ts";
import { routineAt } from "./routines.ts";
import type { Token } from "./tokens.ts";

export interface Statement {
  tokens: Token[];
  /** It defines a routine, whose body does not run yet. */
  routine?: { name: string; body: Token[] };
  /** Why it is not SQL. */
  fault?: string;
}

/** Words that open or divide a block, and are a statement by themselves. */
const BLOCK_WORDS = words("BEGIN ELSE LOOP EXCEPTION THEN REPEAT");
const BLOCK_KINDS = words("TRY CATCH ATOMIC");
export const CONDITIONS = words("IF ELSIF ELSEIF WHEN WHILE FOR FOREACH CASE UNTIL");
const OBJECTS = words("TABLE SCHEMA DATABASE VIEW PROCEDURE PROC FUNCTION TRIGGER SEQUENCE SYNONYM");
const NOT_NAMES = words("CASCADE RESTRICT TYPE SET DROP");
const DATA_VERBS = words("DELETE UPDATE INSERT MERGE SELECT CREATE");
/** After one of these, a verb names an event, a privilege or a clause. */
const BEFORE_CLAUSE = words("ON FOR AFTER BEFORE OR OF THEN , AS DO KEY SHOW UNION ALL EXCEPT INTERSECT MINUS");
/** Reserved in SQL Server, though other databases let them name a column. */
const PLAIN_STARTERS = words("PRINT DECLARE WHILE BEGIN END ELSE COMMIT ROLLBACK RAISERROR RETURN FETCH GRANT LOOP");
const BEFORE_NAME = words(`, = ON WITH AS ADD DROP ALTER COLUMN RENAME TO MODIFY CHANGE SET SELECT FROM WHERE AND OR BY
  TABLE INTO UPDATE EXISTS AFTER JOIN INDEX CONSTRAINT NOT IS`);
const PRIVILEGE_VERBS = words("GRANT REVOKE DENY AUDIT NOAUDIT");
/** Statements of databases that demand the semicolon, whose clauses look like statements. */
const WHOLE = words("RULE POLICY PUBLICATION EXTENSION OPERATOR");

/**
 * Cuts tokens into statements. SQL Server needs no semicolons, so a statement also ends where another must begin.
 * Blocks come out flat: each branch of a condition may run.
 */
export function* statementsOf(tokens: readonly Token[]): Generator<Statement> {
  for (let start = 0; start < tokens.length; ) {
    const first = tokens[start] as Token;
    if (first.kind === "batch" || first.key === ";") {
      start++;
      continue;
    }
    const routine = routineAt(tokens, start);
    const end = routine?.end ?? endOf(tokens, start);
    const own = tokens.slice(start, end);
    yield { tokens: own, routine, fault: routine?.fault ?? faultOf(own) };
    start = end;
  }
}

function faultOf(tokens: readonly Token[]): string | undefined {
  const last = tokens.at(-1);
  if (last?.kind === "broken") return `The ${last.text} that opens on line ${last.line} never closes.`;
  return tokens.reduce((depth, token) => depth + depthStep(token), 0) === 0 ? undefined : "Parentheses do not match.";
}

function endOf(tokens: readonly Token[], start: number): number {
  const key = (index: number): string => tokens[index]?.key ?? "";
  const head = key(start);
  if (BLOCK_WORDS.has(head) && !opensTransaction(tokens, start))
    return start + (BLOCK_KINDS.has(key(start + 1)) ? 2 : 1);
  if (head === "<<") return start + 3;
  if (key(start + 1) === ":" && isName(tokens[start])) return start + 2;
  const whole = WHOLE.has(key(start + 1)) || (key(start + 1) === "OR" && WHOLE.has(key(start + 3)));
  const mayCut = !(head === "EXPLAIN" || head === "PREPARE" || (whole && (head === "CREATE" || head === "ALTER")));
  let inPrivileges = PRIVILEGE_VERBS.has(head);
  let awaitsQuery = head === "INSERT" || head === "CREATE" || head === "REPLACE";
  let depth = depthStep(tokens[start] as Token);
  let cases = 0;
  for (let index = start + 1; index < tokens.length; index++) {
    const token = tokens[index] as Token;
    if (token.kind === "batch" || (token.key === ";" && (depth <= 0 || mayCut))) return index;
    depth += depthStep(token);
    if (depth > 0 || token.kind !== "word" || key(index - 1) === ".") continue;
    if (inPrivileges) inPrivileges = token.key !== "TO" && token.key !== "FROM";
    else if (token.key === "CASE" && head !== "END") cases++;
    else if (cases > 0) cases -= token.key === "END" ? 1 : 0;
    else if (CONDITIONS.has(head) && (token.key === "THEN" || token.key === "DO")) return index + 1;
    else if (awaitsQuery && (token.key === "SELECT" || token.key === "VALUES")) awaitsQuery = false;
    else if (mayCut && !isNamePlace(tokens, index) && beginsStatement(tokens, index, head)) return index;
  }
  return tokens.length;
}

function opensTransaction(tokens: readonly Token[], start: number): boolean {
  const kind = /^(?:TRAN|TRANSACTION|WORK|DEFERRED|IMMEDIATE|EXCLUSIVE|ISOLATION|READ|DISTRIBUTED|NOT)$/;
  return tokens[start]?.key === "BEGIN" && kind.test(tokens[start + 1]?.key ?? "");
}

function beginsStatement(tokens: readonly Token[], index: number, head: string): boolean {
  const [previous = "", key = "", next = "", third = ""] = [-1, 0, 1, 2].map((step) => tokens[index + step]?.key);
  switch (key) {
    case "DROP":
    case "ALTER":
      if (previous === "OR") return false;
      if (head !== "ALTER") return isName(tokens[index + 1]) && previous !== "," && next !== "AS";
      return OBJECTS.has(next) && isName(tokens[index + 2]) && !NOT_NAMES.has(third);
    case "TRUNCATE":
      return next === "TABLE";
    case "EXEC":
    case "EXECUTE":
      if (next === "FUNCTION" || next === "PROCEDURE" || next === "AS" || previous === "FOR") return false;
      return !BEFORE_NAME.has(previous) || endsSetting(tokens, index);
    case "IF":
      if (next === "EXISTS" || third === "EXISTS") return tokens[index + (next === "NOT" ? 3 : 2)]?.key === "(";
      return previous !== "END" && !BEFORE_NAME.has(previous) && isOperand(tokens[index - 1]);
    case "SET":
      return head === "DELETE" || (next.startsWith("@") && head !== "UPDATE");
    case "WITH":
      return head === "DELETE" && next !== "(";
    default:
      if (DATA_VERBS.has(key)) return !BEFORE_CLAUSE.has(previous) || endsSetting(tokens, index);
      return PLAIN_STARTERS.has(key) && !BEFORE_NAME.has(previous) && !(key === "LOOP" && previous === "END");
  }
}

function isOperand(token: Token | undefined): boolean {
  return token?.kind !== "symbol" || token.key === ")";
}

/** The ON of `SET NOCOUNT ON` and the ALL of `CHECK CONSTRAINT ALL` end their statements. */
function endsSetting(tokens: readonly Token[], index: number): boolean {
  const previous = tokens[index - 1]?.key;
  if (previous === "ALL") return tokens[index]?.key !== "SELECT";
  if (previous !== "ON") return false;
  const [next = "", third = ""] = [tokens[index + 1]?.key, tokens[index + 2]?.key];
  const isAction = /^(?:CASCADE|RESTRICT|NO|SET|CURRENT_TIMESTAMP|NOW|LOCALTIME(?:STAMP)?|TO)$/.test(next);
  return !isAction && !(tokens[index]?.key === "UPDATE" && third === "(");
}
