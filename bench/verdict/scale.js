// 1,000 shards with a million distinct tests, to a verdict without reruns.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { program } from "../../test/support/server.js";
import { commit, git, must, run, write } from "./shell.js";

const SHARDS = 1000;
const TESTS_A_SHARD = 1000;
const RESULTS = SHARDS * TESTS_A_SHARD;
/** The change breaks one test in every tenth shard. */
const isBroken = (shard) => shard % 10 === 0;
const [MOST_SECONDS, MOST_MB] = [60, 1000];

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const shards = Array.from({ length: SHARDS }, (_, at) => at + 1);

async function makeRepository(root) {
  const source = (shard, value) => write(join(root, `src/part${shard}.js`), `export const value = ${value};\n`);
  write(join(root, "package.json"), JSON.stringify({ type: "module", scripts: { test: "node --test" } }));
  write(join(root, ".gitignore"), ".testloop\n");
  for (const shard of shards) {
    source(shard, 1);
    write(join(root, `test/part${shard}.test.js`), `import "node:test";\nimport "../src/part${shard}.js";\n`);
  }
  await git(root, "init", "--quiet", "--initial-branch=main");
  await commit(root, "Add the parts");
  await git(root, "switch", "--quiet", "--create", "change");
  for (const shard of shards.filter(isBroken)) source(shard, 2);
  await commit(root, "Rework some parts");
}

function reportOf(shard, round) {
  const file = `test/part${shard}.test.js`;
  const failure = `<failure message="expected 2 to be 1">AssertionError: expected 2 to be 1\n    at ${file}:2:1</failure>`;
  const cases = Array.from({ length: TESTS_A_SHARD }, (_, at) => {
    const time = ((at * 7 + shard + round) % 400) / 1000;
    const start = `<testcase classname="part ${shard}" name="handles case ${at} of part ${shard}" file="${file}" time="${time}"`;
    return isBroken(shard) && at === 0 ? `${start}>${failure}</testcase>` : `${start}/>`;
  });
  return `<testsuites><testsuite name="part ${shard}">\n${cases.join("\n")}\n</testsuite></testsuites>\n`;
}

async function measure(args, root) {
  const file = join(root, "../usage.json");
  rmSync(file, { force: true });
  const start = performance.now();
  const result = await run([process.execPath, "--require", beside("usage.cjs"), ...args], root, {
    BENCH_USAGE_FILE: file,
  });
  const seconds = Math.round((performance.now() - start) / 100) / 10;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(file, "utf8"));
  const cpuSeconds = Math.round((userCPUTime + systemCPUTime) / 1e5) / 10;
  return { ...result, figures: { seconds, cpuSeconds, peakMB: Math.round((maxRSS * 1024) / 1e6) } };
}

/** A quick answer counts only if it is right, and if every result went into the history. */
async function verdict(root, folder, round) {
  for (const shard of shards) write(join(folder, `shard-${shard}.xml`), reportOf(shard, round));
  const testloop = program("testloop");
  const flags = ["--expected-reports", String(SHARDS), "--json"];
  const { status, stdout, log, figures } = await measure([testloop, "triage", join(folder, "*.xml"), ...flags], root);
  const { stats } = status === 1 ? JSON.parse(stdout) : {};
  const broken = shards.filter(isBroken).length;
  if (stats?.realRegressions !== broken || stats.totalFailures !== broken) {
    throw new Error(`The verdict should name ${broken} regressions: ${log.slice(0, 1000)}`);
  }
  const { rows } = JSON.parse(await must([process.execPath, testloop, "history", "trend", "--json"], root));
  const stored = rows.reduce((sum, { passed, failed }) => sum + passed + failed, 0);
  if (stored !== RESULTS * round) throw new Error(`The history holds ${stored} results, not ${RESULTS * round}.`);
  return figures;
}

export async function measureScale(scratch) {
  const [root, folder] = [join(scratch, "scale/repository"), join(scratch, "scale/reports")];
  await makeRepository(root);
  const verdicts = {
    "verdict, empty history": await verdict(root, folder, 1),
    "verdict, a million results in history": await verdict(root, folder, 2),
  };
  const floor = await measure([beside("parse-only.js"), folder], root);
  if (Number(floor.stdout) !== RESULTS) throw new Error(`The baseline miscounted: ${floor.log}`);
  const isMet = Object.values(verdicts).every(({ seconds, peakMB }) => seconds < MOST_SECONDS && peakMB < MOST_MB);
  return {
    rows: { ...verdicts, "only parsing, with saxes": floor.figures },
    missed: isMet ? [] : ["a million results in under 60 s and 1 GB"],
  };
}
