// Writes one shard of a run and part of a second, says so, and then hangs inside its transaction.
import { writeSync } from "node:fs";
import { recordRun, writeHistory } from "../../src/history/index.ts";

const passes = Array.from({ length: 2000 }, (_, at) => ({ suite: "", name: `t${at}`, outcome: "passed" }));
const shards = [passes, [{ suite: "", name: "last", outcome: "failed" }]].map((tests) => ({ tests, errors: [] }));
function sign() {
  writeSync(1, "stalled");
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100_000);
}
const limits = { signal: new AbortController().signal, deadline: Date.now() + 100_000 };
await writeHistory(process.argv[2], limits, async (history) => {
  // With so small a cache, SQLite writes to the file before it commits.
  if (!process.env.TESTLOOP_DATABASE_URL) await history.database.query("pragma cache_size = 5");
  await recordRun(history, shards, { dirty: false }, { sign });
});
