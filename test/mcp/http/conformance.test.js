import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { startHttp } from "../../support/http.js";
import { makeProject } from "../../support/project.js";
import { TOOLS, testWith } from "../../support/toolchain.js";

const NEWER_NODE = join(TOOLS, "shipping/bin/node");
const SUITE = join(TOOLS, "conformance/node_modules/@modelcontextprotocol/conformance/dist/index.js");

/** The others call the sample tools and prompts of the suite's own server, or need capabilities that we do not offer. */
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "prompts-list",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

testWith(NEWER_NODE, [SUITE, "--version"])("passes the conformance scenarios that apply", async () => {
  const cwd = makeProject();
  const { url } = await startHttp({ cwd });
  const run = (scenario) =>
    promisify(execFile)(NEWER_NODE, [SUITE, "server", "--url", url, "--scenario", scenario], { cwd });
  for (const { stdout } of await Promise.all(SCENARIOS.map(run))) {
    expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
  }
});
