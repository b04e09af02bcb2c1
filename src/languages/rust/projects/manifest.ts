import { dirname, join, resolve } from "node:path";
import { parse } from "smol-toml";
import { ancestors, isInside, readSetupOrNothing } from "../../../system/files.ts";

interface TargetEntry {
  name?: string;
  path?: string;
}

export interface Manifest {
  package?: { name?: string; workspace?: string };
  workspace?: { exclude?: string[] };
  lib?: TargetEntry & { doctest?: boolean };
  bin?: TargetEntry[];
  test?: TargetEntry[];
}

/** One that does not parse is taken for a package, so that cargo itself says what is wrong with it. */
export async function readManifest(folder: string): Promise<Manifest | undefined> {
  const text = await readSetupOrNothing(join(folder, "Cargo.toml"));
  try {
    return text === undefined ? undefined : (parse(text, { integersAsBigInt: "asNeeded" }) as Manifest);
  } catch {
    return { package: {} };
  }
}

/** A list of a manifest, whatever was written in its place. */
export function listOf<T>(value: T[] | undefined): T[] {
  return Array.isArray(value) ? value : [];
}

export async function crateHolding(folder: string): Promise<string | undefined> {
  for (const above of ancestors(folder)) if (await readManifest(above)) return above;
  return undefined;
}

export async function workspaceRootOf(root: string): Promise<string> {
  const own = await readManifest(root);
  if (typeof own?.package?.workspace === "string") return resolve(root, own.package.workspace);
  for (const above of own?.workspace ? [] : ancestors(dirname(root))) {
    const workspace = (await readManifest(above))?.workspace;
    if (workspace && !listOf(workspace.exclude).some((path) => isInside(root, resolve(above, String(path)))))
      return above;
  }
  return root;
}
