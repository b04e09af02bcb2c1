// How often the rules of `verify` are misled by chance, on simulated tests whose rates of failure are known.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const TIMES = 2000;
const RATES = [
  [0, 1],
  [0.3, 1],
  [0.5, 1],
  [0.7, 1],
  [0, 0.5],
  [0, 0.3],
  [0, 0.1],
  [0.1, 0.8],
  [0.1, 0.5],
  [0.1, 0.1],
  [0.3, 0.3],
  [0.5, 0.5],
  [1, 1],
];

const folder = mkdtempSync(join(tmpdir(), "testloop-odds-"));
const outfile = join(folder, "simulate.mjs");
const entry = fileURLToPath(new URL("../test/investigate/verify/simulate.js", import.meta.url));
await build({ entryPoints: [entry], outfile, bundle: true, platform: "node", format: "esm" });
const { shares } = await import(pathToFileURL(outfile).href);
rmSync(folder, { recursive: true });

const percent = (share) => `${Number((share * 100).toFixed(1))}%`;
console.log("| Fails at the base | Fails here | `regression` | `flaky` | `pre_existing` | `unknown` | Reruns |");
console.log(`|${" --- |".repeat(7)}`);
for (const [base, here] of RATES) {
  const found = shares({ base, here }, TIMES);
  const cells = [base, here, found.regression, found.flaky, found.pre_existing, found.unknown].map(percent);
  console.log(`| ${cells.join(" | ")} | ${Math.round(found.runs)} |`);
}
