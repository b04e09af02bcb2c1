import { rm, symlink } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Project } from "../../model/project.ts";
import type { Site, Staging } from "../../model/staging.ts";
import { exists, isInside, readTextOrNothing } from "../../system/files.ts";
import { real } from "../../system/roots.ts";
import { buildOf } from "./builds.ts";
import { findInstalled, type Manifest, readManifest } from "./projects/manifest.ts";
import { buildsBefore, siblingsUsed } from "./projects/task-runner.ts";

const LOCK = /^(?:package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?)$/;
const DECLARING = ["dependencies", "devDependencies", "optionalDependencies", "overrides", "resolutions", "pnpm"];

export const staging: Staging = {
  dependencyFolders: ["node_modules"],
  isOutput: (name) => name.endsWith(".tsbuildinfo") || name === ".eslintcache",
  installer: /^(?:npm|pnpm|yarn|bun)(?: (?:ci|i|install))?(?: -\S+)*$|^npx playwright install\b/,
  async prepare(project, site) {
    const copied = { ...project, root: site.locate(project.root), workspaceRoot: site.locate(site.top) };
    await linkLocalPackages(site);
    const siblings = await siblingsUsed(copied);
    return {
      env: { npm_config_update_notifier: "false" },
      otherDependencies: await otherDependencies([copied.root, ...siblings], site),
      doubts: await boundToUsers(copied, siblings, site),
      async builds(hasOwnBuild) {
        const member = { ...copied, workspaceRoot: site.locate(project.workspaceRoot) };
        const isLedByTaskRunner = (await buildsBefore(member)).length > 0;
        const folders = [
          ...(isLedByTaskRunner ? [] : await inBuildOrder(siblings)),
          ...(hasOwnBuild ? [] : [copied.root]),
        ];
        const all = (await Promise.all(folders.map((folder) => buildOf(folder, member, site)))).flat();
        const builds = all.filter(({ cwd }, at) => all.findIndex((one) => one.cwd === cwd) === at);
        return builds.filter(({ cwd }) => !hasOwnBuild || cwd !== copied.root);
      },
    };
  },
};

function dependenciesOf(manifest: Manifest | undefined): Record<string, string> {
  return { ...manifest?.dependencies, ...manifest?.devDependencies };
}

/** Some installers copy a `file:` dependency, and that copy is of the user's revision. */
async function linkLocalPackages(site: Site): Promise<void> {
  const copy = site.locate(site.top);
  for (const file of site.files.filter((path) => basename(path) === "package.json")) {
    const folder = site.locate(dirname(file));
    for (const [name, range] of Object.entries(dependenciesOf(await readManifest(folder).catch(() => undefined)))) {
      const path = /^(?:file|link|portal):(.+)/.exec(range)?.[1];
      const source = path && resolve(folder, path);
      if (!source || !isInside(source, copy) || !(await exists(join(source, "package.json")))) continue;
      const installed = (await findInstalled(name, folder))?.folder;
      if (!installed || !isInside(await real(dirname(installed)), copy)) continue;
      await rm(installed, { recursive: true });
      await symlink(source, installed, "junction");
    }
  }
}

/** An installed package stays where it is, so a member of the workspace that it loads is the user's. */
async function boundToUsers({ root }: Project, siblings: readonly string[], site: Site): Promise<string[]> {
  const copy = site.locate(site.top);
  const members = new Map<string | undefined, string>();
  for (const folder of siblings)
    members.set((await readManifest(folder))?.name, join(site.top, relative(copy, folder)));
  const doubts: string[] = [];
  for (const name of members.size > 0 ? Object.keys(dependenciesOf(await readManifest(root))) : []) {
    const installed = members.has(name) ? undefined : await findInstalled(name, root);
    const manifest = installed && (await readManifest(installed.folder));
    for (const needed of Object.keys({ ...manifest?.dependencies, ...manifest?.peerDependencies })) {
      const member = members.get(needed);
      if (member && (await site.changed((file) => isInside(file, member))).length > 0)
        doubts.push(`The installed package ${name} loads the work tree's ${needed}, which has changed.`);
    }
  }
  return doubts;
}

async function otherDependencies(folders: readonly string[], site: Site): Promise<string[]> {
  const counts = (file: string): boolean =>
    (LOCK.test(basename(file)) || basename(file) === "package.json" || file.endsWith(".patch")) &&
    folders.some((folder) => isInside(folder, site.locate(dirname(file.replace(/[\\/]patches(?=[\\/])/, "")))));
  const differing: string[] = [];
  for (const file of await site.changed(counts)) {
    if (!file.endsWith(".json") || (await declared(file)) !== (await declared(site.locate(file)))) differing.push(file);
  }
  return differing;
}

/** What a manifest or npm's lock file says of other packages. The project's own version is no part of that. */
async function declared(file: string): Promise<string> {
  const text = (await readTextOrNothing(file)) ?? "{}";
  try {
    const data = JSON.parse(text);
    const locked = Object.entries(data.packages ?? {}).filter(([path]) => path.includes("node_modules/"));
    return JSON.stringify([locked, ...DECLARING.map((key) => data[key] ?? {})]);
  } catch {
    return text;
  }
}

async function inBuildOrder(folders: readonly string[]): Promise<string[]> {
  const manifests = await Promise.all(folders.map(readManifest));
  const [seen, ordered] = [new Set<number>(), [] as string[]];
  const visit = (at: number): void => {
    if (at < 0 || seen.has(at)) return;
    seen.add(at);
    for (const name of Object.keys(dependenciesOf(manifests[at])))
      visit(manifests.findIndex((one) => one?.name === name));
    ordered.push(folders[at] as string);
  };
  for (const at of folders.keys()) visit(at);
  return ordered;
}
