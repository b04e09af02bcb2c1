import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { cpuMsOf } from "../triage/cpu.js";

export const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } };

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** From spawning a server to its parsed tool list and then, if one is given, to the answer of a first call. */
async function start(program, call) {
  const began = performance.now();
  const child = spawn(process.execPath, [program], { stdio: ["pipe", "pipe", "inherit"], timeout: 60_000 });
  const exited = once(child, "exit");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const ask = async (method, params) => {
    send({ id: method, method, params });
    const { value = "{}" } = await lines.next();
    const { result } = JSON.parse(value);
    if (!result || result.isError) throw new Error(`${program} answered ${method} with ${value}`);
    return result;
  };
  try {
    await ask("initialize", HELLO);
    send({ method: "notifications/initialized" });
    const { tools } = await ask("tools/list", {});
    const [ms, cpuMs] = [performance.now() - began, cpuMsOf(child.pid)];
    await ask("tools/call", call);
    return { tools, ms, cpuMs, firstCallMs: performance.now() - began };
  } finally {
    child.kill();
    await exited;
  }
}

/** Each program's medians. They take turns at going first, so a busy machine slows all alike. */
export async function raceStarts(programs, rounds) {
  const call = { name: "cross_reference_flakiness", arguments: { failures: [], flakinessHistory: [] } };
  const starts = new Map(programs.map((program) => [program, []]));
  for (const program of programs) await start(program, call);
  for (let round = 0; round < rounds; round++) {
    for (const program of round % 2 ? programs.toReversed() : programs) {
      starts.get(program).push(await start(program, call));
    }
  }
  return [...starts.values()].map((own) => ({
    tools: own[0].tools,
    ...Object.fromEntries(["ms", "cpuMs", "firstCallMs"].map((key) => [key, median(own.map((one) => one[key]))])),
  }));
}
