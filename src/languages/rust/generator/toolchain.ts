import { lutimes, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { parse, stringify } from "smol-toml";
import { glob } from "tinyglobby";
import { UserError } from "../../../model/errors.ts";
import type { Host, Needs } from "../../../model/generator.ts";
import type { Project } from "../../../model/project.ts";
import { exists, isInside, readText } from "../../../system/files.ts";
import { findProgram } from "../../../system/programs.ts";
import { claimTargetFolder, keepHarness } from "./cache.ts";
import { requireSuccess } from "./diagnostics.ts";
import { unitOf } from "./package.ts";

/** The user's settings that change what is compiled. */
const KEPT_SETTINGS = /^(RUSTFLAGS|CARGO_(BUILD|ENCODED)_RUSTFLAGS|CC|CXX|PKG_CONFIG_PATH|SDKROOT|LIB|INCLUDE)$/;

export async function needs(project: Project, source: string, host: Host): Promise<Needs> {
  const toolchain = await toolchainOf(project, host);
  const tools: Host = { ...host, capture: (command) => host.capture({ ...command, env: toolchain }) };
  const cwd = host.locate(project.root);
  await mendManifests(project, host);
  const [{ features }] = await Promise.all([
    unitOf(project, source, tools),
    keepHarness(cwd, tools),
    fetch(cwd, tools),
  ]);
  if (features.length > 0) await enable(features, join(cwd, "Cargo.toml"));
  const target = await claimTargetFolder(project.workspaceRoot, cwd);
  const kept = Object.entries(process.env).filter(([name]) => KEPT_SETTINGS.test(name));
  return {
    env: {
      ...(Object.fromEntries(kept) as Record<string, string>),
      ...toolchain,
      ...buildingIn(target),
      CARGO_NET_OFFLINE: "true",
    },
    caches: [target],
  };
}

/** The variables under which Cargo builds a copy in a claimed target folder. */
export function buildingIn(target: string): Record<string, string> {
  return {
    ...{ CARGO_TARGET_DIR: target, CARGO_BUILD_BUILD_DIR: target },
    ...{ CARGO_PROFILE_DEV_DEBUG: "0", CARGO_PROFILE_TEST_DEBUG: "0" },
    // Each copy has a new path, which voids the incremental cache. A wrapper's own cache is out of reach.
    ...{ CARGO_INCREMENTAL: "0", RUSTC_WRAPPER: "" },
  };
}

/** The toolchain that the project's own folder selects, by a file or by an override that the copy lacks. */
export async function toolchainOf({ root }: Project, host: Host): Promise<Record<string, string>> {
  const cargoHome = process.env.CARGO_HOME || join(homedir(), ".cargo");
  const program = await findProgram("rustc", [join(cargoHome, "bin")]);
  if (!program) throw new UserError("Rust is not installed, or not on the PATH.", "Install it from https://rustup.rs.");
  const asked = await host.capture({ program, args: ["--print=sysroot", "--print=target-libdir"], cwd: root });
  requireSuccess(asked, `rustc does not run in ${root}`, "Install the toolchain that the project names.");
  const [sysroot = "", libraries] = asked.stdout.split(/\r?\n/);
  return {
    PATH: [join(sysroot, "bin"), dirname(program), process.env.PATH].join(delimiter),
    // We start test binaries without Cargo, and those of a procedural macro load the standard library.
    LD_LIBRARY_PATH: [libraries, process.env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter),
    CARGO_HOME: cargoHome,
    RUSTUP_HOME: process.env.RUSTUP_HOME || join(homedir(), ".rustup"),
    RUSTUP_TOOLCHAIN: sysroot,
  };
}

/** Nothing in the sandbox can download. A failure is left to the build, which may not need what is missing. */
async function fetch(cwd: string, { capture }: Host): Promise<void> {
  const platform = /^host: (\S+)/m.exec((await capture({ program: "rustc", args: ["-vV"], cwd })).stdout)?.[1];
  const args = ["fetch", `--target=${platform}`];
  if ((await capture({ program: "cargo", args: [...args, "--offline"], cwd })).code !== 0)
    await capture({ program: "cargo", args, cwd });
}

/** A dependency may be a folder beside the workspace, which the copy has to find where it is. */
export async function mendManifests({ workspaceRoot }: Project, { locate }: Host): Promise<void> {
  for (const name of await glob("**/Cargo.toml", { cwd: locate(workspaceRoot), followSymbolicLinks: false })) {
    const folder = dirname(join(workspaceRoot, name));
    const manifest = locate(join(workspaceRoot, name));
    const text = await readText(manifest);
    const changed = text.replace(/(?<=\bpath\s?=\s?)["'](\.\.[^"'\n]*)["']/g, (whole, path: string) =>
      isInside(resolve(folder, path), workspaceRoot) ? whole : JSON.stringify(resolve(folder, path)),
    );
    if (changed !== text) await replace(manifest, changed);
    // Some systems copy a file with its old time, and Cargo would take an earlier copy's build for this one's.
    const library = locate(join(folder, "src", "lib.rs"));
    if (process.platform !== "linux" && (await exists(library))) await lutimes(library, new Date(), new Date());
  }
}

/** Makes features default ones in the copy, so that the file and its tests are compiled. */
async function enable(features: readonly string[], path: string): Promise<void> {
  const manifest = parse(await readText(path)) as { features?: { default?: string[] } };
  manifest.features = { ...manifest.features, default: [...(manifest.features?.default ?? []), ...features] };
  await replace(path, stringify(manifest));
}

/** Never through a link, which may lead to the user's own file. */
async function replace(path: string, text: string): Promise<void> {
  await rm(path);
  await writeFile(path, text);
}
