import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { startServer } from "./server.js";

/** One server for a test file, and `generate(root, file, args)` on it. */
export function useGenerator(options) {
  const handle = {
    async generate(root, file, args = {}) {
      const result = await handle.server.call("generate_tests", {
        file_path: join(root, file),
        full: true,
        time_limit_s: 100,
        ...args,
      });
      return { ...result, text: result.test_file ? readFileSync(result.test_file, "utf8") : "" };
    },
    refusal: (root, file, args = {}) =>
      handle.server.refusal("generate_tests", { file_path: join(root, file), ...args }),
    run: (root, args = {}) => handle.server.call("run_tests", { path: root, ...args }),
  };
  beforeAll(async () => {
    handle.server = await startServer(options);
  });
  afterAll(() => handle.server.close());
  return handle;
}

/** Every file under a folder but its packages and the history of its runs, with its text. */
export function snapshot(root) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath ?? entry.path, entry.name)))
    .filter((path) => !path.startsWith("node_modules") && !path.startsWith(".testloop"));
  return Object.fromEntries(files.sort().map((path) => [path, readFileSync(join(root, path), "utf8")]));
}

export const reasonFor = (result, target) => result.missed.find((miss) => miss.target === target)?.reason;
