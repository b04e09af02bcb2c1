import type { ServerContext } from "@modelcontextprotocol/server";

/** Clients that reset their time-out on progress hear from us at least this often. */
const HEARTBEAT_MS = 5000;
const QUIET_MS = 250;

/** Sends progress notifications, if the request asked for them, until `stop`. */
export function reportProgress(request: ServerContext["mcpReq"]): { say(message: string): void; stop(): void } {
  const progressToken = request._meta?.progressToken;
  if (progressToken === undefined) return { say: () => {}, stop: () => {} };
  let progress = 0;
  let message = "Working";
  let sentAt = 0;
  let stopped = false;
  const send = (): void => {
    if (stopped || request.signal.aborted) return;
    sentAt = Date.now();
    const params = { progressToken, progress: ++progress, message };
    request.notify({ method: "notifications/progress", params }).catch(() => {});
  };
  const heartbeat = setInterval(send, HEARTBEAT_MS);
  return {
    say(next) {
      message = next;
      if (Date.now() - sentAt >= QUIET_MS) send();
    },
    stop() {
      stopped = true;
      clearInterval(heartbeat);
    },
  };
}
