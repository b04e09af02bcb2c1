import { chmodSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { whyNotRunnable } from "../../../src/cli/setup/runnable.ts";
import { makeMachine } from "./support.js";

const placeholder = (name) => `$\{${name}}`;

test("all that is printed passes the check, and holds no secret", () => {
  const { server, root } = makeMachine();
  const env = { TESTLOOP_TOKEN: "secret", HTTPS_PROXY: "http://me:secret@proxy.invalid", JAVA_HOME: root };
  const { stdout } = server(["--print-config=all"], { env });
  expect(stdout).not.toContain("secret");
  expect(stdout).toContain(`"JAVA_HOME": ${JSON.stringify(root)}`);
  const checked = server(["--check-config", "-"], { input: stdout });
  expect(checked.code).toBe(0);
  expect(checked.stdout).toMatch(/^(?:ok: testloop: .*\n){6}$/);
});

test("each client gets its own way to name the token", () => {
  const { server } = makeMachine();
  const url = "https://ci.invalid/mcp";
  const printed = (name) => server(["--print-config", name, "--config-http-url", url]).stdout;
  const headers = (name) => ({ Authorization: `Bearer ${placeholder(name)}` });
  expect(parse(printed("codex-http")).mcp_servers.testloop).toMatchObject({
    url,
    bearer_token_env_var: "TESTLOOP_TOKEN",
  });
  expect(JSON.parse(printed("claude")).mcpServers.testloop).toEqual({
    type: "http",
    url,
    headers: headers("TESTLOOP_TOKEN"),
  });
  expect(JSON.parse(printed("cursor")).mcpServers.testloop).toEqual({ url, headers: headers("env:TESTLOOP_TOKEN") });
  expect(JSON.parse(printed("vscode"))).toMatchObject({
    servers: { testloop: { headers: headers("input:testloop-token") } },
    inputs: [{ id: "testloop-token", password: true }],
  });
});

test.each([
  [["--print-config=emacs"], "Name one of codex"],
  [["--print-config=codex-http", "--config-http-url=localhost:1"], "http or https"],
  [["--print-config=all", "--doctor-config"], "only one"],
  [["--config-command=x"], "need --print-config"],
])("%s is a wrong call", (args, words) => {
  expect(makeMachine().server(args)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
});

test("the check says what is wrong with each server", () => {
  const mcpServers = {
    absent: { command: "no-such-program --stdio" },
    folder: { command: placeholder("workspaceFolder") },
    script: { command: process.execPath, args: ["gone.js"] },
    address: { url: "ftp://host.invalid" },
    empty: {},
    keyed: { url: "https://me:secret@host.invalid/secret" },
    asked: { command: placeholder("input:where") },
  };
  const { server } = makeMachine({ "work/some.json": { mcpServers }, "work/none.json": {} });
  const { code, stdout } = server(["--check-config", "some.json"]);
  expect(code).toBe(1);
  expect(stdout.trim().split("\n")).toEqual(
    [
      /^error: absent: .*not on the PATH. Arguments belong in args/,
      /^error: folder: .*work is not a file/,
      /^error: script: .*gone.js does not exist/,
      /^error: address: /,
      /^error: empty: /,
      /^ok: keyed: Its URL at https:\/\/host.invalid is valid/,
      /^warning: asked: Not checked/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(server(["--check-config", "none.json"])).toMatchObject({ code: 1, stdout: expect.stringContaining("no MCP") });
});

test("a program needs its right to execute and its interpreter, or on Windows an ending", async () => {
  const { root } = makeMachine({ plain: "", orphan: "#!/usr/bin/env node\n", "shim.cmd": "" });
  const why = (command) => whyNotRunnable(command, { platform: process.platform, cwd: root, env: { PATH: root } });
  if (process.platform === "win32") return expect(await why("shim")).toBeUndefined();
  chmodSync(join(root, "orphan"), 0o755);
  expect(await why("plain")).toContain("is not executable");
  expect(await why("./orphan")).toContain("needs node");
});

test("--doctor-config finds an entry in a project's own settings for Codex", () => {
  const entry = `[mcp_servers.testloop]\ncommand = ${JSON.stringify(process.execPath)}\n`;
  const { stdout } = makeMachine({ "work/.codex/config.toml": entry }).server(["--doctor-config"]);
  expect(stdout).toMatch(/Codex: .*work.\.codex.config\.toml\n(?: {2}.*\n)* {2}ok/);
});

test("--doctor-config tells no file, no entry, a stray, a working and a broken entry apart", () => {
  const ours = { mcpServers: { testloop: { command: process.execPath } } };
  const { server, cli } = makeMachine({
    "home/.codex/config.toml": '[mcp_servers.other]\ncommand = "gone"\n',
    "home/.claude/claude_desktop_config.json": ours,
  });
  const first = server(["--doctor-config"]);
  expect(first.code).toBe(1);
  expect(first.stdout).toMatch(/config.toml\n {2}warning: The file exists but has no testloop server, only other/);
  expect(first.stdout).toMatch(/\.mcp.json \(no file\)/);
  expect(first.stdout).toMatch(/Wrong place: .*claude_desktop_config.json\n {2}error/);

  cli(["init", "claude", "--user"]);
  expect(server(["--doctor-config"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/\.claude.json\n {2}ok/),
  });

  expect(cli(["init", "cursor", "--config-command", "./gone"]).code).toBe(1);
  expect(server(["--doctor-config"])).toMatchObject({ code: 1, stdout: expect.stringMatching(/gone does not exist/) });
});
