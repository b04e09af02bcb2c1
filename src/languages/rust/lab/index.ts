import { readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Context } from "../../../model/context.ts";
import { UserError } from "../../../model/errors.ts";
import type { Captured } from "../../../model/project.ts";
import type { OpenLab, Workshop } from "../../../model/repair.ts";
import { assetPath } from "../../../system/assets.ts";
import { isInside } from "../../../system/files.ts";
import { CompiledLab } from "../../../system/lab/index.ts";
import type { Layout } from "../../../system/lab/schema.ts";
import type { Fault, Points, Toolkit } from "../../../system/lab/toolkit.ts";
import { parse } from "../../../system/syntax.ts";
import { messagesIn, requireSuccess } from "../generator/diagnostics.ts";
import { treeOf } from "../instrument/tree.ts";
import { GRAMMAR } from "../source/grammar.ts";
import { prepareCrates, rootInsertions, withoutDenials } from "./crates.ts";
import { borrowDependencies } from "./dependencies.ts";
import { faultsOf } from "./faults.ts";
import { layoutOf } from "./layout.ts";
import { type Package, TargetTests } from "./program.ts";

/** A constant calls a function that is no longer `const`. */
const NOT_CONST = /^E0(?:015|493|658|716)\b/;

export const openLab: OpenLab = async (workshop, context) => {
  const { patients } = workshop;
  if (workshop.failing.length > 0 && workshop.failing.every(({ name }) => /\(line \d+\)$/.test(name)))
    throw new UserError("Examples in documentation are built one at a time.", "Copy the failing one into a test.");
  const listed = await cargo(workshop, ["metadata", "--no-deps", "--format-version=1"], context);
  requireSuccess(listed, "Cargo cannot read the project", "Mend that, and call again.");
  const { packages, target_directory } = JSON.parse(listed.stdout) as { packages: Package[]; target_directory: string };
  const runtime = join(workshop.scratch, "lab.rs");
  const roots = await prepareCrates(workshop, packages, runtime);
  const trees = await Promise.all(patients.map(async (patient) => [patient, await treeOf(patient.text)] as const));

  const points: Points = [];
  const layouts = new Map<string, Layout>();
  const lay = (keepsConst: boolean): void => {
    for (const [patient, root] of trees) {
      const layout = layoutOf(patient, root, points, keepsConst);
      const imports = roots.has(patient.path) ? rootInsertions(patient.text, runtime) : [];
      layouts.set(patient.path, { ...layout, text: withoutDenials(layout.text), imports });
    }
  };
  let keepsConst = false;
  lay(keepsConst);
  // Laying the files out again adds at most as many.
  const source = await readFile(assetPath("languages/rust/probe/lab/lab.rs"), "utf8");
  await writeFile(runtime, source.replace("POINTS: usize = 0", `POINTS: usize = ${2 * points.length}`));

  const members = packages.map(({ name }) => name);
  if (packages.some(({ dependencies }) => dependencies.some(({ name }) => !members.includes(name))))
    await borrowDependencies(target_directory, members, context);

  const toolkit: Toolkit<TargetTests> = {
    ...{ batchSize: 600, programs: programsOf(workshop, packages), layouts, points },
    build: (programs, limits) => build(workshop, programs, limits),
    parses: async (body) => !(await parse(GRAMMAR, `fn f() {${body}\n}`)).broken,
    retreat(faults) {
      if (keepsConst || !faults.some(({ message }) => NOT_CONST.test(message))) return false;
      keepsConst = true;
      lay(keepsConst);
      return true;
    },
  };
  return new CompiledLab(workshop, toolkit);
};

function cargo(workshop: Workshop, args: string[], context: Context): Promise<Captured> {
  return workshop.capture({ program: "cargo", args, cwd: workshop.project.root }, context);
}

/** The targets that `cargo test` would run, those of the test files first. */
function programsOf(workshop: Workshop, packages: readonly Package[]): TargetTests[] {
  const files = workshop.testFiles.map((file) => workshop.locate(file));
  const holds = ({ manifest_path }: Package, file: string): boolean => isInside(file, dirname(manifest_path));
  const isWanted = (one: Package): boolean =>
    files.length > 0 ? files.some((file) => holds(one, file)) : isInside(one.manifest_path, workshop.project.root);
  const programs = packages
    .filter(isWanted)
    .flatMap((owner) =>
      owner.targets.filter(({ test }) => test).map((target) => new TargetTests(owner, target, workshop)),
    );
  const rank = ({ target }: TargetTests): number => [...files, target.src_path].indexOf(target.src_path);
  return programs
    .filter(({ owner, target }) => hasFeatures(owner, target["required-features"] ?? []))
    .sort((a, b) => rank(a) - rank(b));
}

/** Whether the default features include these. */
function hasFeatures({ features }: Package, required: readonly string[]): boolean {
  const enabled = new Set(["default"]);
  for (const name of enabled) for (const implied of features[name] ?? []) enabled.add(implied);
  return required.every((name) => enabled.has(name));
}

async function build(workshop: Workshop, programs: readonly TargetTests[], context: Context): Promise<Fault[]> {
  const selection = new Set(programs.flatMap(({ owner, flag }) => [`--package=${owner.name}@${owner.version}`, flag]));
  const args = ["test", "--no-run", "--message-format=json-diagnostic-short", ...selection];
  const built = await cargo(workshop, args, context);
  if (built.code !== 0) return faultsOf(built, workshop.project.workspaceRoot);
  const messages = messagesIn(built.stdout);
  const made = messages.filter(({ executable, profile }) => executable && profile?.test);
  const binaries = messages.flatMap(({ executable, profile, target }) =>
    executable && !profile?.test && target?.kind.includes("bin") ? [[`CARGO_BIN_EXE_${target.name}`, executable]] : [],
  );
  for (const program of programs) {
    program.executable =
      made.find(({ target }) => target?.src_path === program.target.src_path)?.executable ?? undefined;
    program.binaries = Object.fromEntries(binaries);
  }
  return [];
}
