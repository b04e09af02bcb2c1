import { lutimes } from "node:fs/promises";
import type { Project } from "../../model/project.ts";
import type { Site, Staging } from "../../model/staging.ts";
import { claimTargetFolder } from "./generator/cache.ts";
import { buildingIn, mendManifests, toolchainOf } from "./generator/toolchain.ts";

const UNFETCHED = /--offline|offline mode|failed to (?:download|unpack|get `)/;
/** The members of a workspace build in one folder. */
const targets = new WeakMap<Site, Map<string, string>>();

export const staging: Staging = {
  isOutput: (name, { beside }) => name === "target" && beside.includes("Cargo.toml"),
  installer: /^cargo fetch\b/,
  async prepare(project, site) {
    const claimed = targets.get(site) ?? new Map<string, string>();
    const target = claimed.get(project.workspaceRoot) ?? (await claim(project, site));
    targets.set(site, claimed.set(project.workspaceRoot, target));
    const env = { ...(await toolchainOf(project, site)), ...buildingIn(target) };
    if (!site.isolated) return { env };
    const command = {
      program: "cargo",
      args: ["fetch", "--config", "net.offline=false"],
      cwd: site.locate(project.root),
    };
    return { env: { ...env, CARGO_NET_OFFLINE: "true" }, caches: [target], fetch: { when: UNFETCHED, command } };
  },
};

/**
 * A target folder that keeps compiled dependencies from one call to the next. Cargo tells the workspace's own crates
 * from an earlier copy's by time alone, so every file must be newer than all that the folder holds.
 */
async function claim(project: Project, site: Site): Promise<string> {
  await mendManifests({ ...project, workspaceRoot: site.top }, site);
  const target = await claimTargetFolder(`stages of ${project.workspaceRoot}`, site.locate(project.workspaceRoot));
  const now = new Date();
  await Promise.all(site.files.map((file) => lutimes(site.locate(file), now, now).catch(() => {})));
  return target;
}
