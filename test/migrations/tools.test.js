import { execFileSync } from "node:child_process";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { analyzeMigrations } from "../../src/migrations/analyze.ts";
import { runCli } from "../support/cli.js";
import { makeContext } from "../support/context.js";
import { makeProject, writeFiles } from "../support/project.js";
import { startServer } from "../support/server.js";

const brief = (findings) =>
  findings.map(({ file, line, operation }) => `${file.split("/").at(-1)}:${line} ${operation}`).sort();
const found = async (root, base) => brief((await analyzeMigrations(root, base, makeContext())).findings);
const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd, stdio: "pipe" });
const changelog = (...sets) =>
  `<databaseChangeLog>\n${sets.map((set, id) => `<changeSet id="${id}" author="a">${set}</changeSet>\n`).join("")}</databaseChangeLog>`;

/** Through the built program, which has the Python grammar. */
function foundByCli(root) {
  const result = JSON.parse(runCli(["rollback", root, "--json"]).stdout);
  return brief([...result.blocking_migrations, ...result.warnings]);
}

function committed(files) {
  const root = makeProject({ files });
  git(root, "init", "-q");
  git(root, "add", ".");
  git(root, "commit", "-qm", "first");
  return root;
}

test("reads the way forward of each SQL tool, and nothing else", async () => {
  const drop = "DROP TABLE a;";
  const files = {
    "f/V1.2__x.sql": drop,
    "f/U1.2__x.sql": drop,
    "f/V3__Seed.java": "class V3__Seed {}",
    "g/1_x.up.sql": drop,
    "g/1_x.down.sql": drop,
    "d/migrations/1/up.sql": drop,
    "d/migrations/1/down.sql": drop,
    "p/1/migration.sql": drop,
    "z/0_z.sql": drop,
    "z/meta/_journal.json": { dialect: "mysql" },
    "o/1_goose.sql": `-- +goose Up\r\n${drop}\r\n-- +goose Down\r\nTRUNCATE b;`,
    "m/1_dbmate.sql": `-- migrate:down\nTRUNCATE b;\n-- migrate:up\n${drop}`,
    "supabase/migrations/1_plain.sql": drop,
    "db/migrate/1_rails.rb": "class A < ActiveRecord::Migration[7.0]\nend",
    "k/migrations/knex.js": "exports.up = (knex) => {};",
    "scripts/reset.sql": drop,
    "target/classes/V9__old.sql": drop,
  };
  expect(await found(makeProject({ files }))).toEqual([
    "0_z.sql:1 DROP TABLE",
    "1_dbmate.sql:4 DROP TABLE",
    "1_goose.sql:2 DROP TABLE",
    "1_plain.sql:1 DROP TABLE",
    "1_rails.rb:1 UNPARSED",
    "1_x.up.sql:1 DROP TABLE",
    "V1.2__x.sql:1 DROP TABLE",
    "V3__Seed.java:1 UNPARSED",
    "knex.js:1 UNPARSED",
    "migration.sql:1 DROP TABLE",
    "up.sql:1 DROP TABLE",
  ]);
});

test("follows Liquibase through its four forms, and lists what it cannot follow", async () => {
  const files = {
    "res/db/root.yaml": `databaseChangeLog:
  - include: { file: "classpath:/db/a.xml" }
  - includeAll: { path: more, relativeToChangelogFile: true }
  - include: { file: gone.xml }
  - changeSet:
      changes:
        - sql:
            sql: |
              SELECT 1;
              TRUNCATE a;
        - delete: { tableName: b, where: id = 1 }
      rollback:
        - sqlFile: { path: db/migrations/back.sql }`,
    "res/db/a.xml": changelog(
      '<createTable tableName="n"/><dropTable tableName="n"/><createTable tableName="m"/>',
      '<dropTable\ntableName="m"/><sqlFile path="db/run.sql"/><customChange class="X"/>',
    ),
    "res/db/run.sql": "\nDELETE FROM c",
    "res/db/migrations/back.sql": "DROP TABLE c",
    "res/db/more/b.json":
      '{"databaseChangeLog":[\n\t{"changeSet":{"changes":[{"renameTable":{"oldTableName":"d"}}]}}]}',
    "res/db/more/c.sql":
      "--liquibase formatted sql\n--changeset a:1\nSELECT 1\n--rollback DROP TABLE e\n--changeset a:2\nTRUNCATE f",
    "res/db/more/bare.yml": "databaseChangeLog:\r- changeSet:\r    changes:\r    - dropTable:",
    "res/db/more/cut.xml": "<databaseChangeLog><changeSet>",
  };
  expect(await found(makeProject({ files }))).toEqual([
    "a.xml:3 DROP TABLE",
    "a.xml:4 UNPARSED",
    "b.json:2 RENAME TABLE",
    "bare.yml:4 DROP TABLE",
    "c.sql:6 TRUNCATE",
    "cut.xml:1 UNPARSED",
    "root.yaml:10 TRUNCATE",
    "root.yaml:4 UNPARSED",
    "run.sql:2 DELETE",
  ]);
});

