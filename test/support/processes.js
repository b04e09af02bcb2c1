import { readFileSync } from "node:fs";
import { vi } from "vitest";

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container, nothing may collect a dead orphan.
    return process.platform !== "linux" || !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

/** The first truthy value that `read` gives without throwing. */
export function eventually(read) {
  const check = () => {
    const value = read();
    if (!value) throw new Error(`Still not so: ${read}`);
    return value;
  };
  return vi.waitFor(check, { timeout: 60_000, interval: 25 });
}
