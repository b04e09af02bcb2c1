import { copyFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Project } from "../../../model/project.ts";
import { findInstalled, howToInstall, isOlderThan, readManifest, requireInstalled } from "../projects/manifest.ts";
import { defineRunner, type Job, type Launch, reporterPath, typedTargets } from "./runner.ts";

function withoutCommand(job: Job): Job {
  return { ...job, targets: job.targets.filter((word, at) => at > 0 || !/^(?:run|watch|dev)$/.test(word)) };
}

async function coverageOf(project: Project, vitestFolder: string, reportDir: string): Promise<Launch> {
  const providers: string[] = [];
  for (const name of ["v8", "istanbul"]) {
    if (await findInstalled(`@vitest/coverage-${name}`, project.root)) providers.push(name);
  }
  if (providers.length === 0) {
    const version = (await readManifest(vitestFolder))?.version;
    const advice = await howToInstall(project, "@vitest/coverage-v8", version);
    return {
      args: ["--coverage.enabled=false"],
      notes: [`Coverage was not measured: Vitest needs a provider. ${advice}`],
    };
  }
  const folder = join(reportDir, "coverage");
  const settings = ["enabled=true", "reporter=json", "reportOnFailure=true", `reportsDirectory=${folder}`];
  if (providers.length === 1) settings.push(`provider=${providers[0]}`);
  return { args: settings.map((one) => `--coverage.${one}`), coverageReport: join(folder, "coverage-final.json") };
}

/** Before version 4, Vitest has Vite read a reporter that is not in a node_modules, and Vite refuses files outside the project. */
async function placeReporter(reportDir: string): Promise<string> {
  const folder = join(reportDir, "node_modules");
  await mkdir(folder, { recursive: true });
  for (const name of ["vitest.cjs", "vitest.mjs"]) await copyFile(reporterPath(name), join(folder, name));
  return join(folder, "vitest.mjs");
}

export const vitest = defineRunner({
  framework: "vitest",
  program: "vitest",
  rules: {
    valued:
      /^(?:[crt]|config|configLoader|root|dir|mode|project|workspace|environment|pool|shard|retry|bail|exclude|reporters?|outputFile.*|testNamePattern|(?:test|hook|teardown)[-]?[Tt]imeout|(?:max|min)(?:Workers|Concurrency)|browser\.name|coverage\.(?:provider|reporter|include|exclude|reportsDirectory))$/,
    dropped:
      /^(?:[uw]|(?:no-)?(?:watch|coverage|cache)|run|ui|open|update|changed|reporters?|outputFile.*|allowOnly|passWithNoTests|coverage\.(?:enabled|provider|reporter|reportsDirectory|reportOnFailure|thresholds.*))$/,
    byName: /^(?:t|testNamePattern)$/,
  },
  noTests: /^No test files found/m,
  async launch(job, { coverage, verbose, reportDir }) {
    const { bin, folder } = await requireInstalled(job.project, "vitest");
    const measured = coverage
      ? await coverageOf(job.project, folder, reportDir)
      : { args: ["--coverage.enabled=false"] };
    const selected = [...job.files, ...job.folders];
    const args = [
      bin,
      "run",
      ...(selected.length > 0 ? selected : withoutCommand(job).targets),
      ...job.flags,
      `--reporter=${verbose ? "verbose" : "default"}`,
      `--reporter=${await placeReporter(reportDir)}`,
      "--allowOnly",
      // Early versions refuse this flag, so the reporter stops their cache.
      ...((await isOlderThan(folder, 2)) ? [] : ["--no-cache"]),
      ...(job.namePattern ? [`--testNamePattern=${job.namePattern}`] : []),
      ...measured.args,
    ];
    // Only under CI does Vitest write no new snapshots.
    return { ...measured, args, env: { CI: "true", UPDATE_SNAPSHOT: undefined, NO_COLOR: "1" } };
  },
  async typed(job) {
    return [
      "run",
      ...typedTargets(withoutCommand(job)),
      ...job.flags,
      ...(job.namePattern ? ["-t", job.namePattern] : []),
    ];
  },
});
