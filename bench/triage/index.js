import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startServer } from "../../test/support/server.js";
import { outputOf } from "../generate/command.js";
import { argumentsFor } from "./runs.js";

const PEER = "release-readiness-triage-mcp";
const PEER_VERSION = "0.2.0";
const SIZE = 10_000;
const ROUNDS = 7;
/** No tokenizer is at hand, so this errs on the side of too many tokens. */
const BYTES_A_TOKEN = 2;

/** The best time of each call, from request to parsed answer. They take turns, so a busy machine slows all alike. */
async function race(tool, calls, rounds) {
  const bests = calls.map(() => ({ ms: Number.POSITIVE_INFINITY }));
  for (let round = 0; round < rounds; round++) {
    for (const [at, [server, args]] of calls.entries()) {
      const start = performance.now();
      const answer = await server.raw(tool, args[tool]);
      const ms = performance.now() - start;
      if (answer.isError) throw new Error(`${tool} failed: ${answer.content[0].text}`);
      if (ms < bests[at].ms) bests[at] = { ms, text: answer.content[0].text };
    }
  }
  return bests;
}

async function compare(ours, peer) {
  const [usual, tenfold] = [argumentsFor(SIZE), argumentsFor(SIZE * 10)];
  const rows = {};
  for (const tool of Object.keys(usual)) {
    const [we, they] = await race(
      tool,
      [
        [ours, usual],
        [peer, usual],
      ],
      ROUNDS,
    );
    const [large] = await race(tool, [[ours, tenfold]], 3);
    rows[tool] = {
      "ours, ms": Math.round(we.ms),
      "peer, ms": Math.round(they.ms),
      "times as fast": Number((they.ms / we.ms).toFixed(2)),
      "our tokens": Math.ceil(Buffer.byteLength(we.text) / BYTES_A_TOKEN),
      "peer's characters": they.text.length,
      "10x failures, times as long": Number((large.ms / we.ms).toFixed(1)),
    };
  }
  return rows;
}

const folder = mkdtempSync(join(tmpdir(), "testloop-bench-"));
const servers = [];
try {
  writeFileSync(join(folder, "package.json"), "{}");
  outputOf("npm", ["install", "--ignore-scripts", `${PEER}@${PEER_VERSION}`], folder);
  servers.push(await startServer({ cwd: folder, env: { TMPDIR: folder } }));
  servers.push(await startServer({ cwd: folder, server: join(folder, "node_modules", PEER, "dist/index.js") }));
  console.log(`${SIZE} failures through MCP, beside ${PEER} ${PEER_VERSION}; the best of ${ROUNDS} calls`);
  console.table(await compare(...servers));
  console.log("Targets: at least 2 times as fast, under 5000 tokens, at most 12 times as long.");
} finally {
  await Promise.all(servers.map((server) => server.close()));
  rmSync(folder, { recursive: true, force: true });
}
