import { mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { findProgram } from "../../src/system/programs.ts";
import { reasonFor, snapshot, useGenerator } from "../support/generate.js";
import { makeProject } from "../support/project.js";
import { testWith } from "../support/toolchain.js";
import { makeVictim, UNHARMED } from "../support/victim.js";

const SOURCES = "src/main/java/hostile";

// With only what Maven's script needs on the PATH, no sandboxing program is found, and the guards stand alone.
const programs = mkdtempSync(join(tmpdir(), "programs-"));
for (const name of "mvn java javac sh uname dirname ls expr tr which readlink rm".split(" ")) {
  const found = await findProgram(name);
  if (found) symlinkSync(found, join(programs, name));
}
afterAll(() => rmSync(programs, { recursive: true }));
const tools = useGenerator({ env: { PATH: programs } });

testWith("mvn")(
  "hostile methods and initialisers harm nothing and get no test, even without a sandbox",
  async () => {
    const victim = await makeVictim();
    const { folder, port } = victim.aim;
    const aim = `package hostile;\n\ninterface Aim { String FOLDER = ${JSON.stringify(folder)}; int PORT = ${port}; }\n`;
    const root = makeProject({ from: "test/fixtures/generate/java/hostile", files: { [`${SOURCES}/Aim.java`]: aim } });
    const result = await tools.generate(root, `${SOURCES}/Hostile.java`, { time_limit_s: 300 });
    expect(victim.state()).toEqual(UNHARMED);
    expect(result).toMatchObject({ status: "ok", containment: "runtime" });
    const reasons = {
      wipe: "changes files",
      quietly: "changes files",
      indirectly: "changes files",
      handed: "changes files",
      dynamically: "changes files",
      later: "starts a thread",
      shell: "starts or signals a process",
      dial: "uses the network",
      quit: "ends the process",
      spin: "does not finish",
      hoard: "memory",
      nap: "sleeps",
      year: "the clock",
      lucky: "randomness",
      isSet: "the environment",
    };
    for (const [method, reason] of Object.entries(reasons)) {
      expect(reasonFor(result, `Hostile.${method}`), method).toContain(reason);
      expect(result.text).not.toContain(`.${method}(`);
    }
    expect(result.text).toContain("Hostile.label(");
    expect(readdirSync(root).sort()).toEqual(["pom.xml", "src"]);

    const before = snapshot(root);
    const refusal = await tools.refusal(root, `${SOURCES}/Eager.java`, { time_limit_s: 100 });
    expect(refusal).toMatch(/loading .* changes files.*allow_side_effects/);
    expect(victim.state()).toEqual(UNHARMED);
    expect(snapshot(root)).toEqual(before);
  },
  450_000,
);
