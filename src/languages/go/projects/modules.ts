import { readdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Project } from "../../../model/project.ts";
import { ancestors, exists, readSetupOrNothing, statOrNothing } from "../../../system/files.ts";
import { FRAMEWORK } from "../naming.ts";

/** What `./...` leaves out, and other ecosystems' heaps. */
const NOT_PACKAGES = ["**/testdata/**", "**/vendor/**", "**/_*/**", "**/node_modules/**", "**/pkg/mod/**"];

export async function folderWith(name: string, from: string): Promise<string | undefined> {
  for (const folder of ancestors(from)) if (await exists(join(folder, name))) return folder;
  return undefined;
}

/** The import path that a module's go.mod declares. */
export async function modulePath(root: string): Promise<string | undefined> {
  const text = await readSetupOrNothing(join(root, "go.mod"));
  return /^[ \t]*module[ \t]+(?:\(\s+)?"?([^\s"]+)/m.exec(text ?? "")?.[1];
}

/** The folder of a package or file that an import path names, where it lies in this module. */
export function inModule(root: string, module: string | undefined, importPath: string): string | undefined {
  const isOwn = module !== undefined && `${importPath}/`.startsWith(`${module}/`);
  return isOwn ? join(root, importPath.slice(module.length)) : undefined;
}

/** The folder of the go.work above a module, and whether that lists it. */
export async function workspaceOf(root: string): Promise<{ top: string; isMember: boolean } | undefined> {
  const top = await folderWith("go.work", root);
  if (!top) return undefined;
  const text = ((await readSetupOrNothing(join(top, "go.work"))) ?? "").replace(/\/\/.*/g, "");
  const uses = [...text.matchAll(/^[ \t]*use[ \t]*(?:\(([^)]*)\)|(.*))/gm)].flatMap(([, many, one]) =>
    (many ?? one ?? "").split("\n").map((line) => line.trim().replace(/^"|"$/g, "")),
  );
  return { top, isMember: uses.some((use) => use !== "" && resolve(top, use) === root) };
}

export async function goFiles(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => /^[^_.].*\.go$/.test(name)).map((name) => join(folder, name));
}

export async function find(path: string): Promise<Project[]> {
  const isFolder = (await statOrNothing(path))?.isDirectory();
  const owner = await folderWith("go.mod", isFolder ? path : dirname(path));
  const roots = isFolder ? await modulesIn(path, owner) : owner ? [owner] : [];
  return Promise.all(roots.map(projectAt));
}

/** The modules under a folder, and the one above it if any of its code lies here. */
async function modulesIn(folder: string, owner: string | undefined): Promise<string[]> {
  const { glob } = await import("tinyglobby");
  const options = { cwd: folder, ignore: NOT_PACKAGES, followSymbolicLinks: false };
  const manifests = (await glob("**/go.mod", options)).sort();
  const roots = manifests.map((manifest) => dirname(join(folder, manifest)));
  if (!owner || owner === folder) return roots;
  const nested = manifests.map((manifest) => manifest.replace(/go\.mod$/, ""));
  const isOwners = (file: string): boolean => !nested.some((prefix) => file.startsWith(prefix));
  return (await glob("**/*.go", options)).some(isOwners) ? [owner, ...roots] : roots;
}

async function projectAt(root: string): Promise<Project> {
  const workspace = await workspaceOf(root);
  return { root, workspaceRoot: workspace?.isMember ? workspace.top : root, language: "go", framework: FRAMEWORK };
}
