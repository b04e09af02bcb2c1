import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, utimes, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Host, Stage } from "../../../model/generator.ts";
import { assetPath } from "../../../system/assets.ts";
import { exists, readSetupOrNothing } from "../../../system/files.ts";
import { cacheFolder } from "../../../system/scratch.ts";
import { runtimeBuild } from "../instrument/index.ts";
import { requireSuccess } from "./diagnostics.ts";

const PROBE_SOURCES = assetPath("languages/rust/probe");

/** A place in the cache, marked as in use if it exists. */
export async function cacheEntry(name: string, key: readonly string[]): Promise<string> {
  const path = join(await cacheFolder(), `rust-${name}-${digest(key)}`);
  await utimes(path, new Date(), new Date()).catch(() => {});
  return path;
}

function digest(parts: readonly string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 16);
}

/**
 * A target folder of the workspace's that no other copy is using. Cargo gives every copy's programs the same names,
 * so two copies in one folder would run each other's. A claim lapses with its copy or its process.
 */
export function claimTargetFolder(workspace: string, copy: string): Promise<string> {
  const claimed = lastClaim.then(() => claimFreeSlot(workspace, copy));
  lastClaim = claimed.catch(() => {});
  return claimed;
}

/** Two claims at once would each give way to the other, and both end in empty folders. */
let lastClaim: Promise<unknown> = Promise.resolve();

async function claimFreeSlot(workspace: string, copy: string): Promise<string> {
  const home = await cacheEntry("builds", [workspace]);
  for (let slot = 0; ; slot++) {
    const [claims, target] = [join(home, `claims-${slot}`), join(home, `target-${slot}`)];
    await Promise.all([claims, target].map((folder) => mkdir(folder, { recursive: true })));
    const own = `${process.pid}-${randomUUID()}`;
    await writeFile(join(claims, own), copy);
    const others = (await readdir(claims)).filter((name) => name !== own);
    if (!(await Promise.all(others.map((name) => stands(join(claims, name))))).includes(true)) return target;
    await rm(join(claims, own));
  }
}

async function stands(claim: string): Promise<boolean> {
  const copy = await readSetupOrNothing(claim);
  if (copy !== undefined && isRunning(Number.parseInt(basename(claim), 10)) && (copy === "" || (await exists(copy))))
    return true;
  await rm(claim, { force: true });
  return false;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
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
  return cacheEntry("harness", [(await capture({ program: "rustc", args: ["-vV"], cwd })).stdout, ...sources]);
}

async function compileHarness(folder: string, cwd: string, { capture }: Tools, mayGoUnguarded: boolean): Promise<void> {
  await mkdir(folder, { recursive: true });
  const runtime = runtimeBuild(folder, mayGoUnguarded);
  const shape = ["--crate-type=rlib", "--crate-name=testloop_harness", "--edition=2021", "-Copt-level=1"];
  const harness = [...shape, "--out-dir", folder, ...runtime.link, join(PROBE_SOURCES, "harness", "lib.rs")];
  for (const args of [runtime.args, harness])
    requireSuccess(
      await capture({ program: "rustc", args, cwd }),
      "testloop's harness does not compile",
      "It needs Rust 1.70 or later.",
    );
}
