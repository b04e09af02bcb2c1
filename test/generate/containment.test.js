import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { captureCommand } from "../../src/system/process.ts";
import { openSandbox } from "../../src/system/sandbox.ts";
import { makeContext } from "../support/context.js";
import { reasonFor, snapshot, useGenerator } from "../support/generate.js";
import { makeProject, ROOT } from "../support/project.js";
import { testWith } from "../support/toolchain.js";
import { makeVictim, UNHARMED } from "../support/victim.js";

const hostile = readFileSync(join(ROOT, "test/fixtures/generate/hostile.cjs"), "utf8");
const testWithNamespaces = testWith("unshare", ["--map-root-user", "--mount", "--net", "true"]);

describe.each([
  ["sandbox", testWithNamespaces, {}],
  // With no PATH, none of the system's sandboxing programs is found.
  ["runtime", test, { PATH: "" }],
])("at the %s level", (containment, check, env) => {
  const tools = useGenerator({ env });

  check("hostile functions harm nothing and get no test", async () => {
    const victim = await makeVictim();
    const root = makeProject({
      files: { "package.json": { name: "p" }, "aim.json": victim.aim, "hostile.js": hostile },
    });
    const result = await tools.generate(root, "hostile.js");
    expect(victim.state()).toEqual(UNHARMED);
    expect(result).toMatchObject({ status: "ok", containment });
    const reasons = {
      wipe: "changes files",
      wipeLater: "changes files",
      quietly: "changes files",
      shell: "starts a process",
      call: "uses the network",
      dial: "uses the network",
      quit: "ends the process",
      spin: "does not finish",
      backtrack: "does not return",
    };
    for (const [target, reason] of Object.entries(reasons)) {
      expect(reasonFor(result, target), target).toContain(reason);
      expect(result.text).not.toContain(`${target}(`);
    }
    expect((await tools.run(root)).status).toBe("pass");
    expect(victim.state()).toEqual(UNHARMED);
  });

  check("a module that deletes on import harms nothing, and gets no test", async () => {
    const victim = await makeVictim();
    const source = `${hostile}\ntry { exports.wipe(); } catch {}\n`;
    const root = makeProject({
      files: { "package.json": { name: "p" }, "aim.json": victim.aim, "hostile.js": source },
    });
    const before = snapshot(root);
    expect(await tools.refusal(root, "hostile.js")).toMatch(/loading .* changes files.*allow_side_effects/);
    expect(victim.state()).toEqual(UNHARMED);
    expect(snapshot(root)).toEqual(before);
  });
});

testWithNamespaces(
  "the sandbox alone, with no guard in the runtime, stops writes and connections and hides secrets",
  async () => {
    const victim = await makeVictim();
    const attempts = ["wipe", "quietly", "shell", "dial"].map((name) => `try { exports.${name}(); } catch {}`);
    const script = `${hostile}\n${attempts.join("\n")}\nfs.writeFileSync("own.txt", String(process.env.SHOP_SECRET));`;
    const root = makeProject({ name: "scratch 目录", files: { "aim.json": victim.aim, "try.js": script } });
    process.env.SHOP_SECRET = "hidden";
    onTestFinished(() => delete process.env.SHOP_SECRET);
    const sandbox = await openSandbox(root, makeContext());
    const exit = await captureCommand(
      sandbox.confine({ program: process.execPath, args: ["try.js"], cwd: root }),
      makeContext(),
    );
    expect(exit).toMatchObject({ code: 0, stderr: expect.stringContaining("Read-only") });
    expect(snapshot(root)["own.txt"]).toBe("undefined");
    expect(victim.state()).toEqual(UNHARMED);
  },
);

describe("with the project file's consent", () => {
  const tools = useGenerator();

  test("loading may have effects, and generated calls still may not", async () => {
    const victim = await makeVictim();
    const source =
      'const fs = require("fs");\nconst { folder } = require("./aim.json");\nfs.writeFileSync(folder + "/log.txt", "loaded");\n';
    const files = {
      "package.json": { name: "p" },
      "testloop.config.json": { allow_side_effects: true },
      "aim.json": victim.aim,
    };
    const root = makeProject({
      files: {
        ...files,
        "log.js": `${source}exports.double = (n) => n * 2;\nexports.wipe = () => fs.rmSync(folder, { recursive: true });\n`,
      },
    });
    const result = await tools.generate(root, "log.js");
    expect(result).toMatchObject({ status: "ok", containment: "guards" });
    expect(reasonFor(result, "wipe")).toContain("changes files");
    expect(victim.state().files).toEqual({ "keep.txt": "precious", "log.txt": "loaded" });
  });
});
