import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadSettings } from "../../src/system/settings.ts";
import { makeProject } from "../support/project.js";

const FILE = "testloop.config.json";
const DEFAULTS = { projects: [], criticalDomains: [], infraPatterns: [], allowSideEffects: false };

test("the nearest file counts, whole, with or without a byte-order mark", async () => {
  const root = makeProject({
    files: { [FILE]: { allow_side_effects: true }, [`a/${FILE}`]: '\ufeff{"critical_domains": ["ledger"]}\r\n' },
  });
  expect(await loadSettings(join(root, "a/b"))).toEqual({
    ...DEFAULTS,
    file: join(root, "a", FILE),
    criticalDomains: ["ledger"],
  });
  expect((await loadSettings(join(root, "c"))).allowSideEffects).toBe(true);
});

test("the search stops at the top of the repository", async () => {
  const root = makeProject({ files: { [FILE]: { allow_side_effects: true }, "repo/.git": "gitdir: elsewhere" } });
  expect(await loadSettings(join(root, "repo/src"))).toEqual(DEFAULTS);
});

test.skipIf(process.platform === "win32")("a file in a folder that all users share gives no consent", async () => {
  const root = makeProject({ files: { [FILE]: { allow_side_effects: true } } });
  chmodSync(root, 0o1777);
  expect(await loadSettings(join(root, "project"))).toEqual(DEFAULTS);
});

test.each([
  ["{,}", "is not JSON"],
  [[], "The whole file"],
  [{ critical_domain: [] }, "critical_domain: no such key"],
  [{ critical_domains: ["ok", " "] }, "critical_domains.1"],
  [{ allow_side_effects: "false" }, "allow_side_effects"],
  [{ infra_patterns: ["a("] }, 'infra_patterns.0: "a("'],
])("%j is refused with the file and the key", async (content, words) => {
  const root = makeProject({ files: { [FILE]: content } });
  await expect(loadSettings(root)).rejects.toThrow(join(root, FILE));
  await expect(loadSettings(root)).rejects.toThrow(words);
});
