import { join } from "node:path";
import type { PlanOptions } from "../../../model/run.ts";
import { assetPath } from "../../../system/assets.ts";
import { dependsOn, findInstalled, readManifest } from "../projects/manifest.ts";
import { bareStep } from "../projects/script.ts";
import { type FlagRules, splitArguments } from "./arguments.ts";
import type { Job, Launch } from "./runner.ts";

const TOOL_RULES: FlagRules = {
  valued:
    /^(?:[cenxiro]|config|src|include|exclude|extension|require|reporter|reports?-dir|temp-dir(?:ectory)?|nycrc-path|lines|branches|functions|statements)$/,
  dropped: /^(?:[ros]|reporter|reports?-dir|temp-dir(?:ectory)?|(?:no-)?(?:check-coverage|clean|cache)|silent|100)$/,
};

/** For runners that measure nothing themselves: the project's c8 or nyc, else V8's own counters. */
export async function withCoverage(launch: Launch, job: Job, options: PlanOptions): Promise<Launch> {
  const { project, step, files, folders, testNames } = job;
  if (!options.coverage) return launch;
  const raw = join(options.reportDir, "raw-coverage");
  const folder = join(options.reportDir, "coverage");
  const coverageReport = join(folder, "coverage-final.json");
  const manifest = await readManifest(project.root);
  const [named = ["c8", "nyc"].find((name) => dependsOn(manifest, name)), ...words] = step.coverageTool;
  const tool = named === "c8" || named === "nyc" ? await findInstalled(named, project.root) : undefined;
  if (!tool) {
    const args = [assetPath("languages/javascript/runners/v8-coverage.cjs"), raw, project.root, coverageReport];
    if (files.length + folders.length + testNames.length === 0) args.push("--all");
    const coverageCommand = {
      program: process.execPath,
      args,
      cwd: project.root,
      env: { NODE_V8_COVERAGE: undefined },
    };
    return { ...launch, env: { ...launch.env, NODE_V8_COVERAGE: raw }, coverageReport, coverageCommand };
  }
  const toolStep = { ...bareStep(step.cwd, ""), args: words.map((text) => ({ text, glob: false })) };
  const args = [
    tool.bin,
    ...splitArguments(toolStep, TOOL_RULES).flags,
    "--reporter=json",
    `--temp-directory=${raw}`,
    ...(named === "c8" ? [`--reports-dir=${folder}`, "--100=false"] : [`--report-dir=${folder}`, "--cache=false"]),
    "--check-coverage=false",
    process.execPath,
    ...launch.args,
  ];
  return { ...launch, args, coverageReport };
}
