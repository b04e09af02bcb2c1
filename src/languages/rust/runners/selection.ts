import { relative } from "node:path";
import type { Project } from "../../../model/project.ts";
import { fullName, type Selection, SUITE_SEPARATOR, type TestId } from "../../../model/run.ts";
import { readTextOrNothing } from "../../../system/files.ts";
import { readManifest } from "../projects/manifest.ts";
import { targetOf } from "../projects/targets.ts";

/** One `cargo test`: what to build, and the parts of names to run in it. */
export interface Batch {
  flags: string[];
  filters: string[];
}

/** A filter holds for every target of a command, and doc-tests mix with no other, so there may be several. */
export async function batchesOf(project: Project, { paths, testNames = [] }: Selection): Promise<Batch[]> {
  const named = testNames.map(filterFor);
  const manifest = await readManifest(project.root);
  if (paths.length === 0) return [{ flags: manifest?.workspace ? ["--workspace"] : [], filters: named }];
  // At the top of a workspace, cargo would pick the default members.
  const scope = manifest?.workspace && manifest.package?.name ? [`--package=${manifest.package.name}`] : [];
  const batches = new Map<string, Batch>();
  const add = (flags: string[], filter: string): void => {
    const batch = batches.get(flags.join()) ?? { flags: [...scope, ...flags], filters: [] };
    batches.set(flags.join(), { ...batch, filters: [...batch.filters, filter] });
  };
  for (const path of paths) {
    const { flags, module, hasDocTests } = await targetOf(project.root, path);
    add(flags, module);
    const mayHaveExamples = !path.endsWith(".rs") || /```|#!?\[doc ?=/.test((await readTextOrNothing(path)) ?? "");
    // rustdoc splits its filters at spaces.
    if (hasDocTests && mayHaveExamples) add(["--doc"], relative(project.root, path).split(" ").at(-1) ?? "");
  }
  return [...batches.values()].map(({ flags, filters }) => ({
    flags,
    filters: named.length > 0 ? named : filters.includes("") ? [] : filters,
  }));
}

export function withoutDocTests(batches: readonly Batch[]): Batch[] {
  const isWhole = ({ flags }: Batch): boolean => flags.every((flag) => flag === "--workspace");
  return batches
    .filter(({ flags }) => !flags.includes("--doc"))
    .map((batch) => (isWhole(batch) ? { ...batch, flags: [...batch.flags, "--tests"] } : batch));
}

/** One command that runs at least what the batches do, less their doc-tests. */
export function joinBatches(all: readonly Batch[]): Batch {
  const batches = all.filter(({ flags }) => !flags.includes("--doc"));
  const union = (key: keyof Batch): string[] => [...new Set(batches.flatMap((batch) => batch[key]))];
  return { flags: union("flags"), filters: batches.every(({ filters }) => filters.length > 0) ? union("filters") : [] };
}

export function argumentsFor({ flags, filters }: Batch, harness: readonly string[] = []): string[] {
  return filters.length + harness.length > 0 ? [...flags, "--", ...harness, ...filters] : flags;
}

function filterFor(name: string): string {
  const leaf = name.split(SUITE_SEPARATOR).at(-1)?.split(" - ").at(-1) ?? "";
  return leaf.trim().split(" ")[0]?.replace(/^-+/, "") || "no test has this name";
}

/** Cargo's filters match any part of a name, and ours whole titles. */
export function isNamed(test: TestId, names: readonly string[]): boolean {
  const path = (name: string): string => `::${name.replace(/ [>-] /g, "::")}`;
  const own = path(fullName(test));
  return names.some((name) => own.endsWith(path(name)) || own.replace(/ \(line \d+\)$/, "").endsWith(path(name)));
}
