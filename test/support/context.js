import { PLUGINS } from "../../src/bin/plugins.ts";

/** A context for calling the core directly. */
export function makeContext(overrides = {}) {
  return {
    signal: new AbortController().signal,
    deadline: Date.now() + 100_000,
    progress: () => {},
    cwd: process.cwd(),
    plugins: PLUGINS,
    ...overrides,
  };
}
