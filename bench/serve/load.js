import { equal } from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { program } from "../../test/support/server.js";
import { callNumber, writeProject } from "./calls.js";
import { HELLO } from "./start.js";

const SAMPLES = 10;
const CALL_LIMIT_MS = 120_000;

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

async function untilHealthy(address) {
  for (let tries = 0; tries < 300; tries++) {
    if ((await fetch(`http://${address}/healthz`).catch(() => undefined))?.ok) return;
    await sleep(100);
  }
  throw new Error(`The server did not come up at ${address}.`);
}

/** A client on bare `fetch`, as a library would refuse to send what is malformed. */
async function connect(url) {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const post = async (body) => {
    const response = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(CALL_LIMIT_MS) });
    const session = response.headers.get("mcp-session-id");
    if (session) headers["mcp-session-id"] = session;
    const text = await response.text();
    return JSON.parse(
      text
        .match(/^data: .+/gm)
        ?.at(-1)
        .slice(6) ??
        (text || "{}"),
    );
  };
  const send = (message) => post(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const { result } = await send({ id: "hello", method: "initialize", params: HELLO });
  headers["mcp-protocol-version"] = result.protocolVersion;
  await send({ method: "notifications/initialized" });
  return { post, send };
}

/** Makes calls `from` to `to`, each client taking the next as soon as it has its answer. */
async function makeCalls(clients, [from, to], root, { wrong, times }) {
  let next = from;
  const work = async (client) => {
    while (next < to) {
      const id = next++;
      const { method, params, body, check } = callNumber(id, root);
      const began = performance.now();
      try {
        const answer = await (body ? client.post(body) : client.send({ id, method, params }));
        times.push(performance.now() - began);
        if (!body) equal(answer.id, id, JSON.stringify(answer));
        check(answer);
      } catch (error) {
        wrong.push(`call ${id} (${params?.name ?? method ?? body}): ${error.message}`);
      }
    }
  };
  await Promise.all(clients.map(work));
}

/** Puts a new HTTP server under load. Its memory is read between batches of calls, when none is in flight. */
export async function load(folder, { clients: size, calls, flags }) {
  const [root, temporary] = [join(folder, "project"), join(folder, "tmp")];
  writeProject(root);
  mkdirSync(temporary);
  const address = `127.0.0.1:${await freePort()}`;
  const server = fork(program("testloop-mcp"), ["--transport", "http", "--addr", address, "--root", root, ...flags], {
    cwd: root,
    env: { ...process.env, TMPDIR: temporary, TESTLOOP_TOKEN: undefined },
    execArgv: ["--expose-gc", "--require", fileURLToPath(new URL("memory-probe.cjs", import.meta.url))],
  });
  const exited = once(server, "exit");
  const outcome = { wrong: [], times: [], memory: [] };
  try {
    await untilHealthy(address);
    const clients = await Promise.all(Array.from({ length: size }, () => connect(`http://${address}/mcp`)));
    const began = performance.now();
    for (let batch = 0; batch < SAMPLES; batch++) {
      const range = [batch, batch + 1].map((edge) => Math.round((edge * calls) / SAMPLES));
      await makeCalls(clients, range, root, outcome);
      if (!server.connected) throw new Error(`The server crashed before call ${range[1]}: ${await exited}`);
      server.send("measure");
      const [sample] = await once(server, "message", { signal: AbortSignal.timeout(CALL_LIMIT_MS) });
      outcome.memory.push({ calls: range[1], ...sample });
      console.error(`${range[1]} calls, ${outcome.wrong.length} wrong, ${Math.round(sample.live / 1024)} KB live`);
    }
    outcome.seconds = (performance.now() - began) / 1000;
  } finally {
    server.kill();
    await exited;
  }
  const left = readdirSync(temporary, { recursive: true });
  const foldersIn = (area) => left.filter((path) => path.split(/[\\/]/).at(-2) === area).length;
  return { ...outcome, kept: foldersIn("results"), scratch: foldersIn("scratch") };
}
