// Makes the crates of the copy ready for instrumented code: each gets the runtime, and no lint can fail its build.
import { join, relative } from "node:path";
import type { Workshop } from "../../../model/repair.ts";
import { isInside, readTextOrNothing } from "../../../system/files.ts";
import { type Layout, weave } from "../../../system/lab/schema.ts";
import type { Package } from "./program.ts";
import { MODULE } from "./sites.ts";

/** The last three find faults that the tests find too, and would cost a round of their own. */
const ALLOWED = "#![allow(warnings, unconditional_panic, arithmetic_overflow, overflowing_literals)]";

/** Keeps every offset. */
export function withoutDenials(text: string): string {
  return text.replace(/(?<=#!?\[(?:cfg_attr\([^\]]{0,200})?\s{0,20})\b(?:deny|forbid)(?=\()/g, (word) =>
    "warn".padEnd(word.length),
  );
}

/** What turns a file into the root of a crate that has the runtime. */
export function rootInsertions(text: string, runtime: string): Layout["imports"] {
  return [
    { at: /^\uFEFF?(?:#!\/.*\n)?/.exec(text)?.[0].length ?? 0, text: ALLOWED },
    { at: text.length, text: `\n#[path = ${JSON.stringify(runtime)}] mod ${MODULE};\n` },
  ];
}

/** Prepares the packages that hold patients, but for the patients themselves. Gives the user's paths of their roots. */
export async function prepareCrates(
  workshop: Workshop,
  packages: readonly Package[],
  runtime: string,
): Promise<Set<string>> {
  const { project, original, patients, locate } = workshop;
  const usersPath = (path: string): string => join(original.workspaceRoot, relative(project.workspaceRoot, path));
  const rewrite = async (path: string, change: (text: string) => string): Promise<void> => {
    const text = await readTextOrNothing(locate(path));
    if (text !== undefined && change(text) !== text) await workshop.write(path, change(text));
  };
  const affected = packages.filter(({ manifest_path }) =>
    patients.some(({ path }) => isInside(locate(path), join(manifest_path, ".."))),
  );
  const manifests = [join(project.workspaceRoot, "Cargo.toml"), ...affected.map(({ manifest_path }) => manifest_path)];
  for (const manifest of manifests)
    await rewrite(usersPath(manifest), (text) => text.replace(/(?<== ?)(["'])(?:deny|forbid)\1/g, '"warn"'));
  const targets = affected.flatMap(({ targets }) => targets).filter(({ kind }) => !kind.includes("custom-build"));
  const roots = new Set(
    targets
      .filter(({ src_path }) => isInside(src_path, project.workspaceRoot))
      .map(({ src_path }) => usersPath(src_path)),
  );
  for (const root of roots) {
    if (patients.some(({ path }) => path === root)) continue;
    await rewrite(root, (text) => weave(withoutDenials(text), rootInsertions(text, runtime), [], new Map()).text);
  }
  return roots;
}
