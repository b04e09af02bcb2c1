import { constants } from "node:os";
import { assetPath } from "./assets.ts";
import { useWatchdog } from "./leftovers.ts";

let handler: (() => void) | undefined;

/**
 * Turns the usual signals into an ordinary exit, whose handler ends our children and removes our scratch folders.
 * After any other death a watchdog does that.
 */
export function exitOnSignals(): void {
  useWatchdog([assetPath("system/watchdog.sh"), process.execPath, assetPath("system/watchdog.cjs")]);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => (handler ? handler() : process.exit(128 + constants.signals[signal])));
  }
}

/** Takes over from `exitOnSignals`, for a program that has work to finish before it exits. */
export function handleSignals(next: () => void): void {
  handler = next;
}

/** Node would exit with 1 on an error that nothing caught, which a script would take for failing tests. */
export function exitOnFaults(): void {
  process.once("uncaughtException", (error) => {
    process.stderr.write(`This is a fault in testloop.\n${error?.stack ?? error}\n`);
    process.exit(2);
  });
}
