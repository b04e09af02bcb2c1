import { writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Command } from "../../model/project.ts";
import type { Need, Toolchain } from "../../model/toolchain.ts";
import { installAdvice } from "../../system/installers.ts";
import { findProgram } from "../../system/programs.ts";

const PACKAGES = { brew: "rust", "apt-get": "cargo", dnf: "cargo", winget: "Rustlang.Rustup" };

export const toolchain: Toolchain = {
  variables: [
    ...["CARGO_HOME", "CARGO_TARGET_DIR", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "RUSTFLAGS"],
    ...["LLVM_COV", "LLVM_PROFDATA"],
  ],
  async needs({ root: cwd }, plan, scratch) {
    const beside = [join(homedir(), ".cargo", "bin")];
    const tool = async (name: string, ...args: string[]): Promise<Command> => ({
      program: (await findProgram(name, beside)) ?? name,
      args,
      cwd,
    });
    const source = join(scratch, "empty.rs");
    await writeFile(source, "");
    const build = (...flags: string[]): Promise<Command> =>
      tool("rustc", "--test", source, "--out-dir", scratch, ...flags);
    const wayOut = await installAdvice(PACKAGES, "Install it from https://rustup.rs.");
    const linker = await installAdvice({ "apt-get": "build-essential", dnf: "gcc" }, "Install a C compiler.");
    const [subcommand = ""] = plan?.coverageCommand?.args ?? [];
    const coverage: Need = ["tarpaulin", "llvm-cov"].includes(subcommand)
      ? {
          name: `cargo-${subcommand}`,
          trials: [await tool("cargo", subcommand, "--version")],
          wayOut: `Run \`cargo install --force cargo-${subcommand}\`.`,
        }
      : {
          name: "rustc and LLVM's tools",
          trials: [await build("-Cinstrument-coverage")],
          wayOut: "Run `cargo install cargo-tarpaulin`.",
        };
    return [
      { name: "Cargo", trials: [await tool("cargo", "--version")], wayOut },
      { name: "rustc", trials: [await tool("rustc", "--version")], wayOut },
      { name: "The linker", trials: [await build()], wayOut: linker },
      { ...coverage, forCoverage: true },
    ];
  },
};
