// Plays the whole loop with the real CLI on a copy of examples/shop, and checks each step's outcome.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const CLI = fileURLToPath(new URL("../dist/bin/testloop.js", import.meta.url));
const SOURCES = ["src/shipping.js", "src/pricing.js", "src/cart.js"];
const BUG = { file: "src/shipping.js", from: "1200 + Math.ceil", to: "1200 - Math.ceil" };
const FOREIGN = /^(?:GIT_|GITHUB_|GITLAB_|CI_|TESTLOOP_(?:DATABASE_URL|HISTORY)$)/;

const shop = realpathSync.native(mkdtempSync(join(tmpdir(), "testloop-demo-")));
process.on("exit", () => rmSync(shop, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));
cpSync(fileURLToPath(new URL("../examples/shop", import.meta.url)), shop, { recursive: true });

// The shop's runs belong in no real history or CI job, and its commit needs none of the user's git settings.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !FOREIGN.test(name)));
Object.assign(env, { GIT_CONFIG_GLOBAL: join(shop, ".git", "none"), GIT_CONFIG_NOSYSTEM: "1" });
const git = (...args) => execFileSync("git", args, { cwd: shop, env });

let steps = 0;
const step = (title) => console.log(`\n━━ ${++steps}. ${title}`);

function testloop(args, code, stdout) {
  const result = spawnSync(process.execPath, [CLI, ...args], { cwd: shop, env, stdio: ["ignore", stdout, "inherit"] });
  assert.equal(result.status, code, `testloop ${args.join(" ")} should have exited with ${code}`);
  return result.stdout;
}

/** Runs a command for the viewer. */
function show(args, code = 0) {
  console.log(`\n$ testloop ${args.join(" ")}`);
  testloop(args, code, "inherit");
}

/** Runs a command for its result. */
function ask(args, code = 0) {
  return JSON.parse(testloop([...args, "--json"], code, "pipe"));
}

function showAndAsk(args, code = 0) {
  show(args, code);
  return ask(args, code);
}

step("See what works on this machine");
console.log("\n$ testloop doctor");
const checkup = testloop(["doctor"], 0, "pipe").toString();
process.stdout.write(checkup);
const hasSandbox = checkup.includes('Containment is "sandbox"');

step("Run the shop's one test, with coverage");
const before = showAndAsk(["run", "--coverage"]);
assert.equal(before.passed, 1);

step("Name what no test reaches");
const { test_tasks: tasks } = showAndAsk(["coverage", before.coverage_report]);
assert.ok(tasks.some(({ target }) => target === "applyCoupon"));

step("Write tests by running the code");
for (const source of SOURCES) show(["generate", source]);

step("Run again");
const after = showAndAsk(["run", "--coverage"]);
assert.ok(after.passed > before.passed && after.coverage_percent > before.coverage_percent);

writeFileSync(join(shop, ".gitignore"), "run.json\ntestloop.config.json\n");
git("init", "--quiet");
git("add", ".");
git("-c", "user.name=demo", "-c", "user.email=demo@example.com", "commit", "--quiet", "--message", "Test the shop");

step(`Commit, then break the code: in ${BUG.file}, "${BUG.from}" becomes "${BUG.to}"`);
const sound = readFileSync(join(shop, BUG.file), "utf8");
writeFileSync(join(shop, BUG.file), sound.replace(BUG.from, BUG.to));
const broken = showAndAsk(["run"], 1);
assert.ok(broken.failed > 0);
console.log("\n$ testloop run --json > run.json");
writeFileSync(join(shop, "run.json"), JSON.stringify(broken));

step("Explain the failure");
const { suggestions } = showAndAsk(["fix", "run.json"]);
assert.ok(suggestions.some(({ file }) => basename(file) === basename(BUG.file)));

step("May it ship? Rerun each failure with and without the change");
const TRIAGE = ["triage", "--verify", "--format", "html"];
console.log(`\n$ testloop ${TRIAGE.join(" ")}`);
const { verdict, stats, failures, report, html_report: page } = ask(TRIAGE, 1);
console.log(report);
assert.equal(stats.realRegressions, broken.failed);
for (const { evidence } of failures) assert.match(evidence[0], /failed \d+ of \d+ here, passed \d+ of \d+ at/);
assert.ok(readFileSync(page, "utf8").toLowerCase().includes(failures[0].evidence[0].toLowerCase()));

step("Find a patch with which the tests pass, and write it");
// With no sandbox, edited code runs only by consent. The shop is ours, and has no effects.
if (!hasSandbox) writeFileSync(join(shop, "testloop.config.json"), '{ "allow_side_effects": true }');
// It ends as soon as a patch is verified. The limit is for a busy machine.
show(["fix", "--apply", "--time-limit-s", "300"]);
assert.equal(readFileSync(join(shop, BUG.file), "utf8"), sound);
show(["run"]);

console.log(
  `\nFrom ${before.passed} test to ${after.passed}, and from ${before.coverage_percent}% coverage to ` +
    `${after.coverage_percent}%. The new tests caught the bug, the verdict was ${verdict}, and a patch mended it.\n` +
    `Open the report: ${pathToFileURL(page)}`,
);
