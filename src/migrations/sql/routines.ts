import { Cursor, depthStep, isNamePlace, lastPart, words } from "./cursor.ts";
import type { Token } from "./tokens.ts";

const KINDS = words("FUNCTION PROCEDURE PROC TRIGGER EVENT PACKAGE");
const MODIFIERS = words("OR REPLACE ALTER EDITIONABLE NONEDITIONABLE TEMP TEMPORARY CONSTRAINT AGGREGATE");
const ONE_STATEMENT = words("SELECT INSERT UPDATE DELETE TRUNCATE DROP ALTER CALL");
const OTHER_OPENERS = words("BEGIN SET DECLARE IF WHILE EXEC EXECUTE WITH MERGE RETURN PRINT CREATE RAISERROR ; (");
const UNCOUNTED_ENDS = words("IF LOOP WHILE REPEAT FOR");
const TRANSACTIONS = words("TRAN TRANSACTION DISTRIBUTED WORK ;");
/** More tokens than a routine's modifiers and name can take. */
const HEAD_TOKENS = 40;

export interface Routine {
  /** In lower case, without its schema. Empty for what cannot be called. */
  name: string;
  body: Token[];
  end: number;
  fault?: string;
}

/** The definition of a function, procedure, trigger, event or package that starts at `start`, if one does. */
export function routineAt(tokens: readonly Token[], start: number): Routine | undefined {
  if (tokens[start]?.key !== "CREATE" && tokens[start]?.key !== "ALTER") return undefined;
  const head = new Cursor(tokens.slice(start + 1, start + HEAD_TOKENS));
  head.skip(MODIFIERS);
  if (head.take("DEFINER")) while (head.peek() && !KINDS.has(head.key()) && head.key() !== "VIEW") head.next();
  const kind = head.take("TYPE", "BODY") ? "PACKAGE" : head.next();
  if (!KINDS.has(kind)) return undefined;
  head.take("IF", "NOT", "EXISTS");
  const name = kind === "TRIGGER" || kind === "EVENT" ? "" : lastPart(head.name()).toLowerCase();
  const [from, end] = bodyOf(tokens, start + 1 + head.tokens.length - head.rest().length, kind);
  if (end >= 0) return { name, body: tokens.slice(from, end), end };
  return { name, body: [], end: firstFrom(tokens, from, isBatch), fault: "A routine's BEGIN has no END." };
}

/** Tells a body of SQL Server's from one of Oracle's, which opens with declarations. */
export function opensWithStatement(first: Token | undefined): boolean {
  return ONE_STATEMENT.has(first?.key ?? "") || OTHER_OPENERS.has(first?.key ?? "");
}

const isBatch = (token: Token): boolean => token.kind === "batch";
const isEnd = (token: Token): boolean => isBatch(token) || token.key === ";";

function firstFrom(tokens: readonly Token[], start: number, test: (token: Token) => boolean): number {
  let index = start;
  while (index < tokens.length && !test(tokens[index] as Token)) index++;
  return index;
}

/** Where the body starts, and where the definition ends. */
function bodyOf(tokens: readonly Token[], start: number, kind: string): [number, number] {
  const isCalled = kind !== "TRIGGER" && kind !== "EVENT";
  let depth = 0;
  let mayOpenWithAs = kind !== "EVENT";
  for (let index = start; index < tokens.length; index++) {
    const token = tokens[index] as Token;
    const { key } = token;
    if (isEnd(token)) return [index, index];
    depth += depthStep(token);
    if (depth > 0 || tokens[index - 1]?.key === "ON" || isNamePlace(tokens, index)) continue;
    if (key === "BEGIN") return [index, blockEnd(tokens, index)];
    if (isCalled && ONE_STATEMENT.has(key)) return [index, firstFrom(tokens, index, isEnd)];
    if (key === "REFERENCING" || key === "EACH" || key === "RETURNS") mayOpenWithAs = isCalled;
    if (key === "RETURN" && tokens.slice(start, index).some((seen) => seen.key === "RETURNS")) {
      return [index, firstFrom(tokens, index, isEnd)];
    }
    const opens = key === "AS" ? mayOpenWithAs && tokens[index - 1]?.key !== "EXECUTE" : key === "IS" && isCalled;
    if (opens && tokens[index + 1]?.kind === "string") return [index + 1, firstFrom(tokens, index, isEnd)];
    if (opens) return [index + 1, batchEnd(tokens, index + 1, kind)];
    if (key === "DECLARE" || key === "COMPOUND") return [index, batchEnd(tokens, index, kind)];
  }
  return [tokens.length, tokens.length];
}

/** Kept so that a file of many routines is not searched to its end for each. */
const lastBatches = new WeakMap<readonly Token[], number>();

/** SQL Server's and Oracle's bodies run to the batch's end. Where a file marks none, a closed block is the body. */
function batchEnd(tokens: readonly Token[], start: number, kind: string): number {
  if (!lastBatches.has(tokens)) lastBatches.set(tokens, tokens.findLastIndex(isBatch));
  if (start <= (lastBatches.get(tokens) ?? -1) || kind === "PACKAGE") return firstFrom(tokens, start, isBatch);
  const end = tokens.length;
  const opensBlock = tokens[start]?.key === "BEGIN" && tokens[start + 1]?.key !== "TRY";
  const isOracle = tokens[start - 1]?.key !== "AS" || !opensWithStatement(tokens[start]);
  const block = firstFrom(tokens, start, ({ key }) => key === "BEGIN");
  return (opensBlock || isOracle) && block < end ? blockEnd(tokens, block) : end;
}

/** The index after the END that closes the BEGIN at `start`, or -1. */
function blockEnd(tokens: readonly Token[], start: number): number {
  let depth = 0;
  for (let index = start; index < tokens.length; index++) {
    const { key, kind } = tokens[index] as Token;
    const [previous, next = ""] = [tokens[index - 1]?.key, tokens[index + 1]?.key];
    if (kind === "batch") return index;
    if (isNamePlace(tokens, index)) continue;
    if ((key === "BEGIN" && !TRANSACTIONS.has(next)) || (key === "CASE" && previous !== "END")) depth++;
    if (key === "END" && !UNCOUNTED_ENDS.has(next) && --depth === 0) {
      const isLabelled = tokens[index + 1]?.kind === "word" && tokens[index + 2]?.key === ";";
      return index + (isLabelled ? 2 : 1);
    }
  }
  return -1;
}
