import crypto from "node:crypto";
import os from "node:os";
import { FIXED_TIME, type Manifest } from "./manifest.ts";
import { intercept, obstruct, state } from "./state.ts";

const CLOCKS = ["2025-03-12T10:20:30.400Z", "2093-12-31T23:59:58.999Z", "2001-07-01T00:00:01.000Z"].map(Date.parse);
/** In the last world this much passes between two readings, so that a case which races the clock shows as unstable. */
const STRIDE_MS = 1000;
let draws = 0;

export function resetRandomness(): void {
  draws = 0;
}

/**
 * Pins the clock and `Math.random` to values of this world's own, and marks each case that reads them or anything
 * else that differs between runs or machines.
 */
export function pinSurroundings(world: number, { stubbing, env: given }: Manifest): void {
  const note = (what: string): void => {
    if (state.active && !state.loading) state.volatile ??= what;
  };
  const watch = (owner: object, names: readonly string[], what: string, pinned?: () => unknown): void => {
    for (const name of names) {
      intercept(owner, name, (original, self, args) => {
        note(what);
        return pinned ? pinned() : original.apply(self, args);
      });
    }
  };
  let readings = 0;
  const now = (): number => (CLOCKS[world] ?? 0) + (world === 2 ? STRIDE_MS * readings++ : 0);
  // The other worlds draw the extremes first, which is where rare outcomes lie.
  const random = (): number => {
    const spread = (0.37 + 0.618_033_988_75 * ++draws) % 1;
    return world === 0 || draws > 16 ? spread : world === 1 ? 0 : 0.999_999_9;
  };

  if (stubbing.holdsClock) intercept(Date, "now", () => Date.parse(FIXED_TIME));
  else watch(Date, ["now"], "the clock", now);
  globalThis.Date = new Proxy(Date, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
    apply: () => new Date().toString(),
  });
  watch(performance, ["now"], "the clock");
  watch(process.hrtime, ["bigint"], "the clock");
  watch(process, ["hrtime", "uptime"], "the clock");
  watch(Math, ["random"], "randomness", random);
  watch(
    crypto,
    Object.keys(crypto).filter((name) => /^(random|generate)/.test(name)),
    "randomness",
  );
  watch(Object.getPrototypeOf(crypto.webcrypto), ["getRandomValues", "randomUUID"], "randomness");
  watch(os, Object.keys(os), "the machine");
  watch(process, ["cwd", "memoryUsage", "cpuUsage"], "the machine");
  for (const name of ["pid", "ppid", "platform", "arch", "version", "versions", "argv", "execPath"] as const) {
    const value = process[name];
    Reflect.defineProperty(process, name, {
      get() {
        if (name === "pid" || !isLibraryCalling()) note("the machine");
        return value;
      },
    });
  }

  Object.assign(process.env, given);
  process.env = new Proxy(process.env, {
    get(env, name) {
      // One world has every variable set, so that a result which hangs on one shows as unstable.
      const asked = typeof name === "string" && /^[A-Z]/.test(name) && name !== "NODE_ENV" && !(name in given);
      return asked && world === 1 && state.active && !state.loading ? `${name}-1` : Reflect.get(env, name);
    },
    set(env, name, value) {
      if (state.active && !state.loading) obstruct("effect", "changes the environment");
      else env[String(name)] = value;
      return true;
    },
  });
}

function isLibraryCalling(): boolean {
  return /node:|node_modules/.test(new Error().stack?.split("\n")[3] ?? "");
}
