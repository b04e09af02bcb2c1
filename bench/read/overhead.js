import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The best wall times of `node --test` alone, and of run_tests on a running server, for one small project. */
export async function overhead(repository, folder, rounds) {
  const root = join(folder, "project");
  mkdirSync(root);
  writeFileSync(join(root, "package.json"), JSON.stringify({ scripts: { test: "node --test" } }));
  const tests = 'for (let n = 0; n < 50; n++) require("node:test")("case " + n, () => {});';
  for (const name of ["a", "b", "c"]) writeFileSync(join(root, `${name}.test.js`), tests);
  const client = new Client({ name: "bench", version: "0" });
  const server = { command: process.execPath, args: [join(repository, "dist/bin/testloop-mcp.js")] };
  await client.connect(new StdioClientTransport(server));
  const runTests = async () => {
    const { structuredContent } = await client.callTool({ name: "run_tests", arguments: { path: root } });
    if (structuredContent?.passed !== 150) throw new Error("run_tests did not pass the 150 tests.");
  };
  const best = { bare: Number.POSITIVE_INFINITY, ours: Number.POSITIVE_INFINITY };
  try {
    for (let round = 0; round < rounds; round++) {
      best.bare = Math.min(best.bare, await timed(() => execFileSync(process.execPath, ["--test"], { cwd: root })));
      best.ours = Math.min(best.ours, await timed(runTests));
    }
  } finally {
    await client.close();
  }
  return best;
}
