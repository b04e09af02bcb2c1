import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startHttp } from "../../support/http.js";
import { eventually, isRunning } from "../../support/processes.js";
import { makeProject } from "../../support/project.js";

/** It fails if another run is in the project, and lasts until the file `go` is there. */
const HELD_TEST = `const fs = require("node:fs");
require("node:test")("waits", async () => {
  fs.writeFileSync("busy", JSON.stringify({ pid: process.pid, env: process.env }), { flag: "wx" });
  while (!fs.existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 20));
  fs.rmSync("busy");
});`;

async function serveHeldProject({ env, flags } = {}) {
  const manifest = { scripts: { test: "node --test" } };
  const root = makeProject({ files: { "package.json": manifest, "a.test.js": HELD_TEST, "b.test.js": HELD_TEST } });
  const server = await startHttp({ cwd: root, env, flags });
  return {
    server,
    started: () => eventually(() => JSON.parse(readFileSync(join(root, "busy"), "utf8"))),
    release: () => writeFileSync(join(root, "go"), ""),
  };
}

/** Starts a run, and returns once the server says that it waits. */
async function queued({ raw }, path) {
  const said = [];
  const answer = raw("run_tests", { path }, { onprogress: ({ message }) => said.push(message) });
  await eventually(() => said.some((message) => message.startsWith("Waiting")));
  return { answer };
}

test("runs in one project take turns, and never see the token", async () => {
  const { server, started, release } = await serveHeldProject({ env: { TESTLOOP_TOKEN: "sesame" } });
  const [one, other] = [await server.connect(), await server.connect()];
  const first = one.call("run_tests", { path: "a.test.js" });
  expect(JSON.stringify((await started()).env)).not.toMatch(/sesame|TESTLOOP_TOKEN/);
  const second = await queued(other, "b.test.js");
  expect(await other.call("fix_suggestions", { failures: [] })).toEqual({ suggestions: [] });
  release();
  expect(await first).toMatchObject({ passed: 1, failed: 0 });
  expect((await second.answer).structuredContent).toMatchObject({ passed: 1, failed: 0 });
});

test.for([
  ["cancels", []],
  ["leaves", []],
  ["leaves", ["--stateless"]],
])("a run ends when its client %s, with the flags %j", async ([how, flags]) => {
  const { server, started } = await serveHeldProject({ flags });
  const { raw, client } = await server.connect();
  const cancel = new AbortController();
  const answer = raw("run_tests", { path: "a.test.js" }, { signal: cancel.signal }).catch(() => "no answer");
  const { pid } = await started();
  await (how === "cancels" ? cancel.abort() : client.close());
  expect(await answer).toBe("no answer");
  await eventually(() => !isRunning(pid));
});

const withSignals = test.skipIf(process.platform === "win32");

withSignals("SIGTERM lets a running call finish, and refuses one that waits", async () => {
  const { server, started, release } = await serveHeldProject();
  const client = await server.connect();
  const running = client.call("run_tests", { path: "a.test.js" });
  await started();
  const waiting = await queued(client, "b.test.js");
  server.child.kill("SIGTERM");
  expect((await waiting.answer).content[0].text).toContain("shutting down, so this call was not started");
  release();
  expect(await running).toMatchObject({ passed: 1 });
  expect(await server.exited).toEqual([0, null]);
});

withSignals("a second signal stops the calls, and leaves no child or scratch folder", async () => {
  const temporary = join(makeProject(), "tmp");
  mkdirSync(temporary);
  const { server, started } = await serveHeldProject({ env: { TMPDIR: temporary } });
  const endless = makeProject({ files: { "package.json": {}, "a.js": "exports.f = (n) => { for (;;) n++; };" } });
  const generator = await startHttp({ cwd: endless, env: { TMPDIR: temporary } });
  const answers = [(await server.connect()).refusal("run_tests", { path: "a.test.js" })];
  const { pid } = await started();
  answers.push((await generator.connect()).refusal("generate_tests", { file_path: "a.js" }));
  const scratch = join(temporary, `testloop-${process.getuid()}`, "scratch");
  await eventually(() => existsSync(scratch) && readdirSync(scratch).length > 0);
  for (const { child } of [server, generator]) for (const signal of ["SIGTERM", "SIGINT"]) child.kill(signal);
  for (const answer of answers) expect(await answer).toContain("stopped this call");
  for (const { exited } of [server, generator]) expect(await exited).toEqual([0, null]);
  await eventually(() => !isRunning(pid));
  expect(readdirSync(scratch)).toEqual([]);
});
