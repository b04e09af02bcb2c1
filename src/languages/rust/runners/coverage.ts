import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Command, Project } from "../../../model/project.ts";
import type { Plan, PlanOptions } from "../../../model/run.ts";
import { assetPath } from "../../../system/assets.ts";
import { cacheEntry } from "../../../system/cache.ts";
import { exists, readTextOrNothing } from "../../../system/files.ts";
import { captureCommand } from "../../../system/process.ts";
import { findProgram } from "../../../system/programs.ts";
import type { Instrumented } from "./instrumented.entry.ts";
import { argumentsFor, type Batch, joinBatches } from "./selection.ts";

type Measuring = Pick<Plan, "coverageCommand" | "coverageReport" | "notes">;

const ASKING_MS = 20_000;
/** Its own limit, of a minute, gives way to the run's. */
const TARPAULIN_FLAGS = ["--skip-clean", "--no-fail-fast", "--timeout=86400"];
const TO_INSTALL =
  "No coverage was measured: it needs LLVM tools that match rustc. Run `rustup component add llvm-tools`, or `cargo install cargo-tarpaulin`.";

/**
 * Coverage comes from a second run, so that the results are always those of plain `cargo test`, doc-tests included.
 * Its build and its raw profiles stay out of the project.
 */
export async function planCoverage(
  cargo: string,
  project: Project,
  batches: readonly Batch[],
  { reportDir, isConfined }: PlanOptions,
): Promise<Measuring> {
  const report = join(reportDir, "lcov.info");
  const selected = argumentsFor(joinBatches(batches));
  // A copy already has a target folder that outlives it, and may write no other.
  const home = isConfined ? undefined : await cacheEntry("rust-coverage", [project.workspaceRoot]);
  const build = (tool: string): string | undefined => home && join(home, tool);
  const beside = [dirname(cargo), join(homedir(), ".cargo", "bin")];
  const measuredBy = (program: string, args: string[], env?: Command["env"]): Measuring => ({
    coverageCommand: { program, args, cwd: project.root, env },
    coverageReport: report,
    notes: [],
  });
  if (await findProgram("cargo-tarpaulin", beside)) {
    const output = [
      "--out",
      "Lcov",
      "--output-dir",
      reportDir,
      ...(home ? [`--target-dir=${build("tarpaulin")}`] : []),
    ];
    const scope = selected.map((word) => word.replace(/^--package=/, "--packages=").replace("--test=*", "--tests"));
    const settings = (await tarpaulinUploads(project)) ? ["--ignore-config"] : [];
    return measuredBy(cargo, ["tarpaulin", ...output, ...TARPAULIN_FLAGS, ...settings, ...scope]);
  }
  const tools = await llvmTools(project, beside);
  if (!tools) return { notes: [TO_INSTALL] };
  if (await findProgram("cargo-llvm-cov", beside)) {
    return measuredBy(cargo, ["llvm-cov", "--ignore-run-fail", "--lcov", "--output-path", report, ...selected], {
      LLVM_COV: tools.cov,
      LLVM_PROFDATA: tools.profdata,
      CARGO_LLVM_COV_TARGET_DIR: build("llvm-cov"),
      CARGO_LLVM_COV_SETUP: "no",
    });
  }
  const job: Instrumented = { ...tools, cargo, selected, report, build: build("rustc") };
  return measuredBy(process.execPath, [assetPath("languages/rust/runners/instrumented.cjs"), JSON.stringify(job)]);
}

/** Whether the project's settings would send the report to a service. */
async function tarpaulinUploads({ root }: Project): Promise<boolean> {
  const texts = await Promise.all(
    ["tarpaulin.toml", ".tarpaulin.toml"].map((name) => readTextOrNothing(join(root, name))),
  );
  return texts.some((text = "") => /^[ \t]*coveralls\b/m.test(text));
}

/** The raw profile's format changes with LLVM's major version, so only tools of rustc's own will do. */
async function llvmTools({ root }: Project, beside: string[]): Promise<{ cov: string; profdata: string } | undefined> {
  const { LLVM_COV, LLVM_PROFDATA } = process.env;
  if (LLVM_COV && LLVM_PROFDATA) return { cov: LLVM_COV, profdata: LLVM_PROFDATA };
  const ask = async (program: string, ...args: string[]): Promise<string> => {
    const limits = { signal: new AbortController().signal, deadline: Date.now() + ASKING_MS };
    return (await captureCommand({ program, args, cwd: root }, limits)).stdout.trim();
  };
  const majorIn = (text: string): string | undefined => /LLVM version:? (\d+)/.exec(text)?.[1];
  const rustc = (await findProgram("rustc", beside)) ?? "rustc";
  const major = majorIn(await ask(rustc, "-vV"));
  const component = join(dirname(await ask(rustc, "--print", "target-libdir")), "bin");
  const own = join(component, process.platform === "win32" ? "llvm-cov.exe" : "llvm-cov");
  for (const cov of [own, await findProgram(`llvm-cov-${major}`), await findProgram("llvm-cov")]) {
    const profdata = cov?.replace(/llvm-cov(?=[^\\/]*$)/, "llvm-profdata");
    if (!cov || !profdata || !(await exists(profdata))) continue;
    if (major && majorIn(await ask(cov, "--version")) === major) return { cov, profdata };
  }
  return undefined;
}
