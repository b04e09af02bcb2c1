// A short round of what `npm run fuzz` does at length, and the kinds of input that once broke a parser.
import { join } from "node:path";
import { expect, test } from "vitest";
import { go } from "../../src/languages/go/index.ts";
import { readResults } from "../../src/read/results.ts";
import { makeContext } from "../support/context.js";
import { makeProject, ROOT } from "../support/project.js";
import { campaign, samplesIn } from "./campaign.js";
import { TARGETS } from "./targets.js";

const RUNS = 40;
const samples = await samplesIn([join(ROOT, "test/fixtures")]);

test.each(["results", "migrations", "imports", "settings"])("damaged %s are read or refused", async (name) => {
  const outcomes = [];
  for await (const { attempt } of campaign(TARGETS[name], samples, 1, makeProject({ files: {} }))) {
    if (outcomes.push(await attempt()) === RUNS) break;
  }
  expect(outcomes).toContain("read");
});

test("a long run of syntax errors ends the parse, and is placed", async () => {
  const text = `package a\n\nimpo${"<!--".repeat(10_000)}rt (\n)\n`;
  expect((await (await go.source()).outline("/a.go", text)).broken).toEqual({ line: 3 });
});

test("a report's values of the wrong type or size reach no result", async () => {
  const read = (text) => readResults({ text }, makeContext());
  const tests = [{ name: "a", status: "failed", line: 1e300, duration: "long", browser: [] }];
  expect((await read(JSON.stringify({ results: { tests } }))).tests).toMatchObject([
    { durationMs: undefined, project: undefined, problem: { line: undefined } },
  ]);
  expect((await read(`\n  ${"9".repeat(23)} passing (1ms)\n`)).errors).toEqual([
    { message: expect.stringContaining("damaged") },
  ]);
});

test("a trace's members of the wrong type read as blank", async () => {
  const events = [
    { type: "before", callId: "a", title: 7, stack: [{ file: [] }], params: 0 },
    { type: "after", callId: "a", error: 3 },
    {
      type: "resource-snapshot",
      snapshot: { request: { url: [], headers: [{ name: 1 }] }, response: { status: 500 } },
    },
    { type: "frame-snapshot", snapshot: { isMainFrame: true, html: ["HTML", { role: 1 }, [0], {}] } },
  ];
  const text = events.map((event) => JSON.stringify(event)).join("\n");
  const reading = TARGETS.traces.read({ name: "test.trace", text, siblings: {} }, makeProject({ files: {} }));
  await expect(reading).resolves.toBeUndefined();
});
