import { delimiter, join } from "node:path";
import { describe, expect } from "vitest";
import { reasonFor, useGenerator } from "../support/generate.js";
import { makeProject, ROOT } from "../support/project.js";
import { testWith } from "../support/toolchain.js";
import { makeVictim, UNHARMED } from "../support/victim.js";

const testWithCargo = testWith("cargo");
const testWithNamespaces = testWith("unshare", ["--map-root-user", "--mount", "--net", "cargo", "--version"]);
/** The linker shares a folder with the system's sandboxing programs, so failing ones stand before them. */
const NO_SANDBOX = join(ROOT, "test/fixtures/generate/rust/no-sandbox");

const REASONS = {
  wipe: "files",
  overwrite: "writes files",
  indirectly: "writes files",
  on_a_thread: "writes files",
  detached: "leaves a thread running",
  peek: "reads files",
  shell: "starts a process",
  dial: "uses the network",
  quit: "ends the process",
  give_up: "ends the process",
  spin: "does not finish",
  descend: "does not finish",
  hoard: "more memory",
  hoard_more: "memory allocation",
  nap: "sleeps",
  year: "the clock",
  is_verbose: "the environment",
};

describe.each([
  ["sandbox", testWithNamespaces, {}],
  ["runtime", testWithCargo, { PATH: NO_SANDBOX + delimiter + process.env.PATH }],
])("at the %s level", (containment, test, env) => {
  const tools = useGenerator({ env });

  test("hostile functions harm nothing and get no test", async () => {
    const { aim, state } = await makeVictim();
    const constants = { FOLDER: aim.folder, ADDRESS: `127.0.0.1:${aim.port}` };
    const lines = Object.entries(constants).map(
      ([name, text]) => `pub const ${name}: &str = ${JSON.stringify(text)};\n`,
    );
    const root = makeProject({ from: "test/fixtures/generate/rust/hostile", files: { "src/aim.rs": lines.join("") } });
    const result = await tools.generate(root, "src/lib.rs", { time_limit_s: 200 });
    expect(state()).toEqual(UNHARMED);
    expect(result).toMatchObject({ status: "ok", containment });
    const [, tests] = result.text.split("#[cfg(test)]");
    for (const [target, reason] of Object.entries(REASONS)) {
      expect.soft(reasonFor(result, target), target).toContain(reason);
      expect(tests).not.toContain(`${target}(`);
    }
    expect(tests).toMatch(/label\("\w*", false\)/);
    expect((await tools.run(root)).status).toBe("pass");
    expect(state()).toEqual(UNHARMED);
  }, 300_000);
});
