import { expect, test } from "vitest";
import { PROBE_MARK } from "../../src/model/case.ts";
import { Probe } from "../../src/search/probe.ts";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";

const PROGRAM = `const fs = require("node:fs");
const say = (value) => console.log(process.argv[2] + JSON.stringify(value));
say({});
require("node:readline").createInterface(process.stdin).on("line", (line) => {
  for (const { steps } of JSON.parse(line)) {
    const stalls = steps.length > 0 || !fs.existsSync("seen");
    fs.writeFileSync("seen", "");
    if (stalls) return;
    say({ facts: [] });
  }
});`;

test("a case that stalls once is run again, and one that stalls twice is a hang", async () => {
  const cwd = makeProject({ files: { "probe.cjs": PROGRAM } });
  const probe = new Probe({ program: process.execPath, args: ["probe.cjs", PROBE_MARK], cwd }, makeContext());
  const seen = await probe.run([{ steps: [] }, { steps: [{}] }]).finally(() => probe.stop());
  expect(seen.map(({ obstacle }) => obstacle?.kind)).toEqual([undefined, "hang"]);
});
