import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { eventually, isRunning } from "../support/processes.js";
import { makeProject } from "../support/project.js";
import { program } from "../support/server.js";

/** Starts a process that leaves the group, notes both ids, and outlasts the test. */
const HANG = `require("node:test")("hangs", () => {
  const daemon = require("child_process").spawn("sleep", ["100"], { detached: true, stdio: "ignore" });
  require("fs").writeFileSync("ids", JSON.stringify([process.pid, daemon.pid]));
  return new Promise((resolve) => setTimeout(resolve, 100000));
});`;

test.runIf(process.platform === "linux").each(["SIGTERM", "SIGKILL"])(
  "no process or folder outlasts %s",
  async (signal) => {
    const root = makeProject({
      files: { "package.json": { scripts: { test: "node --test" } }, "test/a.test.js": HANG },
    });
    const temporary = join(root, "..", "tmp");
    mkdirSync(temporary);
    // Standard input is stored in a scratch folder, and the log in a kept one.
    const cli = spawn(process.execPath, [program("testloop"), "run", "--test-names", "-"], {
      cwd: root,
      env: { ...process.env, TMPDIR: temporary },
      stdio: ["pipe", "ignore", "inherit"],
    });
    onTestFinished(() => cli.kill("SIGKILL"));
    cli.stdin.end("hangs\n");
    const ids = await eventually(() => JSON.parse(readFileSync(join(root, "ids"), "utf8")));
    const left = () =>
      ["scratch", "results"].flatMap((area) => readdirSync(join(temporary, `testloop-${process.getuid()}`, area)));
    expect(left()).toHaveLength(2);
    cli.kill(signal);
    await once(cli, "exit");
    await eventually(() => !ids.some(isRunning) && left().length === 0);
  },
);
