import { win32 } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { launcherOf } from "../../src/languages/java/runners/launcher.ts";
import { python } from "../../src/languages/python/index.ts";
import { activeFolders, interpretersIn } from "../../src/languages/python/projects/environments.ts";
import { launchOf } from "../../src/system/launch.ts";
import { inOneStream } from "../../src/system/one-stream.ts";
import { mergeEnvironments, replaceFolder, retryWhileBusy } from "../../src/system/platform.ts";
import { captureCommand } from "../../src/system/process.ts";
import { taskkillOf } from "../../src/system/process-tree.ts";
import { placesOf } from "../../src/system/programs.ts";
import { scrubbing } from "../../src/system/sandbox.ts";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";

const onC = (...parts) => win32.join("C:\\", ...parts);

describe("variables", () => {
  const layers = [
    { Path: "old", Secret: "s" },
    { PATH: "new", SECRET: undefined },
  ];

  test("Windows has one variable for all spellings of a name", () => {
    expect(mergeEnvironments(layers, "win32")).toStrictEqual({ Path: "new" });
    expect(mergeEnvironments(layers, "linux")).toStrictEqual({ Path: "old", Secret: "s", PATH: "new" });
  });

  test("a scrubbed environment keeps what batch files and linkers need, and hides the user's folders", () => {
    const needed = { Path: onC("bin"), OS: "Windows_NT", SystemRoot: onC("Windows"), "ProgramFiles(x86)": onC("x86") };
    const env = { ...needed, AppData: onC("Users", "me"), GITHUB_TOKEN: "t", SDKROOT: "/sdk" };
    const seen = (platform) => mergeEnvironments([env, scrubbing(env, "h", "t", platform)], platform);
    const folders = { HOME: "h", USERPROFILE: "h", TMPDIR: "t", TEMP: "t", TMP: "t" };
    expect(seen("win32")).toStrictEqual({ ...needed, ...folders, AppData: "h", LOCALAPPDATA: "h" });
    expect(seen("darwin").SDKROOT).toBe("/sdk");
    expect(seen("linux")).not.toHaveProperty("OS");
  });
});

describe("programs", () => {
  const env = { Path: `"${onC("Program Files", "nodejs")}";;${onC("Git")}`, PathExt: ".EXE;.JS;.CMD" };
  const files = [
    onC("Program Files", "nodejs", "npm"),
    onC("Program Files", "nodejs", "npm.cmd"),
    onC("Program Files", "nodejs", "git.js"),
    onC("Git", "git.exe"),
    onC("app", "git.cmd"),
  ];
  const launch = (program, platform = "win32") =>
    launchOf({ program, args: [], cwd: "c:\\app" }, env, platform, (path) => files.includes(path));

  test("a name is tried in each folder with each ending that can be started", () => {
    expect(placesOf("mvn", { Path: onC("a"), PathExt: env.PathExt }, "win32", [onC("b")])).toEqual([
      onC("a", "mvn.exe"),
      onC("a", "mvn.cmd"),
      onC("b", "mvn.exe"),
      onC("b", "mvn.cmd"),
    ]);
    expect(placesOf("gradle", { PATH: onC("a") }, "win32")).toContain(onC("a", "gradle.bat"));
    expect(placesOf("go.EXE", { PATH: onC("a") }, "win32")).toEqual([onC("a", "go.EXE")]);
    expect(placesOf("go", { PATH: "/a::/b", Path: "/c" }, "darwin")).toEqual(["/a/go", "/b/go"]);
  });

  test.each([
    ["npm", onC("Program Files", "nodejs", "npm.cmd")],
    ["git", onC("Git", "git.exe")],
    ["./git", "./git"],
    ["gradlew", "gradlew"],
  ])("on Windows %s starts %s", (name, program) => {
    expect(launch(name)).toEqual({ program, cwd: onC("app"), detached: false });
  });

  test("elsewhere the system finds the program, which leads a process group", () => {
    expect(launch("npm", "darwin")).toMatchObject({ program: "npm", detached: true });
  });

  test("taskkill is given a live tree alone", () => {
    const taskkill = "D:\\Win\\System32\\taskkill.exe";
    expect(taskkillOf(42, false, { SYSTEMROOT: "D:\\Win" })).toEqual([taskkill, "/pid", "42", "/t", "/f"]);
    expect(taskkillOf(42, true, {})).toEqual([]);
  });

  test("Windows' way to join two outputs keeps their order, the arguments and the exit code", async () => {
    const script = "for (const fd of [1, 2, 1]) fs.writeSync(fd, fd + process.argv[1]); process.exitCode = 7";
    const run = (command) => captureCommand(inOneStream({ ...command, cwd: process.cwd() }, "win32"), makeContext());
    const said = await run({ program: process.execPath, args: ["-e", script, '"%a% &'] });
    expect(said).toMatchObject({ code: 7, stdout: '1"%a% &2"%a% &1"%a% &', stderr: "" });
    expect(await run({ program: "no-such-program", args: [] })).toMatchObject({ code: 1 });
  });

  test.each([
    ["maven", "mvnw.cmd", ".mvn/wrapper/maven-wrapper.properties"],
    ["gradle", "gradlew.bat", "gradle/wrapper/gradle-wrapper.jar"],
  ])("%s's wrapper on Windows is %s, by its full path", async (tool, script, needs) => {
    const root = makeProject({ files: { [script]: "", [needs]: "" } });
    expect((await launcherOf(tool, root, "win32")).map(win32.normalize)).toEqual([win32.join(root, script)]);
    expect(await launcherOf(tool, root, "linux")).toEqual([tool === "maven" ? "mvn" : "gradle"]);
  });
});

