import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { glob } from "tinyglobby";
import { NoTestsError, UserError } from "../../../model/errors.ts";
import { escapeRegex } from "../../../model/text.ts";
import { isInside, statOrNothing } from "../../../system/files.ts";
import { importedFramework, otherRunner, unknownCommand } from "../projects/detect.ts";
import { requireInstalled } from "../projects/manifest.ts";
import { declaresTests, pathIn, scriptFiles as scriptsIn, testFiles } from "../projects/test-files.ts";
import { withCoverage } from "./coverage.ts";
import { defineRunner, type Job, reporterPath, typedTargets } from "./runner.ts";
import { typeScriptFlags } from "./typescript.ts";

/** From version 21, Node.js takes globs and no folders, and matches a test's name together with its suites'. */
const IS_RECENT = Number.parseInt(process.versions.node, 10) > 20;
const LOADS_TYPESCRIPT = /--(?:import|require|(?:experimental-)?loader)|(?:^| )-r |-types\b/;

/** The script's targets as files, so that they mean the same on every version of Node.js. */
async function scriptFiles({ targets, step, project }: Job): Promise<string[]> {
  const lists = targets.map(async (target) => {
    const path = resolve(step.cwd, target);
    const facts = await statOrNothing(path);
    if (facts) return facts.isDirectory() ? testFiles(project.root, path) : [path];
    const found = await glob(target, { cwd: step.cwd, absolute: true, ignore: ["**/node_modules/**"] });
    // A file that the script names and that is missing must fail the run.
    return /[*?{[]/.test(target) ? found.sort() : [path];
  });
  return (await Promise.all(lists)).flat();
}

/** Undefined where a bare `node --test` in the script leaves the search to Node.js. */
async function filesToRun(job: Job): Promise<string[] | undefined> {
  const { project, step, files, folders, targets } = job;
  if (files.length + folders.length === 0) {
    if (targets.length > 0) return scriptFiles(job);
    return step.framework && step.program === "node" ? undefined : testFiles(project.root, step.cwd);
  }
  const named = folders.length > 0 ? await scriptFiles(job) : [];
  const inFolders = folders.map((folder) => {
    const inside = named.filter((file) => isInside(file, folder));
    return inside.length > 0 ? inside : testFiles(project.root, folder);
  });
  return [...files, ...(await Promise.all(inFolders)).flat()];
}

/** Another runner's tests would load under `node --test`, and some would seem to pass. */
async function refuseOtherRunners({ project, step, files: named, folders }: Job, files: string[]): Promise<void> {
  if (step.framework) return;
  const imported = await Promise.all(files.map(importedFramework));
  if (named.length > 0 && imported.every((framework) => framework === "node-test")) return;
  const other = await otherRunner(project.root);
  if (other) {
    throw new UserError(
      `The tests in ${project.root} use ${other}, which testloop does not start.`,
      "Run them yourself with a TAP reporter and give the output to parse_results, or name a file that uses node:test.",
    );
  }
  const unknown = files.length + folders.length === 0 && (await unknownCommand(project.root));
  // A package.json with no code beside it only holds another project's chores.
  if (unknown && (await scriptsIn(project.root)).some((file) => !/\.config\.\w+$/.test(file))) {
    throw new UserError(
      `The test script of ${project.root} runs \`${unknown}\`, which testloop does not know.`,
      "In testloop.config.json, give it as that project's `command`, or `exclude` the project.",
    );
  }
  if (imported.includes("node-test") || !(await Promise.all(files.map(declaresTests))).includes(true)) return;
  throw new UserError(
    `The tests in ${project.root} do not import node:test, and the project names no other runner.`,
    "Install Jest, Vitest or Mocha there, or give `framework`.",
  );
}

function nameFlags({ namePattern, testNames }: Job): string[] {
  if (!namePattern) return [];
  const titles = IS_RECENT ? [] : testNames.flatMap((name) => name.split(/ [>›] /).slice(-1));
  return [namePattern, ...titles.map((title) => `^${escapeRegex(title)}$`)].map((one) => `--test-name-pattern=${one}`);
}

async function loaderFlags({ step, flags, project }: Job, files: string[], required: boolean): Promise<string[]> {
  const isArranged = step.program === "tsx" || LOADS_TYPESCRIPT.test([...flags, step.env.NODE_OPTIONS].join(" "));
  return isArranged ? [] : typeScriptFlags(project, files, required);
}

export const nodeTest = defineRunner({
  framework: "node-test",
  program: "node",
  rules: {
    valued:
      /^(?:[rC]|require|import|(?:experimental-)?loader|conditions|env-file(?:-if-exists)?|disable-warning|tsconfig|(?:experimental-)?test-(?:reporter(?:-destination)?|(?:name|skip)-pattern|concurrency|timeout|shard|isolation|global-setup|coverage-\w+))$/,
    dropped:
      /^(?:test|watch|test-reporter(?:-destination)?|test-update-snapshots|experimental-test-coverage|test-coverage-\w+)$/,
    byName: /^test-name-pattern$/,
  },
  async launch(job, options) {
    const files = await filesToRun(job);
    await refuseOtherRunners(job, files ?? []);
    if (files?.length === 0)
      throw new NoTestsError(`No test files were found in ${job.folders[0] ?? job.project.root}.`);
    const literal = (path: string): string => (IS_RECENT ? path.replace(/[[*?({]/g, "[$&]") : path);
    const args = [
      ...(job.step.program === "tsx" ? [(await requireInstalled(job.project, "tsx")).bin] : []),
      ...(await loaderFlags(job, files ?? [], true)),
      ...job.flags,
      `--require=${reporterPath("node-test-exit.cjs")}`,
      "--test",
      "--test-reporter=spec",
      "--test-reporter-destination=stdout",
      `--test-reporter=${pathToFileURL(reporterPath("node-test.cjs"))}`,
      "--test-reporter-destination=stderr",
      ...nameFlags(job),
      ...(files ?? []).map((file) => literal(pathIn(job.step.cwd, file).replace(/^-/, "./-"))),
    ];
    return withCoverage({ args }, job, options);
  },
  async typed(job) {
    const files = job.folders.length > 0 ? ((await filesToRun(job)) ?? []) : job.files;
    const loader = await loaderFlags(job, files, false);
    return [...loader, ...job.flags, "--test", ...nameFlags(job), ...typedTargets({ ...job, files, folders: [] })];
  },
});
