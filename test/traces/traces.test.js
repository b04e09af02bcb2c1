import {
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import spawn from "cross-spawn";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { UserError } from "../../src/model/errors.ts";
import { readResults } from "../../src/read/results.ts";
import { withZip } from "../../src/system/zip.ts";
import { analyzeTrace } from "../../src/traces/analyze.ts";
import { likeliestCause } from "../../src/traces/cause.ts";
import { commit } from "../history/support.js";
import { makeContext } from "../support/context.js";
import { makeProject, ROOT } from "../support/project.js";
import { program, startServer } from "../support/server.js";
import { testWith } from "../support/toolchain.js";
import { zipOf } from "./archive.js";

const recorded = testWith("chromium");
const VIEWS = ["summary", "timeline", "network", "console", "dom", "screenshot", "performance"];
const PLACE_ORDER = "Click getByRole('button', { name: 'Place order' })";
const root = realpathSync(mkdtempSync(join(tmpdir(), "testloop-test-")));
const traceOf = (name) => join(root, "test-results", `shop-${name}`, "trace.zip");
const [broken, mended, refund] = [
  "checkout-places-an-order-desk",
  "checkout-places-an-order-desk-retry1",
  "refunds-desk",
].map(traceOf);
const blob = () => join(root, "blob-report", readdirSync(join(root, "blob-report"))[0]);
const { signal } = new AbortController();
const saved = (bytes) => join(makeProject({ files: { "a.zip": bytes } }), "a.zip");
const textIn = (path, name) => withZip(path, (zip) => zip.head(name, 1e8));
let server;
const view = (name, more) => server.call("analyze_trace", { trace_path: broken, view: name, ...more });

beforeAll(async () => {
  server = await startServer();
  if (recorded !== test) return;
  cpSync(join(ROOT, "test/fixtures/traces/shop"), root, { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(root, "node_modules"), "junction");
  const env = { ...process.env, CHROMIUM: spawn.sync("which", ["chromium"], { encoding: "utf8" }).stdout.trim() };
  const args = ["node_modules/@playwright/test/cli.js", "test", "--shard=1/1"];
  writeFileSync(
    join(root, "list.log"),
    spawn.sync(process.execPath, args, { cwd: root, env, timeout: 150_000 }).stdout,
  );
}, 180_000);

afterAll(async () => {
  await server.close();
  rmSync(root, { recursive: true, force: true });
});

recorded("the summary names the step that ended the test, not the one that it caught, and the cause", async () => {
  const summary = await view();
  expect(summary).toMatchObject({
    status: "failed",
    failure: { step: "Expect \"toHaveText\" getByRole('status')", file: join(root, "shop.spec.cjs"), line: 26 },
    requests: [
      { state: "failed", method: "POST", status: 500 },
      { state: "pending", url: expect.stringMatching(/stock$/) },
    ],
    console: [{ level: "uncaught", text: expect.stringContaining("reading 'id'") }],
    page_changes: { since: PLACE_ORDER, lines: ["+ alert: Something went wrong"] },
  });
  expect(summary.cause).toMatch(/no element matched.*POST \S+\/api\/order answered 500.*ledger is locked.*TypeError/);
  expect(summary.steps[1].title).toBe(PLACE_ORDER);
  expect(JSON.stringify(summary).length).toBeLessThanOrEqual(2400);
  expect(await likeliestCause(broken, signal)).toBe(summary.cause);
  expect(await likeliestCause(refund, signal)).toMatch(/'Refund'.* the element was not enabled\.$/);
  expect(await likeliestCause(mended, signal)).toBeUndefined();
  expect((await view("summary", { trace_path: mended })).status).toBe("passed");
});

recorded("the views show steps, requests, the console and what was slow", async () => {
  const { steps } = await view("timeline");
  expect(steps).toContainEqual(expect.objectContaining({ title: "Check getByLabel('Gift wrap')", depth: 1, line: 21 }));
  expect(steps.map(({ at_ms }) => at_ms)).toEqual(steps.map(({ at_ms }) => at_ms).sort((a, b) => b - a));
  expect((await view("network")).requests[0]).toMatchObject({
    request_headers: expect.arrayContaining(["Cookie: ***", "authorization: ***"]),
    request_body: '{"item":"pot","word":"***","card":{"apiKey":"***"}}',
  });
  expect((await view("console")).console).toContainEqual(
    expect.objectContaining({ level: "log", text: "sending ***" }),
  );
  const slow = (await view("performance")).steps;
  expect(slow[0].duration_ms).toBe(Math.max(...slow.map(({ duration_ms }) => duration_ms)));
  expect(slow.find(({ line }) => line === 26).duration_ms).toBeGreaterThanOrEqual(1900);
});

recorded("the page's structure is the one that Playwright computed in the browser", async () => {
  const note = readFileSync(join(broken, "../error-context.md"), "utf8").split("```yaml\n")[1].split("\n```")[0];
  expect((await view("dom")).page).toBe(note.replace(/:\n.*\/url:.*/, "").replace("typed-secret-7", "***"));
});

recorded("the screenshot comes as an image and as a path", async () => {
  const { content, structuredContent } = await server.raw("analyze_trace", { trace_path: broken, view: "screenshot" });
  const bytes = readFileSync(structuredContent.screenshot);
  expect(bytes.subarray(0, 3).toString("hex")).toBe("ffd8ff");
  expect(content[1]).toEqual({ type: "image", mimeType: "image/jpeg", data: bytes.toString("base64") });
});

recorded("no view shows a secret", async () => {
  for (const name of VIEWS) {
    expect(JSON.stringify(await view(name, { compare_to: mended, full: true })), name).not.toContain("-secret-");
  }
});

recorded("a comparison finds where the failing run parts from the passing one", async () => {
  const { comparison } = await view("summary", { compare_to: mended });
  expect(comparison.parting).toBe(`The runs part at ${PLACE_ORDER}.`);
  expect(comparison.differences).toContainEqual(
    expect.stringMatching(/order answered 500 here and answered 201 there/),
  );
  expect(comparison.page_differences).toEqual(["+ alert: Something went wrong", "- status: Order placed"]);
  expect((await view("summary", { trace_path: mended, compare_to: mended })).comparison.differences).toEqual([]);
  const { stdout } = spawn.sync(process.execPath, [program("testloop"), "trace", broken, "--compare-to", mended]);
  expect(String(stdout)).toContain(comparison.parting);
});

recorded("every kind of report leads to the failure's trace, and gives its shard", async () => {
  for (const path of [...["list.log", "report.json", "out/junit.xml"].map((name) => join(root, name)), blob()]) {
    const { failures, ...rest } = await server.call("parse_results", { path });
    expect(rest, path).toMatchObject({ framework: "playwright", passed: 1, failed: 1, skipped: 1, errors: [] });
    expect(failures, path).toMatchObject([{ test_name: "refunds", line: 32 }]);
    expect((await view("summary", { trace_path: failures[0].trace })).cause, path).toContain("not enabled");
    if (path.endsWith(".xml")) continue;
    expect(await readResults({ path }, makeContext()), path).toMatchObject({
      counts: { flaky: 1 },
      shards: [{ current: 1, total: 1 }],
    });
    const { tries } = (await readResults({ path }, makeContext())).tests.find(({ retried }) => retried);
    expect(tries, path).toMatchObject([
      { outcome: "failed", durationMs: expect.any(Number), problem: { message: expect.stringContaining("expect(") } },
      { outcome: "passed", durationMs: expect.any(Number) },
    ]);
  }
});

recorded("triage_run takes a failure's evidence from the trace inside a blob report", async () => {
  const repo = makeProject({ files: { "blob.zip": readFileSync(blob()) } });
  commit(repo);
  const { failures } = await server.call("triage_run", { repo_path: repo, reports: ["blob.zip"], verify: false });
  expect(failures.find(({ test_name }) => test_name === "refunds").evidence.join("\n")).toContain("not enabled");
});

recorded("a report from another machine finds the traces that came with it", async () => {
  const report = readFileSync(join(root, "report.json"), "utf8").replaceAll(root, "/home/ci/shop");
  const files = { "report.json": report, "shop-refunds-desk/trace.zip": readFileSync(refund) };
  const folder = makeProject({ files });
  const { failures } = await server.call("parse_results", { path: join(folder, "report.json") });
  expect(failures[0].trace).toBe(join(folder, "shop-refunds-desk/trace.zip"));
});

recorded("a blob report that is cut short, interrupted or too new is no pass", async () => {
  const whole = await textIn(blob(), "report.jsonl");
  const read = (text) => readResults({ path: saved(zipOf({ "report.jsonl": text })) }, makeContext());
  const errorsOf = async (text) => (await read(text)).errors.map(({ message }) => message).join();
  expect(await errorsOf(whole.slice(0, whole.indexOf("onTestEnd")))).toContain("cut short");
  expect(await errorsOf(whole.replace('{"result":{"status":"failed"', '{"result":{"status":"interrupted"'))).toContain(
    "interrupted",
  );
  await expect(read(whole.replace('"version":2', '"version":3'))).rejects.toThrow("version 3");
  expect(await server.refusal("parse_results", { path: broken })).toContain("analyze_trace");
  expect(await server.refusal("analyze_trace", { trace_path: blob() })).toContain("parse_results");
});

recorded("a trace that has lost any of its events is read or refused, and never crashes the reader", async () => {
  const names = await withZip(broken, async (zip) => zip.names.filter((name) => /\.(?:trace|network)$/.test(name)));
  const files = await Promise.all(names.map(async (name) => [name, (await textIn(broken, name)).split("\n")]));
  const losses = fc.array(fc.boolean(), { minLength: 5, maxLength: 40 });
  const isHandled = async (isKept, name) => {
    const left = files.map(([file, lines]) => [file, lines.filter((_, at) => isKept[at % isKept.length]).join("\n")]);
    await analyzeTrace(saved(zipOf(Object.fromEntries(left))), name, mended, signal).catch((error) => {
      expect(error).toBeInstanceOf(UserError);
    });
  };
  await fc.assert(fc.asyncProperty(losses, fc.constantFrom(...VIEWS), isHandled), { seed: 9, numRuns: 20 });
});

const versioned = (version) => zipOf({ "test.trace": JSON.stringify({ type: "context-options", version }) });

test.each([
  ["is not a zip archive", "hello"],
  ["is damaged or cut short", versioned(10).subarray(0, 60)],
  ["is damaged or cut short", zipOf({ "test.trace": "not deflated" }, 100)],
  ["line 2 of test.trace is no trace event", zipOf({ "test.trace": '{}\n{"type":' })],
  ["is not a Playwright trace", zipOf({ "notes.txt": "hello" })],
  ["version 11 of the trace format", versioned(11)],
  ["version 5 of the trace format", versioned(5)],
  ["records no steps", versioned(10)],
  ["the limit of 500 MB", zipOf({ "test.trace": "x" }, 600 * 1024 ** 2)],
])("a bad archive gets a clear error: %s", async (words, bytes) => {
  expect(await server.refusal("analyze_trace", { trace_path: saved(bytes) })).toContain(words);
});
