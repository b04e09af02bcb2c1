import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { PLUGINS } from "../../src/bin/plugins.ts";
import { runTestgen } from "../../src/cli/testgen.ts";
import { runTestloop } from "../../src/cli/testloop.ts";
import { UserError } from "../../src/model/errors.ts";
import { makeProject } from "../support/project.js";

/** A tool with every kind of argument, which answers with what it was given. */
const echo = {
  name: "generate_tests",
  input: () =>
    z.object({
      file_path: z.string(),
      test_file: z.string().optional(),
      provider: z.enum(["static", "llm", "auto"]).optional(),
      log: z.string().optional().describe("The log"),
      maxCases: z.number().int().optional(),
      dry_run: z.boolean().optional(),
      test_names: z.array(z.string()).optional(),
      failures: z.union([z.array(z.object({ id: z.number() })), z.string()]).optional(),
      errors: z.array(z.object({ id: z.number() })).optional(),
      task: z.object({ id: z.number() }).optional(),
    }),
  paths: ["file_path"],
  cli: {
    command: "echo",
    summary: "Echo",
    positional: ["file_path"],
    defaults: { file_path: "." },
    examples: ["testloop echo a.js"],
  },
  async run({ full: _, ...args }, context) {
    context.progress("Half\nway \x1b[2J");
    if (args.log === "refuse") throw new UserError("No \x1b]0;title\x07.");
    if (args.log === "crash") throw new TypeError("Oops");
    return args.log === "read" ? { log: readFileSync(args.file_path, "utf8") } : args;
  },
  text: (result, paint) => paint.good(result.log ?? JSON.stringify(result)),
  failed: ({ log }) => log === "bad",
};

async function run(argv, { input = "", isTTY = false, env = {}, cwd = process.cwd(), main = runTestloop } = {}) {
  const said = { stdout: "", stderr: "" };
  const screen = (name) => {
    const write = (chunk, _, done) => {
      said[name] += chunk;
      done();
    };
    return Object.assign(new Writable({ write }), { isTTY });
  };
  const stdin = Object.assign(Readable.from([input]), { isTTY });
  const terminal = { stdin, stdout: screen("stdout"), stderr: screen("stderr"), env, cwd: () => cwd };
  return { code: await main(argv, { tools: [echo], plugins: PLUGINS, terminal }), ...said };
}
const argumentsOf = async (argv, options) => JSON.parse((await run(["echo", "--json", ...argv], options)).stdout);

