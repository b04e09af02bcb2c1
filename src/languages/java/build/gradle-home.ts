import { mkdir, rm, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Needs } from "../../../model/generator.ts";
import { cacheEntry, claimFolder } from "../../../system/cache.ts";
import { exists } from "../../../system/files.ts";

/** What a build reads in the user's home, besides dependencies. */
const LINKED = ["gradle.properties", "init.gradle", "init.gradle.kts", "init.d", "jdks", "wrapper"];

export function usersGradleHome(): string {
  return resolve(process.env.GRADLE_USER_HOME || join(homedir(), ".gradle"));
}

/**
 * How Gradle runs in a copy. Gradles that share a home hand each other its locks over the network, so one in
 * the sandbox would wait in vain for the user's daemon, or for another copy. It gets a home to itself, and reads the
 * user's dependencies where they are.
 */
export async function gradleNeeds(copy: string): Promise<Needs> {
  const users = usersGradleHome();
  // Windows has no sandbox, and makes links only with a privilege.
  if (process.platform === "win32") return { env: { GRADLE_USER_HOME: users }, caches: [] };
  const home = await claimFolder(await cacheEntry("gradle-homes", [users]), copy);
  // A wrapper locks a file beside its download, even to read.
  const wrapper = join(users, "wrapper");
  await mkdir(wrapper, { recursive: true }).catch(() => {});
  for (const name of LINKED) {
    await rm(join(home, name), { recursive: true, force: true });
    if (await exists(join(users, name))) await symlink(join(users, name), join(home, name));
  }
  const dependencies = process.env.GRADLE_RO_DEP_CACHE || join(users, "caches");
  return {
    env: { GRADLE_USER_HOME: home, GRADLE_RO_DEP_CACHE: dependencies },
    caches: (await exists(wrapper)) ? [home, wrapper] : [home],
  };
}
