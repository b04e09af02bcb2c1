import { realpath } from "node:fs/promises";
import { requireInstalled } from "../projects/manifest.ts";
import { testFiles } from "../projects/test-files.ts";
import { withCoverage } from "./coverage.ts";
import { defineRunner, reporterPath, typedTargets } from "./runner.ts";
import { typeScriptFlags } from "./typescript.ts";

export const mocha = defineRunner({
  framework: "mocha",
  program: "mocha",
  rules: {
    valued:
      /^(?:[fgjnORrstu]|config|package|opts|extension|file|globals?|ignore|exclude|node-option|reporter|reporter-options?|require|spec|watch-(?:files|ignore)|retries|jobs|f?grep|ui|slow|timeouts?|import|loader|experimental-loader|project)$/,
    dropped: /^(?:[wORc]|watch|reporter|reporter-options?|dry-run|colors?|pass-on-failing-test-suite)$/,
    byName: /^(?:[fgi]|f?grep|invert)$/,
  },
  noTests: /Error: No test files found/,
  async launch(job, options) {
    const { project, step, files, folders } = job;
    const installed = await requireInstalled(project, "mocha");
    const { bin } = step.program === "ts-mocha" ? await requireInstalled(project, "ts-mocha") : installed;
    const spareFiles = (await Promise.all(folders.map((folder) => testFiles(project.root, folder)))).flat();
    // A project that starts Mocha itself has its own way to load TypeScript.
    const loader = step.framework ? [] : await typeScriptFlags(project, files, false);
    const args = [
      ...loader,
      bin,
      ...job.targets,
      ...files,
      ...job.flags,
      `--reporter=${reporterPath("mocha.cjs")}`,
      "--no-watch",
      ...(files.length + folders.length > 0 ? ["--no-parallel"] : []),
      ...(job.namePattern ? [`--grep=${job.namePattern}`, "--no-invert"] : []),
    ];
    return withCoverage({ args, settings: { mocha: await realpath(installed.folder), spareFiles } }, job, options);
  },
  async typed(job) {
    const nested = job.folders.length > 0 ? ["--recursive"] : [];
    return [...typedTargets(job), ...nested, ...job.flags, ...(job.namePattern ? ["--grep", job.namePattern] : [])];
  },
});
