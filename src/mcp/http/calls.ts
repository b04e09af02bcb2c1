import { UserError } from "../../model/errors.ts";
import type { Gate } from "../../tools/invoke.ts";
import { LIMITS } from "./limits.ts";
import { foldersUsedAt } from "./projects.ts";
import { Queue } from "./queue.ts";

/** The tool calls of all clients: whose turn it is, and how they end when the server does. */
export class Calls {
  readonly #runs = new Queue("runs", LIMITS.runs);
  readonly #reads = new Queue("reading calls", LIMITS.reads);
  readonly #active = new Set<AbortController>();

  readonly gate: Gate = async (tool, paths, caller, work) => {
    const leave =
      tool.effect === "read-only"
        ? await this.#reads.enter([], caller)
        : await this.#runs.enter(await foldersUsedAt(paths, caller.plugins), caller);
    const stop = new AbortController();
    const cancel = (): void => stop.abort(caller.signal.reason);
    caller.signal.addEventListener("abort", cancel);
    this.#active.add(stop);
    try {
      caller.signal.throwIfAborted();
      return await work(stop.signal);
    } catch (error) {
      throw stop.signal.aborted ? stop.signal.reason : error;
    } finally {
      caller.signal.removeEventListener("abort", cancel);
      this.#active.delete(stop);
      leave();
    }
  };

  refuseNew(): void {
    const reason = new UserError("The server is shutting down, so this call was not started.", "Call again later.");
    for (const queue of [this.#runs, this.#reads]) queue.close(reason);
  }

  stopAll(): void {
    const reason = new UserError("The server is shutting down, and stopped this call.", "Call again later.");
    for (const stop of this.#active) stop.abort(reason);
  }
}
