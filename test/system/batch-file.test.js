import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { captureCommand } from "../../src/system/process.ts";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";

const WORDS = ["-Dtest=CartTest#adds*+removes", "a b", "x&y|z", "%PATH%", "^(a)$", 'say "hi"', "C:\\dir\\", ""];

/** The line for cmd.exe that cross-spawn makes when it loads on Windows. */
function lineOnWindows(program, args) {
  const require = createRequire(import.meta.url);
  const parser = require.resolve("cross-spawn/lib/parse.js");
  delete require.cache[parser];
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => delete require.cache[parser]);
  try {
    return require(parser)(program, args).args.at(-1);
  } finally {
    platform.mockRestore();
  }
}

test("the arguments of a batch file are quoted, so cmd.exe takes none for a command or a variable", () => {
  expect(lineOnWindows("C:\\my app\\mvnw.cmd", WORDS)).toBe(
    String.raw`""C:\my app\mvnw.cmd" "-Dtest=CartTest#adds*+removes" "a b" "x&y|z" "%%cd:~,%PATH%%cd:~,%" "^(a)$" "say ""hi""" "C:\dir\\" """`,
  );
  expect(() => lineOnWindows("mvnw.cmd", ["a\nb"])).toThrow("line breaks");
});

test("a shim on the PATH, of this system's kind, gets its arguments as they are", async () => {
  const print = "console.log(JSON.stringify(process.argv.slice(2)));";
  const root = makeProject({
    name: "my app",
    files: { "bin/print.cjs": print, "bin/tool.cmd": `@"${process.execPath}" "%~dp0print.cjs" %*\r\n` },
  });
  writeFileSync(join(root, "bin/tool"), `#!${process.execPath}\n${print}`, { mode: 0o755 });
  const command = { program: "tool", args: WORDS, cwd: root, env: { PATH: join(root, "bin") } };
  expect(JSON.parse((await captureCommand(command, makeContext())).stdout)).toEqual(WORDS);
});
