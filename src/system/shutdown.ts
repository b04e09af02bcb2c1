import { constants } from "node:os";

/** Turns the usual signals into an ordinary exit, whose handlers end our children and remove our scratch folders. */
export function exitOnSignals(): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
}
