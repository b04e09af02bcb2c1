import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { win32 } from "node:path";
import { type Environment, variableOf } from "./platform.ts";

/** Every child carries its own value of this variable, by which descendants that left its group are still found. */
export const TREE_VARIABLE = "TESTLOOP_PROCESS_TREE";

/** With the HTTP server's token, code under test could call that server. The history's URL holds a password. */
export const OUR_SECRETS = { TESTLOOP_TOKEN: undefined, TESTLOOP_DATABASE_URL: undefined };

/** A command and all that it started. */
export interface ProcessTree {
  /** Its value of `TREE_VARIABLE`. */
  mark: string;
  /** Absent until it has started. */
  pid?: number;
  hasExited?: boolean;
}

/** Kills the process group that `pid` leads, and the descendants that left it. Synchronous, for exit handlers. */
export function killTree({ mark, pid, hasExited = false }: ProcessTree): void {
  if (process.platform === "linux") {
    if (pid !== undefined) end(-pid);
    endMarked(mark);
  } else if (pid !== undefined && process.platform === "win32") {
    const [program, ...args] = taskkillOf(pid, hasExited, process.env);
    if (program) spawnSync(program, args, { stdio: "ignore", timeout: 10_000, windowsHide: true });
    // A machine's policy may forbid taskkill, and the caller would then wait for ever.
    if (!hasExited) end(pid);
  } else if (pid !== undefined) {
    for (const target of [-pid, ...descendantsOf(pid)]) end(target);
  }
}

/** One of them may start another between being found and being ended. */
function endMarked(mark: string, ended: readonly number[] = []): void {
  const found = markedProcesses(mark).filter((pid) => !ended.includes(pid));
  found.forEach(end);
  if (found.length > 0) endMarked(mark, [...ended, ...found]);
}

function end(target: number): void {
  try {
    process.kill(target, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

/**
 * The words that end a tree on Windows, by a full path, since a client may have cut the PATH. There are none once its
 * root has exited: taskkill walks down from the root, whose id may be someone else's by then.
 */
export function taskkillOf(pid: number, hasExited: boolean, env: Environment): string[] {
  if (hasExited) return [];
  const windows = variableOf(env, "SystemRoot", "win32") ?? "C:\\Windows";
  return [win32.join(windows, "System32", "taskkill.exe"), "/pid", String(pid), "/t", "/f"];
}

/** The resident bytes of the largest process in a tree, or 0 where the system does not show them. */
export function largestIn(mark: string): number {
  const sizes = (process.platform === "linux" ? markedProcesses(mark) : []).map((pid) => {
    try {
      return Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "latin1"))?.[1] ?? 0) * 1024;
    } catch {
      return 0;
    }
  });
  return Math.max(0, ...sizes);
}

function markedProcesses(mark: string): number[] {
  return readdirSync("/proc")
    .filter((entry) => {
      try {
        return /^\d+$/.test(entry) && readFileSync(`/proc/${entry}/environ`).includes(mark);
      } catch {
        return false;
      }
    })
    .map(Number);
}

function descendantsOf(pid: number): number[] {
  const table = spawnSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8", timeout: 10_000 }).stdout ?? "";
  const rows = table.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  const found = new Set([pid]);
  for (const parent of found) {
    for (const [child, itsParent] of rows) if (child && itsParent === parent) found.add(child);
  }
  found.delete(pid);
  return [...found];
}
