import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";
import spawn from "cross-spawn";
import fc from "fast-check";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { differenceOf } from "../../src/render/page/difference.ts";
import { renderPage } from "../../src/render/page/index.ts";
import { makeProject } from "../support/project.js";
import { testWith } from "../support/toolchain.js";

const inChromium = testWith("chromium");
const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"];
const HOSTILE = [
  "</script><script>window.hacked = 1</script>",
  '<img src=x onerror="window.hacked = 1">',
  "<!--<script>",
  "</noscript></title></style><h1>x</h1>",
  "\"'`&amp; ${x} $& {{y}}",
  "__proto__",
  "名前 🧪 שלום",
  "W".repeat(500),
];

const failure = (name, more) => ({ name, suite: "cart", message: "boom", evidence: [], recent: [], ...more });
const pageWith = (more) => ({
  project: "shop",
  facts: [],
  verdict: "NO_GO",
  confidence: 98,
  action: "Do not release.",
  summary: "",
  counts: { passed: 1, failed: 1, skipped: 0 },
  causes: [],
  trend: [],
  rollback: { state: "clear", summary: "", findings: [] },
  coverage: { summary: "", files: [], unmeasured: [] },
  notes: [],
  ...more,
});

let browser;
afterAll(() => browser?.close());

/** Opens the page from a file. `trouble` gathers errors, refusals by the policy, and requests for anything else. */
async function open(model, options) {
  const executablePath = spawn.sync("which", ["chromium"], { encoding: "utf8" }).stdout.trim();
  browser ??= await chromium.launch({ executablePath, args: QUIET });
  const file = join(makeProject(), "report.html");
  writeFileSync(file, await renderPage(pageWith(model)));
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ offline: true, ...options });
  onTestFinished(() => page.close());
  const trouble = [];
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("request", (request) => request.url() !== url && trouble.push(request.url()));
  await page.goto(url);
  return { page, trouble, names: () => page.locator(".test > b").allTextContents() };
}

inChromium("hostile text stays text in every field, and fits a phone", async () => {
  const all = HOSTILE.join(" ");
  const recent = [{ outcome: "passed", at: 0, commit: all, branch: all }];
  const fields = { suite: all, place: all, message: all, expected: all, received: "x", evidence: [all], culprit: all };
  const model = {
    project: all,
    action: all,
    summary: all,
    facts: [{ label: "Branch", value: all }],
    notes: [all],
    causes: [...HOSTILE, "\x1b[31mred\x1b[0m \u202egnp.exe\0"].map((name) => ({
      kind: "regression",
      title: name,
      failures: [failure(name, { ...fields, recent })],
    })),
    trend: [{ date: "2026-01-31", runs: 2, passed: 1_000_000, flaky: 1, failed: 2 }],
    rollback: { state: "blocked", summary: all, findings: [{ place: all, operation: all, reason: all, blocks: true }] },
    coverage: {
      summary: all,
      files: [{ path: all, uncovered: [{ line: 1, text: all }] }],
      unmeasured: [{ path: all, why: all }],
    },
  };
  const { page, trouble, names } = await open(model, { viewport: { width: 320, height: 700 } });
  await page.locator("details").evaluateAll((nodes) => nodes.map((node) => node.setAttribute("open", "")));
  expect(await names()).toEqual([...HOSTILE, "red \\u202egnp.exe\\u0000"]);
  expect(await page.locator(".action").textContent()).toBe(all);
  expect(await page.locator("h1").allTextContents()).toEqual(["No go"]);
  expect(await page.evaluate(() => [window.hacked, document.images.length])).toEqual([undefined, 0]);
  const tooWide = (nodes) => nodes.filter((node) => node.scrollWidth > node.clientWidth).map((node) => node.className);
  expect(await page.locator("html, .card").evaluateAll(tooWide)).toEqual([]);
  expect(trouble).toEqual([]);

  await expect(page.addScriptTag({ content: "window.hacked = 1" })).rejects.toThrow(/Trusted|Content Security/);

  const plain = await open(model, { javaScriptEnabled: false });
  expect(await plain.page.locator("noscript li").count()).toBe(HOSTILE.length + 1);
  expect(await plain.page.locator("h1").count()).toBe(1);
});

inChromium("search, filters, details and the theme work by keyboard", async () => {
  const recent = ["passed", "flaky", "failed"].map((outcome) => ({
    outcome,
    at: 0,
    commit: "4f2a9c1ff",
    branch: "main",
  }));
  const long = "same ".repeat(2000);
  const compared = { expected: `${long}12`, received: `${long}13`, culprit: "9d1e0aa Round", recent };
  const { page, trouble, names } = await open({
    causes: [
      { kind: "flaky", title: "timed out", failures: [failure("syncs")] },
      { kind: "regression", title: "wrong sum", failures: [failure("adds"), failure("rounds", compared)] },
    ],
  });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  expect(await names()).toEqual(["adds", "rounds", "syncs"]);

  await press("j", "j", "Enter");
  await page.locator(".culprit").waitFor();
  expect(await page.locator("mark").allTextContents()).toEqual(["12", "13"]);
  const strip = page.getByRole("img", { name: "3 earlier runs: 1 passed, 1 failed, 1 passed on a retry" });
  const heights = await strip.locator("i").evaluateAll((marks) => marks.map((mark) => mark.offsetHeight));
  expect(new Set(heights).size).toBe(3);

  await press("/");
  await page.keyboard.type("CART 9d1e");
  expect(await names()).toEqual(["rounds"]);
  expect(await page.getByRole("status").textContent()).toBe("1 of 3 failures, 1 cause");
  await page.keyboard.type("zz");
  expect(await page.locator("#causes").textContent()).toContain("No failure matches");
  await press("Escape", "Tab", "Tab", "Space");
  expect(await names()).toEqual(["syncs"]);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
  await page.locator("#theme").press("Enter");
  expect(await background()).toBe(light);
  expect(trouble).toEqual([]);
});

inChromium("of very many failures it keeps the gravest, draws few, and counts the rest", async () => {
  const many = (word, length) => Array.from({ length }, (_, at) => failure(`${word} ${at}.`));
  const { page, names } = await open({
    causes: [
      { kind: "infra", title: "refused", failures: many("connects", 12_000) },
      { kind: "infra", title: "disk full", failures: many("writes", 1) },
      { kind: "regression", title: "wrong sum", failures: many("adds", 2) },
      { kind: "regression", title: "unpaid", isCritical: true, failures: many("pays", 1) },
    ],
  });
  expect(await page.locator(".notice").textContent()).toMatch(/10,000 of 12,004 failures. The other 2,004/);
  expect(await page.locator(".cause-head > .quiet").allTextContents()).toEqual([
    "1 failure",
    "2 failures",
    "9,996 of 12,000 failures",
    "1 failure",
  ]);
  expect(await names()).toHaveLength(9);
  await page.getByRole("button", { name: "Show 200 more" }).press("Enter");
  expect(await page.locator(":focus b").textContent()).toBe("connects 5.");
  await page.getByRole("searchbox").fill("9995.");
  expect(await names()).toEqual(["connects 9995."]);
});

test("a difference spells out both values", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", ",", "🧪"), maxLength: 200 });
  const side = (rows, other) =>
    rows
      .filter(([sign]) => sign !== other)
      .map(([, ...pieces]) => pieces.join(""))
      .join("\n");
  const holds = (expected, received) => {
    const rows = differenceOf(expected, received);
    expect([side(rows, "+"), side(rows, "-")]).toEqual([expected, received]);
  };
  fc.assert(fc.property(text, text, holds), { seed: 1, numRuns: 300 });
});
