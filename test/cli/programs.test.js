import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import manifest from "../../package.json";
import { TOOLS } from "../../src/tools/index.ts";
import { runCli } from "../support/cli.js";
import { program } from "../support/server.js";

const failures = Array.from({ length: 5000 }, (_, n) => ({ test_name: `case ${n}`, error: "wrong ".repeat(50) }));

test.each(Object.keys(manifest.bin))("%s has help and a version, and refuses an unknown flag", (name) => {
  expect(runCli(["--help"], { name })).toMatchObject({ code: 0, stdout: expect.stringContaining(`Usage: ${name}`) });
  expect(runCli(["--version"], { name }).stdout).toBe(`${manifest.version}\n`);
  expect(runCli(["--nonsense"], { name })).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("--nonsense"),
  });
});

test("testloop-mcp knows its transport", () => {
  expect(runCli(["--transport", "stdio"], { name: "testloop-mcp" })).toEqual({ code: 0, stdout: "", stderr: "" });
  expect(runCli(["--transport", "pigeon"], { name: "testloop-mcp" }).code).toBe(2);
});

test.each(TOOLS.map(({ cli }) => [cli.command, cli.examples]))(
  "the examples of %s use its real flags",
  (command, examples) => {
    const [usage, shown] = runCli([command, "--help"]).stdout.split("Examples:");
    expect(examples.length).toBeGreaterThan(0);
    for (const example of examples) {
      expect(shown).toContain(example);
      const own = example.replace(/\$\(.*?\)/g, "").match(new RegExp(`testloop ${command}\\b[^|]*`))[0];
      for (const flag of own.match(/(?<= )--[\w-]+/g) ?? []) expect(usage).toContain(`${flag} `);
    }
  },
);

test("megabytes of output all arrive, uncut", () => {
  const { code, stdout } = runCli(["verdict", "-", "--json"], { input: JSON.stringify(failures) });
  expect(code).toBe(1);
  expect(JSON.parse(stdout).warnings).toHaveLength(failures.length);
});

test("a reader that leaves early causes no noise, and the exit code stands", async () => {
  const child = spawn(process.execPath, [program("testloop"), "verdict", "-", "--json"]);
  child.stdin.end(JSON.stringify(failures));
  child.stdout.once("data", () => child.stdout.destroy());
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  expect({ stderr, code }).toEqual({ stderr: "", code: 1 });
});

test("only GO exits with 0, and neither a piped build break nor unnamed failures are a GO", () => {
  const verdict = (run) => runCli(["verdict", "-", "--changed-files"], { input: JSON.stringify(run) });
  expect(verdict({ failures: [], errors: [] })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Release Recommendation: GO /),
  });
  expect(verdict({ failures: [], errors: [], failed: 2 })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Release Recommendation: INVESTIGATE.*2 failed tests not listed/s),
  });
  expect(verdict({ failures: [], errors: [{ error: "SyntaxError" }] })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Release Recommendation: INVESTIGATE/),
  });
});
