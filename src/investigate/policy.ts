// The rules that a change is judged by. It may tighten them, and cannot loosen them.
import { join, relative } from "node:path";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { forwardSlashes } from "../model/text.ts";
import { foldersUp } from "../system/files.ts";
import { Git } from "../system/git.ts";
import { loadSettings, parseSettings, SETTINGS_FILE, type Settings } from "../system/settings.ts";
import type { Knowledge } from "./findings.ts";
import type { Inquiry } from "./repository.ts";
import type { Gap } from "./results.ts";

export interface Policy {
  policy: Knowledge["policy"];
  /** For a run made here, where the change narrows what that run holds. */
  narrowed: Gap[];
}

export async function policyOf({ folder, change, notes }: Inquiry, context: Context): Promise<Policy> {
  const now = await loadSettings(folder);
  if (!change.base) return { policy: now, narrowed: [] };
  const then = await settingsAt(change.base.commit, folder, context).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    notes.add(`The project file at the base was not used. ${error.message}`);
    return parseSettings("{}", undefined);
  });
  const infraPatterns = now.infraPatterns.filter((pattern) => then.infraPatterns.includes(pattern));
  const criticalDomains = [...new Set([...then.criticalDomains, ...now.criticalDomains])];
  if (infraPatterns.length < now.infraPatterns.length || criticalDomains.length > new Set(now.criticalDomains).size) {
    notes.add(`The change loosens the policy in ${SETTINGS_FILE}, so the base's policy was used.`);
  }
  const why = `the change edits which tests ${SETTINGS_FILE} runs`;
  return {
    policy: { criticalDomains, infraPatterns },
    narrowed: narrows(then, now) ? [{ title: "(fewer tests)", why }] : [],
  };
}

function narrows(then: Settings, now: Settings): boolean {
  return now.projects.some(({ root, command, exclude }) => {
    const before = then.projects.find((project) => project.root === root);
    return (
      (command && String(command) !== String(before?.command)) ||
      exclude.some((glob) => !before?.exclude.includes(glob))
    );
  });
}

async function settingsAt(commit: string, folder: string, context: Context): Promise<Settings> {
  const git = new Git(folder, context);
  for (const above of await foldersUp(folder)) {
    const file = join(above, SETTINGS_FILE);
    const path = forwardSlashes(relative(folder, file));
    if (await git.ask("rev-parse", "--verify", "--quiet", `${commit}:./${path}`)) {
      return parseSettings(await git.textAt(commit, path), file);
    }
  }
  return parseSettings("{}", undefined);
}
