// Writes a commit's files into a folder. The user's repository is only read, so a kill leaves nothing to mend.
import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { devNull } from "node:os";
import { join, resolve } from "node:path";
import { exists, statOrNothing } from "../../system/files.ts";
import { Git } from "../../system/git.ts";
import type { Limits } from "../../system/process.ts";
import { NO_REPOSITORY } from "./survey.ts";

export interface Checkout {
  /** As absolute paths of the user's tree. */
  files: string[];
  links: string[];
  /** What could not be had, in whole sentences. */
  gaps: string[];
}

/** Keeps git from running hooks, from writing beside the user's index, and from downloading large files. */
const QUIET = [
  ...[`core.hooksPath=${devNull}`, "core.fsmonitor=false", "core.splitIndex=false", "core.sparseCheckout=false"],
  ...["index.sparse=false", "filter.lfs.smudge=", "filter.lfs.process=", "filter.lfs.required=false"],
].flatMap((setting) => ["-c", setting]);
const LARGEST_POINTER_BYTES = 1024;

/**
 * Gives `target` a repository of its own at `commit`, with no files yet, for builds and tests that ask git.
 * It reads the user's objects where they are. Returns a git that joins the user's settings to the new index.
 */
export async function lendRepository(top: string, commit: string, target: string, limits: Limits): Promise<Git> {
  const user = new Git(top, limits, NO_REPOSITORY);
  const facts = await user.run("rev-parse", "--absolute-git-dir", "--git-common-dir");
  const [gitDir = "", common = ""] = facts.split("\n");
  const own = join(target, ".git");
  await mkdir(target, { recursive: true });
  const format = commit.length > 40 ? ["--object-format=sha256"] : [];
  const env = { ...NO_REPOSITORY, GIT_DEFAULT_REF_FORMAT: "files" };
  await new Git(target, limits, env).run("init", "--quiet", "--template=", ...format);
  await writeFile(join(own, "objects", "info", "alternates"), `${resolve(top, common, "objects")}\n`);
  await writeFile(
    join(own, "packed-refs"),
    await user.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"),
  );
  await writeFile(join(own, "HEAD"), `${commit}\n`);
  await copyFile(resolve(top, common, "shallow"), join(own, "shallow")).catch(() => {});
  const joined = { GIT_DIR: gitDir, GIT_WORK_TREE: target, GIT_INDEX_FILE: join(own, "index") };
  const git = new Git(target, limits, { ...NO_REPOSITORY, ...joined });
  await git.run(...QUIET, "read-tree", "--no-recurse-submodules", commit);
  return git;
}

/** Unlike an archive, a checkout has the files that are marked `export-ignore`. */
export async function checkOut(top: string, commit: string, target: string, limits: Limits): Promise<Checkout> {
  const git = await lendRepository(top, commit, target, limits);
  await git.run(...QUIET, "checkout-index", "--all", "--force");
  const checkout: Checkout = { files: [], links: [], gaps: await fillLargeFiles(git, top, target) };
  for (const entry of await git.paths(...QUIET, "ls-files", "-z", "--stage")) {
    const [mode, id = ""] = entry.split(" ", 2);
    const name = entry.slice(entry.indexOf("\t") + 1);
    if (mode !== "160000") {
      (mode === "120000" ? checkout.links : checkout.files).push(join(top, name));
      continue;
    }
    const inner = await checkOutSubmodule(join(top, name), id, join(target, name), limits);
    for (const key of ["files", "links", "gaps"] as const) checkout[key] = checkout[key].concat(inner[key]);
  }
  return checkout;
}

async function checkOutSubmodule(top: string, commit: string, target: string, limits: Limits): Promise<Checkout> {
  const lacking = (...gaps: string[]): Checkout => ({ files: [], links: [], gaps });
  if (!(await exists(top))) return lacking(`The submodule ${top} is no longer there to be copied.`);
  // The user's tree does without it too.
  if (!(await exists(join(top, ".git")))) return lacking();
  const isKnown = await new Git(top, limits, NO_REPOSITORY).ask(
    "rev-parse",
    "--verify",
    "--quiet",
    `${commit}^{commit}`,
  );
  if (isKnown) return checkOut(top, commit, target, limits);
  return lacking(`The submodule ${top} lacks its commit ${commit.slice(0, 7)}: run \`git fetch --unshallow\` there.`);
}

/** Puts in each of Git LFS's pointers the file that the clone has stored for it. */
async function fillLargeFiles(git: Git, top: string, target: string): Promise<string[]> {
  const names = await git.paths(...QUIET, "ls-files", "-z", ":(attr:filter=lfs)");
  if (names.length === 0) return [];
  const store = resolve(target, (await git.run("rev-parse", "--git-common-dir")).trim(), "lfs", "objects");
  const absent: string[] = [];
  for (const name of names) {
    const id = await pointedTo(join(target, name));
    if (!id || id === (await pointedTo(join(top, name)))) continue;
    await copyFile(join(store, id.slice(0, 2), id.slice(2, 4), id), join(target, name)).catch(() => absent.push(name));
  }
  return absent
    .slice(0, 1)
    .map((name) => `Git LFS has not fetched that version of ${name}: run \`git lfs fetch --all\`.`);
}

async function pointedTo(path: string): Promise<string | undefined> {
  const facts = await statOrNothing(path);
  if (!facts?.isFile() || facts.size > LARGEST_POINTER_BYTES) return undefined;
  return /^oid sha256:([\da-f]{64})\r?$/m.exec(await readFile(path, "utf8"))?.[1];
}
