import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { addressFor } from "../../../src/mcp/http/address.ts";
import { runCli } from "../../support/cli.js";
import { initialize, startHttp } from "../../support/http.js";
import { makeProject } from "../../support/project.js";
import { program } from "../../support/server.js";

const LIST = { jsonrpc: "2.0", id: 1, method: "tools/list" };
const REPORT = { "junit.xml": '<testsuite><testcase name="a"/><testcase name="b"><failure/></testcase></testsuite>' };

test.for([[[]], [["--stateless"]]])("serves every protocol version with the flags %j", async ([flags]) => {
  const server = await startHttp({ cwd: makeProject({ files: REPORT }), flags });
  for (const version of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]) {
    const started = await server.send({ body: initialize(version) });
    expect(started.message.result.protocolVersion).toBe(version);
    const id = started.headers["mcp-session-id"];
    expect(id === undefined).toBe(flags.length > 0);
    const headers = { "mcp-protocol-version": version, ...(id && { "mcp-session-id": id }) };
    expect((await server.send({ headers, body: LIST })).message.result.tools[0].name).toBe("run_tests");
    expect((await server.send({ headers, method: "DELETE" })).status).toBe(id ? 200 : 405);
    expect((await server.send({ headers, body: LIST })).status).toBe(id ? 404 : 200);
  }
  const newest = await server.connect({ versionNegotiation: { mode: { pin: "2026-07-28" } } });
  expect(newest.client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
  expect(await newest.call("parse_results", { path: "junit.xml" })).toMatchObject({ passed: 1, failed: 1 });
});

test("without a token it serves loopback alone, and refuses bad requests clearly", async () => {
  const server = await startHttp({ cwd: makeProject(), flags: ["--addr", ":0"] });
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(server.log()).toContain("listens on loopback only");
  const large = " ".repeat(32 * 1024 * 1024 + 1);
  for (const [options, status, words] of [
    [{ headers: { host: "other.example" } }, 403, "Host"],
    [{ headers: { host: "127.0.0.1.example" } }, 403, "Host"],
    [{ headers: { host: "other.example@localhost" } }, 403, "Host"],
    [{ headers: { origin: "https://other.example" } }, 403, "Origin"],
    [{ headers: { origin: "null" } }, 403, "Origin"],
    [{ headers: { "content-type": "text/plain" } }, 415, "application/json"],
    [{ body: "{" }, 400, "not JSON"],
    [{ body: "" }, 400, "not JSON"],
    [{ body: "null" }, 400, ""],
    [{ body: "[]" }, 400, ""],
    [{ body: LIST }, 400, "initialize"],
    [{ body: large }, 413, "32 MB"],
    [{ body: large, headers: { "transfer-encoding": "chunked" } }, 413, "32 MB"],
    [{ method: "PUT" }, 405, "POST"],
    [{ path: "/sse", method: "GET" }, 404, "/mcp"],
  ]) {
    const answer = await server.send(options);
    expect([answer.status, answer.message.error.message]).toEqual([status, expect.stringContaining(words)]);
  }
  expect((await server.send({ headers: { origin: "http://localhost:6274" } })).status).toBe(200);
  expect(server.log()).not.toContain("Error");
});

test("with a token it demands it everywhere but at /healthz", async () => {
  const flags = ["--allow-host", "MCP.example"];
  const server = await startHttp({ cwd: makeProject(), flags, env: { TESTLOOP_TOKEN: "sesame\n" } });
  const status = async (headers) => (await server.send({ headers })).status;
  const authorization = "Bearer sesame";
  expect((await server.send({ path: "/healthz", method: "GET" })).message).toEqual({ status: "ok" });
  expect((await server.send()).headers["www-authenticate"]).toMatch(/^Bearer/);
  for (const wrong of ["", "Bearer", "Bearer sesam", "sesame"])
    expect(await status({ authorization: wrong })).toBe(401);
  const session = (await server.send({ headers: { authorization } })).headers["mcp-session-id"];
  expect((await server.send({ method: "DELETE", headers: { "mcp-session-id": session } })).status).toBe(401);
  expect(await status({ authorization, host: "mcp.example:443", origin: "https://mcp.example" })).toBe(200);
  expect(await status({ authorization, host: "192.0.2.1:8080" })).toBe(200);
  expect(await status({ authorization, host: "other.example" })).toBe(403);
  expect(await status({ authorization, origin: "http://192.0.2.1" })).toBe(403);
  expect(server.log()).not.toContain("sesame");
});

test("only a token opens an address beyond loopback", () => {
  for (const addr of [":80", "0.0.0.0:80", "[::]:80", "192.0.2.1:80", "127.example:80"]) {
    expect(addressFor(addr, false)).toMatchObject({ host: "127.0.0.1", notice: expect.any(String) });
  }
  expect(addressFor("[::1]:80", false)).toEqual({ host: "::1", port: 80 });
  expect(addressFor(":80", true)).toEqual({ host: undefined, port: 80 });
  for (const addr of ["80", "host:", ":65536", "http://a:80"])
    expect(() => addressFor(addr, true)).toThrow("HOST:PORT");
});

test("says why it cannot start", async () => {
  const cwd = makeProject();
  const taken = new URL((await startHttp({ cwd })).url).host;
  await expect(startHttp({ cwd, flags: ["--addr", taken] })).rejects.toThrow("the port is in use");
  await expect(startHttp({ cwd, flags: ["--root", "missing"] })).rejects.toThrow("does not exist");
  await expect(startHttp({ cwd, flags: ["--allow-host", "a"] })).rejects.toThrow("needs a token");
  expect(runCli(["--root", cwd], { name: "testloop-mcp" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--transport http"),
  });
});

test("serving stdio loads nothing of HTTP", () => {
  const loaded = new Map([[program("testloop-mcp"), ""]]);
  for (const path of loaded.keys()) {
    loaded.set(path, readFileSync(path, "utf8"));
    for (const [, name] of loaded.get(path).matchAll(/(?:from|^import) ?"(\.[^"]+\.js)";/gm)) {
      if (!loaded.has(join(dirname(path), name))) loaded.set(join(dirname(path), name), "");
    }
  }
  const code = [...loaded.values()].join("");
  expect(code.includes("tools/call")).toBe(true);
  expect(code.match(/"node:http"|\/healthz|StreamableHTTPServerTransport = class/g)).toBeNull();
});
