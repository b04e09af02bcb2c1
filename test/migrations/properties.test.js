import fc from "fast-check";
import { expect, test } from "vitest";
import { readSql } from "../../src/migrations/sql/read.ts";
import { postgresFinds, weFind } from "./postgres-oracle.js";

const SEEDED = { seed: 4, numRuns: 1500 };
const one = fc.constantFrom;
const maybe = (word) => one("", word);
/** Words in a row. `~` stands for a space that must stay one. */
const row = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part))).map((all) => all.join(" "));
const list = (item) => fc.array(item, { minLength: 1, maxLength: 3 }).map((items) => items.join(" , "));

const name = one(
  ..."a b type key index schema comment data partition owner view delete truncate begin exec rename".split(" "),
  '"drop"',
  '"it\'s;~--"',
);
const table = fc.oneof(name, row("s .", name));
const type = one("int", "numeric ( 8 , 2 )", "text [ ]", "timestamp with time zone", "bigserial");
const text = one(
  "'a;~DROP~TABLE~x;~--'",
  "'it''s~/*'",
  "E'\\';~TRUNCATE~x;'",
  "$$';~DELETE~FROM~x;$$",
  "$q$~$$;~DROP~TABLE~x;~$q$",
);
const action = fc.oneof(
  row("DROP", maybe("COLUMN"), maybe("IF EXISTS"), name, maybe("CASCADE")),
  row("DROP CONSTRAINT", maybe("IF EXISTS"), name),
  row("ADD", maybe("COLUMN"), maybe("IF NOT EXISTS"), name, type, maybe("NOT NULL"), maybe("DEFAULT 1")),
  row("ADD", name, "int REFERENCES", table, "ON DELETE SET DEFAULT ON UPDATE CASCADE", maybe("NOT NULL")),
  row("ADD CONSTRAINT", name, "CHECK ( a IS NOT NULL )"),
  row("ALTER", maybe("COLUMN"), name, maybe("SET DATA"), "TYPE", type, maybe("USING CASE WHEN a THEN 1 ELSE 2 END")),
  row("ALTER", maybe("COLUMN"), name, one("SET NOT NULL", "DROP NOT NULL", "DROP DEFAULT", "SET STATISTICS 5")),
  row("ALTER", name, "SET DEFAULT", text),
  one("ENABLE ROW LEVEL SECURITY", "SET ( fillfactor = 70 )", "OWNER TO b"),
);
const alterTable = row("ALTER TABLE", maybe("IF EXISTS"), maybe("ONLY"), table);
const deletion = row("DELETE FROM", maybe("ONLY"), table, one("", "WHERE a = 1", "USING ( SELECT 1 WHERE a ) b"));
const statement = fc.oneof(
  { weight: 5, arbitrary: row(alterTable, list(action)) },
  row(alterTable, "RENAME", one("", "COLUMN", "CONSTRAINT"), name, "TO", name),
  row(alterTable, one("RENAME TO", "SET SCHEMA"), name),
  row("DROP", one("TABLE", "INDEX", "VIEW", "SEQUENCE"), maybe("IF EXISTS"), list(table), maybe("CASCADE")),
  row("DROP SCHEMA", list(name)),
  row("TRUNCATE", maybe("TABLE"), list(table), maybe("RESTART IDENTITY")),
  deletion,
  row("WITH b AS (", deletion, "RETURNING * )", fc.oneof(one("SELECT 1", "INSERT INTO a SELECT * FROM b"), deletion)),
  row("INSERT INTO", table, "VALUES (", list(text), ")", maybe("ON CONFLICT ( a ) DO UPDATE SET a = 1")),
  row("GRANT SELECT , DELETE , TRUNCATE ON", table, "TO b"),
  row("CREATE FUNCTION f ( ) RETURNS void LANGUAGE sql AS", text),
  row("CREATE FUNCTION g ( ) RETURNS void BEGIN ATOMIC", deletion, "; END"),
  row("CREATE TRIGGER t AFTER DELETE OR TRUNCATE ON", table, "EXECUTE FUNCTION h ( )"),
  row("CREATE RULE r AS ON INSERT TO a DO INSTEAD", deletion),
  row("CREATE POLICY p ON", table, "FOR DELETE USING ( true )"),
  row("COMMENT ON TABLE", table, "IS", text),
);
const script = fc.array(statement, { minLength: 1, maxLength: 4 }).map((all) => all.join(" ; ").split(/ +/));
const plain = (words) => words.join(" ").replaceAll("~", " ");

test("finds what PostgreSQL's own parser finds", async () => {
  await fc.assert(
    fc.asyncProperty(script.map(plain), async (sql) => {
      expect(weFind(sql)).toEqual(await postgresFinds(sql));
    }),
    SEEDED,
  );
});

test("a string that ends in a backslash, which MySQL would read on from, hides nothing", async () => {
  await fc.assert(
    fc.asyncProperty(script.map(plain), async (rest) => {
      const sql = `SELECT 'C:\\'; ${rest}`;
      expect(weFind(sql)).toEqual(expect.arrayContaining(await postgresFinds(sql)));
    }),
    SEEDED,
  );
});

test("comments, letter case and white space never change a finding", () => {
  const gap = one(" ", "\n", "\r\n\t", " -- it's; DROP TABLE x;\n", "/* ; TRUNCATE x; ' */", "/**/", ' /* " -- */ ');
  fc.assert(
    fc.property(script, fc.infiniteStream(fc.tuple(gap, fc.boolean())), (words, choices) => {
      const dressed = words.map((word) => {
        const [space, lower] = choices.next().value;
        return (lower ? word.toLowerCase() : word).replaceAll("~", " ") + space;
      });
      expect(weFind(dressed.join(""))).toEqual(weFind(plain(words)));
    }),
    SEEDED,
  );
});

test("whatever a string holds, it neither adds a finding nor hides the next", () => {
  const content = fc.array(one("'", ";", "--", "/*", "*/", "$$", '"', "`", "[", "#", "\nGO\n", " DROP TABLE x "));
  fc.assert(
    fc.property(content, (pieces) => {
      const sql = `INSERT INTO a VALUES ('${pieces.join("").replaceAll("'", "''")}'); TRUNCATE b;`;
      expect(weFind(sql)).toEqual(["truncate b"]);
    }),
    SEEDED,
  );
});

test("any text is read to its end, and every change is on one of its lines", () => {
  const piece = one(
    ..."CREATE ALTER DROP TABLE PROCEDURE AS BEGIN END IF CASE DO EXEC EXECUTE WITH DELETE DECLARE SET @a".split(" "),
    ..."( ) [ ] ' \" ` $$ /* */ /*! -- # \\ ; , . = + << q' DELIMITER COPY STDIN sp_rename CALL \n \0".split(" "),
  );
  fc.assert(
    fc.property(fc.array(fc.oneof({ weight: 9, arbitrary: piece }, fc.string()), { size: "medium" }), (pieces) => {
      const sql = pieces.join(" ");
      for (const { line } of readSql(sql)) expect(line).toBeLessThanOrEqual(sql.split("\n").length);
    }),
    { ...SEEDED, numRuns: 4000 },
  );
});

test.each([
  "(",
  "BEGIN ",
  "/*",
  "EXEC('",
  "WITH a AS (",
  "CREATE PROC p AS BEGIN END;",
  "${",
  "DROP TABLE a;",
  "IF a ",
])("%s repeated 20,000 times neither overflows nor hides what came before", (piece) =>
  expect(weFind(`TRUNCATE b; ${piece.repeat(20_000)}`)[0]).toBe("truncate b"),
);
