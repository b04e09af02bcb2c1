// History's speed beside bare SQL, and its accuracy on simulated runs.
// node bench/evidence/history.js [--only accuracy|sqlite|postgres] [--millions 1,10] [--tests 5000]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { register } from "tsx/esm/api";
import { startPostgres } from "../../test/support/postgres.js";

register();
const { readHistory, recordRun, writeHistory } = await import("../../src/history/index.ts");
const { transaction } = await import("../../src/history/database.ts");
const { historyView } = await import("../../src/tools/history-views.ts");
const { signatureOf } = await import("../../src/verdict/signature.ts");

const { values: flags } = parseArgs({
  options: {
    only: { type: "string" },
    millions: { type: "string", default: "1,10" },
    tests: { type: "string", default: "5000" },
  },
});
const RATES = [0.02, 0.05, 0.1, 0.2, 0.35, 0.5];
const RUNS = 200;
const limits = { signal: new AbortController().signal, deadline: Number.POSITIVE_INFINITY };
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
function heading(...names) {
  console.log();
  row(...names);
  row(...names.map(() => "---"));
}

let seed = 1;
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

async function inFolder(work) {
  const root = mkdtempSync(join(tmpdir(), "testloop-bench-"));
  try {
    return await work(root);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

function attempt(at, hasFailed) {
  const file = Math.floor(at / 20);
  return {
    suite: `module ${file} > behaviour`,
    name: `handles case ${at} as it should`,
    testFile: `test/module-${file}.test.js`,
    outcome: hasFailed ? "failed" : "passed",
    durationMs: 5 + (at % 200),
    problem: hasFailed ? { message: `Error: timed out after ${5000 + (at % 9)}ms` } : undefined,
  };
}

/** As a call does it: the history is opened and closed for each run. */
const record = (root, tests, facts, reachSince) =>
  writeHistory(root, limits, (history) =>
    recordRun(
      history,
      [{ tests, errors: [] }],
      { dirty: false, branch: "main", ...facts },
      { sign: signatureOf, reachSince },
    ),
  );
const flakyView = async (root, limit = 20) => (await historyView(root, { view: "flaky", limit }, limits)).rows;

/** A fifth flaky, a fifth broken one to three times, the rest stable. Half the breaks are mended by the next commit. */
function simulatedTests() {
  return Array.from({ length: 1500 }, (_, at) => {
    const broken = new Set();
    for (let breaks = at % 5 === 1 ? 1 + Math.floor(random() * 3) : 0; breaks > 0; breaks--) {
      const [start, length] = [1 + Math.floor(random() * 180), random() < 0.5 ? 1 : 2 + Math.floor(random() * 12)];
      for (let commit = start; commit < start + length; commit++) broken.add(commit);
    }
    return { rate: at % 5 === 0 ? RATES[(at / 5) % RATES.length] : 0, broken };
  });
}

/** `rerun` is the chance that a commit is run again. `graph`: the import graph says which tests a commit reaches. */
async function simulate(root, { rerun, graph }) {
  const tests = simulatedTests();
  for (let run = 0, commit = 0; run < RUNS; run++) {
    const attempts = tests.map(({ rate, broken }, at) => attempt(at, broken.has(commit) || random() < rate));
    // A commit reaches the tests that it breaks, and a fifth of the others.
    const reached = new Set(attempts.filter((_, at) => tests[at].broken.has(commit) || random() < 0.2));
    await record(root, attempts, { commit: `c${commit}` }, graph ? async () => (test) => reached.has(test) : undefined);
    if (random() >= rerun) commit++;
  }
  const listed = new Set((await flakyView(root, tests.length)).map(({ test_name }) => test_name));
  return tests.map(({ rate }, at) => ({ rate, isListed: listed.has(attempt(at).name) }));
}

async function accuracy() {
  heading("Signs at hand", "Precision", "Recall", "Recall at 2%", "At 5%", "Any failure: precision");
  const share = (all, isHit) => `${((100 * all.filter(isHit).length) / all.length).toFixed(1)}%`;
  for (const [name, setting] of [
    ["One run a commit, no import graph", { rerun: 0, graph: false }],
    ["A commit in five run again", { rerun: 0.2, graph: false }],
    ["That, and the import graph", { rerun: 0.2, graph: true }],
  ]) {
    await inFolder(async (root) => {
      const tests = await simulate(root, setting);
      const recall = (isWanted) =>
        share(
          tests.filter(({ rate }) => isWanted(rate)),
          ({ isListed }) => isListed,
        );
      const failed = await readHistory(root, limits, ({ database }) =>
        database.query("select distinct test from testloop_failures"),
      );
      row(
        name,
        share(
          tests.filter(({ isListed }) => isListed),
          ({ rate }) => rate > 0,
        ),
        ...[(rate) => rate > 0, (rate) => rate === 0.02, (rate) => rate === 0.05].map(recall),
        share(failed, ({ test }) => tests[test - 1].rate > 0),
      );
    });
  }
}

async function timed(work, total = { ms: 0, cpuMs: 0 }) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(cpu);
  return { ms: total.ms + performance.now() - start, cpuMs: total.cpuMs + (user + system) / 1000 };
}

async function median(rounds, work) {
  const times = [];
  for (let round = 0; round < rounds; round++) times.push(await timed(work));
  const { ms, cpuMs } = times.sort((a, b) => a.ms - b.ms)[rounds >> 1];
  return `${Math.round(ms)} (${Math.round(cpuMs)})`;
}

const rate = (rows, { ms, cpuMs }) =>
  [ms, cpuMs]
    .map((time) => Math.round((rows / time) * 1000).toLocaleString("en"))
    .join(" (")
    .concat(")");

/** Rows of four numbers, into a table with no index, a transaction for each run's worth. */
function bareInserts(root, size) {
  const columns = { run: "bigint", test: "bigint", outcome: "bigint", ms: "bigint" };
  const rows = Array.from({ length: size }, (_, at) => [1, at, 0, at % 200]);
  return writeHistory(root, limits, async ({ database }) => {
    await database.query(`create table bare (${Object.keys(columns).map((name) => `${name} bigint`)})`);
    const batches = Math.ceil(1e6 / size);
    const time = await timed(async () => {
      for (let at = 0; at < batches; at++) await transaction(database, 0, () => database.insert("bare", columns, rows));
    });
    await database.query("drop table bare");
    return rate(batches * size, time);
  });
}

/** One test in twenty is flaky, and every commit is run twice. */
async function speed(name, root) {
  const size = Number(flags.tests);
  const bare = await bareInserts(root, size);
  const scan = "select test, count(*), sum(outcome) from testloop_results group by test";
  let [runs, spent] = [0, undefined];
  for (const millions of flags.millions.split(",").map(Number)) {
    for (; runs * size < millions * 1e6; runs++) {
      const tests = Array.from({ length: size }, (_, at) =>
        attempt(at, at % 20 === 0 && random() < RATES[(at / 20) % RATES.length]),
      );
      spent = await timed(() => record(root, tests, { commit: `c${runs >> 1}` }), spent);
    }
    const viewTime = await median(5, () => flakyView(root));
    const scanTime = await median(1, () => readHistory(root, limits, ({ database }) => database.query(scan)));
    row(name, `${millions} million`, rate(runs * size, spent), bare, viewTime, scanTime);
  }
}

for (const name of ["TESTLOOP_DATABASE_URL", "TESTLOOP_HISTORY"]) delete process.env[name];
const isWanted = (part) => (flags.only ?? part) === part;
if (isWanted("accuracy")) await accuracy();
if (isWanted("sqlite") || isWanted("postgres")) {
  console.log("\nBy the clock, and in brackets by this process's processor time, which leaves out PostgreSQL's own.");
  heading("Database", "Results", "Recorded a second", "Bare inserts a second", "Flaky view, ms", "Bare scan, ms");
}
if (isWanted("sqlite")) await inFolder((root) => speed("SQLite", root));
if (isWanted("postgres")) {
  const server = await startPostgres();
  process.env.TESTLOOP_DATABASE_URL = server.url();
  process.env.TESTLOOP_HISTORY_NAME = "bench";
  await inFolder((root) => speed("PostgreSQL", root)).finally(() => server.stop());
}
