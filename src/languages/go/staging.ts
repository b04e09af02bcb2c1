import { mkdir } from "node:fs/promises";
import { UserError } from "../../model/errors.ts";
import type { Staging } from "../../model/staging.ts";
import { keepReplacements } from "./generator/toolchain.ts";

/** Go's build cache goes by content and each revision names its own modules, so nothing stale can be loaded. */
export const staging: Staging = {
  installer: /^go mod download\b/,
  async prepare(project, site) {
    await keepReplacements({ ...project, workspaceRoot: site.top }, site);
    if (!site.isolated) return {};
    const asked = await site.capture({ program: "go", args: ["env", "GOCACHE"], cwd: site.scratch });
    if (asked.code !== 0)
      throw new UserError("Go is not installed, or does not start.", "Install it from https://go.dev/dl.");
    const cache = asked.stdout.trim();
    await mkdir(cache, { recursive: true });
    const command = { program: "go", args: ["list", "-e", "-deps", "-test", "./..."], cwd: site.locate(project.root) };
    return { caches: [cache], fetch: { when: /^go: (?:downloading |could not create module cache)/m, command } };
  },
};
