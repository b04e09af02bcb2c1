import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { program } from "../../test/support/server.js";
import { installPeer, PEER } from "../triage/peer.js";
import { load } from "./load.js";
import { median, raceStarts } from "./start.js";

const TOKENIZER = "gpt-tokenizer@4.0.0";
const ENCODINGS = ["o200k_base", "cl100k_base"];
const CLIENTS = 50;
const FLAT_BYTES_A_CALL = 300;

const { values: options } = parseArgs({
  options: {
    only: { type: "string" },
    rounds: { type: "string", default: "15" },
    calls: { type: "string", default: "10000" },
  },
});

function target(isMet, text) {
  console.log(`${isMet ? "met   " : "MISSED"} ${text}`);
  if (!isMet) process.exitCode = 1;
}

async function startAndList(folder) {
  const programs = [program("testloop-mcp"), installPeer(folder, TOKENIZER)];
  const [ours, peer] = await raceStarts(programs, Number(options.rounds));
  const row = ({ tools, ms, cpuMs, firstCallMs }) => ({
    tools: tools.length,
    "to the list, ms": Math.round(ms),
    "its CPU time": Math.round(cpuMs),
    "to a first answer": Math.round(firstCallMs),
  });
  console.log(`Start over stdio: the median of ${options.rounds}, in turns`);
  console.table({ testloop: row(ours), [PEER]: row(peer) });
  const [byClock, byCpu] = [peer.ms / ours.ms, peer.cpuMs / ours.cpuMs];
  target(byClock >= 1.25, `1.25 times as fast: ${byClock.toFixed(2)} (${byCpu.toFixed(2)} by CPU time)`);
  const list = JSON.stringify(ours.tools.map(({ outputSchema: _, ...tool }) => tool));
  for (const encoding of ENCODINGS) {
    const tokens = createRequire(join(folder, "package.json"))(`gpt-tokenizer/encoding/${encoding}`).countTokens(list);
    target(tokens < 6000, `under 6000 tokens without output schemas: ${tokens} in ${encoding} (${list.length} bytes)`);
  }
}

async function underLoad(folder, flags) {
  const calls = Number(options.calls);
  const { wrong, times, memory, seconds, kept, scratch } = await load(folder, { clients: CLIENTS, calls, flags });
  const megabytes = (bytes) => Number((bytes / 2 ** 20).toFixed(1));
  const slow = times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.99)];
  console.log(`${CLIENTS} clients, ${calls} calls, a tenth malformed, ${flags.join(" ") || "with sessions"}`);
  console.log(`${seconds.toFixed(0)} s; median ${median(times).toFixed(0)} ms, 99th percentile ${slow.toFixed(0)} ms`);
  console.table(
    Object.fromEntries(
      memory.map((one) => [
        one.calls,
        { "live MB": megabytes(one.live), "resident MB": megabytes(one.rss), handles: one.handles },
      ]),
    ),
  );
  for (const line of wrong.slice(0, 10)) console.log(line.slice(0, 500));
  // The first calls load and compile modules, and a single reading may catch memory that is about to be freed.
  const [warm, last] = [memory.slice(2, 5), memory.slice(-3)].map((three) => ({
    calls: three[1].calls,
    live: median(three.map(({ live }) => live)),
  }));
  const growth = Math.round((last.live - warm.live) / (last.calls - warm.calls));
  target(wrong.length === 0, `no wrong answer and no crash: ${wrong.length} wrong`);
  target(growth < FLAT_BYTES_A_CALL, `flat memory: ${growth} live bytes a call after call ${warm.calls}`);
  target(scratch === 0, `no scratch folder left: ${scratch} (and ${kept} kept for the answers that name them)`);
}

const PARTS = {
  start: startAndList,
  sessions: (folder) => underLoad(folder, []),
  stateless: (folder) => underLoad(folder, ["--stateless"]),
};
if (options.only && !Object.hasOwn(PARTS, options.only)) throw new Error(`--only takes ${Object.keys(PARTS)}.`);

for (const name of options.only ? [options.only] : Object.keys(PARTS)) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "testloop-bench-")));
  try {
    await PARTS[name](folder);
    console.log(`Load average: ${loadavg()[0].toFixed(1)}\n`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
