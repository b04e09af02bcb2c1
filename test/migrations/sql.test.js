import { describe, expect, test } from "vitest";
import { operations } from "./support.js";

const CASES = {
  PostgreSQL: [
    [
      "DO $$ DECLARE r record; BEGIN FOR r IN SELECT 1 LOOP EXECUTE format('DROP TABLE %I', r.n); END LOOP; END $$",
      "DROP TABLE",
    ],
    ["DO $$ BEGIN EXECUTE 'ALTER TABLE a DROP CONSTRAINT ' || quote_ident(n); EXCEPTION WHEN others THEN NULL; END $$"],
    ["DO $$ DECLARE q text; BEGIN SELECT body INTO q FROM jobs; EXECUTE q; END $$", "UNPARSED"],
    ["DO $$ DECLARE exec record; BEGIN FOR exec IN SELECT 1 LOOP PERFORM 1; END LOOP; END $$"],
    ["DO 'BEGIN IF true THEN DELETE FROM a; ELSE TRUNCATE b; END IF; END'", "DELETE", "TRUNCATE"],
    ["DO LANGUAGE plpython3u $$ pass $$", "UNPARSED"],
    ["CREATE FUNCTION f() RETURNS void AS $$ BEGIN TRUNCATE a; END $$ LANGUAGE plpgsql; SELECT f()", "TRUNCATE"],
    ["CALL tidy_up()", "UNPARSED"],
    ["DELETE FROM a WHERE 1 = 1", "DELETE"],
    ["EXPLAIN ANALYZE DELETE FROM a; EXPLAIN DELETE FROM b", "DELETE"],
    ["DROP TYPE mood CASCADE; DROP TYPE colour", "UNPARSED"],
    ["ALTER PUBLICATION p DROP TABLE a; ALTER EXTENSION e DROP TABLE b"],
    ["COPY a FROM stdin;\nit's; DROP TABLE a;\n\\.\nTRUNCATE b;", "TRUNCATE"],
    ["\\set x 1\n\\i other.sql\nSELECT 1;", "UNPARSED"],
    ["CREATE TABLE IF NOT EXISTS a (id int); TRUNCATE a", "TRUNCATE"],
    ["CREATE SCHEMA s; DROP SCHEMA s; ALTER TABLE a ADD b int; ALTER TABLE public.a DROP b"],
    ["FROBNICATE a; ALTER TABLE a FROBNICATE", "UNPARSED", "UNPARSED"],
  ],
  MySQL: [
    ["/*!50001 DROP TABLE a */;", "DROP TABLE"],
    ["/* files/* */ DROP TABLE a; /* b */", "DROP TABLE"],
    ["SET @s = (SELECT IF(@n > 0, 'SELECT 1', 'ALTER TABLE a DROP b')); PREPARE p FROM @s; EXECUTE p;", "DROP COLUMN"],
    [
      "DELIMITER //\nCREATE PROCEDURE p() BEGIN IF 1 THEN DROP TABLE a; END IF; END//\nDELIMITER ;\nCALL p();",
      "DROP TABLE",
    ],
    ["CREATE DEFINER=`u`@`%` TRIGGER t AFTER INSERT ON a FOR EACH ROW DELETE FROM b; TRUNCATE c", "TRUNCATE"],
    ["CREATE PROCEDURE p() SELECT a AS b FROM c; DROP TABLE d", "DROP TABLE"],
    ["ALTER TABLE a ADD b timestamp NOT NULL DEFAULT NOW() ON UPDATE CURRENT_TIMESTAMP, DROP c", "DROP COLUMN"],
    ["ALTER TABLE a DROP PARTITION p1, p2; DROP DATABASE d", "TRUNCATE", "DROP SCHEMA"],
    ["ALTER TABLE a ADD KEY k (b), ADD (c int NOT NULL, d int), ENGINE=InnoDB", "ADD COLUMN NOT NULL"],
    ["CREATE OR REPLACE TABLE a (id int); DROP TEMPORARY TABLE b", "DROP TABLE"],
  ],
  "SQL Server": [
    [
      "SET NOCOUNT ON DELETE a PRINT 'x' ALTER TABLE b DROP COLUMN c, d DROP TABLE e",
      "DELETE",
      "DROP COLUMN",
      "DROP COLUMN",
      "DROP TABLE",
    ],
    ["IF EXISTS (SELECT 1) BEGIN DELETE FROM a END ELSE BEGIN SELECT 1 WHERE 1 = 2 END", "DELETE"],
    ["BEGIN TRY BEGIN TRAN TRUNCATE TABLE a COMMIT END TRY BEGIN CATCH THROW END CATCH", "TRUNCATE"],
    ["EXEC('DROP TABLE ' + @n) EXEC sp_executesql N'DELETE FROM a'", "DROP TABLE", "DELETE"],
    ["DECLARE @q nvarchar(99) = N'ALTER TABLE a ' SET @q += N'DROP COLUMN b' EXEC (@q)", "UNPARSED", "DROP COLUMN"],
    ["IF @v IS NOT NULL EXEC(N'ALTER TABLE [a] DROP CONSTRAINT [' + @v + '];');"],
    [
      "EXEC sp_rename @newname = 'c', @objname = 'a.b', @objtype = 'COLUMN'\nGO\nsp_rename 'a', 'b'",
      "RENAME COLUMN",
      "RENAME TABLE",
    ],
    ["CREATE OR ALTER VIEW [v] AS SELECT 1 AS a\nGO\nCREATE TABLE [dbo].[t] ([it's] int)\nDROP TABLE t"],
    ["CREATE PROC [dbo].[p] AS DELETE FROM [a]\nGO\nEXEC [dbo].[p]", "DELETE"],
    ["ALTER TABLE a ADD b int, c int NOT NULL, CONSTRAINT k UNIQUE (b)", "ADD COLUMN NOT NULL"],
    ["ALTER TABLE a DROP CONSTRAINT k, l, COLUMN b; ALTER SCHEMA s TRANSFER dbo.c", "DROP COLUMN", "RENAME TABLE"],
    ["IF OBJECT_ID('a') IS NULL CREATE TABLE a (id int)\nDELETE FROM a", "DELETE"],
    ["SELECT a FROM b ORDER BY a OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY DELETE FROM c", "DELETE"],
    ["IF @a = 1 PRINT 'x' ELSE EXEC('DROP TABLE a')", "DROP TABLE"],
    ["DELETE FROM a IF @b = 1 SELECT 1 FROM c WHERE d = 1", "DELETE"],
  ],
  Oracle: [
    ["BEGIN EXECUTE IMMEDIATE q'{DROP TABLE a}'; EXCEPTION WHEN OTHERS THEN NULL; END;\n/", "DROP TABLE"],
    ["DECLARE n NUMBER; q VARCHAR2(99) := 'TRUNCATE TABLE a'; BEGIN n := 1; EXECUTE IMMEDIATE q; END;\n/", "TRUNCATE"],
    [
      "ALTER TABLE a ADD (z NUMBER) DROP (b, c); ALTER TABLE a SET UNUSED COLUMN d",
      "DROP COLUMN",
      "DROP COLUMN",
      "DROP COLUMN",
    ],
    ["ALTER TABLE a MODIFY (b NOT NULL, c NULL, d DEFAULT 1); ALTER TABLE a DROP UNUSED COLUMNS", "SET NOT NULL"],
    [
      "PROMPT it's time\nCREATE PACKAGE BODY k AS PROCEDURE p IS BEGIN DELETE a; END; END;\n/\nDROP USER u CASCADE;",
      "DROP SCHEMA",
    ],
    ["CREATE PROCEDURE p AS n NUMBER; BEGIN DELETE a; END p;\nDROP TABLE b;", "DROP TABLE"],
  ],
};

