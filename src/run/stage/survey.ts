// Sorts what is in the user's tree by how it gets into a copy.
import type { Dirent } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../model/errors.ts";
import type { Staging } from "../../model/staging.ts";
import { Git } from "../../system/git.ts";
import type { Limits } from "../../system/process.ts";
import { SETTINGS_FILE } from "../../system/settings.ts";
import { entriesOf, LEFT_OUT, requireTimeToCopy } from "../../system/workspace.ts";

/** All paths are absolute. */
export interface Survey {
  /** Tracked files, and untracked ones that are not ignored. */
  files: string[];
  /** Files that describe this machine and belong to no revision. */
  settings: string[];
  /** Folders of installed packages. */
  packages: string[];
  /** Interpreters' environments. */
  environments: string[];
  /** Other ignored files and folders. They may have been made from the user's revision. */
  withheld: string[];
}

/** Set where a git hook started us. They would point another repository's commands at the user's. */
export const NO_REPOSITORY = Object.fromEntries(
  ["DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "PREFIX"].map((name) => [
    `GIT_${name}`,
    undefined,
  ]),
);

const MOST_FILES = 500_000;
export const DOTENV = /^\.env(?:rc$|$|[.-])|\.env$/;
/** Packaging tools write it from a tag, and the code does not load without it. */
export const VERSION_FILE = /^_{0,2}version_{0,2}\.\w+$/;
const SETTINGS = [
  DOTENV,
  /^\.[\w-]+rc(?:\.\w+)?$|^\.[\w-]+-versions?$|^\.dev\.vars$/,
  /(?:^|[._-])(?:local|secrets?|credentials?)[._-]/i,
  /\.(?:pem|key|crt|p12|jks|lock|work|work\.sum)$|^gradle\.properties$/,
  VERSION_FILE,
];
const ENVIRONMENT_MARKS = ["pyvenv.cfg", "conda-meta"];
const LITTER = /^(?:\.idea|\.vscode|\.DS_Store|coverage|htmlcov|test-results|playwright-report)$|\.log$/;

export async function survey(top: string, stagings: readonly Staging[], limits: Limits): Promise<Survey> {
  const found: Survey = { files: [], settings: [], packages: [], environments: [], withheld: [] };
  const dependencyFolders = stagings.flatMap((staging) => staging.dependencyFolders ?? []);
  const tracked = new Set<string>();
  const ignored = new Set<string>();

  const kindOf = async (path: string, entry: Dirent, beside: string[]): Promise<keyof Survey | undefined> => {
    const [name, isFolder] = [entry.name, entry.isDirectory()];
    if (tracked.has(path)) return "files";
    if (dependencyFolders.includes(name)) return "packages";
    const inside = entry.isFile() ? [] : (await entriesOf(path)).map((one) => one.name);
    if (LEFT_OUT.has(name) || stagings.some((staging) => staging.isOutput?.(name, { beside, inside })))
      return undefined;
    if (stagings.some(({ installRecords }) => installRecords?.test(name))) return "settings";
    if (ENVIRONMENT_MARKS.some((mark) => inside.includes(mark))) return "environments";
    if (inside.includes("CACHEDIR.TAG")) return undefined;
    if (!ignored.has(path)) return !isFolder && DOTENV.test(name) ? "settings" : "files";
    if (!isFolder && (name === SETTINGS_FILE || SETTINGS.some((pattern) => pattern.test(name)))) return "settings";
    // Another work tree, or a clone, that is kept inside this one.
    return LITTER.test(name) || inside.includes(".git") ? undefined : "withheld";
  };
  const walk = async (folder: string): Promise<void> => {
    requireTimeToCopy(limits);
    if (found.files.length > MOST_FILES) throw new UserError(`${top} holds more than ${MOST_FILES} files to copy.`);
    const entries = await entriesOf(folder);
    const names = entries.map(({ name }) => name);
    if (names.includes(".git")) await askGit(folder, tracked, ignored, limits);
    for (const entry of entries) {
      const path = join(folder, entry.name);
      const kind = await kindOf(path, entry, names);
      if (kind === "files" && entry.isDirectory()) await walk(path);
      else if (kind) found[kind].push(path);
    }
  };
  await walk(top);
  return found;
}

/** Adds a repository's tracked files with the folders above them, and what it ignores. */
async function askGit(top: string, tracked: Set<string>, ignored: Set<string>, limits: Limits): Promise<void> {
  const git = new Git(top, limits, NO_REPOSITORY);
  const list = async (...flags: string[]): Promise<string[]> =>
    ((await git.ask("ls-files", "-z", ...flags)) ?? "")
      .split("\0")
      .flatMap((path) => (path ? join(top, path.replace(/\/$/, "")) : []));
  for (const file of await list()) {
    for (let path = file; path !== top && !tracked.has(path); path = dirname(path)) tracked.add(path);
  }
  const all = await list("--others", "--ignored", "--exclude-standard", "--directory");
  for (const path of all) ignored.add(path);
  // A folder that only happens to hold nothing but ignored files is listed along with them.
  for (const path of all) ignored.delete(dirname(path));
}
