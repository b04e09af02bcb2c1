// Reading takes short cuts for speed. None may change a result.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { PLUGINS } from "../../src/bin/plugins.ts";
import { readXml } from "../../src/formats/xml.ts";
import { cleanLine } from "../../src/read/clean.ts";
import { cueTest } from "../../src/read/log.ts";
import { readResults, resultFormats } from "../../src/read/results.ts";
import { makeContext } from "../support/context.js";
import { ROOT } from "../support/project.js";

const LOGS = globSync(["results/*", "*/logs/*"], { cwd: join(ROOT, "test/fixtures"), absolute: true }).map((path) =>
  readFileSync(path, "utf8"),
);
const BUILD_LINES = [
  "> Task :app:test",
  "KilnTest > fires() FAILED",
  "3 tests completed, 1 failed",
  "BUILD FAILED in 2s",
  "[INFO]  T E S T S",
  "[INFO] BUILD FAILURE",
  "[ERROR] COMPILATION ERROR :",
  "Tests run: 2, Failures: 1, Errors: 0, Skipped: 0",
  "fires(KilnTest)  Time elapsed: 0.1 sec  <<< FAILURE!",
  "=== test session starts ===",
  "test_kiln.py .F [100%]",
  "test_kiln.py .F [2/2]",
  "FAILED test_kiln.py::test_fires - assert 0",
  "1 failed, 1 passed in 0.1s",
  "no tests ran in 0.1s",
  "Running 2 tests using 1 worker",
  "  1) kiln.spec.js:3:1 › fires",
  '  File "<string>", line 1, in <module>\nAssertionError',
  "test_kiln.py:3: AssertionError",
];
const LINES = [...LOGS.flatMap((log) => log.split("\n")), ...BUILD_LINES].map(cleanLine);

test("a format's cues let through every line that it is sure of", async () => {
  for (const format of (await resultFormats(PLUGINS)).filter((one) => "recognise" in one)) {
    const isCued = cueTest([format]);
    const sure = LINES.filter((line, at) => format.recognise(line, LINES[at - 1]) === "sure");
    expect(sure.filter((line) => !isCued(line))).toEqual([]);
    expect(format.cues.filter(({ flags }) => flags)).toEqual([]);
    expect(isCued("Downloading 12 packages")).toBe(false);
  }
});

test("a language's frame cue lets through every frame", () => {
  for (const { frameCue, readFailure } of PLUGINS.languages.filter((language) => language.frameCue)) {
    const framed = LINES.filter((line) => readFailure(line).frames.length > 0);
    expect(framed).not.toEqual([]);
    expect(framed.filter((line) => !frameCue.test(line))).toEqual([]);
  }
});

test("keeping failures only changes no count and no failure", async () => {
  const gist = (run) => ({ ...run, tests: run.tests.filter(({ outcome }) => outcome === "failed") });
  for (const text of LOGS) {
    const lean = await readResults({ text }, makeContext(), { failuresOnly: true });
    expect(gist(lean)).toEqual(gist(await readResults({ text }, makeContext())));
  }
});

test("an XML tag reads the same once its shape is known", () => {
  const eventsOf = (chunks) => {
    const events = [];
    const reader = readXml({
      open: (tag) => events.push([tag.name, tag.get("a"), tag.get("b"), tag.get("c")]) < 0,
      close: (name) => events.push(name),
      end: (fault) => events.push(fault?.slice(0, 10)),
    });
    for (const chunk of chunks) reader.write(chunk);
    reader.end();
    return events;
  };
  const value = fc.string({ unit: fc.constantFrom("x", "é", "/", ">", "<", "'", '"', "&amp;", "\n"), maxLength: 4 });
  const tag = fc
    .tuple(fc.constantFrom("t", "tt", "n:t"), value, value, fc.constantFrom("/>", "\n/>", "></t>", ' c="3"/>', ">"))
    .map(([name, a, b, end]) => `<${name} a="${a}" b="${b}"${end}`);
  const repeated = '<t a="1" b="2"/>'.repeat(200);
  const holds = fc.property(tag, fc.nat(30), (text, cut) => {
    expect(eventsOf([repeated + text.slice(0, cut), text.slice(cut)]).slice(400)).toEqual(eventsOf([text]));
  });
  fc.assert(holds, { seed: 3, numRuns: 500 });
});