test("reads what Django's makemigrations wrote, and operations added to it", () => {
  const files = {
    "library/migrations/0004_more.py": `from django.db import migrations, models
def wipe(apps, editor):
    apps.get_model("library", "Book").objects.all().delete()
    apps.get_model("library", "Rack").objects.filter(label="").delete()
class Migration(migrations.Migration):
    operations = [
        migrations.RunSQL(["SELECT 1", ("TRUNCATE a", [])], reverse_sql="DROP TABLE b"),
        migrations.RunPython(wipe),
        migrations.RunPython(migrations.RunPython.noop, wipe),
        migrations.SeparateDatabaseAndState(state_operations=[migrations.RemoveField("book", "note")]),
        migrations.SeparateDatabaseAndState(database_operations=[migrations.RemoveField("book", "copies")]),
        migrations.CreateModel("Novel", [], options={"proxy": True}),
        migrations.AlterField("ghost", "a", models.TextField()),
    ]`,
    "library/migrations/0005_proxy.py":
      'class Migration(migrations.Migration):\n    operations = [migrations.DeleteModel("Novel")]',
    "library/migrations/0006_cut.py": "class Migration(migrations.Migration):\n    operations = [",
  };
  expect(foundByCli(makeProject({ from: "test/fixtures/migrations/django", files }))).toEqual([
    "0003_harmful.py:13 RENAME TABLE",
    "0003_harmful.py:17 DROP TABLE",
    "0003_harmful.py:20 RENAME COLUMN",
    "0003_harmful.py:25 DROP COLUMN",
    "0003_harmful.py:29 ADD COLUMN NOT NULL",
    "0003_harmful.py:34 SET NOT NULL",
    "0003_harmful.py:39 ALTER COLUMN TYPE",
    "0004_more.py:11 DROP COLUMN",
    "0004_more.py:13 UNPARSED",
    "0004_more.py:3 DELETE",
    "0004_more.py:7 TRUNCATE",
    "0004_more.py:8 UNPARSED",
    "0006_cut.py:1 UNPARSED",
  ]);
});

test("reads what Alembic's autogenerate wrote, and operations added to it", () => {
  const files = {
    "versions/d4.py": `from alembic import op
import sqlalchemy as sa
from app.helpers import reshape
revision = "d4"
down_revision = "a1"
def tidy():
    op.alter_column("book", "note", new_column_name="remark")
def upgrade():
    tidy()
    for name in ("a", "b"):
        op.execute(sa.text(f"DROP TABLE {name}"))
    book = sa.table("book")
    op.execute(book.delete().where(book.c.id == 1))
    op.execute(book.update().values(id=1))
    op.get_bind().execute(book.delete())
    op.execute(open("x.sql").read())
    reshape("book")
    sa.Enum(name="mood").drop(op.get_bind())
def downgrade():
    op.drop_table("book")`,
  };
  expect(foundByCli(makeProject({ from: "test/fixtures/migrations/alembic", files }))).toEqual([
    "a1_batch.py:24 DROP TABLE",
    "a1_batch.py:26 ADD COLUMN NOT NULL",
    "a1_batch.py:27 ALTER COLUMN TYPE",
    "a1_batch.py:31 SET NOT NULL",
    "a1_batch.py:34 DROP COLUMN",
    "d4.py:11 DROP TABLE",
    "d4.py:15 DELETE",
    "d4.py:16 UNPARSED",
    "d4.py:17 UNPARSED",
    "d4.py:7 RENAME COLUMN",
  ]);
});

