import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { invoke } from "../../src/tools/invoke.ts";
import { makeContext } from "../support/context.js";

const tool = {
  name: "probe",
  input: () => z.object({ path: z.string(), more: z.array(z.string()).optional(), size: z.number().optional() }),
  paths: ["path", "more"],
  timeLimitS: 50,
  run: async (args, { deadline }) => ({ args, deadline, list: Array(args.size ?? 0).fill("entry") }),
};
const call = async (args) => (await invoke(tool, args, makeContext({ cwd: resolve("/base") }))).result;

test("paths arrive absolute, and blank optional arguments not at all", async () => {
  const { args } = await call({ path: "a", more: ["../b"], size: null, time_limit_s: "" });
  expect(args).toEqual({ path: resolve("/base/a"), more: [resolve("/b")] });
});

test.each([
  [undefined, "path: is required"],
  ["text", "arguments: "],
  [{ path: " " }, "path is not a path"],
  [{ path: "a", more: ["\0"] }, "more is not a path"],
  [{ path: "a", time_limit_s: -1 }, "time_limit_s"],
  [{ path: "a", more: Array(100).fill(1) }, "95 more problems"],
])("%j is refused", async (args, words) => {
  await expect(call(args)).rejects.toThrow(words);
});

test.each([
  [undefined, 50_000],
  [2, 2000],
])("a time limit of %s sets the deadline", async (time_limit_s, ms) => {
  const before = Date.now();
  const { deadline } = await call({ path: "a", time_limit_s });
  expect(deadline - ms).toBeGreaterThanOrEqual(before);
  expect(deadline - ms).toBeLessThanOrEqual(Date.now());
});

test("a large answer is cut, and whole in a file or on request", async () => {
  const cut = await call({ path: "a", size: 9000 });
  expect(cut.list.length + cut.omitted.list).toBe(9000);
  expect(JSON.parse(readFileSync(cut.full_result, "utf8")).list).toHaveLength(9000);
  expect((await call({ path: "a", size: 9000, full: true })).list).toHaveLength(9000);
});
