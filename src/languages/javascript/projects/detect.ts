import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Project } from "../../../model/project.ts";
import { shellLine } from "../../../model/text.ts";
import { readTextOrNothing } from "../../../system/files.ts";
import { dependsOn, readManifest } from "./manifest.ts";
import { testSteps } from "./script.ts";
import { importsOf, testFiles } from "./test-files.ts";

const CONFIG_FILES: readonly [string, RegExp][] = [
  ["vitest", /^vitest\.(?:config|workspace)\./],
  ["jest", /^jest\.config\./],
  ["mocha", /^\.mocharc\./],
];
const IMPORTED = new Map([
  ["vitest", "vitest"],
  ["@jest/globals", "jest"],
  ["mocha", "mocha"],
  ["node:test", "node-test"],
  ["@playwright/test", "playwright"],
  ["playwright/test", "playwright"],
]);
const DEPENDED_ON = { vitest: "vitest", jest: "jest", "react-scripts": "jest", mocha: "mocha" };
const OTHER_RUNNERS = [
  "ava",
  "tap",
  "tape",
  "karma",
  "jasmine",
  "uvu",
  "qunit",
  "lab",
  "borp",
  "wtr",
  "web-test-runner",
];
const OTHER_FRONTS = ["bun", "deno", "ng", "ember", "hardhat"];
/** Linters, chores, and programs that only start other scripts or other packages' tests. */
const RUNS_NO_TESTS =
  /^(?:echo|exit|true|:|rm|rimraf|mkdir|cp|tsc|vue-tsc|tsd|eslint|oxlint|stylelint|biome|prettier|standard|xo|publint|attw|knip|npm|pnpm|yarn|nx|turbo|lerna)$/;
/** Other languages' projects are found by their own manifests. */
const OF_OTHER_LANGUAGES = /^(?:go|cargo|pytest|python3?|uv|poetry|mvnw?|gradlew?)$/;
/** Enough test files to tell a project's runner by. */
export const SAMPLE = 20;

/** The runners that a package's test script starts, else the one that it has settings for. */
export async function declaredFrameworks(root: string): Promise<string[]> {
  const started = (await testSteps(root)).flatMap((step) => step.framework ?? []);
  // An end-to-end suite runs unasked only where it is all that the script starts.
  const units = started.filter((framework) => framework !== "playwright");
  if (started.length > 0) return [...new Set(units.length > 0 ? units : started)];
  const manifest = await readManifest(root);
  const names: string[] = await readdir(root).catch(() => []);
  const [configured] = CONFIG_FILES.find(([, pattern]) => names.some((name) => pattern.test(name))) ?? [];
  const framework = configured ?? (manifest?.jest ? "jest" : manifest?.mocha ? "mocha" : undefined);
  if (framework) return [framework];
  // An Nx project has no script, and may keep Vitest's settings among Vite's.
  const vite = names.includes("project.json") && names.find((name) => name.startsWith("vite.config."));
  return vite && /\btest\s?:/.test((await readTextOrNothing(join(root, vite))) ?? "") ? ["vitest"] : [];
}

export async function importedFramework(file: string): Promise<string | undefined> {
  return (await importsOf(file)).map((name) => IMPORTED.get(name)).find(Boolean);
}

/** For a package that declares no runner: by its tests' imports, then its dependencies, then its workspace's. */
export async function guessFramework(root: string, workspaceRoot: string): Promise<string> {
  if (await otherRunner(root)) return "node-test";
  const imported = await Promise.all((await testFiles(root)).slice(0, SAMPLE).map(importedFramework));
  const manifests = await Promise.all([root, workspaceRoot].map(readManifest));
  const depended = manifests.flatMap((manifest) =>
    Object.entries(DEPENDED_ON).flatMap(([name, framework]) => (dependsOn(manifest, name) ? [framework] : [])),
  );
  return imported.find((name) => name && name !== "playwright") ?? depended[0] ?? imported.find(Boolean) ?? "node-test";
}

/** The name of a runner that the package uses and that we do not start. */
export async function otherRunner(root: string): Promise<string | undefined> {
  const steps = await testSteps(root);
  if (steps.some((step) => step.framework)) return undefined;
  for (const { program, args } of steps) {
    const words = [program, ...args.map(({ text }) => text)];
    const named = OTHER_RUNNERS.find((name) => words.includes(name));
    if (named) return named;
    if (OTHER_FRONTS.includes(program) && words[1] === "test") return `${program} test`;
  }
  const manifest = await readManifest(root);
  if (Object.keys(DEPENDED_ON).some((name) => dependsOn(manifest, name))) return undefined;
  return OTHER_RUNNERS.find((name) => dependsOn(manifest, name));
}

/** The test script's command where it may run tests, by a program that we know nothing of. */
export async function unknownCommand(root: string): Promise<string | undefined> {
  const steps = await testSteps(root);
  if (steps.some((step) => step.framework)) return undefined;
  const [step] = steps.filter(
    ({ program, builds }) => !builds && !RUNS_NO_TESTS.test(program) && !OF_OTHER_LANGUAGES.test(program),
  );
  return step && shellLine([step.program, ...step.args.map(({ text }) => text)]);
}

export async function isBare({ root, framework }: Project): Promise<boolean> {
  if (framework !== "node-test" || (await testFiles(root)).length > 0) return false;
  // A manifest that cannot be read is worth an error.
  const isSilent = async (): Promise<boolean> =>
    (await declaredFrameworks(root)).length === 0 && !(await unknownCommand(root)) && !(await otherRunner(root));
  return isSilent().catch(() => false);
}

/** Whether the runner's own settings list the workspace's members, so that one run at the top covers them. */
export async function runsItsMembers(root: string): Promise<boolean> {
  const names = (await readdir(root)).filter((name) => /^(?:jest|vitest|vite)\.(?:config|workspace)\./.test(name));
  const texts = await Promise.all(names.map((name) => readTextOrNothing(join(root, name))));
  texts.push(JSON.stringify((await readManifest(root))?.jest));
  const lists = (text = ""): boolean => /\b(?:projects|workspace)["']?\s?:/.test(text);
  return names.some((name) => name.includes(".workspace.")) || texts.some(lists);
}
