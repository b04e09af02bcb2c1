import { clip } from "../../model/text.ts";
import { type Change, type Effect, HOLE, unread } from "../change.ts";
import { after, before, Cursor, findOuter, hasOuter, isName, lastPart, split, words } from "./cursor.ts";
import { alter, create, drop, type Reading, rename, spRename, truncate } from "./definitions.ts";
import type { Dialect } from "./dialect.ts";
import { Variables } from "./dynamic.ts";
import { opensWithStatement } from "./routines.ts";
import { deleteRows, insertRows, selectInto } from "./rows.ts";
import { CONDITIONS, type Statement, statementsOf } from "./statements.ts";
import { type Token, tokenize } from "./tokens.ts";

/** The bodies of the routines that migrations define, by name. */
export type Routines = Map<string, readonly Token[]>;

const MAX_NESTING = 16;
/** How many strings and routine bodies one script may run. */
const MAX_NESTED_RUNS = 20_000;

const READERS = new Map<string, (cursor: Cursor) => Reading>([
  ["CREATE", create],
  ["DROP", drop],
  ["ALTER", alter],
  ["TRUNCATE", truncate],
  ["RENAME", rename],
  ["DELETE", deleteRows],
  ["INSERT", insertRows],
]);
const HARMLESS =
  words(String.raw`UPDATE MERGE REPLACE UPSERT VALUES TABLE COPY LOAD BULK COMMENT GRANT REVOKE DENY AUDIT
  NOAUDIT BEGIN START COMMIT ROLLBACK SAVEPOINT SAVE RELEASE ABORT END ELSE THEN LOOP REPEAT EXCEPTION RESET SHOW USE
  PRAGMA ANALYZE ANALYSE VACUUM REINDEX CLUSTER REFRESH CHECKPOINT LOCK UNLOCK FLUSH OPTIMIZE REPAIR CHECK LISTEN NOTIFY
  UNLISTEN DISCARD DEALLOCATE REASSIGN SECURITY IMPORT ATTACH DETACH PRINT RAISE RAISERROR THROW SIGNAL RESIGNAL ASSERT
  RETURN NULL EXIT CONTINUE BREAK LEAVE ITERATE GOTO WAITFOR OPEN CLOSE MOVE GET PERFORM ENABLE DISABLE RECONFIGURE
  WHENEVER SPOOL DEFINE QUIT DESCRIBE << \SET \UNSET \ECHO \TIMING \PSET \C \CONNECT \RESTRICT \UNRESTRICT :SETVAR :ON`);
const HARMLESS_PROCEDURES =
  /^(?:(?:sys\.)?sp_(?:\w+extendedproperty|refresh\w+|recompile|updatestats|(?:add|drop)rolemember|(?:get|release)applock|(?:un)?bind\w+|fulltext_\w+)|(?:sys\.)?dbms_(?:output|stats|lock|mview)\.\w+|raise_application_error)$/i;
const DESTRUCTIVE_FUNCTION = /^(?:DROP|TRUNCATE.|DBLINK_EXEC)/;
const QUERY_VERBS = words("SELECT INSERT UPDATE DELETE MERGE");
const RUNS_FUNCTIONS = words("SELECT PERFORM INSERT UPDATE SET IF RETURN VALUES");

/** Follows one script in one dialect, into the blocks, strings and routines that it runs. */
export class Script {
  /** What this script defines. */
  readonly defined: Routines = new Map();
  private readonly variables = new Variables();
  private readonly prepared = new Set<string>();
  private readonly running = new Set<string>();
  private readonly dialect: Dialect;
  private readonly known: Routines;
  private nesting = 0;
  private nestedRuns = 0;
  private inDeclarations = false;
  private afterCondition = false;

  constructor(dialect: Dialect, known: Routines) {
    this.dialect = dialect;
    this.known = known;
  }

  read(tokens: readonly Token[]): Change[] {
    const changes: Change[] = [];
    for (const statement of statementsOf(tokens)) {
      const line = statement.tokens[0]?.line ?? 1;
      for (const effect of this.statement(statement)) {
        changes.push({ line, ...(effect ?? notKnown(statement.tokens)) });
      }
    }
    return changes;
  }

  private statement({ tokens, routine, fault }: Statement): Reading {
    if (fault) {
      const readable = routine ? [] : this.command(tokens).filter((effect) => effect && !isCreation(effect));
      return [
        ...readable.filter((effect) => effect?.kind !== "unread"),
        { kind: "unread", why: fault, malformed: true },
      ];
    }
    if (routine) {
      if (routine.name && routine.body.length > 0) this.defined.set(routine.name, routine.body);
      return [];
    }
    const isGuarded = this.afterCondition;
    const effects = [...this.command(tokens), ...this.functionsCalled(tokens)];
    const head = tokens[0]?.key ?? "";
    this.afterCondition = CONDITIONS.has(head) || head === "ELSE" || (isGuarded && head !== "END" && head !== "DROP");
    return effects.map((effect) =>
      isGuarded && effect && isCreation(effect) ? { ...effect, unlessExists: true } : effect,
    );
  }

