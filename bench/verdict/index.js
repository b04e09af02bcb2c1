import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { startServer } from "../../test/support/server.js";
import { installPeer, PEER } from "../triage/peer.js";
import { build } from "./build.js";
import { askPeer, askTestloop } from "./judges.js";
import { KIND_NAMES, LANGUAGE_NAMES, plan } from "./plan.js";
import { measureScale } from "./scale.js";
import { mark, missedTargets, rowOf, totalsOf } from "./score.js";
import { write } from "./shell.js";

const WORKERS = 2;
const JUDGES = {
  verify: "testloop --verify",
  plain: "testloop",
  peer: PEER,
  toldPeer: "the same, told the affected tests",
};

function someOf(names) {
  return (text) => {
    const chosen = text.split(",");
    if (chosen.every((name) => names.includes(name))) return chosen;
    throw new InvalidArgumentError(`Choose from ${names.join(", ")}.`);
  };
}

function wholeNumber(text) {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

const options = new Command("bench:verdict")
  .option("--language <names>", "only these languages, with commas between", someOf(LANGUAGE_NAMES))
  .option("--kind <names>", "only these kinds of scenario", someOf(KIND_NAMES))
  .option("--seed <number>", "deals the kinds, runners and flakes' rates", wholeNumber, 1)
  .addOption(new Option("--only <part>", "one part").choices(["scenarios", "scale"]))
  .option("--keep <folder>", "keep the repositories, reports and answers in a new folder there")
  .option("--json <file>", "write every answer and figure there")
  .parse()
  .opts();

async function examine(scenario, scratch, { server, peer }) {
  const { id, language, kind, variant, isHarmless } = scenario;
  const built = await build(scenario, scratch, server);
  const answers = {
    plain: await askTestloop(scenario, built, { verify: false }),
    verify: await askTestloop(scenario, built, { verify: true }),
    peer: await askPeer(peer, scenario, built, { toldAffected: false }),
    toldPeer: await askPeer(peer, scenario, built, { toldAffected: true }),
  };
  if (!options.keep) rmSync(built.home, { recursive: true, force: true });
  const marks = Object.fromEntries(Object.entries(answers).map(([judge, answer]) => [judge, mark(scenario, answer)]));
  const flake = built.failures.some(({ test_name }) => /budget/i.test(test_name))
    ? `${scenario.percent}% by ${scenario.source}`
    : undefined;
  return { id, language, kind, variant, runner: built.runner, flake, isHarmless, marks };
}

function lineOf({ id, kind, variant, runner, flake, marks }) {
  const { isFalseGo, isFalseStop, wrong, verdict, seconds, error, touchedRepository } = marks.verify;
  const grade = isFalseGo ? "FALSE GO" : isFalseStop ? "HELD" : wrong.length > 0 ? "MISCLASSED" : "ok";
  const what = [kind, variant, flake].filter(Boolean).join(", ");
  const head = [id.padEnd(14), runner.padEnd(11), what.padEnd(37), verdict.padEnd(15), grade.padEnd(11)].join("");
  const details = [error, touchedRepository && "the repository was changed", ...wrong].filter(Boolean);
  return [`${head}${seconds.toFixed(1)} s`, ...details].join("\n    ");
}

/** A scenario that could not be built is no answer of anyone's, and fails the benchmark. */
async function examineAll(scenarios, scratch, servers) {
  const [results, unbuilt] = [[], []];
  const queue = scenarios.values();
  const work = async () => {
    for (const scenario of queue) {
      try {
        results.push(await examine(scenario, scratch, servers));
        console.log(lineOf(results.at(-1)));
      } catch (error) {
        unbuilt.push(scenario.id);
        console.log(`${scenario.id} (${scenario.kind}) could not be run: ${error.message}`);
      }
    }
  };
  await Promise.all(Array.from({ length: WORKERS }, work));
  return { results, unbuilt };
}

function printTables(results) {
  const table = (rows) => console.table(Object.fromEntries(rows));
  const verified = (field, names) =>
    names
      .map((name) => [name, results.filter((one) => one[field] === name)])
      .filter(([, own]) => own.length > 0)
      .map(([name, own]) => [name, rowOf(totalsOf(own, "verify"))]);
  table(verified("kind", KIND_NAMES));
  table(verified("language", LANGUAGE_NAMES));
  table(Object.entries(JUDGES).map(([judge, name]) => [name, rowOf(totalsOf(results, judge))]));
}

async function measureScenarios(scratch) {
  const isChosen = (scenario) => ["language", "kind"].every((key) => options[key]?.includes(scenario[key]) ?? true);
  const scenarios = plan(options.seed).filter(isChosen);
  if (scenarios.length === 0) throw new Error(`Seed ${options.seed} deals no such kind to that language.`);
  const peerFolder = join(scratch, "peer");
  mkdirSync(peerFolder);
  const servers = {};
  try {
    servers.peer = await startServer({ cwd: peerFolder, server: installPeer(peerFolder) });
    servers.server = await startServer({ cwd: scratch });
    const { results, unbuilt } = await examineAll(scenarios, scratch, servers);
    printTables(results);
    const totals = Object.fromEntries(Object.keys(JUDGES).map((judge) => [judge, totalsOf(results, judge)]));
    const missed = [...missedTargets(totals.verify), ...unbuilt.map((id) => `running ${id}`)];
    return { totals, results, missed };
  } finally {
    await Promise.all(Object.values(servers).map((server) => server.close()));
  }
}

// The scenarios must not take a real CI job's branch for their own, or write to its summary or to a team's history.
for (const name of Object.keys(process.env)) {
  if (/^(?:TESTLOOP|GITHUB|CI|BUILDKITE|CIRCLE|BRANCH|GIT)_/.test(name)) delete process.env[name];
}

const parent = resolve(options.keep ?? tmpdir());
mkdirSync(parent, { recursive: true });
const scratch = realpathSync(mkdtempSync(join(parent, "testloop-verdict-")));
const part = options.only ?? (options.language || options.kind ? "scenarios" : undefined);
try {
  const start = performance.now();
  const figures = { seed: options.seed };
  const save = () => options.json && write(resolve(options.json), JSON.stringify(figures, null, 2));
  if (part !== "scale") figures.scenarios = await measureScenarios(scratch);
  save();
  if (part !== "scenarios") {
    figures.scale = await measureScale(scratch);
    console.table(figures.scale.rows);
    save();
  }
  const missed = [figures.scenarios, figures.scale].flatMap((one) => one?.missed ?? []);
  console.log(`Seed ${options.seed}, ${Math.round((performance.now() - start) / 1000)} s.`);
  console.log(missed.length > 0 ? `Missed: ${missed.join("; ")}.` : "Every target was met.");
  process.exitCode = missed.length > 0 ? 1 : 0;
} finally {
  if (options.keep) console.log(`Kept in ${scratch}`);
  else rmSync(scratch, { recursive: true, force: true });
}
