// Those who sit the examination. Each answers { letThrough, failures: [{ name, classification, evidence }] }.
import { join } from "node:path";
import { program } from "../../test/support/server.js";
import { MODULES_OF, testNamed } from "./kinds.js";
import { git, run, write } from "./shell.js";

export async function askTestloop(scenario, { root, home, reports }, { verify }) {
  const flags = [...scenario.flags, ...(verify ? ["--verify"] : []), "--json"];
  // The call without reruns comes first, and must leave no history for the other.
  const env = verify ? {} : { TESTLOOP_HISTORY: "read-only" };
  const [before, start] = [await stateOf(root), performance.now()];
  const { status, stdout, log } = await run(
    [process.execPath, program("testloop"), "triage", ...reports, ...flags],
    root,
    env,
  );
  const seconds = (performance.now() - start) / 1000;
  write(join(home, verify ? "verify.json" : "no-verify.json"), log);
  const facts = { letThrough: status === 0, seconds, touchedRepository: before !== (await stateOf(root)) };
  const answer = stdout.startsWith("{") ? JSON.parse(stdout) : {};
  if (!answer.verdict) return { ...facts, verdict: "ERROR", error: log.trim().slice(0, 500), failures: [] };
  const failures = answer.failures.map(({ test_name: name, classification, evidence }) => ({
    name,
    classification,
    evidence,
  }));
  return { ...facts, verdict: answer.verdict, failures, didRerun: verify };
}

/** The work tree, index, stash, branches and linked work trees. */
async function stateOf(root) {
  const views = [["status", "--porcelain=v2", "--branch"], ["diff"], ["for-each-ref"], ["worktree", "list"]];
  return (await Promise.all(views.map((args) => git(root, "--no-optional-locks", ...args)))).join("\n");
}

/**
 * The peer follows no imports, and expects another server to name the affected tests. With `toldAffected` it gets the
 * true ones. Only its GO lets a run through: its CONDITIONAL_GO reports a regression.
 */
export async function askPeer(peer, { truth }, built, { toldAffected }) {
  const failures = [
    ...built.failures.map(({ test_name, suite, error, file }) => ({
      testName: test_name,
      suiteName: suite ?? "",
      errorMessage: error,
      filePath: file || undefined,
    })),
    ...built.errors.map(({ error }, at) => ({ testName: `error ${at}`, suiteName: "build", errorMessage: error })),
  ];
  const isAffected = ({ testName }) =>
    MODULES_OF[testNamed(testName, truth)]?.some((module) => built.changedModules.includes(module)) ?? true;
  const { runs, failures: failed } = built.history ?? {};
  const past = { flakyProbability: failed / runs, recentFailures: failed, totalRuns: runs };
  const answer = await peer.raw("generate_release_recommendation", {
    failures,
    changedFiles: built.changedFiles,
    flakinessHistory: runs ? failures.map(({ testName, suiteName }) => ({ testName, suiteName, ...past })) : [],
    affectedTests: toldAffected ? failures.filter(isAffected).map(({ testName }) => testName) : undefined,
  });
  const { text } = answer.content[0];
  if (answer.isError) throw new Error(`The peer refused its input: ${text}`);
  const [, verdict] = /Release Recommendation: (\w+)/.exec(text);
  const classed = failures.map((one) => ({ name: one.testName, classification: peerClassOf(one, text) }));
  return { letThrough: verdict === "GO", verdict, failures: classed };
}

function peerClassOf({ suiteName, testName }, text) {
  const name = `${suiteName} > ${testName}`;
  if (text.includes(`✗ ${name}\n`)) return "regression";
  if (text.includes(`? ${name}\n`)) return "unknown";
  if (text.includes(`✓ ${name} — Error pattern`)) return "infra";
  if (text.includes(`✓ ${name} — `)) return "flaky";
  throw new Error(`The peer's answer does not name ${name}: ${text}`);
}
