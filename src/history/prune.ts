import { batches } from "../model/lists.ts";
import { transaction } from "./database.ts";
import type { History } from "./open.ts";

/** Few enough that other writers never wait long. */
const RUNS_PER_TRANSACTION = 20;

/** Deletes the runs from before a time, but for the latest `keep` of all. Gives how many went. */
export async function pruneRuns({ database, repository }: History, before: number, keep = 0): Promise<number> {
  const runs = await database.query<{ id: number; recorded_at: number }>(
    "select id, recorded_at from testloop_runs where repository = ? order by recorded_at desc, id desc",
    repository,
  );
  const old = runs.slice(keep).flatMap(({ id, recorded_at }) => (recorded_at < before ? [id] : []));
  for (const ids of batches(old, RUNS_PER_TRANSACTION)) {
    await transaction(database, repository, async () => {
      for (const table of ["results", "failures", "reports"]) {
        await database.query(`delete from testloop_${table} where run in ?`, ids);
      }
      await database.query("delete from testloop_runs where id in ?", ids);
    });
  }
  if (old.length === 0) return 0;
  await transaction(database, repository, () =>
    database.query(
      `delete from testloop_tests where repository = ? and id in (
         select id from testloop_tests where repository = ? except
         select test from testloop_results where run in (select id from testloop_runs where repository = ?))`,
      ...[repository, repository, repository],
    ),
  );
  await database.shrink?.();
  return old.length;
}
