import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startServer } from "../../test/support/server.js";
import { cpuMsOf } from "./cpu.js";
import { installPeer, PEER } from "./peer.js";
import { argumentsFor } from "./runs.js";

const SIZE = 10_000;
const ROUNDS = 15;
/** No tokenizer is at hand, so this errs on the side of too many tokens. */
const BYTES_A_TOKEN = 2;

/** One call, from request to parsed answer. */
async function time(server, tool, args) {
  const [cpuBefore, start] = [cpuMsOf(server.pid), performance.now()];
  const answer = await server.raw(tool, args);
  const ms = performance.now() - start;
  if (answer.isError) throw new Error(`${tool} failed: ${answer.content[0].text}`);
  return { ms, cpuMs: cpuMsOf(server.pid) - cpuBefore, text: answer.content[0].text };
}

/** Each server's first and best times. They take turns, so a busy machine slows all alike. */
async function race(servers, tool, args, rounds) {
  const calls = servers.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, server] of servers.entries()) calls[at].push(await time(server, tool, args));
  }
  return calls.map((own) => ({
    first: own[0],
    ms: Math.min(...own.map(({ ms }) => ms)),
    cpuMs: Math.min(...own.map(({ cpuMs }) => cpuMs)),
  }));
}

async function compare(ours, peer, idle) {
  const shown = ({ ms, cpuMs }) => `${Math.round(ms)} (${Math.round(cpuMs)})`;
  const ratio = (a, b) => `${(a.ms / b.ms).toFixed(1)} (${(a.cpuMs / b.cpuMs).toFixed(1)})`;
  const [rows, bests] = [{}, {}];
  for (const [tool, args] of Object.entries(argumentsFor(SIZE))) {
    const [we, they, floor] = await race([ours, peer, idle], tool, args, ROUNDS);
    bests[tool] = we;
    rows[tool] = {
      ours: shown(we),
      peer: shown(they),
      idle: shown(floor),
      "times as fast": ratio(they, we),
      "our first": shown(we.first),
      "peer's first": shown(they.first),
      "our tokens": Math.ceil(Buffer.byteLength(we.first.text) / BYTES_A_TOKEN),
      "peer's characters": they.first.text.length,
    };
  }
  // Last, so that only like work has warmed the servers, or left them garbage, when they are compared.
  for (const [tool, args] of Object.entries(argumentsFor(SIZE * 10))) {
    const [large] = await race([ours], tool, args, 3);
    rows[tool]["10x failures"] = ratio(large, bests[tool]);
  }
  return rows;
}

const folder = mkdtempSync(join(tmpdir(), "testloop-bench-"));
const servers = [];
try {
  const peer = installPeer(folder);
  servers.push(await startServer({ cwd: folder, env: { TMPDIR: folder } }));
  servers.push(await startServer({ cwd: folder, server: peer }));
  servers.push(await startServer({ server: fileURLToPath(new URL("idle-server.js", import.meta.url)) }));
  console.log(`${SIZE} failures through MCP, beside ${PEER}; the best of ${ROUNDS} calls`);
  console.log("Times are in ms: on the clock (and of the server's processor time).");
  console.table(await compare(...servers));
  console.log("Targets: at least 2 times as fast, under 5000 tokens, at most 12 times as long.");
} finally {
  await Promise.all(servers.map((server) => server.close()));
  rmSync(folder, { recursive: true, force: true });
}
