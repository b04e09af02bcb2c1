import { readdirSync } from "node:fs";
import { join } from "node:path";
import spawn from "cross-spawn";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../package.json";
import { halfTestedProject, playLoop } from "./support/loop.js";
import { makeProject, ROOT } from "./support/project.js";
import { startServer } from "./support/server.js";

function run(program, args, cwd) {
  const { status, stdout, stderr } = spawn.sync(program, args, { cwd, encoding: "utf8", timeout: 200_000 });
  expect(status, `${stdout}${stderr}`).toBe(0);
  return stdout;
}

test("the packed tarball, installed outside the checkout, runs the whole loop", { timeout: 400_000 }, async () => {
  const home = makeProject({ files: { "package.json": { private: true } } });
  // With scripts, packing would rebuild dist under the other tests.
  run("npm", ["pack", "--ignore-scripts", "--pack-destination", home], ROOT);
  const tarball = readdirSync(home).find((name) => name.endsWith(".tgz"));
  run("npm", ["install", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", `./${tarball}`], home);

  const bin = (name) => join(home, "node_modules/.bin", name);
  for (const name of Object.keys(manifest.bin))
    expect(run(bin(name), ["--version"], home)).toBe(`${manifest.version}\n`);

  const server = await startServer({
    cwd: home,
    server: join(home, "node_modules/testloop", manifest.bin["testloop-mcp"]),
  });
  onTestFinished(() => server.close());
  await playLoop(server, makeProject(halfTestedProject("node-test")), "node-test");

  // TypeScript needs the libraries that are installed beside the bundle, not in it.
  const project = halfTestedProject("vitest");
  project.files["src/sign.ts"] = 'export const sign = (n: number): string => (n < 0 ? "-" : "+");\n';
  const root = makeProject(project);
  run(bin("testloop-testgen"), ["-provider", "static", "src/sign.ts", "test/sign.test.ts"], root);
  expect(JSON.parse(run(bin("testloop"), ["run", "test/sign.test.ts", "--json"], root)).passed).toBeGreaterThan(0);
});
