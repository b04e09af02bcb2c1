import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { RESULT_FORMATS } from "../../../src/formats/results/index.ts";
import { hasFailed, ranNothing } from "../../../src/model/run.ts";
import { readResults } from "../../../src/read/results.ts";
import { makeContext } from "../../support/context.js";
import { makeProject } from "../../support/project.js";

const read = (text) => readResults({ text }, makeContext());
const isPass = (run) => !ranNothing(run) && !hasFailed(run);
const STACK = "Error: too hot\n    at fire (/shop/kiln.js:7:3)";
const spec = (title, status, result) => ({ title, tests: [{ status, results: [result] }] });

/** In each format, a run in which `cools` passes and `fires` fails. */
const SAMPLES = {
  "junit-xml": `<?xml version="1.0"?><!-- <testcase/> --><testsuite name="kiln" failures="1">
    <testcase name="cools" time="1,5"><system-out><![CDATA[<testcase name="no"/>]]></system-out></testcase>
    <testcase name="fires"><failure message="a &gt; b">${STACK}</failure></testcase></testsuite>`,
  trx: `<TestRun><Results><UnitTestResult testName="cools" outcome="Passed"/>
    <UnitTestResult testName="fires" outcome="Failed"><Output><ErrorInfo><Message>too hot</Message>
    <StackTrace>at Kiln.Fire() in /shop/Kiln.cs:line 7</StackTrace></ErrorInfo></Output></UnitTestResult>
    </Results><ResultSummary outcome="Failed"/></TestRun>`,
  ctrf: JSON.stringify({
    results: {
      summary: { failed: 1 },
      tests: [
        { name: "cools", status: "passed" },
        { name: "fires", status: "failed", trace: STACK },
      ],
    },
  }),
  tap: "TAP version 13\n1..2\nok 1 - cools\nnot ok 2 - fires\n#   at t/kiln.t line 7.\n# fail 1\n",
  "playwright-json": JSON.stringify(
    {
      config: { forbidOnly: false },
      suites: [
        {
          specs: [
            spec("cools", "expected", { status: "passed" }),
            spec("fires", "unexpected", { status: "failed", error: { stack: STACK } }),
          ],
        },
      ],
      stats: { unexpected: 1 },
    },
    null,
    2,
  ),
  "playwright-log": `Running 2 tests using 1 worker\n\n  ✓  1 kiln.spec.js:2:1 › cools (5ms)\n  ✘  2 kiln.spec.js:5:1 › fires (5ms)\n\n  1) kiln.spec.js:5:1 › fires ───\n\n${STACK.replace(/^/gm, "    ")}\n\n  1 failed\n    kiln.spec.js:5:1 › fires ───\n  1 passed (1.0s)\n`,
};

describe.each([...RESULT_FORMATS.map(({ id }) => id), "playwright-json", "playwright-log"])("%s", (id) => {
  const text = SAMPLES[id];

  test("gives the counts and the place", async () => {
    const tests = [
      { name: "cools", outcome: "passed" },
      { name: "fires", outcome: "failed", problem: { line: 7 } },
    ];
    expect(await read(text)).toMatchObject({ errors: [], counts: { passed: 1, failed: 1 }, tests });
  });

  test("is no pass wherever it is cut", async () => {
    for (let at = 0; at < text.length; at++) expect(isPass(await read(text.slice(0, at))), `at ${at}`).toBe(false);
  });

  test("is no pass with a stretch lost or overwritten", async () => {
    const damage = fc.asyncProperty(fc.nat(text.length), fc.nat(60), fc.string(), async (at, length, noise) => {
      return !isPass(await read(text.slice(0, at) + noise + text.slice(at + length)));
    });
    await fc.assert(damage, { seed: 1, numRuns: 300 });
  });
});

test.each(RESULT_FORMATS.filter((format) => format.sniff))("$id: chunks may end anywhere", async (format) => {
  const text = SAMPLES[format.id];
  const inChunks = async (size) => {
    const events = [];
    const reader = await format.open((event) => events.push(event));
    for (let start = 0; start < text.length; start += size) reader.write(text.slice(start, start + size));
    reader.end();
    return events;
  };
  for (let size = 1; size < 20; size++) expect(await inChunks(size)).toEqual(await inChunks(text.length));
});