describe("arguments", () => {
  test("come from the schema, in kebab case", async () => {
    const argv = [
      "a.js",
      "--max-cases",
      "3",
      "--dry-run",
      "--provider",
      "llm",
      "--test-names",
      "a b",
      "c",
      "--test-names=-d",
    ];
    expect(await argumentsOf(argv)).toEqual({
      file_path: join(process.cwd(), "a.js"),
      maxCases: 3,
      dry_run: true,
      provider: "llm",
      test_names: ["a b", "c", "-d"],
    });
    expect(await argumentsOf([])).toEqual({ file_path: process.cwd() });
    expect(await argumentsOf(["--no-dry-run", "--test-names"])).toMatchObject({ dry_run: false, test_names: [] });
  });

  test("JSON is text, a file in any encoding, or standard input", async () => {
    const cwd = makeProject({ files: { "task.json": Buffer.from('\ufeff{"id": 2}\r\n', "utf16le") } });
    expect((await argumentsOf(["--task", '{"id": 1}'])).task).toEqual({ id: 1 });
    expect((await argumentsOf(["--task", "task.json"], { cwd })).task).toEqual({ id: 2 });
    expect((await argumentsOf(["--failures", "-"], { input: '[{"id": 3}]' })).failures).toEqual([{ id: 3 }]);
  });

  test("a whole earlier result supplies the other lists that were not typed, and nothing else", async () => {
    const input = JSON.stringify({ failures: [], errors: [{ id: 1 }], test_names: ["old"], log: "old" });
    const { file_path: _, ...args } = await argumentsOf(["--failures", "-", "--test-names", "new"], { input });
    expect(args).toEqual({ failures: [], errors: [{ id: 1 }], test_names: ["new"] });
  });

  test("standard input can be a text, a list or a file", async () => {
    const input = "a b\r\nc\n";
    expect((await argumentsOf(["--log", "-"], { input })).log).toBe(input);
    expect((await argumentsOf(["--test-names", "-"], { input })).test_names).toEqual(["a b", "c"]);
    expect((await argumentsOf(["-", "--log", "read"], { input })).log).toBe(input);
  });

  test.each([
    [[], "Usage: testloop"],
    [["ehco"], "Did you mean echo?"],
    [["echo", "--full"], "unknown option '--full'"],
    [["echo", "a", "b"], "too many arguments"],
    [["echo", "--provider", "x"], "static, llm, auto"],
    [["echo", "--max-cases", "many"], '--max-cases takes a number, not "many"'],
    [["echo", "--task", "{"], "--task is not JSON"],
    [["echo", "--task", "none.json"], "none.json does not exist"],
    [["echo", "--task", "-"], "Standard input is empty"],
    [["echo", "-", "--log", "-"], "cannot both come from standard input"],
    [["echo", "--failures", '{"failures": [], "omitted": {"failures": 9}, "full_result": "/r.json"}'], "Pass /r.json"],
    [["echo", "--log", "refuse"], "testloop: No \\u001b]0;title\\u0007."],
    [["echo", "--log", "crash"], "This is a fault in testloop"],
  ])("%j exits with 2 and says why", async (argv, words) => {
    expect(await run(argv)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
  });

  test("a terminal is never waited for", async () => {
    expect(await run(["echo", "-"], { isTTY: true })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("nothing is piped"),
    });
  });
});

describe("output", () => {
  test("bad news exits with 1", async () => {
    expect(await run(["echo", "--log", "bad"])).toEqual({ code: 1, stdout: "bad\n", stderr: "" });
  });

  test("colour and progress are for a terminal only", async () => {
    const argv = ["echo", "--log", "hi"];
    expect(await run(argv)).toEqual({ code: 0, stdout: "hi\n", stderr: "" });
    expect(await run(argv, { isTTY: true })).toMatchObject({
      stdout: "\x1b[32mhi\x1b[39m\n",
      stderr: "\r\x1b[2KHalf way \\u001b[2J\r\x1b[2K",
    });
    expect((await run(argv, { isTTY: true, env: { NO_COLOR: "1" } })).stdout).toBe("hi\n");
  });

  test("control characters never arrive raw, and JSON still holds them", async () => {
    const log = "\x1b[31mred\x1b[0m \x1b[2J\rover\x9b\u202e";
    expect((await run(["echo", "--log", log])).stdout).toBe("red \\u001b[2J\\u000dover\\u009b\\u202e\n");
    const { stdout } = await run(["echo", "--json", "--log", log]);
    expect(stdout).toMatch(/^[\n -~]+$/);
    expect(JSON.parse(stdout).log).toBe(log);
  });

  test("help shows the flags and examples", async () => {
    expect(await run(["echo", "--help"])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/--log <text> +The log.*Examples:\n {2}testloop echo a\.js/s),
    });
  });
});

describe("testloop-testgen", () => {
  test.each([[["-provider", "auto"]], [["--provider", "auto"]], [["-provider=auto"]]])("takes %j", async (flag) => {
    const { stdout } = await run([...flag, "a.js", "b.js"], { main: runTestgen });
    expect(JSON.parse(stdout)).toEqual({ file_path: join(process.cwd(), "a.js"), test_file: "b.js", provider: "auto" });
  });

  test.each([[[]], [["-provider", "x", "a.js"]]])("refuses %j", async (argv) => {
    expect((await run(argv, { main: runTestgen })).code).toBe(2);
  });
});
