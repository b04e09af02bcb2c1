import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { UserError } from "../../../model/errors.ts";
import { everyLine } from "../../../model/every-line.ts";
import type { Project } from "../../../model/project.ts";
import type { Plan, PlanOptions, Runner, Selection } from "../../../model/run.ts";
import { forwardSlashes } from "../../../model/text.ts";
import { findProgram } from "../../../system/programs.ts";
import { JsonReader } from "../formats/json.ts";
import type { Knowledge } from "../formats/session.ts";
import { FRAMEWORK } from "../naming.ts";
import { inModule, modulePath, workspaceOf } from "../projects/modules.ts";
import { batchesOf, filterOf, goName, packageAt } from "./selection.ts";
import { transcript } from "./transcript.ts";

export const runners: Runner[] = [{ framework: FRAMEWORK, plan, commandLine }];

async function plan(project: Project, selection: Selection, options: PlanOptions): Promise<Plan> {
  if (!(await findProgram("go"))) {
    throw new UserError("Go is not installed, or not on the PATH.", "Install it from https://go.dev/dl.");
  }
  const env = (await isLeftOut(project)) ? { GOWORK: "off" } : undefined;
  const commands = (await batchesOf(project, selection)).map((batch, index) => {
    const cover = options.coverage ? [`-coverprofile=${join(options.reportDir, `cover-${index}.out`)}`] : [];
    const args = ["test", "-json", "-count=1", ...cover, ...filterOf(batch), ...batch.packages];
    return { program: "go", args, cwd: project.root, env };
  });
  const known = await knowledgeOf(project, selection);
  return {
    commands,
    results: [{ output: "both", format: everyLine(FRAMEWORK, (emit) => new JsonReader(emit, known)) }],
    shown: transcript(options.verbose),
    noTests: /matched no packages|no packages to test/,
    coverageReport: options.coverage ? { path: options.reportDir, globs: ["cover-*.out"] } : undefined,
    notes: [],
  };
}

/** Go refuses to work in a module under a go.work that does not list it. */
async function isLeftOut({ root }: Project): Promise<boolean> {
  return !process.env.GOWORK && (await workspaceOf(root))?.isMember === false;
}

async function knowledgeOf({ root }: Project, { testNames }: Selection): Promise<Knowledge> {
  const module = await modulePath(root);
  const asked = testNames?.map(goName) ?? [];
  return {
    pathOf(importPath, file) {
      const path = join(inModule(root, module, importPath) ?? root, file);
      return existsSync(path) ? forwardSlashes(relative(root, path)) : file;
    },
    wasAskedFor: (name) => asked.length === 0 || asked.some((wanted) => `${name}/`.startsWith(`${wanted}/`)),
  };
}

/** A file stands for its package here, so that the line also runs the tests that are yet to be written. */
async function commandLine(project: Project, { paths, testNames }: Selection): Promise<string[]> {
  const packages = (paths.length > 0 ? paths : [project.root]).map((path) =>
    path.endsWith(".go") ? packageAt(project, dirname(path)) : `${packageAt(project, path)}/...`,
  );
  const filter = filterOf({ packages, names: testNames?.length ? testNames.map(goName) : undefined });
  return [...((await isLeftOut(project)) ? ["env", "GOWORK=off"] : []), "go", "test", ...filter, ...new Set(packages)];
}
