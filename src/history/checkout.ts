import { createHash } from "node:crypto";
import { lstat } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import type { Context } from "../model/context.ts";
import { nothingIfRefused } from "../model/errors.ts";
import { ancestors, exists, statNamed } from "../system/files.ts";
import { Git } from "../system/git.ts";
import type { Limits } from "../system/process.ts";
import { isInRoots, real } from "../system/roots.ts";

/** What was checked out when tests ran. */
export interface Checkout {
  commit?: string;
  branch?: string;
  dirty: boolean;
  /** Tells one state of a dirty tree from another. */
  fingerprint?: string;
}

/** CI checks out a commit, and names its branch in one of these. */
const BRANCH_VARIABLES = [
  "GITHUB_HEAD_REF",
  "GITHUB_REF_NAME",
  "CI_COMMIT_REF_NAME",
  "BUILDKITE_BRANCH",
  "CIRCLE_BRANCH",
  "BRANCH_NAME",
];
const OUTPUT = /(?:^|\/)(?:node_modules|\.?venv|target|build|dist|coverage|htmlcov|playwright-report|test-results)\//;
const TEST_INPUT = /(?:^|\/)(?:(?:testdata|_*fixtures_*|__snapshots__|resources)\/|\.env[^/]*$)/;
/** How many fields come before the path, in each kind of line of `git status --porcelain=v2`. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

/** The top of the git work tree around a path, where there is one that we may use. */
async function workTreeOf(path: string): Promise<string | undefined> {
  for (const folder of ancestors(await real(path))) {
    if (await exists(join(folder, ".git"))) return (await isInRoots(folder)) ? folder : undefined;
  }
  return undefined;
}

/** The folder whose history a path shares. */
export async function rootOf(path: string): Promise<string> {
  const folder = (await statNamed(path)).isDirectory() ? path : dirname(path);
  return (await workTreeOf(folder)) ?? real(folder);
}

/** What git prints, or nothing where it cannot say. */
function askGit(root: string, limits: Limits, ...args: string[]): Promise<string | undefined> {
  return new Git(root, limits).run(...args).catch(nothingIfRefused);
}

/** Undefined outside git. Untracked files count where they are code or test data, and `reports` never do. */
export async function checkoutOf(
  path: string,
  context: Context,
  reports: readonly string[] = [],
): Promise<Checkout | undefined> {
  const root = await workTreeOf(path);
  const flags = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all"];
  const status = root && (await askGit(root, context, "status", ...flags));
  if (!root || !status) return undefined;
  const lines = status.split("\0");
  const header = (name: string): string | undefined =>
    lines
      .find((line) => line.startsWith(`# branch.${name} `))
      ?.match(/^\S+ \S+ (?!\((?:initial|detached)\)$)(.+)/)?.[1];
  const extensions = new Set(context.plugins.languages.flatMap((language) => language.extensions));
  const matters = (file: string): boolean =>
    !OUTPUT.test(file) && (extensions.has(extname(file)) || TEST_INPUT.test(file));
  const leftOut = new Set(await Promise.all(reports.map(real)));
  const changed = lines.flatMap((line) => {
    const fields = FIELDS_BEFORE_PATH[line.charAt(0)];
    const file = line.split(" ").slice(fields).join(" ");
    return fields && (line.charAt(0) !== "?" || matters(file)) && !leftOut.has(join(root, file)) ? [file] : [];
  });
  return {
    commit: header("oid"),
    branch: header("head") ?? BRANCH_VARIABLES.map((name) => process.env[name]).find(Boolean),
    dirty: changed.length > 0,
    fingerprint: changed.length > 0 ? await fingerprintOf(root, changed) : undefined,
  };
}

/** There is none for a changed submodule, whose folder does not show what was edited in it. */
async function fingerprintOf(root: string, files: readonly string[]): Promise<string | undefined> {
  const facts = await Promise.all(files.map((file) => lstat(join(root, file)).catch(() => undefined)));
  if (facts.some((one) => one?.isDirectory())) return undefined;
  const states = files.map((file, at) => [file, facts[at]?.size, facts[at]?.mtimeMs, facts[at]?.ctimeMs]);
  return createHash("sha256").update(JSON.stringify(states)).digest("hex").slice(0, 16);
}

/** The name that all clones of a repository share, in a database that holds many. */
export async function repositoryName(root: string, limits: Limits): Promise<string> {
  if (process.env.TESTLOOP_HISTORY_NAME) return process.env.TESTLOOP_HISTORY_NAME;
  const remote = (await askGit(root, limits, "config", "--local", "--get", "remote.origin.url"))?.trim();
  const prefix = (await askGit(root, limits, "rev-parse", "--show-prefix"))?.trim() ?? "";
  if (remote) return [withoutAccess(remote), prefix].filter(Boolean).join("/");
  const first = (await askGit(root, limits, "rev-list", "--max-parents=0", "HEAD"))?.trim().split("\n").at(-1);
  return first ? [first, prefix].filter(Boolean).join("/") : root;
}

/** `host/owner/name`, whichever protocol, port and credentials a clone uses. */
function withoutAccess(remote: string): string {
  const [, address] = /^[\w+]+:\/\/(.*)/.exec(remote) ?? [];
  const place = (address ?? remote).replace(/^.*@/, "");
  return (address ? place.replace(/^([^/:]+):\d+/, "$1") : place.replace(/:\/?/, "/"))
    .replace(/(?:\.git)?\/?$/, "")
    .toLowerCase();
}

/** The id that the shards of this CI run share. */
export function ciRunId({ env } = process): string | undefined {
  if (env.GITHUB_RUN_ID) return `${env.GITHUB_RUN_ID}.${env.GITHUB_RUN_ATTEMPT ?? 1}`;
  return env.CI_PIPELINE_ID || env.BUILDKITE_BUILD_ID || env.CIRCLE_WORKFLOW_ID || undefined;
}
