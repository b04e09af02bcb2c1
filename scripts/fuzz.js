// Feeds damaged samples to each parser, and keeps those that crash it or take it more than two seconds.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { campaign, samplesIn } from "../test/fuzz/campaign.js";
import { TARGETS } from "../test/fuzz/targets.js";

const SLOW_MS = 2000;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    runs: { type: "string", default: "3000" },
    only: { type: "string", default: Object.keys(TARGETS).join() },
  },
});
const samples = await samplesIn(["test/fixtures", ...positionals]);
const folder = mkdtempSync(join(tmpdir(), "testloop-fuzz-"));
const faults = new Set();
console.log(`The input being read is ${join(folder, "current")}`);

for (const name of values.only.split(",")) {
  const counts = { read: 0, refused: 0, crashed: 0, slow: 0 };
  let run = 0;
  for await (const { input, attempt } of campaign(TARGETS[name], samples, Number(values.seed), folder)) {
    if (++run > Number(values.runs)) break;
    const keep = (kind, key, detail) => {
      counts[kind]++;
      if (faults.has(key)) return;
      faults.add(key);
      const path = join(folder, `${name}-${run}-${basename(input.name)}`);
      writeFileSync(path, input.text);
      console.log(`${path} ${kind}: ${detail}`);
    };
    writeFileSync(join(folder, "current"), input.text);
    const before = process.cpuUsage();
    await attempt().then(
      (outcome) => counts[outcome]++,
      (error) => {
        const frame = /^ +at .*\/src\/.*/m.exec(error.stack)?.[0] ?? "";
        const cause = `${String(error).replace(/\s+/g, " ").slice(0, 240)}\n${frame}`;
        keep("crashed", frame || cause.replace(/\d+/g, ""), cause);
      },
    );
    const ms = process.cpuUsage(before).user / 1000;
    // The first runs load the code.
    if (ms > SLOW_MS && run > 10) keep("slow", input.name, `${Math.round(ms)} ms`);
  }
  console.log(name, counts);
}
if (faults.size === 0) rmSync(folder, { recursive: true });
process.exitCode = faults.size > 0 ? 1 : 0;
