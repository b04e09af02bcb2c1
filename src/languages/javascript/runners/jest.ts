import { join, sep } from "node:path";
import { escapeRegex } from "../../../model/text.ts";
import { dependsOn, readManifest, requireInstalled } from "../projects/manifest.ts";
import { defineRunner, type Job, reporterPath, typedTargets } from "./runner.ts";

/** Programs such as react-scripts start Jest for their `test` command. */
function withoutCommand(job: Job): Job {
  return job.step.program === "jest" ? job : { ...job, targets: job.targets.filter((word) => word !== "test") };
}

async function programOf({ step, project }: Job): Promise<string[]> {
  if (step.program !== "jest") {
    return [(await requireInstalled(project, step.program === "craco" ? "@craco/craco" : step.program)).bin, "test"];
  }
  const manifest = await readManifest(project.root);
  const fronted = !step.framework && dependsOn(manifest, "react-scripts") && !dependsOn(manifest, "jest");
  return [(await requireInstalled(project, fronted ? "react-scripts" : "jest")).bin, ...(fronted ? ["test"] : [])];
}

function targetsOf({ files, folders, targets }: Job): string[] {
  if (folders.length === 0) return files.length > 0 ? ["--runTestsByPath", ...files] : targets;
  return [...files.map((file) => `${escapeRegex(file)}$`), ...folders.map((folder) => escapeRegex(folder + sep))];
}

export const jest = defineRunner({
  framework: "jest",
  program: "jest",
  rules: {
    valued:
      /^(?:[ctw]|config|env|rootDir|maxWorkers|max-workers|maxConcurrency|shard|seed|preset|filter|resolver|runner|globals|global(?:Setup|Teardown)|test(?:Environment(?:Options)?|NamePattern|Timeout|Runner|Sequencer|ResultsProcessor)|coverage(?:Directory|Provider|Threshold)|collectCoverageFrom|outputFile|cacheDirectory|changedSince|transform|moduleNameMapper|workerIdleMemoryLimit)$/,
    lists:
      /^(?:projects|(?:select|ignore)Projects|roots|reporters|coverage(?:Reporters|PathIgnorePatterns)|test(?:Match|Regex|PathPatterns?|PathIgnorePatterns)|setupFiles(?:AfterEnv)?|module(?:Paths|Directories|FileExtensions|PathIgnorePatterns)|transformIgnorePatterns)$/,
    dropped:
      /^(?:[uo]|watch|watchAll|watch-all|updateSnapshot|update-snapshot|onlyChanged|(?:no-)?(?:ci|coverage)|collectCoverage|collect-coverage|coverage(?:Directory|Reporters|Threshold)|reporters|json|outputFile|testResultsProcessor|passWithNoTests|colors?)$/,
    byName: /^(?:t|testNamePattern)$/,
  },
  noTests: /^No tests found/m,
  async launch(job, { coverage, verbose, reportDir }) {
    const folder = join(reportDir, "coverage");
    const measured = [
      "--coverage",
      `--coverageDirectory=${folder}`,
      "--coverageReporters=json",
      "--coverageThreshold={}",
    ];
    const args = [
      ...(await programOf(job)),
      ...job.flags,
      "--reporters=default",
      `--reporters=${reporterPath("jest.cjs")}`,
      ...(coverage ? measured : ["--coverage=false"]),
      ...(verbose ? ["--verbose"] : []),
      ...(job.namePattern ? [`--testNamePattern=${job.namePattern}`] : []),
      "--watchAll=false",
      // Writes no snapshot. As the last flag, it also keeps a list before it from taking the targets.
      "--ci",
      ...targetsOf(withoutCommand(job)),
    ];
    return { args, coverageReport: coverage ? join(folder, "coverage-final.json") : undefined };
  },
  async typed(job) {
    return [
      ...(job.step.program === "jest" ? [] : ["test", "--watchAll=false"]),
      ...(job.files.length > 0 && job.folders.length === 0 ? ["--runTestsByPath"] : []),
      ...typedTargets(withoutCommand(job)),
      ...job.flags,
      ...(job.namePattern ? ["-t", job.namePattern] : []),
    ];
  },
});
