import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";
import { eventually } from "./processes.js";
import { callsOf, program } from "./server.js";

/** The built server on a free port, for the current test. */
export async function startHttp({ cwd, flags = [], env = {} }) {
  const args = [program("testloop-mcp"), "--transport", "http", "--addr", "127.0.0.1:0", ...flags];
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, TESTLOOP_TOKEN: "", ...env } });
  const exited = once(child, "exit");
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  onTestFinished(async () => {
    child.kill("SIGTERM");
    child.kill("SIGINT");
    await exited;
  });
  await eventually(() => /Listening on .*\n/.test(log) || child.exitCode !== null);
  const url = /Listening on (\S+)/.exec(log)?.[1];
  if (!url) throw new Error(log);
  return {
    url,
    child,
    exited,
    log: () => log,
    send: (options) => send(url, options),
    async connect(options) {
      const client = new Client({ name: "testloop-tests", version: "1" }, options);
      const headers = env.TESTLOOP_TOKEN ? { authorization: `Bearer ${env.TESTLOOP_TOKEN}` } : {};
      await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
      onTestFinished(() => client.close());
      return { client, ...callsOf(client) };
    },
  };
}

export function initialize(protocolVersion = "2025-11-25") {
  const params = { protocolVersion, capabilities: {}, clientInfo: { name: "testloop-tests", version: "1" } };
  return { jsonrpc: "2.0", id: 0, method: "initialize", params };
}

export const HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

/** By node:http, as `fetch` would not send another Host. `message` is the answer's JSON, streamed or not. */
async function send(url, { path = "/mcp", method = "POST", headers, body = initialize() } = {}) {
  const outgoing = request(new URL(path, url), { method, headers: { ...HEADERS, ...headers } });
  outgoing.end(method === "POST" ? (typeof body === "string" ? body : JSON.stringify(body)) : undefined);
  const [incoming] = await once(outgoing, "response");
  const answer = await text(incoming);
  const json = /^data: (.+)$/m.exec(answer)?.[1] ?? answer;
  return { status: incoming.statusCode, headers: incoming.headers, message: json ? JSON.parse(json) : undefined };
}
