import { existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { outputOf, run } from "./command.js";

const { devDependencies: VERSIONS } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));

const RUNNERS = {
  jest: {
    packages: ["jest"],
    test: ["jest"],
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
    test: ["mocha", "--recursive"],
    coverage: (files) => [
      "c8",
      "--all",
      "--reporter=json-summary",
      ...files.map((file) => `--include=${file}`),
      "mocha",
      "--recursive",
    ],
  },
};

/** Unpacks the npm tarball without its tests, and installs the library's own runner where we drive it. */
export function prepare({ language, name, version }, root) {
  const tarball = outputOf("npm", ["pack", "--silent", `${name}@${version}`], root);
  outputOf("tar", ["xzf", tarball, "--strip-components=1"], root);
  const own = globSync(["**/{test,tests,__tests__}/**", "**/*.{test,spec}.*", "{test,vitest.config,jest.config}.*"], {
    cwd: root,
  });
  for (const path of [tarball, ...own]) rmSync(join(root, path));

  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const declared = Object.keys(RUNNERS).find((runner) => manifest.devDependencies?.[runner]);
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

export function passes({ root, runner }) {
  return run("npx", ["--no", "--", ...RUNNERS[runner].test], root).status === 0;
}

export function coverage({ root, runner }, files) {
  run("npx", ["--no", "--", ...RUNNERS[runner].coverage(files)], root);
  const path = join(root, "coverage", "coverage-summary.json");
  const summary = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
  const nothing = { covered: 0, total: 1 };
  return Object.fromEntries(
    files.map((file) => [file, summary[realpathSync(join(root, file))] ?? { lines: nothing, branches: nothing }]),
  );
}
