import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { Host } from "../../../model/generator.ts";
import { assetPath } from "../../../system/assets.ts";
import { exists, readTextOrNothing } from "../../../system/files.ts";
import { runtimeBuild } from "../instrument/index.ts";
import { requireSuccess } from "./diagnostics.ts";

const PROBE_SOURCES = assetPath("languages/rust/probe");

function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "testloop", "rust-generate");
}

function digest(parts: readonly string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 16);
}

/**
 * A target folder of the workspace's that no other copy is using. Cargo gives every copy's programs the same names,
 * so two copies in one folder would run each other's. A claim lapses with its copy or its process.
 */
export async function claimTargetFolder(workspace: string, copy: string): Promise<string> {
  const home = join(cacheFolder(), `${basename(workspace)}-${digest([workspace])}`);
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
  const copy = await readTextOrNothing(claim);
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

/** The compiler's flags that link the runtime and the harness, which are compiled once for each toolchain. */
export async function harnessFlags(cwd: string, { capture }: Pick<Host, "capture">): Promise<string[]> {
  const rustc = (args: string[]): ReturnType<Host["capture"]> => capture({ program: "rustc", args, cwd });
  const names = (await readdir(PROBE_SOURCES, { recursive: true })).filter((name) => name.endsWith(".rs")).sort();
  const sources = await Promise.all(names.map((name) => readFile(join(PROBE_SOURCES, name), "utf8")));
  const folder = join(cacheFolder(), `harness-${digest([(await rustc(["-vV"])).stdout, ...sources])}`);
  if (!(await exists(folder))) {
    const draft = `${folder}-${randomUUID()}`;
    await mkdir(draft, { recursive: true });
    try {
      const { args, link } = runtimeBuild(draft);
      const harness = ["--crate-type=rlib", "--crate-name=testloop_harness", "--edition=2021", "-Copt-level=1"];
      for (const step of [args, [...harness, "--out-dir", draft, ...link, join(PROBE_SOURCES, "harness", "lib.rs")]])
        requireSuccess(await rustc(step), "testloop's harness does not compile", "It needs Rust 1.70 or later.");
      // Another call may have been quicker.
      await rename(draft, folder).catch(() => {});
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
  return [...runtimeBuild(folder).link, "--extern", `testloop_harness=${join(folder, "libtestloop_harness.rlib")}`];
}