  private command(tokens: readonly Token[]): Reading {
    const cursor = new Cursor(tokens);
    const head = cursor.next();
    const reader = READERS.get(head);
    if (reader) return reader(cursor).map((effect) => (lacksName(effect) ? undefined : effect));
    // Outside SQL Server, a variable may be called exec.
    if (head === "EXEC" && (this.inDeclarations || cursor.key() === "." || cursor.key() === ":="))
      return this.unnamed(tokens);
    if (head === "BEGIN") this.inDeclarations = false;
    switch (head) {
      case "WITH":
        return this.withQueries(cursor);
      case "(":
        return this.nested(() => this.command(new Cursor(tokens).group() ?? []));
      case "SELECT":
        return this.select(tokens);
      case "EXPLAIN":
        return this.explain(cursor);
      case "DO":
        return this.doBlock(cursor);
      case "PREPARE":
        return this.prepare(cursor);
      case "EXEC":
      case "EXECUTE":
        return this.execute(cursor);
      case "CALL":
        return this.call(cursor);
      case "DECLARE":
        this.inDeclarations = !cursor.key().startsWith("@");
        return this.assignments(cursor.rest());
      case "SET":
        return this.assignments(cursor.rest());
      case "FETCH":
        for (const { key } of after(tokens, "INTO")) this.variables.assign(key, []);
        return [];
      default:
        return HARMLESS.has(head) || CONDITIONS.has(head) ? [] : this.unnamed(tokens);
    }
  }

  /** What starts with no keyword: a label, a declaration, an assignment or a call. */
  private unnamed(tokens: readonly Token[]): Reading {
    const cursor = new Cursor(tokens);
    const name = isName(tokens[0]) ? cursor.name() : "";
    if (!name) return [undefined];
    if (cursor.key() === ":") return [];
    if (this.inDeclarations || hasOuter(tokens, ":=") || cursor.key() === "=") return this.assignments(tokens);
    const isCall = cursor.key() === "(" || /^(?:sys\.)?sp_/i.test(name) || this.bodyOf(name) !== undefined;
    return isCall ? this.call(new Cursor(tokens)) : [undefined];
  }

  private assignments(tokens: readonly Token[]): Reading {
    for (const part of split(tokens)) {
      const [name] = part;
      const sign = findOuter(part, (key) => key === "=" || key === ":=" || key === "+=" || key === "DEFAULT");
      if (!name || sign < 1) continue;
      const plus: Token[] = part[sign]?.key === "+=" ? [name, { ...name, kind: "symbol", key: "+" }] : [];
      this.variables.assign(name.key, [...plus, ...part.slice(sign + 1)]);
    }
    return [];
  }

  private select(tokens: readonly Token[]): Reading {
    const list = before(tokens, "FROM");
    const assigned = list.findIndex(({ key }, index) => key.startsWith("@") && list[index + 1]?.key.endsWith("="));
    if (assigned > 0) return this.assignments(list.slice(assigned));
    const targets = split(before(after(tokens, "INTO"), "FROM"));
    for (const target of targets) this.variables.assign(target.at(-1)?.key ?? "", targets.length > 1 ? [] : tokens);
    // Inside a block, INTO names variables.
    return this.nesting > 0 ? [] : selectInto(tokens);
  }

  /** The statement that follows the queries comes as a statement of its own. */
  private withQueries(cursor: Cursor): Reading {
    const effects: Reading = [];
    while (cursor.peek()) {
      const group = cursor.group();
      if (!group) cursor.next();
      else if (group[0]?.key === "DELETE" || group[0]?.key === "WITH")
        effects.push(...this.nested(() => this.read(group)));
    }
    return effects;
  }

  private explain(cursor: Cursor): Reading {
    const start = findOuter(cursor.rest(), (key) => QUERY_VERBS.has(key) || key === "WITH");
    const runs = cursor.tokens.some(({ key }) => key === "ANALYZE" || key === "ANALYSE");
    return runs && start >= 0 ? this.nested(() => this.read(cursor.rest().slice(start))) : [];
  }

  private doBlock(cursor: Cursor): Reading {
    const language = after(cursor.tokens, "LANGUAGE")[0];
    if (language && language.text.toLowerCase() !== "plpgsql") return [unread(`A DO block is in ${language.text}.`)];
    const body = cursor.rest().find((token) => token.kind === "string" && token !== language);
    return body ? this.nested(() => this.read(tokenize(body.text, this.dialect, body.line))) : [];
  }

