import { join } from "node:path";
import { escapeRegex, forwardSlashes } from "../../../model/text.ts";
import { findInstalled, isOlderThan, requireInstalled } from "../projects/manifest.ts";
import { defineRunner, type Job, reporterPath, typedTargets } from "./runner.ts";

function withoutCommand(job: Job): Job {
  return { ...job, targets: job.targets.filter((word, at) => at > 0 || word !== "test") };
}

/** Playwright takes each target as a regex. */
function targetsOf({ files, folders, targets }: Job): string[] {
  const pattern = (path: string): string => `^${escapeRegex(forwardSlashes(path))}`;
  const selected = [...files.map((file) => `${pattern(file)}$`), ...folders.map((folder) => `${pattern(folder)}\\/`)];
  return selected.length > 0 ? selected : targets;
}

/** Playwright matches a test's tags too, after its title. */
function grepOf({ namePattern }: Job): string[] {
  return namePattern ? [`--grep=${namePattern.slice(0, -1)}(?: @\\S+)*$`] : [];
}

export const playwright = defineRunner({
  framework: "playwright",
  program: "playwright",
  rules: {
    valued:
      /^(?:[cgju]|config|browser|grep(?:-invert)?|(?:global-)?timeout|max-failures|output|repeat-each|reporter|retries|shard|trace|tsconfig|workers|update-snapshots)$/,
    lists: /^project$/,
    dropped: /^(?:u|ui.*|debug|headed|list|reporter|output|update-.*|last-failed|only-changed|pass-with-no-tests)$/,
    byName: /^(?:g|grep)$/,
  },
  noTests: /No tests found/,
  async launch(job, { coverage, reportDir }) {
    const { root } = job.project;
    const bare = (await findInstalled("@playwright/test", root)) ?? (await findInstalled("playwright", root));
    const { bin, folder } = bare ?? (await requireInstalled(job.project, "@playwright/test"));
    const args = [
      bin,
      "test",
      ...targetsOf(withoutCommand(job)),
      ...job.flags,
      ...grepOf(job),
      `--reporter=list,${reporterPath("playwright.cjs")}`,
      // Playwright empties its output folder first, and the project's may hold traces that someone wants.
      `--output=${join(reportDir, "test-results")}`,
      // Before 1.50 this flag takes no value, so the reporter says the same.
      ...((await isOlderThan(folder, 1, 50)) ? [] : ["--update-snapshots=none"]),
    ];
    return { args, notes: coverage ? ["Coverage is not measured under Playwright."] : [] };
  },
  typed: async (job) => ["test", ...typedTargets(withoutCommand(job)), ...job.flags, ...grepOf(job)],
});
