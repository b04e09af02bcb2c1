import { join, resolve } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Host } from "../../../model/generator.ts";
import type { Project } from "../../../model/project.ts";
import { readManifest } from "../projects/manifest.ts";
import { featuresIn, holds } from "./crate/cfg.ts";
import { Modules } from "./crate/load.ts";
import { requireSuccess } from "./diagnostics.ts";

interface Metadata {
  packages: { name: string; manifest_path: string; features: Record<string, string[]>; targets: CargoTarget[] }[];
}

interface CargoTarget {
  name: string;
  kind: string[];
  src_path: string;
  edition: string;
}

/** The library or program that a source file is compiled into. Its paths are those of the user's tree. */
export interface Unit {
  /** As code names it. */
  name: string;
  isLibrary: boolean;
  /** Cargo's flags that select its package, and itself. */
  scope: string;
  flag: string;
  edition: number;
  root: string;
  modules: Modules;
  /** The features, beyond the default ones, without which the file is not compiled. */
  features: string[];
}

export async function unitOf(project: Project, source: string, host: Host): Promise<Unit> {
  const cwd = host.locate(project.root);
  const [described, printed] = await Promise.all([
    host.capture({ program: "cargo", args: ["metadata", "--no-deps", "--offline", "--format-version=1"], cwd }),
    host.capture({ program: "rustc", args: ["--print", "cfg"], cwd }),
  ]);
  requireSuccess(described, `Cargo cannot read ${join(project.root, "Cargo.toml")}`, "Mend that, and call again.");
  const name = (await readManifest(project.root))?.package?.name;
  const found = (JSON.parse(described.stdout) as Metadata).packages.find((one) => one.name === name);
  const targets = (found?.targets ?? []).filter(({ kind }) => /lib|bin|proc-macro/.test(kind.join()));
  const optionsWith = (features: readonly string[]): Set<string> => {
    const enabled = new Set(["default", ...features]);
    for (const feature of enabled) for (const implied of found?.features[feature] ?? []) enabled.add(implied);
    return new Set(["test", ...printed.stdout.split(/\r?\n/), ...[...enabled].map((one) => `feature="${one}"`)]);
  };
  for (const target of targets) {
    const root = resolve(project.root, `.${target.src_path.slice(cwd.length)}`);
    const load = async (features: readonly string[]): Promise<Modules> => {
      const modules = new Modules(optionsWith(features));
      await modules.load(root);
      return modules;
    };
    const plain = await load([]);
    const unmet = plain.unmet.get(source);
    if (!unmet) continue;
    const features = unmet.flatMap(featuresIn).filter((feature) => found?.features[feature]);
    const lacking = unmet.find((condition) => !holds(condition, optionsWith(features)));
    if (lacking) throw new UserError(`${source} is built only with cfg(${lacking}), which does not hold here.`);
    const isLibrary = !target.kind.includes("bin");
    return {
      ...{ name: target.name.replaceAll("-", "_"), isLibrary, edition: Number(target.edition), root, features },
      scope: `--package=${name}`,
      flag: isLibrary ? "--lib" : `--bin=${target.name}`,
      modules: features.length > 0 ? await load(features) : plain,
    };
  }
  throw new UserError(
    `${source} is no module of a library or a program of ${project.root}.`,
    "Declare it with `mod`, outside any macro, and call again.",
  );
}
