import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { globSync } from "tinyglobby";
import { outputOf, run } from "./command.js";

export const TARGET = { measure: "branches", label: "branches", percent: 80 };

const { devDependencies: VERSIONS } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
/** The last release that runs on Node 20. */
const STRYKER = "@stryker-mutator/instrumenter@9.6.1";
const MOCHA_SHUFFLE = fileURLToPath(new URL("mocha-shuffle.cjs", import.meta.url));
const TESTS = ["**/{test,tests,__tests__}/**", "**/*.{test,spec}.*", "test.*"];

const underC8 = (command) => (files) => [
  "c8",
  "--all",
  "--reporter=json-summary",
  ...files.map((file) => `--include=${file}`),
  ...command,
];

const RUNNERS = {
  jest: {
    packages: ["jest"],
    test: ["jest"],
    shuffle: (seed) => ["--randomize", `--seed=${seed}`],
    coverage: (files) => [
      "jest",
      "--coverage",
      "--coverageReporters=json-summary",
      ...files.map((file) => `--collectCoverageFrom=${file}`),
    ],
  },
  vitest: {
    packages: ["vitest", "@vitest/coverage-v8"],
    test: ["vitest", "run"],
    shuffle: (seed) => ["--sequence.shuffle", `--sequence.seed=${seed}`],
    coverage: (files) => [
      "vitest",
      "run",
      "--coverage",
      "--coverage.reporter=json-summary",
      ...files.map((file) => `--coverage.include=${file}`),
    ],
  },
  mocha: {
    packages: ["mocha", "c8"],
    test: ["mocha", "--recursive", "--fail-zero"],
    shuffle: () => ["--require", MOCHA_SHUFFLE],
    coverage: underC8(["mocha", "--recursive"]),
  },
  script: { test: ["npm", "test"], coverage: underC8(["npm", "test"]) },
};

function unpack({ name, version }, root) {
  const tarball = outputOf("npm", ["pack", "--silent", `${name}@${version}`], root);
  outputOf("tar", ["xzf", tarball, "--strip-components=1"], root);
  rmSync(join(root, tarball));
  return JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
}

/** Unpacks the npm tarball without its tests, and installs the library's own runner where we drive it. */
export function prepare(subject, root) {
  const { language } = subject;
  const manifest = unpack(subject, root);
  for (const path of globSync([...TESTS, "{vitest,jest}.config.*"], { cwd: root })) rmSync(join(root, path));

  const declared = ["jest", "vitest", "mocha"].find((runner) => manifest.devDependencies?.[runner]);
  const needsTransform = language === "ts" || manifest.type === "module";
  const runner =
    declared === "vitest" || (declared === "mocha" && language === "js")
      ? declared
      : needsTransform
        ? "vitest"
        : "jest";
  const packages = [...RUNNERS[runner].packages, ...(language === "ts" ? ["@types/node"] : [])];
  const { jest: _, mocha: __, ...kept } = manifest;
  const devDependencies = Object.fromEntries(packages.map((one) => [one, VERSIONS[one]]));
  const scripts = { test: RUNNERS[runner].test.join(" ") };
  writeFileSync(join(root, "package.json"), JSON.stringify({ ...kept, scripts, devDependencies }, null, 2));
  outputOf("npm", ["install", "--ignore-scripts", "--include=dev"], root);
  return { root, runner };
}

/** Jest and Vitest measure their own runs. Any other runner is started by the package's test script, under c8. */
export function prepareOwn(subject, root) {
  const { devDependencies = {} } = unpack(subject, root);
  if (globSync(TESTS, { cwd: root }).length === 0) return undefined;
  const runner = ["jest", "vitest"].find((name) => devDependencies[name]) ?? "script";
  const measurer = runner === "vitest" ? `@vitest/coverage-v8@${devDependencies.vitest}` : `c8@${VERSIONS.c8}`;
  run("npm", ["install", "--ignore-scripts", "--include=dev", "--legacy-peer-deps", "--save-dev", measurer], root);
  if (start(RUNNERS[runner].test, root).status === 0) return { root, runner };
  console.error(`${subject.name} ships tests, but they do not pass as published, so they are not measured.`);
  return undefined;
}

/** The installed program itself, since npx costs more than a small suite and outlives a time limit. */
function start([program, ...args], root, options) {
  const installed = join(root, "node_modules", ".bin", program);
  const env = { PATH: `${dirname(installed)}:${process.env.PATH}`, npm_config_ignore_scripts: "true", ...options?.env };
  return run(existsSync(installed) ? installed : program, args, root, { ...options, env });
}

export function runTests({ root, runner }, options) {
  return start(RUNNERS[runner].test, root, options);
}

export function passes({ root, runner }, seed) {
  const { test, shuffle } = RUNNERS[runner];
  return start([...test, ...shuffle(seed)], root, { env: { SHUFFLE_SEED: String(seed) } }).status === 0;
}

export function coverage({ root, runner }, files) {
  const path = join(root, "coverage", "coverage-summary.json");
  rmSync(path, { force: true });
  start(RUNNERS[runner].coverage(files), root);
  const summary = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
  const nothing = { covered: 0, total: 1 };
  return Object.fromEntries(
    files.map((file) => {
      const { lines, branches } = summary[realpathSync(join(root, file))] ?? {};
      // V8 finds no branches in code that never ran.
      return [file, lines?.covered ? { lines, branches } : { lines: lines ?? nothing, branches: nothing }];
    }),
  );
}

/** StrykerJS writes all its mutants into the file, and a variable switches one on, as in its command runner. */
export async function mutation({ root, runner }, file, sample) {
  const path = join(root, file);
  const source = readFileSync(path, "utf8");
  const { files, mutants } = await instrument(path, source, join(dirname(root), "stryker"));
  const drawn = sample(mutants);
  const runWith = (env, limitMs) => runTests({ root, runner }, { env, limitMs });
  writeFileSync(path, files[0].content);
  try {
    const started = performance.now();
    // A suite that fails with no mutant on, or has no tests, kills nothing.
    if (runWith({}).status !== 0) return { killed: 0, total: drawn.length };
    const limitMs = Math.ceil(3 * (performance.now() - started)) + 10_000;
    const killed = drawn.filter(({ id }) => runWith({ __STRYKER_ACTIVE_MUTANT__: id }, limitMs).status !== 0);
    return { killed: killed.length, total: drawn.length };
  } finally {
    writeFileSync(path, source);
  }
}

export async function instrument(name, content, folder) {
  if (!existsSync(join(folder, "package-lock.json"))) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "package.json"), "{}");
    outputOf("npm", ["install", "--ignore-scripts", STRYKER], folder);
  }
  const entry = createRequire(join(folder, "package.json")).resolve("@stryker-mutator/instrumenter");
  const { Instrumenter } = await import(pathToFileURL(entry));
  const silence = new Proxy({}, { get: () => () => false });
  const options = { plugins: null, excludedMutations: [], ignorers: [] };
  return new Instrumenter(silence).instrument([{ name, content, mutate: true }], options);
}