test.each([
  ['<testcase name="a"><flakyFailure/></testcase>', { passed: 1, flaky: 1 }, 0],
  ['<testcase name="a"><failure/><rerunFailure/></testcase>', { failed: 1, flaky: 0 }, 0],
  ['<testcase name="a" status="disabled"/><testcase name="b"><skipped/></testcase>', { skipped: 2 }, 0],
  ['<testcase name="a" status="run" result="interrupted"/><testcase name="b" status="timedOut"/>', { failed: 2 }, 0],
  ['<testcase name="a" status="run" result="skipped"/><testcase name="b" status="run"/>', { skipped: 1, passed: 1 }, 0],
  ['<testcase name="a"/><error>no database</error>', { passed: 1 }, 1],
  ['<testcase classname="Kiln" name="initializationError"><failure/></testcase>', { failed: 0 }, 1],
  ['<testsuite errors="1"><testcase name="a"/></testsuite>', { passed: 1 }, 1],
  ['<testcase classname="a/b" name="TestA"/><testcase classname="a/b" name="TestA/one"/>', { passed: 1 }, 0],
])("JUnit: %s", async (body, counts, errors) => {
  expect(await read(`<testsuite>${body}</testsuite>`)).toMatchObject({ counts, errors: { length: errors } });
});

test("XML is read in its declared encoding, and its entities are not expanded", async () => {
  const text =
    '<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE t [<!ENTITY e "boom">]><testsuite><testcase name="é &e;&#27;"/></testsuite>';
  const root = makeProject({ files: { "r.xml": Buffer.from(text, "latin1") } });
  expect((await readResults({ path: join(root, "r.xml") }, makeContext())).tests).toMatchObject([
    { name: "é &e;\x1b" },
  ]);
});

test("a JSON report on a line too long to hold is streamed", async () => {
  const file = { name: "a.js", assertionResults: [{ title: "long ".repeat(2000), status: "passed" }] };
  const run = await read(
    JSON.stringify({ numTotalTests: 1000, numTotalTestSuites: 1000, testResults: Array(1000).fill(file) }),
  );
  expect(run).toMatchObject({ errors: [], counts: { passed: 1000 } });
});

test("a Mocha run that was cut short is not hidden by the run after it", async () => {
  const run = await read("> mocha\n\n\n  Cart\n    ✔ adds\nKilled\nTAP version 13\n1..1\nok 1\n");
  expect(run.errors).toMatchObject([{ message: expect.stringContaining("mocha run was cut short") }]);
});

test.each(["    ✔ adds\nKilled\n> mocha\n", "    ✔ ad", "    1) adds\n"])(
  "a Mocha run cut after %j is not hidden by another Mocha run",
  async (cut) => {
    const run = await read(`> mocha\n\n\n  Cart\n${cut}\n\n  Kiln\n    ✔ cools\n\n\n  1 passing (2ms)\n\n`);
    expect(run.errors).toMatchObject([{ message: expect.stringContaining("cut short") }]);
  },
);

test("a blank line that a Mocha hook prints begins no new run", async () => {
  const run = await read("> mocha\n\n\n  Cart\n    ✔ adds\n\n\n  Kiln\n    ✔ cools\n\n\n  2 passing (2ms)\n\n");
  expect(run).toMatchObject({ counts: { passed: 2 }, errors: [] });
});

test.each([
  [3, { passed: 2, failed: 1, flaky: 1 }],
  [5, { passed: 4, failed: 1, flaky: 0 }],
])("pytest's namesakes far apart are reruns only if the header's %i tests are too few", async (tests, counts) => {
  const cases = ["wobbles", "breaks", "holds", "wobbles"].map((name) => `<testcase classname="t" name="${name}"/>`);
  const body = `${cases.join("")}<testcase classname="t" name="breaks"><failure/></testcase>`;
  expect((await read(`<testsuite name="pytest" tests="${tests}">${body}</testsuite>`)).counts).toMatchObject(counts);
});
