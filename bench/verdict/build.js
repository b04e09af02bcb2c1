// Turns a scenario into a git repository with a past, a change and the reports of a red run.
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { MODULES_OF, testNamed } from "./kinds.js";
import { LANGUAGES } from "./languages/index.js";
import { shuffled } from "./plan.js";
import { commit, git, replaceIn, run, write } from "./shell.js";

const ALWAYS_TESTED = ["money", "price", "layout"];
const PAST_RUNS = 20;
/** The rarest flake stays green for so long once in 600,000 times. */
const MOST_TRIES = 60;

/** `server` is testloop's, and serves only to read reports and to record the past. */
export async function build(scenario, scratch, server) {
  const home = join(scratch, scenario.id);
  const root = join(home, "shop");
  cpSync(fileURLToPath(new URL(`samples/${scenario.language}`, import.meta.url)), root, { recursive: true });
  const project = await LANGUAGES[scenario.language](root, scenario, scratch);
  const site = { scenario, project, home, root, server };
  const facts = { ...scenario, closedPort: await closedPort() };
  const [before, change] = [scenario.base, scenario.change].map((edits) =>
    edits.map((edit) => (typeof edit === "function" ? edit(facts) : edit)),
  );

  const spareTests = removeSpareTests(site, change);
  const apply = ({ module, from, to, addsTest }) =>
    addsTest
      ? write(join(root, project.testOf(module)), spareTests.get(module))
      : replaceIn(join(root, project.sourceOf(module)), from, to);

  write(join(root, ".gitignore"), `${[...project.ignored, ".testloop"].join("\n")}\n`);
  before.forEach(apply);
  await git(root, "init", "--quiet", "--initial-branch=main");
  await commit(root, "Open the shop");
  const base = await git(root, "rev-parse", "HEAD");
  if (scenario.tag) await git(root, "tag", scenario.tag);
  const history = await recordPast(site);

  if (!scenario.onDefaultBranch) await git(root, "switch", "--quiet", "--create", "change");
  for (const edit of change) {
    apply(edit);
    if (!scenario.uncommitted) await commit(root, `Rework ${edit.module}`);
  }
  const red = await redRun(site);
  return {
    ...red,
    home,
    root,
    runner: project.runner,
    history,
    changedFiles: (await git(root, "diff", "--name-only", base)).split("\n"),
    changedModules: change.map(({ module }) => module),
  };
}

/** A loopback port that was ours a moment ago, and on which nothing listens now. */
async function closedPort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Leaves the tests that the base is to have, and returns the text of the others. */
function removeSpareTests({ scenario, project, root }, change) {
  const ownModule = (test) => MODULES_OF[test][0];
  const kept = new Set([...ALWAYS_TESTED, ...Object.keys(scenario.truth).map(ownModule)]);
  for (const { module, addsTest } of change) if (addsTest) kept.delete(module);
  const removed = new Map();
  for (const module of Object.keys(MODULES_OF).map(ownModule)) {
    const path = join(root, project.testOf(module));
    if (kept.has(module) || !existsSync(path)) continue;
    removed.set(module, readFileSync(path, "utf8"));
    rmSync(path);
  }
  return removed;
}

/** One CI job. Its reports are the files that the runner wrote, or else its log. */
async function job({ project, root }, stem, shard) {
  const file = `${stem}.${project.file}`;
  const { status, log } = await run(project.command(file, shard), root, project.env);
  const isRed = status !== 0;
  if (project.file && existsSync(file)) return { shard, isRed, reports: [file] };
  if (project.reportFolder && existsSync(join(root, project.reportFolder))) {
    cpSync(join(root, project.reportFolder), stem, { recursive: true });
    const names = readdirSync(stem).filter((name) => name.endsWith(".xml"));
    return { shard, isRed, reports: names.map((name) => join(stem, name)) };
  }
  write(`${stem}.log`, log);
  return { shard, isRed, reports: [`${stem}.log`] };
}

async function pipeline(site, name) {
  const folder = join(site.home, name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  const jobs = [];
  for (const [at, shard] of (site.scenario.shards ?? [undefined]).entries()) {
    jobs.push(await job(site, join(folder, shard ? `shard-${at + 1}` : "results"), shard));
  }
  return { jobs, isRed: jobs.some(({ isRed }) => isRed), reports: jobs.flatMap(({ reports }) => reports) };
}

/** A flaky past is one real green run and one real red one, recorded over and over at the flake's rate. */
async function recordPast(site) {
  const { history, percent, seed, id } = site.scenario;
  if (!history) return undefined;
  const runs = history === "flaky" ? PAST_RUNS : 1;
  const failures = history === "flaky" ? Math.round((runs * percent) / 100) : 0;
  const seen = new Map();
  for (let tries = 0; !seen.has(false) || (failures > 0 && !seen.has(true)); tries++) {
    if (tries === MOST_TRIES) throw new Error("The base did not run as the scenario needs.");
    const { isRed, reports } = await pipeline(site, `past-${tries}`);
    seen.set(isRed, reports);
  }
  const outcomes = Array.from({ length: runs }, (_, at) => at < failures);
  for (const [at, isRed] of shuffled(outcomes, seed, id).entries()) {
    await site.server.call("record_results", { repo_path: site.root, reports: seen.get(isRed), run_id: `past-${at}` });
  }
  return { runs, failures };
}

/** Repeats the pipeline until just the tests that the truth names have failed. */
async function redRun(site) {
  const { truth, gap, lostShard } = site.scenario;
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const { jobs, isRed } = await pipeline(site, "reports");
    if (!isRed) continue;
    const reportsOf = (isLost) =>
      jobs.filter(({ shard }) => Boolean(shard && shard === lostShard) === isLost).flatMap(({ reports }) => reports);
    for (const path of reportsOf(true)) rmSync(path);
    const reports = reportsOf(false);
    const read = await Promise.all(reports.map((path) => site.server.call("parse_results", { path })));
    const [failures, errors] = ["failures", "errors"].map((field) => read.flatMap((one) => one[field] ?? []));
    const stray = failures.find(({ test_name }) => !testNamed(test_name, truth)) ?? errors[0];
    if (stray && !gap) throw new Error(`The red run has a failure that was not planted: ${JSON.stringify(stray)}`);
    if (failures.length >= Object.keys(truth).length) return { reports, failures, errors };
  }
  throw new Error("The run never failed as planted.");
}