  private prepare(cursor: Cursor): Reading {
    this.prepared.add(cursor.next());
    if (cursor.take("FROM")) return this.runText(cursor.rest());
    return this.nested(() => this.read(after(cursor.rest(), "AS")));
  }

  private execute(cursor: Cursor): Reading {
    if (this.prepared.has(cursor.key()) || cursor.key() === "AS") return [];
    if (cursor.key().startsWith("@") && cursor.key(1) === "=") {
      cursor.next();
      cursor.next();
    }
    const isText =
      cursor.take("IMMEDIATE") ||
      !isName(cursor.peek()) ||
      cursor.key() === "FORMAT" ||
      this.variables.has(cursor.key());
    if (!isText) return this.call(cursor);
    return this.runText(
      cursor.key() === "(" && cursor.tokens.at(-1)?.key === ")" && !hasOuter(cursor.rest(), "||")
        ? (cursor.group() ?? [])
        : before(cursor.rest(), "USING", "INTO"),
    );
  }

  private call(cursor: Cursor): Reading {
    const name = cursor.name();
    const short = lastPart(name).toLowerCase();
    if (short === "sp_rename") return spRename(cursor);
    if (short === "sp_executesql" || short === "exec_ddl_statement") {
      const [text = []] = split(cursor.group() ?? cursor.rest());
      return this.runText(text[1]?.key === "=" ? text.slice(2) : text);
    }
    if (this.bodyOf(name)) return this.runRoutine(short);
    return HARMLESS_PROCEDURES.test(name) ? [] : [unread(`It runs ${name}, whose text is not in the migrations.`)];
  }

  private functionsCalled(tokens: readonly Token[]): Reading {
    if (!RUNS_FUNCTIONS.has(tokens[0]?.key ?? "") && !hasOuter(tokens, ":=")) return [];
    const called = tokens.filter(
      (token, index) => isName(token) && tokens[index + 1]?.key === "(" && tokens[index - 1]?.key !== "INTO",
    );
    return [...new Set(called.map(({ text }) => text.toLowerCase()))].flatMap((name) => {
      if (this.bodyOf(name)) return this.runRoutine(name);
      return DESTRUCTIVE_FUNCTION.test(name.toUpperCase())
        ? [unread(`It runs ${name}(), which may destroy data.`)]
        : [];
    });
  }

  private bodyOf(name: string): readonly Token[] | undefined {
    const short = lastPart(name).toLowerCase();
    return this.defined.get(short) ?? this.known.get(short);
  }

  private runRoutine(name: string): Reading {
    if (this.running.has(name)) return [];
    const body = this.bodyOf(name) ?? [];
    this.running.add(name);
    const effects = this.nested(() => {
      if (body[0]?.kind === "string") return this.read(tokenize(body[0].text, this.dialect));
      // Oracle's bodies open with their declarations, and no DECLARE.
      this.inDeclarations = !opensWithStatement(body[0]);
      return this.read(body);
    });
    this.running.delete(name);
    return effects.map(withoutLine);
  }

  private runText(expression: readonly Token[]): Reading {
    return this.variables
      .run(expression)
      .flatMap((text) => this.nested(() => this.read(tokenize(text, this.dialect))))
      .map(withoutLine);
  }

  private nested(read: () => Reading): Reading {
    if (this.nesting >= MAX_NESTING || ++this.nestedRuns > MAX_NESTED_RUNS) {
      return [unread("Blocks, strings and routines run one another beyond the limit.")];
    }
    const { inDeclarations, afterCondition } = this;
    this.nesting++;
    const effects = read();
    this.nesting--;
    Object.assign(this, { inDeclarations, afterCondition });
    return effects;
  }
}

function isCreation(effect: Effect): effect is Extract<Effect, { kind: `create-${string}` | "add-column" }> {
  return effect.kind === "create-table" || effect.kind === "create-schema" || effect.kind === "add-column";
}

function lacksName(effect: Effect | undefined): boolean {
  return effect !== undefined && Object.values(effect).includes("");
}

/** What a string or a routine does is reported where it is run. */
function withoutLine(effect: Effect | undefined): Effect | undefined {
  if (!effect) return undefined;
  const { line: _, ...rest } = effect as Change;
  return rest;
}

function notKnown(tokens: readonly Token[]): Effect {
  const start = clip(
    tokens
      .slice(0, 12)
      .map(({ text }) => text)
      .join(" "),
    80,
  );
  const what = start.includes(HOLE) ? "It runs SQL that is built at run time" : "This statement is not known";
  return { kind: "unread", why: `${what}: "${start}".`, malformed: true };
}
