import { dirname } from "node:path";
import type { Command } from "../../../model/project.ts";
import type { Workshop } from "../../../model/repair.ts";
import { fullName, type TestId, testIdOf } from "../../../model/run.ts";
import { type Examination, type Examine, examineEach, type Program, type Unit } from "../../../system/lab/toolkit.ts";

/** As `cargo metadata` gives them. */
export interface Package {
  name: string;
  version: string;
  manifest_path: string;
  targets: Target[];
  dependencies: { name: string }[];
  features: Record<string, string[]>;
}

export interface Target {
  name: string;
  kind: string[];
  src_path: string;
  test: boolean;
  "required-features"?: string[];
}

/** An unoptimised function has room on the stack for every alternative in it. */
const STACK_BYTES = 64 * 2 ** 20;

/** The test binary of one target. */
export class TargetTests implements Program {
  readonly owner: Package;
  readonly target: Target;
  executable?: string;
  /** The variables by which Cargo tells a test where the package's programs are. */
  binaries: Record<string, string> = {};
  readonly #workshop: Workshop;

  constructor(owner: Package, target: Target, workshop: Workshop) {
    this.owner = owner;
    this.target = target;
    this.#workshop = workshop;
  }

  /** What selects it for Cargo. */
  get flag(): string {
    const { kind, name } = this.target;
    const own = kind.find((one) => /^(?:bin|test|example|bench)$/.test(one));
    return own ? `--${own}=${name}` : "--lib";
  }

  isSuspect(): boolean {
    return this.#workshop.failing.some((test) => fullName(test).startsWith(fullName(this.#idOf(""))));
  }

  command(names: readonly string[]): Command {
    const { name, version, manifest_path: manifest } = this.owner;
    const cwd = dirname(manifest);
    const env = {
      ...{ PWD: cwd, CARGO_MANIFEST_DIR: cwd, CARGO_MANIFEST_PATH: manifest },
      ...{ CARGO_PKG_NAME: name, CARGO_PKG_VERSION: version },
      ...this.binaries,
      ...{ RUST_BACKTRACE: "0", RUST_MIN_STACK: String(STACK_BYTES) },
    };
    return { program: this.executable ?? "", args: ["--exact", ...names], cwd, env };
  }

  async *survey(examine: Examine): AsyncIterable<[Unit, Examination]> {
    const listed = this.executable ? await examine(this.command(["--list"])) : undefined;
    const names = [...(listed?.output ?? "").matchAll(/^(.+): test\r?$/gm)].map(([, name = ""]) => name);
    const failing = new Set(this.#workshop.failing.map(fullName));
    const isFailing = (name: string): boolean => failing.has(fullName(this.#idOf(name)));
    for await (const [name, seen] of examineEach(names, isFailing, (one) => this.command([one]), examine)) {
      if (!/^test result: ok\. 0 passed/m.test(seen.output)) yield [{ ...this.#idOf(name), names: [name] }, seen];
    }
  }

  #idOf(name: string): TestId {
    return testIdOf([this.target.name.replaceAll("-", "_"), ...name.split("::")]);
  }
}
