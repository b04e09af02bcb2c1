import { mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { must, replaceIn, write } from "../shell.js";

const OUR_MODULES = fileURLToPath(new URL("../../../node_modules", import.meta.url));
const ES_MODULES = "--experimental-vm-modules";

const NODE = { name: "node:test", script: "node --test", imports: "node:test", command: ["node", "--test"] };
const MOCHA = { name: "mocha", script: "mocha", command: ["node_modules/.bin/mocha"] };
const VITEST = {
  name: "vitest",
  script: "vitest run",
  imports: "vitest",
  command: ["node_modules/.bin/vitest", "run"],
};
const JEST = {
  name: "jest",
  script: `NODE_OPTIONS=${ES_MODULES} jest`,
  command: ["node_modules/.bin/jest"],
  env: { NODE_OPTIONS: ES_MODULES },
};

/** Without `file`, the report is the job's log. */
const SETUPS = [
  { ...NODE, flags: () => ["--test-reporter=spec"] },
  { ...NODE, flags: () => ["--test-reporter=tap"] },
  { ...NODE, file: "xml", flags: (to) => ["--test-reporter=junit", `--test-reporter-destination=${to}`] },
  { ...MOCHA, flags: () => [] },
  { ...MOCHA, file: "json", flags: (to) => ["--reporter=json", `--reporter-option=output=${to}`] },
  { ...JEST, file: "json", flags: (to) => ["--json", `--outputFile=${to}`] },
  { ...VITEST, file: "xml", flags: (to) => ["--reporter=junit", `--outputFile=${to}`] },
  { ...VITEST, flags: () => ["--reporter=verbose"] },
];

const filesIn = (root, folder) => readdirSync(join(root, folder)).map((name) => join(root, folder, name));

/** The runner is linked from our own node_modules, as pnpm links from its store. */
function installRunner(root, { name, script, imports }) {
  replaceIn(join(root, "package.json"), "node --test", script);
  const line = (from) => (from ? `import { describe, it } from "${from}";\n` : "");
  for (const file of filesIn(root, "test")) replaceIn(file, line(NODE.imports), line(imports));
  if (name === NODE.name) return;
  const { version } = JSON.parse(readFileSync(join(OUR_MODULES, name, "package.json"), "utf8"));
  replaceIn(join(root, "package.json"), "{}", `{ "${name}": "^${version}" }`);
  mkdirSync(join(root, "node_modules/.bin"), { recursive: true });
  for (const path of [name, `.bin/${name}`]) {
    symlinkSync(realpathSync(join(OUR_MODULES, path)), join(root, "node_modules", path));
  }
}

/** Makes `money` a package of its own, which npm links into node_modules. */
async function linkWorkspace(root) {
  const manifest = { name: "@shop/money", version: "1.0.0", type: "module", main: "index.js" };
  write(join(root, "packages/money/package.json"), JSON.stringify(manifest));
  renameSync(join(root, "src/money.js"), join(root, "packages/money/index.js"));
  replaceIn(join(root, "src/price.js"), "./money.js", manifest.name);
  replaceIn(join(root, "test/money.test.js"), "../src/money.js", manifest.name);
  const fields = `"workspaces": ["packages/*"],\n  "dependencies": { "${manifest.name}": "1.0.0" },\n  "scripts"`;
  replaceIn(join(root, "package.json"), '"scripts"', fields);
  await must(["npm", "install", "--offline", "--no-audit", "--no-fund"], root);
}

export async function javascript(root, { choose, install }) {
  const setup = choose("runner", SETUPS);
  const extension = setup.name === VITEST.name && !install ? "ts" : "js";
  if (install) await linkWorkspace(root);
  installRunner(root, setup);
  for (const file of [...filesIn(root, "src"), ...filesIn(root, "test")]) {
    renameSync(file, file.replace(/js$/, extension));
  }
  const testOf = (module) => `test/${module}.test.${extension}`;
  return {
    runner: setup.name,
    ignored: ["node_modules"],
    sourceOf: (module) => (install && module === "money" ? "packages/money/index.js" : `src/${module}.${extension}`),
    testOf,
    file: setup.file,
    env: setup.env,
    command: (to, shard) => [...setup.command, ...setup.flags(to), ...(shard ? [testOf(shard)] : [])],
  };
}
