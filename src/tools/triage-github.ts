import { appendFile } from "node:fs/promises";
import { join, relative } from "node:path";
import type { Triaged } from "../investigate/triaged.ts";
import type { Context } from "../model/context.ts";
import { messageOf } from "../model/errors.ts";
import { fullName } from "../model/run.ts";
import { forwardSlashes } from "../model/text.ts";
import { type Annotation, annotationLines } from "../render/annotations.ts";
import { triageResult } from "./triage-run-result.ts";

const LEVELS = {
  regression: "error",
  unknown: "error",
  pre_existing: "warning",
  flaky: "notice",
  infra: "notice",
} as const;

/** Under GitHub Actions, adds the report to the job's summary and marks each failure in the code. */
export async function tellGitHub(triaged: Triaged, { cwd, announce }: Context): Promise<void> {
  const { GITHUB_ACTIONS: isThere, GITHUB_STEP_SUMMARY: summary, GITHUB_WORKSPACE: top = cwd } = process.env;
  if (isThere !== "true") return;
  const { report, failures } = triageResult(triaged, "markdown", true);
  const annotations = failures.map(
    ({ test_name: name, suite, file, line, classification, evidence }): Annotation => ({
      level: LEVELS[classification],
      title: `${classification.replace("_", "-")}: ${fullName({ suite, name })}`,
      message: evidence.join("\n"),
      file: file && forwardSlashes(relative(top, join(triaged.folder, file))),
      line,
    }),
  );
  const lines = annotationLines(annotations);
  if (summary) {
    await appendFile(summary, `${report}\n`).catch((error: unknown) => {
      lines.push(`The job's summary was not written: ${messageOf(error)}.`);
    });
  }
  for (const line of lines) announce?.(line);
}
