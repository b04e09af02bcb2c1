import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { snapshot, useGenerator } from "../support/generate.js";
import { makeProject } from "../support/project.js";

const tools = useGenerator();

test("a missed function comes with what its test needs, and the caller's test then closes it", async () => {
  const root = makeProject({
    files: {
      "package.json": { name: "p" },
      "src/pin.js":
        'const { createHash } = require("node:crypto");\n' +
        "const hash = (text) => createHash('sha256').update(text).digest('hex').slice(0, 8);\n" +
        "function greet(name) {\n  if (name.length > 3) return 'long';\n  return 'short';\n}\n" +
        "exports.open = (pin) => (hash(pin) === hash('x'.repeat(40)) ? greet(pin) : 'shut');\n",
      "test/helpers.js": "",
      "test/other.test.js": 'require("node:test")("other", () => {});\n',
    },
  });
  const result = await tools.generate(root, "src/pin.js");
  const miss = result.missed.find(({ target }) => target === "greet");
  expect(miss).toMatchObject({
    unmet_conditions: ["name.length > 3", "name.length <= 3"],
    nearest_test: join(root, "test/other.test.js"),
    test_file: result.test_file,
    command: expect.stringContaining("pin.test.js"),
  });

  const validated = await tools.server.call("validate_coverage_task", {
    file_path: join(root, "src/pin.js"),
    coverage_task: { target: miss.target, test_file: miss.test_file },
    test_source: 'it("opens", () => assert.strictEqual(require("../src/pin").open("x".repeat(40)), "long"));\n',
  });
  expect(validated.metadata.gained_lines).toEqual([4]);
  expect(validated.metadata.surviving_mutants).toContainEqual({ line: 4, changed_to: expect.stringContaining(">=") });
});

test("tests whose set-up needs a service that is down are reported as that, and not written", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  const root = makeProject({
    packages: ["mocha"],
    files: {
      "package.json": { name: "p", scripts: { test: "mocha" }, devDependencies: { mocha: "*" } },
      ".mocharc.json": { require: "./hooks.js" },
      "hooks.js": `exports.mochaHooks = { beforeAll: (done) => void require("net").connect(${port}, "127.0.0.1", done).on("error", done) };`,
      "half.js": "exports.half = (n) => n / 2;\n",
    },
  });
  const before = snapshot(root);
  const result = await tools.generate(root, "half.js");
  expect(result).toMatchObject({ status: "none", suspected_bugs: [] });
  expect(result.missed[0].reason).toContain("could not be verified, because a service");
  expect(snapshot(root)).toEqual(before);
});