describe("with a base", () => {
  const first = { "api/db/V1__a.sql": "DROP TABLE z; CREATE TABLE a (id int, b int);" };

  test("committed, staged and untracked migrations count, and what they created is exempt", async () => {
    const root = committed(first);
    writeFiles(root, { "api/db/V2__b.sql": "CREATE TABLE n (id int); ALTER TABLE a ADD c int;" });
    git(root, "add", ".");
    git(root, "commit", "-qm", "second");
    writeFiles(root, { "api/db/V3__c.sql": "DROP TABLE n; ALTER TABLE a DROP c;\nALTER TABLE a DROP b;" });
    git(root, "add", ".");
    writeFiles(root, { "api/db/V10__é d.sql": "TRUNCATE a;" });
    expect(await found(join(root, "api"), "HEAD~1")).toEqual(["V10__é d.sql:1 TRUNCATE", "V3__c.sql:2 DROP COLUMN"]);
  });

  test("editing or moving an old migration does not make its tables the release's own", async () => {
    const root = committed({
      ...first,
      "old/V1__m.sql": Buffer.from("\ufeffDROP TABLE y; CREATE TABLE m (id int);", "utf16le"),
    });
    renameSync(join(root, "old"), join(root, "new"));
    writeFiles(root, {
      "api/db/V1__a.sql": "CREATE TABLE a (id int, b int);",
      "api/db/V2__b.sql": "DROP TABLE a;",
      "new/V2__n.sql": "DROP TABLE m;",
    });
    expect(await found(root, "HEAD")).toEqual(["V2__b.sql:1 DROP TABLE", "V2__n.sql:1 DROP TABLE"]);
  });

  test("only a changelog's new changeSets count", async () => {
    const old = ['<dropTable tableName="z"/>', '<createTable tableName="a"/>'];
    const root = committed({ "log.xml": changelog(...old) });
    const added = ['<createTable tableName="n"/>', '<dropTable tableName="n"/>', '<dropTable tableName="a"/>'];
    writeFiles(root, { "log.xml": changelog(...old, ...added) });
    expect(await found(root, "HEAD")).toEqual(["log.xml:6 DROP TABLE"]);
  });

  test("a submodule that changed is listed as unread", async () => {
    const root = committed({ "README.md": "" });
    renameSync(committed(first), join(root, "schema"));
    git(root, "add", ".");
    git(root, "commit", "-qm", "second");
    expect(await found(root, "HEAD")).toEqual([]);
    writeFiles(root, { "schema/api/db/V2__b.sql": "DROP TABLE a;" });
    git(join(root, "schema"), "add", ".");
    git(join(root, "schema"), "commit", "-qm", "third");
    expect(await found(root, "HEAD")).toEqual(["schema:1 UNPARSED"]);
  });

  test("a base that git cannot use is an error with the way out", async () => {
    const root = committed(first);
    git(root, "commit", "-qm", "second", "--allow-empty");
    const clone = makeProject();
    git(clone, "clone", "-q", "--depth=1", pathToFileURL(root).href, ".");
    await expect(found(clone, "HEAD~1")).rejects.toThrow("git fetch --unshallow");
    await expect(found(root, "release")).rejects.toThrow("git fetch origin release:");
    await expect(found(root, "--output=api/db/V1__a.sql")).rejects.toThrow("is not a git revision");
    expect(readFileSync(join(root, "api/db/V1__a.sql"), "utf8")).toBe(first["api/db/V1__a.sql"]);
  });
});

test("neither the summary nor the exit code calls an unread migration safe", async () => {
  const root = makeProject({ files: { "V1__a.sql": "CREATE TABLE a (id int);" } });
  expect(runCli(["rollback"], { cwd: root })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Nothing blocks"),
  });
  writeFiles(root, { "V2__b.sql": "CALL reshape();" });
  expect(runCli(["rollback"], { cwd: root })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("not confirmed"),
  });
  writeFiles(root, { "V3__c.sql": "DROP TABLE a;" });
  const server = await startServer();
  const answer = await server.raw("analyze_rollback_readiness", { repo_path: root }).finally(server.close);
  expect(JSON.parse(answer.content[0].text)).toMatchObject({
    rollback_eligible: false,
    deployment_strategy: "forward_fix_only",
    unparsed: 1,
    blocking_migrations: [{ file: "V3__c.sql", line: 1, reason: expect.stringContaining("later release") }],
    migrations: [{ kind: "destructive" }, { kind: "unread" }, { kind: "additive" }],
  });
});
