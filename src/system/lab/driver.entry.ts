// Starts one test program after another inside one sandbox, which would cost more to enter than a trial does.
import { spawn, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Ending, Job } from "./driver.ts";

const POLL_MS = process.platform === "linux" ? 20 : 250;
const MOST_BYTES = 1.25 * 2 ** 30;
const MOST_OUTPUT = 4 * 2 ** 20;
/** Where a process's CPU time is unknown, the clock stands in for it, with room for a busy machine. */
const CLOCK_SLACK = 4;
const DRAIN_MS = 200;

function usageOf(pid: number): { cpuMs: number; bytes: number } | undefined {
  try {
    if (process.platform === "win32") return undefined;
    if (process.platform === "linux") {
      const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ").map(Number) ?? [];
      const ticks = fields.slice(11, 15).reduce((sum, part) => sum + part, 0);
      const kilobytes = /^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
      return { cpuMs: ticks * 10, bytes: Number(kilobytes ?? 0) * 1024 };
    }
    const listed = spawnSync("ps", ["-o", "rss=,time=", "-p", String(pid)], { encoding: "utf8" }).stdout;
    const [kilobytes, time] = listed.trim().split(/\s+/);
    const seconds = time?.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
    return seconds === undefined ? undefined : { cpuMs: seconds * 1000, bytes: Number(kilobytes) * 1024 };
  } catch {
    return undefined;
  }
}

/** Gives a function that says whether the process has used up its time or memory, or has stood still for too long. */
function watch(pid: number, { cpuMs, idleMs }: Job): () => boolean {
  const began = performance.now();
  let last = { cpuMs: 0, at: began };
  return () => {
    const [usage, now] = [usageOf(pid), performance.now()];
    if (!usage) return now - began > CLOCK_SLACK * cpuMs;
    if (usage.cpuMs > last.cpuMs) last = { cpuMs: usage.cpuMs, at: now };
    const isPolling = now - began > CLOCK_SLACK * idleMs && usage.cpuMs * 50 < now - began;
    return usage.cpuMs > cpuMs || usage.bytes > MOST_BYTES || now - last.at > idleMs || isPolling;
  };
}

/** Copying `process.env` is slow. */
const inherited = { ...process.env };

function perform(job: Job): Promise<Ending> {
  const { program, args, cwd, env } = job.command;
  const began = performance.now();
  const child = spawn(program, args, {
    cwd,
    env: { ...inherited, ...env },
    stdio: ["ignore", job.keepsOutput ? "pipe" : "ignore", "ignore"],
    windowsHide: true,
  });
  let [output, wasStopped] = ["", false];
  child.stdout?.setEncoding("utf8").on("data", (text: string) => {
    if (output.length < MOST_OUTPUT) output += text;
  });
  const isOver = watch(child.pid ?? 0, job);
  const poll = setInterval(() => {
    wasStopped ||= isOver() && child.kill("SIGKILL");
  }, POLL_MS);
  return new Promise((resolve) => {
    const finish = (code: number | null): void => {
      clearInterval(poll);
      resolve({ code, output, wasStopped, durationMs: performance.now() - began });
    };
    child.on("error", () => finish(null)).on("close", finish);
    // What the test started may hold the pipe open.
    if (job.keepsOutput) child.on("exit", (code) => setTimeout(finish, DRAIN_MS, code));
  });
}

async function serve(): Promise<void> {
  for await (const line of createInterface({ input: process.stdin })) {
    const failed: Ending = { code: null, output: "", wasStopped: false, durationMs: 0 };
    const ending = await (async () => perform(JSON.parse(line) as Job))().catch(() => failed);
    process.stdout.write(`${JSON.stringify(ending)}\n`);
  }
}

void serve();
