import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { parse } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { applicationData } from "../../../src/cli/setup/client.ts";
import { makeMachine } from "./support.js";

test("the entry that init writes starts the server, with nothing on the PATH", async () => {
  const { cli, read } = makeMachine();
  expect(cli(["init", "claude"]).code).toBe(0);
  const client = new Client({ name: "tests", version: "1" });
  onTestFinished(() => client.close());
  const entry = JSON.parse(read("work/.mcp.json")).mcpServers.testloop;
  await client.connect(new StdioClientTransport({ ...entry, env: { PATH: "" } }));
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("run_tests");
});

test.each([
  ["UTF-8 with a mark", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
])("init keeps every byte of a file in %s, and a second call changes nothing", (_, encode) => {
  const head = '// mine é\r\n{\r\n\t"servers": {\r\n\t\t"other": {"command":"x"}';
  const tail = "\r\n\t},\r\n}";
  const { cli, read } = makeMachine({ "work/.vscode/mcp.json": encode(`${head} // why${tail}`) });
  const args = ["init", "vscode", "--config-http-url", "http://localhost:1/mcp"];
  const added = '\r\n\t\t"testloop": {\r\n\t\t\t"type": "http",\r\n\t\t\t"url": "http://localhost:1/mcp"\r\n\t\t}';
  for (const said of ["Added", "already has"]) {
    expect(cli(args)).toMatchObject({ code: 0, stdout: expect.stringContaining(said) });
    expect(read("work/.vscode/mcp.json", null)).toEqual(encode(`${head}, // why${added}${tail}`));
  }
});

test("Codex gets a time-out and variables, through a link to a private file", () => {
  const before = '# mine\nmodel = "m"\n[mcp_servers.other]\ncommand = "x" # last';
  const { cli, read, root } = makeMachine({ "dotfiles/codex.toml": before, "elsewhere/.keep": "" });
  const [real, link] = [join(root, "dotfiles/codex.toml"), join(root, "elsewhere/config.toml")];
  chmodSync(real, 0o600);
  const { mode } = statSync(real);
  symlinkSync(real, link);
  expect(cli(["init", "codex"], { env: { CODEX_HOME: join(root, "elsewhere") } }).code).toBe(0);
  const after = read("dotfiles/codex.toml");
  expect(after.startsWith(`${before}\n`)).toBe(true);
  expect(parse(after).mcp_servers.testloop).toMatchObject({
    tool_timeout_sec: 900,
    env_vars: expect.arrayContaining(["JAVA_HOME", "GOPATH", "CARGO_HOME", "VIRTUAL_ENV", "TESTLOOP_DATABASE_URL"]),
  });
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode]).toEqual([true, mode]);
  expect(readdirSync(join(root, "dotfiles"))).toEqual(["codex.toml"]);
});

test.each([
  ["claude", "work/.mcp.json", '{\n"key": "secret" "x"}', 2, "on line 2"],
  ["claude", "work/.mcp.json", '{"mcpServers": []}', 2, "is not an object"],
  ["claude", "work/.mcp.json", Buffer.from('{"a": "\xe9"}', "latin1"), 2, "neither UTF-8"],
  ["codex", "home/.codex/config.toml", 'key = "secret\n', 2, "is not TOML"],
  ["codex", "home/.codex/config.toml", 'mcp_servers = { a = { command = "x" } }', 2, "cannot follow"],
  ["codex", "home/.codex/config.toml", 'mcp_servers.testloop.command = "mine"', 1, "left as it is"],
  ["cursor", "work/.cursor/mcp.json", '{"mcpServers":{"tl":{"command":"/x/testloop-mcp"}}}', 1, '"tl"'],
])("init %s leaves %s alone: %s", (client, path, content, code, words) => {
  const { cli, read } = makeMachine({ [path]: content });
  const answer = cli(["init", client]);
  expect(answer.code).toBe(code);
  expect(answer.stdout + answer.stderr).toContain(words);
  expect(answer.stdout + answer.stderr).not.toContain("secret");
  expect(read(path, null)).toEqual(Buffer.from(content));
});

test("each system has its own settings folder", () => {
  const at = (platform, env = {}) => applicationData({ platform, home: "h", env });
  expect([at("darwin"), at("win32", { APPDATA: "r" }), at("linux")]).toEqual([
    join("h/Library/Application Support"),
    "r",
    join("h/.config"),
  ]);
});
