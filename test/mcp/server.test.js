import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { PLUGINS } from "../../src/bin/plugins.ts";
import { describeTool } from "../../src/mcp/describe.ts";
import { TOOLS } from "../../src/tools/index.ts";
import { eventually, isRunning } from "../support/processes.js";
import { makeProject } from "../support/project.js";
import { program, startServer } from "../support/server.js";

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.close());

function projectWith(body) {
  return makeProject({
    files: {
      "package.json": { scripts: { test: "node --test" } },
      "test/a.test.js": `require("node:test")("a", async () => { ${body} });`,
    },
  });
}

/** A project whose one test waits, and a function that gives that test's process id once it runs. */
function waitingProject() {
  const path = projectWith(`require("node:fs").writeFileSync(__dirname + "/pid", String(process.pid));
    await new Promise((done) => setTimeout(done, 100000));`);
  return { path, started: () => eventually(() => Number(readFileSync(join(path, "test/pid"), "utf8"))) };
}

/** A server with no client library in between, that has been asked to run a project's tests. */
function runBare(path) {
  const child = spawn(process.execPath, [program("testloop-mcp")], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => child.kill());
  const bare = { child, stdout: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => {
    bare.stdout += text;
  });
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bare", version: "1" } };
  for (const message of [
    { id: 1, method: "initialize", params: hello },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "run_tests", arguments: { path, verbose: true } } },
  ]) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
  return bare;
}

test("every tool has a description, plain schemas and hints", async () => {
  const { tools } = await server.client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(TOOLS.map(({ name }) => name));
  for (const { name, description, inputSchema, outputSchema, annotations } of tools) {
    expect(Buffer.byteLength(description), name).toBeLessThan(2000);
    for (const schema of [inputSchema, outputSchema]) {
      expect(
        Object.keys(schema).filter((key) => !["type", "properties", "required"].includes(key)),
        name,
      ).toEqual([]);
      expect(schema.type, name).toBe("object");
    }
    expect(annotations, name).toMatchObject({
      readOnlyHint: expect.any(Boolean),
      destructiveHint: expect.any(Boolean),
    });
  }
  const hints = Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations]));
  expect(hints.run_tests).toMatchObject({ readOnlyHint: false, destructiveHint: true });
  expect(hints.generate_release_recommendation).toMatchObject({ readOnlyHint: true, destructiveHint: false });
});

test("the list that the build wrote is that of the tools, and fits an agent's budget", async () => {
  const { tools } = await server.client.listTools();
  expect(tools).toEqual(TOOLS.map((tool) => describeTool(tool, PLUGINS)));
  // 6,000 tokens, at a little under the bytes a token that bench:serve measures.
  expect(JSON.stringify(tools.map(({ outputSchema: _, ...tool }) => tool)).length).toBeLessThan(6000 * 4.3);
});

test("wrong calls are refused, and the server goes on", async () => {
  await expect(server.raw("no_such_tool", {})).rejects.toThrow("Unknown tool");
  expect(await server.refusal("run_tests", { path: 3 })).toContain("Invalid arguments");
  expect(await server.refusal("run_tests", { path: join(makeProject(), "none") })).toContain("does not exist");
  expect((await server.call("generate_release_recommendation", { failures: [] })).verdict).toBe("GO");
});

test("a long call keeps sending progress, and cancelling it ends the project's processes", async () => {
  const { path, started } = waitingProject();
  const controller = new AbortController();
  const heard = [];
  const call = server.raw("run_tests", { path }, { signal: controller.signal, onprogress: (one) => heard.push(one) });
  const pid = await started();
  const earlier = heard.length;
  await eventually(() => heard.length > Math.max(1, earlier));
  expect(heard.map(({ progress }) => progress)).toEqual(heard.map((_, at) => at + 1));
  expect(isRunning(pid)).toBe(true);
  controller.abort();
  await expect(call).rejects.toThrow();
  await eventually(() => !isRunning(pid));
  expect(isRunning(server.pid)).toBe(true);
});

test.each([
  ["its input closes", (child) => child.stdin.end(), 0],
  ["it gets SIGTERM", (child) => child.kill("SIGTERM"), 143],
])("when %s, the server ends its children and exits", async (_, end, code) => {
  const { path, started } = waitingProject();
  const { child } = runBare(path);
  const pid = await started();
  end(child);
  expect((await once(child, "exit"))[0]).toBe(code);
  await eventually(() => !isRunning(pid));
});

test("standard output holds nothing but protocol, however noisy the tests", async () => {
  const bare = runBare(projectWith('console.log("noise"); console.error("more noise");'));
  await eventually(() => bare.stdout.includes("structuredContent"));
  bare.child.stdin.end();
  await once(bare.child, "close");
  const messages = bare.stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(messages).toMatchObject([
    { jsonrpc: "2.0", id: 1 },
    { jsonrpc: "2.0", id: 2, result: { structuredContent: { status: "pass" } } },
  ]);
});
