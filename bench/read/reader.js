// Reads one file with one reader, in a process of its own, and prints what that cost. Loading the reader is not timed.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { promisify } from "node:util";

const [name, path, bundle] = process.argv.slice(2);
const require = createRequire(import.meta.url);
const sum = (items, amount) => items.reduce((all, item) => all + amount(item), 0);

async function ours() {
  const built = await import(bundle);
  await built.resultFormats(built.PLUGINS);
  return { ...built, context: { signal: new AbortController().signal, plugins: built.PLUGINS } };
}

/** Each loads a reader, which gives the number of tests or lines that it found. */
const READERS = {
  async "testloop junit"() {
    const { readResults, context } = await ours();
    return async () => {
      const { passed, failed, skipped } = (await readResults({ path }, context, { failuresOnly: true })).counts;
      return passed + failed + skipped;
    };
  },
  async "testloop junit, keeping every test"() {
    const { readResults, context } = await ours();
    return async () => (await readResults({ path }, context)).tests.length;
  },
  async "testloop lcov"() {
    const { readCoverage, context } = await ours();
    return async () => sum((await readCoverage({ path }, context)).files, ({ lines }) => lines.size);
  },
  "test-results-parser"() {
    const { parse } = require("test-results-parser");
    return () => sum(parse({ type: "junit", files: [path] }).suites, ({ cases }) => cases.length);
  },
  async junit2json() {
    const { parse } = await import("junit2json");
    return async () => sum((await parse(readFileSync(path, "utf8"))).testsuite, ({ testcase }) => testcase.length);
  },
  "lcov-parse"() {
    const parse = promisify(require("lcov-parse"));
    return async () => sum(await parse(path), ({ lines }) => lines.details.length);
  },
};

const read = await READERS[name]();
const [started, before] = [performance.now(), process.cpuUsage()];
const found = await read();
const wallMs = performance.now() - started;
const { user, system } = process.cpuUsage(before);
const megabytes = process.resourceUsage().maxRSS / 1024;
console.log(JSON.stringify({ found, wallMs, cpuMs: (user + system) / 1000, megabytes }));
