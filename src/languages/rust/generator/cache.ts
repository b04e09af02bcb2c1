import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Host, Stage } from "../../../model/generator.ts";
import { assetPath } from "../../../system/assets.ts";
import { cacheEntry, claimFolder } from "../../../system/cache.ts";
import { exists } from "../../../system/files.ts";
import { runtimeBuild } from "../instrument/index.ts";
import { requireSuccess } from "./diagnostics.ts";

const OLDEST_MINOR = 70;
const PROBE_SOURCES = assetPath("languages/rust/probe");

/** Cargo gives every copy's programs the same names, so two copies in one target folder would run each other's. */
export async function claimTargetFolder(workspace: string, copy: string): Promise<string> {
  return claimFolder(await cacheEntry("rust-builds", [workspace]), copy);
}

type Tools = Pick<Host, "capture">;

/** Compiles the runtime and the harness, once for each toolchain. Where that fails, `harnessFlags` says why. */
export async function keepHarness(cwd: string, tools: Tools): Promise<void> {
  const folder = await harnessFolder(cwd, tools);
  if (await exists(folder)) return;
  const draft = `${folder}-${randomUUID()}`;
  // Another call may be quicker, and then the renaming fails.
  await compileHarness(draft, cwd, tools, false)
    .then(() => rename(draft, folder))
    .catch(() => {});
  await rm(draft, { recursive: true, force: true });
}

/** The compiler's flags that link the runtime and the harness. */
export async function harnessFlags(cwd: string, stage: Stage): Promise<string[]> {
  let folder = await harnessFolder(cwd, stage);
  if (!(await exists(folder))) {
    folder = join(stage.scratch, "harness");
    await compileHarness(folder, cwd, stage, stage.allowSideEffects);
  }
  return [...runtimeBuild(folder).link, "--extern", `testloop_harness=${join(folder, "libtestloop_harness.rlib")}`];
}

async function harnessFolder(cwd: string, { capture }: Tools): Promise<string> {
  const names = (await readdir(PROBE_SOURCES, { recursive: true })).filter((name) => name.endsWith(".rs")).sort();
  const sources = await Promise.all(names.map((name) => readFile(join(PROBE_SOURCES, name), "utf8")));
  return cacheEntry("rust-harness", [(await capture({ program: "rustc", args: ["-vV"], cwd })).stdout, ...sources]);
}

async function compileHarness(folder: string, cwd: string, { capture }: Tools, mayGoUnguarded: boolean): Promise<void> {
  await mkdir(folder, { recursive: true });
  const runtime = runtimeBuild(folder, mayGoUnguarded);
  const shape = ["--crate-type=rlib", "--crate-name=testloop_harness", "--edition=2021", "-Copt-level=1"];
  const harness = [...shape, "--out-dir", folder, ...runtime.link, join(PROBE_SOURCES, "harness", "lib.rs")];
  const [, minor] = /^rustc 1\.(\d+)/.exec((await capture({ program: "rustc", args: ["-V"], cwd })).stdout) ?? [];
  if (Number(minor) < OLDEST_MINOR)
    throw new UserError(
      `Generating tests needs Rust 1.${OLDEST_MINOR} or later, and this project builds with 1.${minor}.`,
      "Select a newer toolchain, as with RUSTUP_TOOLCHAIN=stable.",
    );
  for (const args of [runtime.args, harness])
    requireSuccess(
      await capture({ program: "rustc", args, cwd }),
      "testloop's harness does not compile",
      "This is a fault of testloop's.",
    );
}
