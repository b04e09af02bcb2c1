import fc from "fast-check";
import { expect, test } from "vitest";
import { renderReleaseReport } from "../../src/render/release-report.ts";

function reportOf(text, size = 1) {
  const failures = Array(size).fill({ suite: text, name: text, message: text, reason: text });
  return {
    verdict: "NO_GO",
    confidence: 75,
    risk: 1,
    action: "Do not release.",
    summary: "Some failures.",
    notes: [],
    regressions: failures.map((one) => ({ ...one, domain: text, severity: "HIGH", risk: 1 })),
    unexplained: failures,
    preExisting: [],
    flaky: failures,
    infrastructure: [],
  };
}

const PIECES = [
  "|",
  "\\",
  "`",
  "\n",
  "\r",
  "<img src=x>",
  "<!here>",
  "@team",
  "#12",
  "[a](b)",
  "https://a.test",
  "\x1b[2J",
  "*",
  "a",
];
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1 }).map((pieces) => `x${pieces.join("")}`);
const always = (check) => fc.assert(fc.property(hostile, check), { seed: 3, numRuns: 300 });
const lines = (text) => text.split("\n").length;

test("in Markdown, no text breaks a table, injects HTML, links or mentions", () =>
  always((text) => {
    const report = renderReleaseReport(reportOf(text), "markdown", 30_000);
    expect(report).not.toMatch(/<|@\w|(?<!&)#\d|:\/\/|\x1b/);
    expect(report.replace(/\\./g, "")).not.toMatch(/[`[\]]/);
    const rows = report.split("\n").filter((line) => line.includes("|"));
    expect(rows.map((row) => row.split("|").length)).toEqual(Array(6).fill(6));
  }));

test("in Slack, there are no tables, and no text pings anyone or leaves its code span", () =>
  always((text) => {
    const report = renderReleaseReport(reportOf(text), "slack", 30_000);
    expect(report).not.toMatch(/<|@\w|\| ---|^#|\*\*/m);
    expect(report.match(/`/g)).toHaveLength(6);
  }));

test.each(["text", "markdown", "slack"])("in %s, no text adds a line", (format) =>
  always((text) => {
    expect(lines(renderReleaseReport(reportOf(text), format, 30_000))).toBe(
      lines(renderReleaseReport(reportOf("x"), format, 30_000)),
    );
  }),
);

test.each(["text", "markdown", "slack"])(
  "a long %s report keeps to its size, and counts what it left out",
  (format) => {
    const report = renderReleaseReport(reportOf("<&>".repeat(500), 400), format, 30_000);
    expect(Buffer.byteLength(report)).toBeLessThanOrEqual(30_000);
    const shown = report.match(/^[-•] /gm).length / 3;
    expect(report).toContain(`…and ${400 - shown} more.`);
  },
);

test("a reason that failures in a row share is given once", () => {
  const regressions = ["One cause.", "One cause.", "Another."].map((reason) => ({
    ...reportOf("x").regressions[0],
    reason,
  }));
  const report = renderReleaseReport({ ...reportOf("x", 0), regressions }, "text", 30_000);
  expect(report.match(/(?<=^ {2})\w.*/gm)).toEqual(["One cause.", "As above.", "Another."]);
});
