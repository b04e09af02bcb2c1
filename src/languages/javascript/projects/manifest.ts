import { dirname, join, relative } from "node:path";
import picomatch from "picomatch";
import { messageOf, UserError } from "../../../model/errors.ts";
import type { Project } from "../../../model/project.ts";
import { forwardSlashes } from "../../../model/text.ts";
import { ancestors, exists, readSetupOrNothing } from "../../../system/files.ts";

export interface Manifest {
  name?: string;
  type?: string;
  version?: string;
  main?: string;
  exports?: unknown;
  peerDependencies?: Record<string, string>;
  packageManager?: string;
  bin?: string | Record<string, string>;
  scripts?: Record<string, unknown>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  workspaces?: string[] | { packages?: string[] };
  jest?: unknown;
  mocha?: unknown;
}

export async function readManifest(folder: string): Promise<Manifest | undefined> {
  const path = join(folder, "package.json");
  const text = await readSetupOrNothing(path);
  if (text === undefined) return undefined;
  try {
    return { ...JSON.parse(text) };
  } catch (error) {
    throw new UserError(`${path} is not valid JSON: ${messageOf(error)}.`, "Mend it and call again.");
  }
}

export function dependsOn(manifest: Manifest | undefined, name: string): boolean {
  return (manifest?.devDependencies?.[name] ?? manifest?.dependencies?.[name]) !== undefined;
}

/** `folder` and those above it, as far as the top of its repository. */
export async function foldersUp(folder: string): Promise<string[]> {
  const folders: string[] = [];
  for (const above of ancestors(folder)) {
    folders.push(above);
    if (await exists(join(above, ".git"))) break;
  }
  return folders;
}

/** The globs of a workspace's members. Empty where `folder` is not the top of one. */
export async function memberGlobs(folder: string): Promise<string[]> {
  const pnpm = (await readSetupOrNothing(join(folder, "pnpm-workspace.yaml"))) ?? "";
  const list = /^packages:(.*(?:\r?\n(?:[ \t#-].*)?)*)/m.exec(pnpm)?.[1]?.replace(/#.*/g, "") ?? "";
  const listed = [...list.matchAll(/"([^"]+)"|'([^']+)'|([\w.*!@][^\s,\]]*)/g)].map(([, a, b, c]) => a ?? b ?? c);
  const { workspaces } = (await readManifest(folder).catch(() => undefined)) ?? {};
  const declared = Array.isArray(workspaces) ? workspaces : (workspaces?.packages ?? []);
  return [...listed, ...declared].flatMap((glob) => (typeof glob === "string" ? glob.replace(/\/$/, "") || [] : []));
}

export async function workspaceRootOf(root: string): Promise<string> {
  for (const above of (await foldersUp(root)).slice(1)) {
    const globs = await memberGlobs(above);
    const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
    const wanted = globs.filter((glob) => !glob.startsWith("!"));
    if (picomatch(wanted, { ignore })(forwardSlashes(relative(above, root)))) return above;
  }
  return root;
}

export interface Installed {
  folder: string;
  /** The absolute path of its program's script. */
  bin: string;
}

/** A package as Node.js would find it from `from`. */
export async function findInstalled(name: string, from: string): Promise<Installed | undefined> {
  for (const above of ancestors(from)) {
    const path = join(above, "node_modules", name, "package.json");
    const manifest = await readManifest(dirname(path));
    if (!manifest) continue;
    const { bin = "" } = manifest;
    const script = typeof bin === "string" ? bin : (bin[name] ?? Object.values(bin)[0] ?? "");
    return { folder: dirname(path), bin: join(dirname(path), script) };
  }
  return undefined;
}

/** Whether the package in `folder` is older than a version. One that names none counts as recent. */
export async function isOlderThan(folder: string, major: number, minor = 0): Promise<boolean> {
  const [ownMajor = Number.NaN, ownMinor = 0] = (await readManifest(folder))?.version?.split(".").map(Number) ?? [];
  return ownMajor < major || (ownMajor === major && ownMinor < minor);
}

const MANAGERS = {
  pnpm: { locks: ["pnpm-lock.yaml", "pnpm-workspace.yaml"], add: "pnpm add -D", exec: ["pnpm", "exec"] },
  yarn: { locks: ["yarn.lock"], add: "yarn add -D", exec: ["yarn"] },
  bun: { locks: ["bun.lock", "bun.lockb"], add: "bun add -d", exec: ["bunx"] },
  npm: { locks: [], add: "npm install -D", exec: ["npx"] },
} as const;

export async function packageManager(
  project: Project,
): Promise<{ name: string; add: string; exec: readonly string[] }> {
  const declared = String((await readManifest(project.workspaceRoot))?.packageManager).split("@")[0];
  const all = Object.entries(MANAGERS).map(([name, facts]) => ({ name, ...facts }));
  const named = all.find(({ name }) => name === declared);
  if (named) return named;
  for (const manager of all) {
    for (const lock of manager.locks) if (await exists(join(project.workspaceRoot, lock))) return manager;
  }
  return { name: "npm", ...MANAGERS.npm };
}

/** A sentence with the command that brings in a missing package. */
export async function howToInstall(project: Project, name: string, version?: string): Promise<string> {
  const manager = await packageManager(project);
  if (await exists(join(project.workspaceRoot, ".pnp.cjs"))) {
    return `Yarn's Plug'n'Play is not read: set "nodeLinker: node-modules" in .yarnrc.yml and run \`yarn install\`.`;
  }
  const manifests = await Promise.all([project.root, project.workspaceRoot].map(readManifest));
  return manifests.some((manifest) => dependsOn(manifest, name))
    ? `Run \`${manager.name} install\` in ${project.workspaceRoot}.`
    : `Run \`${manager.add} ${version ? `${name}@${version}` : name}\` in ${project.root}.`;
}

export async function requireInstalled(project: Project, name: string): Promise<Installed> {
  const installed = await findInstalled(name, project.root);
  if (installed) return installed;
  throw new UserError(`${name} is not installed for ${project.root}.`, await howToInstall(project, name));
}
