import { expect, onTestFinished, test, vi } from "vitest";
import { captureCommand, startCommand } from "../../src/system/process.ts";
import { makeContext } from "../support/context.js";
import { eventually, isRunning } from "../support/processes.js";

const node = (script, more) => ({ program: process.execPath, args: ["-e", script], cwd: process.cwd(), ...more });
const WAIT = "setTimeout(() => {}, 100000)";
/** Starts a grandchild that leaves the process group, and prints its id. */
const DAEMON = `const child = require("child_process").spawn(process.execPath, ["-e", "${WAIT}"], { detached: true, stdio: "ignore" });
  child.unref(); console.log(String(child.pid));`;

test("arguments reach the program as they are, and its output and code come back", async () => {
  vi.stubEnv("B", "b");
  onTestFinished(() => vi.unstubAllEnvs());
  const script =
    "console.log(process.argv[1], process.env.A, String(process.env.B)); console.error('é'); process.exitCode = 3";
  const command = node("", { args: ["-e", script, "$(x) 'y'; 好"], env: { A: "a", B: undefined } });
  expect(await captureCommand(command, makeContext())).toMatchObject({
    code: 3,
    timedOut: false,
    stdout: "$(x) 'y'; 好 a undefined\n",
    stderr: "é\n",
  });
});

test("the HTTP token reaches no child", async () => {
  vi.stubEnv("TESTLOOP_TOKEN", "secret");
  onTestFinished(() => vi.unstubAllEnvs());
  const { stdout } = await captureCommand(node("console.log('TESTLOOP_TOKEN' in process.env)"), makeContext());
  expect(stdout).toBe("false\n");
});

test("a program that cannot start is a value", async () => {
  const exit = await captureCommand(node("", { program: "no-such-program" }), makeContext());
  expect(exit.startError).toContain("ENOENT");
});

test("so are arguments that the system cannot pass on", async () => {
  const exit = await captureCommand(node("x".repeat(3_000_000)), makeContext());
  expect(exit.startError).toMatch(/E2BIG|ENAMETOOLONG/);
});

test("the deadline ends a hung program", async () => {
  const exit = await captureCommand(node(WAIT), makeContext({ deadline: Date.now() + 200 }));
  expect(exit.timedOut).toBe(true);
});

test("cancelling ends the whole tree", async () => {
  const controller = new AbortController();
  let output = "";
  const child = startCommand(node(DAEMON + WAIT), makeContext({ signal: controller.signal }), (text) => {
    output += text;
  });
  const pid = await eventually(() => Number(output));
  expect(isRunning(pid)).toBe(true);
  controller.abort();
  await child.exited;
  await eventually(() => !isRunning(pid));
});

test.runIf(process.platform === "linux")("what a program leaves running ends with it", async () => {
  const { code, stdout } = await captureCommand(node(DAEMON), makeContext());
  expect(code).toBe(0);
  await eventually(() => !isRunning(Number(stdout)));
});

test("a cancelled call throws, before or during the run", async () => {
  await expect(captureCommand(node(""), makeContext({ signal: AbortSignal.abort() }))).rejects.toThrow("aborted");
  await expect(captureCommand(node(WAIT), makeContext({ signal: AbortSignal.timeout(50) }))).rejects.toThrow("aborted");
});