describe.each(Object.entries(CASES))("%s", (_, cases) => {
  test.each(cases)("%s", (sql, ...expected) => expect(operations(sql)).toEqual(expected));
});

describe("a rebuild", () => {
  const first = "CREATE TABLE t (id int, a text, b text)";
  const viaNew = (columns, copy) => `CREATE TABLE n (${columns}); ${copy}; DROP TABLE t; ALTER TABLE n RENAME TO t;`;
  const copyAll = "INSERT INTO n (id, a, b) SELECT id, a, b FROM t";
  test.each([
    [viaNew("id, a, b, c", copyAll)],
    [viaNew("id, a, b, c int NOT NULL", copyAll), "ADD COLUMN NOT NULL"],
    [viaNew("id, a", "INSERT INTO n SELECT id, a FROM t"), "DROP COLUMN"],
    [viaNew("id, a, b", "INSERT INTO n (id, a) SELECT id, a FROM t"), "DROP COLUMN"],
    [viaNew("id, a, b", "SELECT 1"), "DROP TABLE"],
    [`${viaNew("id, a, b", copyAll)} DELETE FROM t`, "DELETE"],
    ["ALTER TABLE t RENAME TO o; CREATE TABLE t (id, a, b); INSERT INTO t SELECT * FROM o; DROP TABLE o"],
    [
      "CREATE TEMP TABLE o AS SELECT id, a FROM t; DROP TABLE t; CREATE TABLE t (id, a); INSERT INTO t SELECT * FROM o",
      "DROP COLUMN",
    ],
  ])("%s", (sql, ...expected) => expect(operations(first, sql)).toEqual(expected));

  test("of a table whose columns no migration shows is not called safe", () => {
    expect(operations(viaNew("id, a, b", copyAll))).toEqual(["UNPARSED"]);
    expect(operations(viaNew("id, a", "INSERT INTO n SELECT id, a FROM t"))).toEqual(["UNPARSED"]);
  });
});
