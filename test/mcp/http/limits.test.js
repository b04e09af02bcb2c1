import { resolve } from "node:path";
import { McpServer } from "@modelcontextprotocol/server";
import { beforeEach, expect, test, vi } from "vitest";
import { Queue } from "../../../src/mcp/http/queue.ts";
import { Sessions } from "../../../src/mcp/http/sessions.ts";
import { makeContext } from "../../support/context.js";
import { HEADERS, initialize } from "../../support/http.js";

beforeEach(() => {
  vi.useFakeTimers();
  return () => vi.useRealTimers();
});

function makeQueue(limits) {
  const queue = new Queue("runs", { atOnce: 2, waiting: 9, waitMs: 1000, ...limits });
  const running = new Map();
  const enter = async (folder, signal = new AbortController().signal) =>
    running.set(folder, await queue.enter([resolve(folder)], makeContext({ signal })));
  const after = async (folder) => {
    running.get(folder)?.();
    running.delete(folder);
    await vi.advanceTimersByTimeAsync(0);
    return [...running.keys()];
  };
  return { enter, after };
}

test("other projects pass a call that waits for its own, but its own do not", async () => {
  const { enter, after } = makeQueue();
  for (const folder of ["a/x", "a", "a/y", "b", "c"]) enter(folder);
  expect(await after()).toEqual(["a/x", "b"]);
  expect(await after("b")).toEqual(["a/x", "c"]);
  expect(await after("c")).toEqual(["a/x"]);
  expect(await after("a/x")).toEqual(["a"]);
  expect(await after("a")).toEqual(["a/y"]);
});

test("a full queue and a long wait are refused, and a cancelled call frees its place", async () => {
  const { enter, after } = makeQueue({ atOnce: 1, waiting: 1 });
  await enter("a");
  const cancel = new AbortController();
  const cancelled = enter("b", cancel.signal);
  await expect(enter("c")).rejects.toThrow("busy: 1 runs are waiting");
  cancel.abort(new Error("cancelled"));
  await expect(cancelled).rejects.toThrow("cancelled");
  await Promise.all([expect(enter("d")).rejects.toThrow("no turn in 1 seconds"), vi.advanceTimersByTimeAsync(1000)]);
  expect(await after("a")).toEqual([]);
});

function makeSessions() {
  const limits = { most: 2, idleMs: 1000, spareAfterMs: 100 };
  const sessions = new Sessions(() => new McpServer({ name: "a", version: "1" }), limits);
  const serve = (parsedBody, headers, ended = Promise.resolve()) => {
    const request = new Request("http://localhost/mcp", { method: "POST", headers: { ...HEADERS, ...headers } });
    return sessions.serve({ request, parsedBody, ended }).catch((refusal) => refusal.toResponse());
  };
  return {
    serve,
    start: async (ended) => (await serve(initialize(), {}, ended)).headers.get("mcp-session-id"),
    ping: async (id) => (await serve({ jsonrpc: "2.0", id: 1, method: "ping" }, { "mcp-session-id": id })).status,
  };
}

test("a session expires when idle, but not while a request is open", async () => {
  const { start, ping } = makeSessions();
  const [idle, open] = [await start(), await start(new Promise(() => {}))];
  for (const [ms, status] of [
    [900, 200],
    [900, 200],
    [1100, 404],
  ]) {
    await vi.advanceTimersByTimeAsync(ms);
    expect(await ping(idle)).toBe(status);
  }
  expect(await ping(open)).toBe(200);
});

test("at the limit, a new session is refused or replaces the longest idle", async () => {
  const { serve, start, ping } = makeSessions();
  expect((await serve(initialize(), { accept: "text/plain" })).status).toBe(406);
  const [first, second] = [await start(), await start()];
  const refused = await serve(initialize());
  expect([refused.status, (await refused.json()).error.message]).toEqual([503, expect.stringContaining("2 sessions")]);
  await vi.advanceTimersByTimeAsync(200);
  await ping(first);
  const third = await start();
  expect([await ping(first), await ping(second), await ping(third)]).toEqual([200, 404, 200]);
});
