// How long get_affected_tests takes on a generated repository, cold and warm, through the built MCP server.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import ts from "typescript";
import { cpuMsOf } from "../triage/cpu.js";
import { writeRepository } from "./impact-repository.js";

const SERVER = fileURLToPath(new URL("../../dist/bin/testloop-mcp.js", import.meta.url));
const { values } = parseArgs({
  options: { files: { type: "string", default: "5000" }, rounds: { type: "string", default: "3" } },
});
const WARM_CALLS = 5;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "testloop-bench-")));
const root = join(scratch, "repository");
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args], {
    cwd: root,
  });
const samples = new Map();

/** With the time of the git processes that the server has waited for, which Linux counts in ticks of 10 ms. */
function cpuWithChildren(pid) {
  if (process.platform !== "linux") return Number.NaN;
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return cpuMsOf(pid) + (Number(fields[13]) + Number(fields[14])) * 10;
}

async function measure(label, pid, work) {
  const [wall, cpu] = [performance.now(), cpuWithChildren(pid)];
  const result = await work();
  const sample = { wall: performance.now() - wall, cpu: cpuWithChildren(pid) - cpu };
  samples.set(label, [...(samples.get(label) ?? []), sample]);
  return result;
}

/** Gives `work` a timed call to a new server, whose cache is under `temporary`. */
async function withServer(temporary, work) {
  const client = new Client({ name: "bench", version: "1" });
  const env = { ...process.env, TMPDIR: temporary };
  const transport = new StdioClientTransport({ command: process.execPath, args: [SERVER], env });
  await client.connect(transport);
  const call = async (label, more) => {
    const request = { name: "get_affected_tests", arguments: { repo_path: root, ...more } };
    const answer = await measure(label, transport.pid, () => client.callTool(request));
    const result = answer.structuredContent;
    if (!result?.affected_tests.length || result.run_all)
      throw new Error(`Nothing selected: ${answer.content[0].text}`);
    return result;
  };
  return work(call).finally(() => client.close());
}

function median(numbers) {
  return Math.round(numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)]);
}

try {
  const { paths, edit } = writeRepository(root, Number(values.files));
  git("init", "-qb", "main");
  git("add", "-A");
  git("commit", "-qm", "Start");
  let reason;
  for (let round = 0; round < Number(values.rounds); round++) {
    const temporary = join(scratch, `cache-${round}`);
    mkdirSync(temporary);
    const changed = edit();
    await withServer(temporary, async (call) => {
      ({ reason } = await call("Cold: new server, no cache, change from git"));
      for (let at = 0; at < WARM_CALLS; at++) {
        edit();
        await call("Warm: one file edited, change from git");
        await call("Warm: change from a list", { changed_files: [changed] });
      }
    });
    await withServer(temporary, (call) => call("New server, cache on disk, change from git"));
    const texts = await measure("Baseline: reading every file", process.pid, () =>
      paths.map((path) => readFileSync(join(root, path), "utf8")),
    );
    await measure("Baseline: TypeScript's import scanner on those texts", process.pid, () =>
      texts.map((text) => ts.preProcessFile(text, true, true)),
    );
  }
  const megabytes = paths.reduce((sum, path) => sum + readFileSync(join(root, path)).length, 0) / 1e6;
  console.log(`${paths.length} TypeScript files, ${megabytes.toFixed(1)} MB. ${reason}\n`);
  console.log("| Median of | Wall, ms | CPU, ms |\n| --- | --- | --- |");
  for (const [label, all] of samples) {
    console.log(`| ${label} | ${median(all.map(({ wall }) => wall))} | ${median(all.map(({ cpu }) => cpu))} |`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
