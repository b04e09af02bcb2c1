import { UserError } from "../model/errors.ts";
import { type Database, transaction } from "./database.ts";

/** The stored codes of a result's outcome. `flaky` is a pass on a retry. */
export const OUTCOMES = ["passed", "skipped", "flaky", "failed"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** The lock for changes to the schema and the list of repositories. Each repository's is its id. */
export const SHARED_LOCK = 0;

export type Migration = (spelling: Database["spelling"]) => string[];

/** A database's version is the number of these that it has had. One that was released is never changed. */
export const MIGRATIONS: readonly Migration[] = [
  ({ generatedKey, clustered }) => [
    `create table testloop_repositories (id ${generatedKey}, name text not null unique)`,
    // Ids count up within a repository, so that the tests of a run form few ranges.
    // The names are as a report gave them. `handle` is what the spellings of one test share.
    `create table testloop_tests (
      repository bigint not null, id bigint not null, handle text not null,
      project text not null, suite text not null, name text not null, file text not null,
      primary key (repository, id)) ${clustered}`,
    "create index testloop_tests_by_handle on testloop_tests (repository, handle)",
    // Empty text means not known. `code` is equal for runs of the same code. `passed_tests` holds ranges of ids, so
    // that this table and the failures give every outcome, and no estimate reads the results.
    `create table testloop_runs (
      id ${generatedKey}, repository bigint not null, name text not null, environment text not null,
      commit_id text not null, code text not null, dirty smallint not null, branch text not null,
      compared_commit text not null, whole smallint not null, recorded_at bigint not null,
      passed bigint not null default 0, skipped bigint not null default 0, flaky bigint not null default 0,
      failed bigint not null default 0, errors bigint not null default 0, duration_ms bigint not null default 0,
      passed_tests text not null default '',
      unique (repository, name, environment, commit_id))`,
    "create index testloop_runs_by_time on testloop_runs (repository, recorded_at, id)",
    `create table testloop_reports (run bigint not null, digest text not null, primary key (run, digest)) ${clustered}`,
    `create table testloop_results (
      run bigint not null, test bigint not null, ordinal bigint not null, outcome smallint not null, duration_ms bigint,
      primary key (run, test, ordinal)) ${clustered}`,
    // The results that failed or needed a retry. `related`: whether the change since `compared_commit` reaches the test.
    `create table testloop_failures (
      run bigint not null, test bigint not null, ordinal bigint not null, outcome smallint not null, related smallint,
      signature text, primary key (run, test, ordinal)) ${clustered}`,
  ],
  // A column and no new table, so that what a role was granted on the tables still serves. See tries.ts.
  () => ["alter table testloop_failures add column tries text"],
];

/** 0 for a database without our tables. One from a newer release is refused. */
export async function versionOf(database: Database, known = MIGRATIONS.length): Promise<number> {
  if (!(await database.hasTable("testloop_schema"))) return 0;
  const [row] = await database.query<{ version: number }>("select max(version) as version from testloop_schema");
  const version = row?.version ?? 0;
  if (version <= known) return version;
  throw new UserError(
    `${database.name} was written by a newer testloop (schema ${version}; this one knows ${known}), and was left as it is.`,
    "Upgrade testloop.",
  );
}

export async function migrate(database: Database, migrations = MIGRATIONS): Promise<void> {
  if ((await versionOf(database, migrations.length)) === migrations.length) return;
  await transaction(database, SHARED_LOCK, async () => {
    await database.query("create table if not exists testloop_schema (version integer primary key)");
    // Another process may have done the work while we waited.
    const version = await versionOf(database, migrations.length);
    for (const [at, migration] of migrations.entries()) {
      if (at < version) continue;
      for (const statement of migration(database.spelling)) await database.query(statement);
      await database.query("insert into testloop_schema (version) values (?)", at + 1);
    }
  });
}
