// How fast reports are read, beside other readers in one run. Each figure is the best of `--rounds` interleaved runs.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { writeJunit, writeLcov } from "./inputs.js";
import { overhead } from "./overhead.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SUBJECTS = [
  {
    kind: "junit",
    title: "JUnit XML, 200,000 tests",
    write: writeJunit,
    // parse_results only counts the tests that did not fail. The peers keep them all, so we are measured both ways.
    variants: ["keeping every test"],
    peers: ["test-results-parser", "junit2json"],
    speed: 4,
  },
  { kind: "lcov", title: "LCOV, 50 MB", write: writeLcov, peers: ["lcov-parse"], speed: 10 },
];
const rounds = Number(parseArgs({ options: { rounds: { type: "string", default: "3" } } }).values.rounds);
const folder = mkdtempSync(join(tmpdir(), "testloop-bench-"));
const bundle = join(folder, "readers.mjs");
const ratio = (a, b) => (a / b).toFixed(1);
const verdict = (isMet) => (isMet ? "met" : "MISSED");

/** The peers are libraries, so ours is measured as one too: the readers of src/, bundled. */
function bundleReaders() {
  const contents = ["bin/plugins", "read/results", "read/coverage"]
    .map((name) => `export * from "./${name}.ts";`)
    .join("\n");
  const lazyParts = {
    name: "lazy",
    setup: (builder) =>
      // A language's other parts load on first use, which reading never makes.
      builder.onResolve({ filter: /^\./ }, ({ kind, importer, path }) =>
        kind === "dynamic-import" && /languages.\w+.index\.ts$/.test(importer) && !path.includes("formats")
          ? { external: true }
          : undefined,
      ),
  };
  const stdin = { contents, resolveDir: join(ROOT, "src") };
  return build({ stdin, bundle: true, platform: "node", format: "esm", outfile: bundle, plugins: [lazyParts] });
}

function measure(runs) {
  const samples = runs.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, [reader, path]] of runs.entries()) {
      const args = [join(ROOT, "bench/read/reader.js"), reader, path, pathToFileURL(bundle).href];
      samples[at].push(JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" })));
    }
  }
  const least = (all, name) => [name, Math.round(Math.min(...all.map((one) => one[name])))];
  return samples.map((all) => Object.fromEntries(Object.keys(all[0]).map((name) => least(all, name))));
}

function compare({ kind, title, write, variants = [], peers, speed }) {
  const [small, large] = [join(folder, kind), join(folder, `${kind}-10`)];
  write(small, 1);
  write(large, 10);
  const reader = `testloop ${kind}`;
  const own = [reader, ...variants.map((variant) => `${reader}, ${variant}`)];
  const names = [...own, ...peers];
  const [tenfold, ...figures] = measure([[reader, large], ...names.map((name) => [name, small])]);
  const rows = Object.fromEntries(names.map((name, at) => [name, figures[at]]));
  console.log(`\n${title}`);
  console.table({ ...rows, [`${reader}, ten times the size`]: tenfold });
  for (const name of own) for (const peer of peers) judge(`${name} against ${peer}`, rows[name], rows[peer], speed);
  console.log(`Ten times the size takes ${ratio(tenfold.cpuMs, rows[reader].cpuMs)} times the CPU time.`);
}

function judge(title, ours, peer, speed) {
  if (peer.found !== ours.found) throw new Error(`${title}: found ${ours.found} and ${peer.found}.`);
  const pace = (time) =>
    `${ratio(peer[time], ours[time])} times as fast, target ${speed}: ${verdict(peer[time] >= speed * ours[time])}`;
  const share = `${Math.round((100 * ours.megabytes) / peer.megabytes)}% of its memory`;
  console.log(`${title}\n  by the clock, ${pace("wallMs")}\n  by CPU time, ${pace("cpuMs")}`);
  console.log(`  ${share}, target 50%: ${verdict(2 * ours.megabytes <= peer.megabytes)}`);
}

try {
  await bundleReaders();
  SUBJECTS.forEach(compare);
  const { bare, ours } = await overhead(ROOT, folder, 2 * rounds + 1);
  const figures = `${Math.round(ours)} ms against the bare runner's ${Math.round(bare)} ms`;
  console.log(`\nrun_tests: ${figures}, target 5% or 150 ms more: ${verdict(ours - bare <= Math.max(150, bare / 20))}`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
