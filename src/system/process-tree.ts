import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

/** Every child carries its own value of this variable, by which descendants that left its group are still found. */
export const TREE_VARIABLE = "TESTLOOP_PROCESS_TREE";

/** Kills the process group that `pid` leads, and the descendants that left it. Synchronous, for exit handlers. */
export function killTree(pid: number, mark: string): void {
  if (process.platform === "win32") {
    spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore", timeout: 10_000 });
    return;
  }
  const strays = process.platform === "linux" ? markedProcesses(mark) : descendantsOf(pid);
  for (const target of [-pid, ...strays]) {
    try {
      process.kill(target, "SIGKILL");
    } catch {
      // It has ended already.
    }
  }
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
