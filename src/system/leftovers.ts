// Clears away our processes and files however we end: by an exit handler, or after `kill -9` by a watchdog.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { clear, type Leftover } from "./clear.ts";
import { mergeEnvironments } from "./platform.ts";
import { OUR_SECRETS, TREE_VARIABLE } from "./process-tree.ts";

/** One watchdog serves a call's many commands, and an idle server has none. */
const IDLE_MS = 1000;
const held = new Set<Leftover>();
let watchdog: ChildProcess | undefined;
let watchdogArgs: readonly string[] | undefined;
let idle: NodeJS.Timeout | undefined;

process.on("exit", () => {
  clear([...held]);
  // A write that was under way may yet bring a folder back, so the watchdog goes over the paths once more.
  for (const one of held) if ("mark" in one) held.delete(one);
  if (held.size > 0) tell();
  else dismiss();
});

/** `args` are the shell's. A helper program needs no watchdog, since its processes belong to its parent's tree. */
export function useWatchdog(args: readonly string[]): void {
  watchdogArgs = args;
}

/** To be called before the thing exists, and again when its description changes. */
export function hold(leftover: Leftover): void {
  held.add(leftover);
  clearTimeout(idle);
  watchdog ??= startWatchdog();
  tell();
}

/** It is gone, or may stay. */
export function release(leftover: Leftover): void {
  if (!held.delete(leftover)) return;
  tell();
  if (held.size === 0) idle = setTimeout(dismiss, IDLE_MS).unref();
}

function tell(): void {
  watchdog?.stdin?.write(held.size > 0 ? `${JSON.stringify([...held])}\n` : "\n");
}

function dismiss(): void {
  watchdog?.kill("SIGKILL");
  watchdog = undefined;
}

/** The system closes its input when we die. Where none can be started, the work goes on without. */
function startWatchdog(): ChildProcess | undefined {
  if (!watchdogArgs || process.platform === "win32") return undefined;
  // It must outlive whatever ends our group or our tree, and load nothing of a project's.
  const unwanted = { ...OUR_SECRETS, [TREE_VARIABLE]: undefined, NODE_OPTIONS: undefined, NODE_V8_COVERAGE: "" };
  const env = mergeEnvironments([process.env, unwanted]);
  try {
    const child = spawn("/bin/sh", watchdogArgs, {
      cwd: "/",
      env,
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    const forget = (): void => {
      if (watchdog === child) watchdog = undefined;
    };
    child.on("error", forget).on("exit", forget).unref();
    (child.stdin as Socket | null)?.on("error", () => {}).unref();
    return child;
  } catch {
    return undefined;
  }
}
