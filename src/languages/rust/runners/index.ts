import { homedir } from "node:os";
import { isAbsolute, join, relative } from "node:path";
import { UserError } from "../../../model/errors.ts";
import { everyLine } from "../../../model/every-line.ts";
import type { Project } from "../../../model/project.ts";
import type { Attempt, Plan, PlanOptions, Runner, Selection } from "../../../model/run.ts";
import { forwardSlashes } from "../../../model/text.ts";
import { inOneStream } from "../../../system/one-stream.ts";
import { findProgram } from "../../../system/programs.ts";
import { CargoReader } from "../formats/cargo-log.ts";
import { FRAMEWORK } from "../naming.ts";
import { planCoverage } from "./coverage.ts";
import { argumentsFor, batchesOf, isNamed, joinBatches, withoutDocTests } from "./selection.ts";

export const runners: Runner[] = [{ framework: FRAMEWORK, plan, commandLine }];

/** The log is read, so it must look the same whatever the user's settings are. */
const PLAIN = {
  CARGO_TERM_COLOR: "never",
  CARGO_TERM_QUIET: "false",
  CARGO_TERM_VERBOSE: "false",
  RUST_TEST_NOCAPTURE: undefined,
};

async function plan(project: Project, selection: Selection, options: PlanOptions): Promise<Plan> {
  const cargo = await findProgram("cargo", [join(homedir(), ".cargo", "bin")]);
  if (!cargo) throw new UserError("Cargo is not installed, or not on the PATH.", "Install it from https://rustup.rs.");
  const all = await batchesOf(project, selection);
  const batches = options.isConfined ? withoutDocTests(all) : all;
  const harness = options.verbose ? ["--show-output"] : [];
  // Cargo names each binary on one stream and its tests answer on the other.
  const commands = batches.map((batch) => {
    const args = ["test", "--no-fail-fast", ...argumentsFor(batch, harness)];
    return inOneStream({ program: cargo, args, cwd: project.root, env: PLAIN });
  });
  const { testNames = [] } = selection;
  const review = (attempt: Attempt): Attempt | undefined => {
    if (attempt.outcome === "failed") return fromRoot(project, attempt);
    return testNames.length === 0 || isNamed(attempt, testNames) ? attempt : undefined;
  };
  return {
    commands,
    results: [{ output: "both", format: everyLine(FRAMEWORK, (emit) => new CargoReader(emit, { review })) }],
    ...(options.coverage ? await planCoverage(cargo, project, batches, options) : { notes: [] }),
  };
}

/** The compiler's paths start at the top of the workspace. */
function fromRoot({ root, workspaceRoot }: Project, attempt: Attempt): Attempt {
  if (root === workspaceRoot || !attempt.problem) return attempt;
  const moved = (path: string): string =>
    isAbsolute(path) ? path : forwardSlashes(relative(root, join(workspaceRoot, path)));
  const { message, file } = attempt.problem;
  const text = message.replace(/(?<=panicked at |--> |::: ).{1,400}?\.rs(?=:\d)/g, moved);
  return { ...attempt, problem: { ...attempt.problem, message: text, file: file && moved(file) } };
}

async function commandLine(project: Project, selection: Selection & { skipsExamples?: boolean }): Promise<string[]> {
  const batches = await batchesOf(project, selection);
  const docTests = selection.skipsExamples ? undefined : batches.find(({ flags }) => flags.includes("--doc"));
  // Only a command that names no target runs doc-tests along with the rest.
  const args = docTests ? docTests.flags.filter((flag) => flag !== "--doc") : argumentsFor(joinBatches(batches));
  return ["cargo", "test", ...args];
}