test("Python's environments have each system's layout", () => {
  const [venv, conda] = interpretersIn(onC("env"), "win32");
  expect([venv, conda]).toEqual([onC("env", "Scripts", "python.exe"), onC("env", "python.exe")]);
  expect(activeFolders(venv, "win32")).toEqual([onC("env", "Scripts")]);
  expect(activeFolders(conda, "win32")).toEqual([onC("env"), onC("env", "Library", "bin"), onC("env", "Scripts")]);
  expect(interpretersIn("/env", "darwin")).toEqual(["/env/bin/python"]);
  expect(activeFolders("/env/bin/python", "darwin")).toEqual(["/env/bin"]);
});

test("a scratch folder is replaced in both its spellings, by the user's folder as it is", () => {
  const text = `${onC("tmp", "a.ts")} file:///C:/tmp/b.ts`;
  expect(replaceFolder(text, onC("tmp"), "D:\\$&", "win32")).toBe("D:\\$&\\a.ts file:///D:/$&/b.ts");
});

test("only Windows waits for a file that is open elsewhere", async () => {
  const failsOnce = (code) => vi.fn().mockRejectedValueOnce(Object.assign(new Error(code), { code }));
  const work = failsOnce("EPERM");
  await retryWhileBusy(work, "win32");
  expect(work).toHaveBeenCalledTimes(2);
  await expect(retryWhileBusy(failsOnce("ENOSPC"), "win32")).rejects.toThrow("ENOSPC");
  await expect(retryWhileBusy(failsOnce("EPERM"), "linux")).rejects.toThrow("EPERM");
});

test.each(["miniconda3", "miniconda3\\envs\\shop", "uv\\cpython-3.13.1-windows-x86_64-none", "Python313"])(
  "the standard library in %s is not taken for the user's code",
  (home) => {
    const files = [onC("app", "shop.py"), onC(home, "Lib", "json", "decoder.py")];
    const frames = files.map((file) => `  File "${file}", line 3, in load\n    go()\n`);
    const reading = python.readFailure(`Traceback (most recent call last):\n${frames.join("")}ValueError: bad`);
    expect(reading.frames.filter(({ library }) => !library).map(({ file }) => file)).toEqual([files[0]]);
  },
);
