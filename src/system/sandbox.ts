import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "../model/project.ts";
import { assetPath } from "./assets.ts";
import { isFull, SAYS_FULL, temporaryFolderFull } from "./disk.ts";
import { exists } from "./files.ts";
import type { Environment, Platform } from "./platform.ts";
import { captureCommand, type Limits } from "./process.ts";
import { withScratch } from "./scratch.ts";

export interface Sandbox {
  /** Whether the system keeps commands from writing outside the folder and from reaching the network. */
  isolated: boolean;
  confine(command: Command): Command;
}

export type Walls = (writable: readonly string[], command: Command) => Command;

/** The first writable folder is scratch. */
type Boundary = (writable: readonly string[], command: Command) => [program: string, ...args: string[]];

const BOUNDARIES: Partial<Record<NodeJS.Platform, Boundary[]>> = {
  linux: [
    (writable, { program, args, cwd }) => [
      "bwrap",
      ...["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--ro-bind", "/", "/"],
      ...[
        "--dev",
        "/dev",
        "--proc",
        "/proc",
        ...writable.flatMap((folder) => ["--bind", folder, folder]),
        "--chdir",
        cwd,
      ],
      ...["--", program, ...args],
    ],
    (writable, { program, args }) => [
      "setpriv",
      ...["--pdeathsig", "KILL", "unshare", "--map-root-user", "--mount", "--net", "--ipc", "--pid", "--mount-proc"],
      ...["--kill-child", "sh", assetPath("system/confine.sh"), ...writable, "--", program, ...args],
    ],
  ],
  darwin: [
    (writable, { program, args }) => [
      "sandbox-exec",
      ...[
        "-f",
        assetPath("system/confine.sb"),
        "-D",
        `SCRATCH=${writable[0]}`,
        "-D",
        `CACHE=${writable.at(-1)}`,
        program,
        ...args,
      ],
    ],
  ],
};

/** Variables that programs need in order to start. All others may hold secrets or the addresses of services. */
const NEEDED =
  /^(PATH|PATHEXT|SYSTEMROOT|WINDIR|COMSPEC|LANG|LC_\w+|TZ|NODE_PATH|LD_LIBRARY_PATH|TESTLOOP_PROCESS_TREE)$/i;
/** Batch files and the linkers find the system's tools by these. */
const NEEDED_ON: Partial<Record<Platform, RegExp>> = {
  win32:
    /^(OS|SYSTEMDRIVE|PROGRAM(DATA|W6432|FILES(\(X86\))?)|PROCESSOR_ARCHITECTURE|NUMBER_OF_PROCESSORS|LIB|INCLUDE|V[CS]INSTALLDIR)$/i,
  darwin: /^(SDKROOT|DEVELOPER_DIR)$/,
};
const TRIAL_LIMIT_MS = 10_000;

let found: { boundary: Boundary | undefined } | undefined;

/** The strongest confinement that this system offers, in which only `writable` and a build cache may change. */
export async function openSandbox(writable: string, limits: Limits, caches: readonly string[] = []): Promise<Sandbox> {
  const boundary = await strongest(limits);
  const home = join(writable, "home");
  const temporary = join(writable, "tmp");
  await Promise.all([mkdir(home), mkdir(temporary)]);
  const scrubbed = scrubbing(process.env, home, temporary);
  return {
    isolated: boundary !== undefined,
    confine: (command) => ({
      ...bounded(boundary, [writable, ...caches], command),
      env: { ...scrubbed, ...command.env },
    }),
  };
}

/** The sandbox's walls alone: a command keeps its variables and can read its home folder. Absent where there are none. */
export async function openWalls(limits: Limits): Promise<Walls | undefined> {
  const boundary = await strongest(limits);
  return boundary && ((writable, command) => bounded(boundary, writable, command));
}

async function strongest({ signal }: Limits): Promise<Boundary | undefined> {
  if (found) return found.boundary;
  let isSettled = true;
  let boundary: Boundary | undefined;
  for (const candidate of BOUNDARIES[process.platform] ?? []) {
    const outcome = await tryOut(candidate, signal);
    isSettled &&= outcome !== "too slow";
    if (outcome !== "works") continue;
    boundary = candidate;
    break;
  }
  // One busy moment must not leave a server with no sandbox for good.
  if (boundary || isSettled) found = { boundary };
  return boundary;
}

/** What to lay over `env` so that only needed variables stay, and the user's own folders are out of sight. */
export function scrubbing(
  env: Environment,
  home: string,
  temporary: string,
  platform: Platform = process.platform,
): Environment {
  const unneeded = Object.keys(env).filter((name) => !NEEDED.test(name) && !NEEDED_ON[platform]?.test(name));
  return {
    ...Object.fromEntries(unneeded.map((name) => [name, undefined])),
    ...{ HOME: home, USERPROFILE: home, TMPDIR: temporary, TEMP: temporary, TMP: temporary },
    ...(platform === "win32" && { APPDATA: home, LOCALAPPDATA: home }),
  };
}

export const UNCONFINED: Sandbox = { isolated: false, confine: (command) => command };

function bounded(boundary: Boundary | undefined, writable: readonly string[], command: Command): Command {
  if (!boundary) return command;
  const [program, ...args] = boundary(writable, command);
  return { ...command, program, args };
}

/** A boundary counts only once it has been seen to let one write through and to stop another. */
function tryOut(boundary: Boundary, signal: AbortSignal): Promise<"works" | "fails" | "too slow"> {
  return withScratch(async (outer) => {
    const inner = join(outer, "inner");
    await mkdir(inner);
    const [allowed, forbidden] = [join(inner, "mark"), join(outer, "mark")];
    const touch = { program: "touch", args: [allowed, forbidden], cwd: inner };
    const limits = { signal, deadline: Date.now() + TRIAL_LIMIT_MS };
    const { timedOut, stderr } = await captureCommand(bounded(boundary, [inner], touch), limits);
    // Either write may have failed for want of room, which says nothing of the boundary.
    if (SAYS_FULL.test(stderr) || isFull(outer)) throw temporaryFolderFull();
    if (timedOut) return "too slow";
    return (await exists(allowed)) && !(await exists(forbidden)) ? "works" : "fails";
  });
}
