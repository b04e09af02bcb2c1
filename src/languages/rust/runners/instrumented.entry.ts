// Measures coverage with rustc's own instrumentation: builds, runs, merges the raw profiles, and writes LCOV.
import { closeSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "../../../model/project.ts";
import { escapeRegex } from "../../../model/text.ts";
import { captureCommand, runCommand } from "../../../system/process.ts";

export interface Instrumented {
  cargo: string;
  cov: string;
  profdata: string;
  /** Cargo's arguments that select the tests. */
  selected: string[];
  /** Without one, the build goes below Cargo's target folder. */
  build?: string;
  report: string;
}

const FLAG = "-Cinstrument-coverage";
/** Cargo passes over the flags of `build` once a `target` table has some, such as those that choose a linker. */
const TABLES = ["build", "target.'cfg(all())'"];
const EXECUTABLE = /"executable":("(?:[^"\\]|\\.)*")/g;
/** The process that started this one holds the time limit. */
const LIMITS = { signal: new AbortController().signal, deadline: Number.POSITIVE_INFINITY };
const NOT_MEASURED = String.raw`[\\/](\.cargo|\.rustup|rustc|rust-coverage(-[0-9a-f]+)?)[\\/]`;
/** The folders that cargo-llvm-cov leaves out too. */
const APART = String.raw`([\\/].*)?[\\/](tests|examples|benches)[\\/]`;

async function main(job: Instrumented): Promise<void> {
  const raw = join(dirname(job.report), "profiles");
  mkdirSync(raw);
  try {
    const objects = await runTests(job, raw);
    const profiles = readdirSync(raw).map((name) => join(raw, name));
    if (objects.length === 0 || profiles.length === 0) return;
    const [list, merged] = [join(raw, "list"), join(raw, "merged.profdata")];
    writeFileSync(list, profiles.join("\n"));
    const merge = command(job.profdata, ["merge", "-sparse", "-f", list, "-o", merged]);
    if ((await runCommand(merge, LIMITS, (text) => process.stderr.write(text))).code !== 0) return;
    await exportLcov(job, [`-instr-profile=${merged}`, ...objects.flatMap((object) => ["-object", object])]);
  } finally {
    rmSync(raw, { recursive: true, force: true });
  }
}

function command(program: string, args: string[], env?: Command["env"]): Command {
  return { program, args, env, cwd: process.cwd() };
}

/** Returns the programs that were built, whose coverage maps the report needs. */
async function runTests({ cargo, selected, build }: Instrumented, raw: string): Promise<string[]> {
  const { RUSTFLAGS } = process.env;
  const env = {
    CARGO_TARGET_DIR: build ?? join(process.env.CARGO_TARGET_DIR ?? "target", "rust-coverage"),
    LLVM_PROFILE_FILE: join(raw, "%m.profraw"),
    RUSTFLAGS: RUSTFLAGS === undefined ? undefined : `${RUSTFLAGS} ${FLAG}`,
  };
  const targets = selected.some((word) => /^--(?:lib|bin|test|example|bench)/.test(word))
    ? selected
    : ["--tests", ...selected];
  for (const table of TABLES) {
    // The variable would replace the project's own flags, where a setting adds to them.
    const test = (...args: string[]): Command =>
      command(cargo, ["test", "--config", `${table}.rustflags=["${FLAG}"]`, ...args, ...targets], env);
    const built = await captureCommand(test("--no-run", "--message-format=json"), LIMITS);
    if (built.code !== 0) {
      process.stderr.write(built.stderr);
      break;
    }
    const objects = [...built.stdout.matchAll(EXECUTABLE)].map(([, path = ""]): string => JSON.parse(path));
    if (!objects[0] || !readFileSync(objects[0]).includes("LLVM_PROFILE_FILE")) continue;
    await runCommand(test("--no-fail-fast"), LIMITS, () => {});
    return objects;
  }
  return [];
}

async function exportLcov({ cov, report }: Instrumented, inputs: string[]): Promise<void> {
  const file = openSync(report, "w");
  const ignored = `${NOT_MEASURED}|^${escapeRegex(process.cwd())}${APART}`;
  const args = ["export", "-format=lcov", `-ignore-filename-regex=${ignored}`, ...inputs];
  const exit = await runCommand(command(cov, args), LIMITS, (text, stream) => {
    writeSync(stream === "stdout" ? file : process.stderr.fd, text);
  });
  closeSync(file);
  if (exit.code !== 0) rmSync(report);
}

void main(JSON.parse(process.argv[2] ?? ""));
