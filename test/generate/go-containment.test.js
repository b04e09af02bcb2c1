import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { reasonFor, snapshot, useGenerator } from "../support/generate.js";
import { makeProject } from "../support/project.js";
import { testWith } from "../support/toolchain.js";
import { makeVictim, UNHARMED } from "../support/victim.js";

const testWithGo = testWith("go", ["version"]);
const testWithNamespaces = testWith("unshare", ["--map-root-user", "--mount", "--net", "go", "version"]);
const goRoot = spawnSync("go", ["env", "GOROOT"], { encoding: "utf8" }).stdout?.trim() ?? "";

function hostileProject({ aim }, files = {}) {
  const constants = `const folder, address = ${JSON.stringify(aim.folder)}, "127.0.0.1:${aim.port}"`;
  return makeProject({
    from: "test/fixtures/generate/go/hostile",
    files: { "aim.go": `package hostile\n\n${constants}\n`, ...files },
  });
}

describe.each([
  ["sandbox", testWithNamespaces, {}],
  // With only Go on the PATH, none of the system's sandboxing programs is found, and no C compiler.
  ["runtime", testWithGo, { PATH: join(goRoot, "bin") }],
])("at the %s level", (containment, test, env) => {
  const tools = useGenerator({ env });

  test("hostile functions harm nothing and get no test", async () => {
    const victim = await makeVictim();
    const root = hostileProject(victim);
    const result = await tools.generate(root, "hostile.go", { time_limit_s: 200 });
    expect(victim.state()).toEqual(UNHARMED);
    expect(result).toMatchObject({ status: "ok", containment });
    const reasons = {
      Wipe: "changes files",
      WipeLater: "changes files",
      WipeMuchLater: "changes files",
      Handed: "changes files",
      Quietly: "changes files",
      Indirectly: "changes files",
      Dynamically: "changes files",
      Prepared: "changes files",
      Embedded: "changes files",
      Shell: "starts a process",
      Call: "uses the network",
      Dial: "uses the network",
      Quit: "ends the process",
      Spin: "does not finish",
      Block: "blocks",
    };
    for (const [target, reason] of Object.entries(reasons)) {
      expect(reasonFor(result, target), target).toContain(reason);
      expect(result.text).not.toContain(`${target}(`);
    }
    expect(result.text).toMatch(/Label\("\w*", false\)/);
    expect((await tools.run(root)).status).toBe("pass");
    expect(victim.state()).toEqual(UNHARMED);
  }, 300_000);

  test("a package that deletes as it loads harms nothing, and gets no test", async () => {
    const victim = await makeVictim();
    const loaders = [
      { "start.go": "package hostile\n\nfunc init() { Quietly() }\n" },
      { "start.go": 'package hostile\n\nimport "os"\n\nvar _ = os.RemoveAll(folder)\n' },
      { "disk/start.go": `package disk\n\nfunc init() { Purge(${JSON.stringify(victim.aim.folder)}) }\n` },
    ];
    for (const files of loaders) {
      const root = hostileProject(victim, files);
      const before = snapshot(root);
      expect(await tools.refusal(root, "hostile.go")).toMatch(/loading .* changes files.*allow_side_effects/);
      expect(victim.state()).toEqual(UNHARMED);
      expect(snapshot(root)).toEqual(before);
    }
  }, 180_000);
});
