const MB = 1024 * 1024;
const MINUTE_MS = 60_000;

/** docs/http.md states each of these. */
export const LIMITS = {
  bodyBytes: 32 * MB,
  /** Of all requests that are being served, since a waiting call holds on to its arguments. */
  heldBytes: 256 * MB,
  connections: 4096,
  sessions: { most: 1000, idleMs: 60 * MINUTE_MS, spareAfterMs: MINUTE_MS },
  runs: { atOnce: 4, waiting: 64, waitMs: 10 * MINUTE_MS },
  reads: { atOnce: 16, waiting: 512, waitMs: 10 * MINUTE_MS },
  drainMs: 20_000,
} as const;
