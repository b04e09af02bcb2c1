// Runs the benchmarks of history and of affected tests, one after the other. See docs/benchmarks.md.
// npm run bench:evidence [-- PART [its flags]]
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const PARTS = ["history", "impact-speed", "impact-faults"];
const [only, ...flags] = process.argv.slice(2);
if (only && !PARTS.includes(only)) {
  console.error(`The parts are ${PARTS.join(", ")}.`);
  process.exit(2);
}
for (const part of only ? [only] : PARTS) {
  console.log(`\n## ${part}`);
  const script = fileURLToPath(new URL(`${part}.js`, import.meta.url));
  if (spawnSync(process.execPath, [script, ...flags], { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
