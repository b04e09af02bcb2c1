import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { copyWorkspace } from "../../src/system/workspace.ts";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";

// As Windows treats a user who is no administrator.
vi.mock("node:fs/promises", async (original) => {
  const fs = await original();
  const refuse = () => Promise.reject(Object.assign(new Error("not permitted"), { code: "EPERM" }));
  return { ...fs, symlink: (to, path, kind) => (kind === "junction" ? fs.symlink(to, path, kind) : refuse()) };
});

test("where files cannot be linked they are copied, and folders become junctions", async () => {
  const files = {
    "node_modules/.package-lock.json": "{}",
    "node_modules/dep/index.js": "1",
    "large.bin": "x".repeat(3_000_000),
  };
  const root = makeProject({ files });
  const copy = join(makeProject(), "copy");
  await copyWorkspace(root, copy, ["node_modules"], makeContext());
  for (const [path, text] of Object.entries(files)) expect(readFileSync(join(copy, path), "utf8")).toBe(text);
  expect(lstatSync(join(copy, "node_modules/dep")).isSymbolicLink()).toBe(true);
});
