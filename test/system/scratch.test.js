import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { makeProject } from "../support/project.js";

const HOME = `testloop-${process.getuid?.() ?? "user"}`;

/** The module as a new process sees it, in a temporary folder of its own. */
async function freshIn(root) {
  for (const name of ["TMPDIR", "TEMP"]) vi.stubEnv(name, root);
  vi.resetModules();
  return import("../../src/system/scratch.ts");
}
afterEach(() => vi.unstubAllEnvs());

test("a scratch folder goes when the work fails, and what it links to stays", async () => {
  const root = makeProject({ files: { "theirs/a": "kept" } });
  const { withScratch } = await freshIn(root);
  const folder = await withScratch(async (path) => {
    symlinkSync(join(root, "theirs"), join(path, "link"), "junction");
    throw path;
  }).catch((thrown) => thrown);
  expect(folder).toContain(HOME);
  expect(existsSync(folder)).toBe(false);
  expect(readFileSync(join(root, "theirs/a"), "utf8")).toBe("kept");
});

test("what dead processes left is cleared, and what live ones use is not", async () => {
  const root = makeProject();
  const dead = spawnSync(process.execPath, ["-e", ""]).pid;
  const folders = [dead, process.pid].map((pid) => join(root, HOME, "scratch", `${pid}-x`));
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  await (await freshIn(root)).withScratch(async () => {});
  expect(folders.map(existsSync)).toEqual([false, true]);
});

test("kept files last until they are old", async () => {
  const root = makeProject();
  const { keepFile } = await freshIn(root);
  const paths = [await keepFile("old", ""), await keepFile("new", "")];
  utimesSync(dirname(paths[0]), 0, 0);
  await (await freshIn(root)).keptFolder();
  expect(paths.map(existsSync)).toEqual([false, true]);
});

test("a process that lives for days clears its own old files", async () => {
  const { keepFile, keptFolder } = await freshIn(makeProject());
  const path = await keepFile("old", "");
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 4 * 24 * 60 * 60 * 1000);
  await keptFolder().finally(() => clock.mockRestore());
  expect(existsSync(path)).toBe(false);
});

test("the oldest kept files go once all are too large, but none that may be in use", async () => {
  const { keepFile, keptFolder } = await freshIn(makeProject());
  const keep = async (hoursAgo, megabytes) => {
    const path = await keepFile("log", "");
    truncateSync(path, megabytes * 2 ** 20);
    const at = Date.now() / 1000 - hoursAgo * 3600;
    utimesSync(dirname(path), at, at);
    return path;
  };
  const anHourOn = async (paths) => {
    utimesSync(`${dirname(dirname(paths[0]))}.measured`, 0, 0);
    await keptFolder();
    return paths.map(existsSync);
  };
  const paths = [await keep(9, 1), await keep(5, 600), await keep(2, 600)];
  expect(await anHourOn(paths)).toEqual([false, false, true]);
  expect(await anHourOn([paths[2], await keep(0, 1100)])).toEqual([false, true]);
});

test("a link in the place of our folder is refused", async () => {
  const root = makeProject({ files: { "theirs/a": "" } });
  symlinkSync(join(root, "theirs"), join(root, HOME), "junction");
  await expect((await freshIn(root)).keptFolder()).rejects.toThrow("is not a folder of this user's");
});
