import type { Git } from "../system/git.ts";

/** The commit that the work tree is compared with. */
export interface Base {
  commit: string;
  how: "given" | "merge-base" | "uncommitted" | "release-tag" | "last-green";
  /** For a sentence: "4f2a9c1 (the merge base with origin/main)". */
  label: string;
}

interface Branch {
  ref: string;
  commit: string;
  /** What a remote's HEAD points to. */
  target: string;
  isCurrent: boolean;
}

export interface Standing {
  git: Git;
  head: string;
  branches: readonly Branch[];
  /** The work tree's code differs from HEAD. */
  hasEdits: boolean;
}

/** A base, or sentences on why there is none and how to get one. */
export type Choice = Base | string;

const USUAL_NAMES = ["main", "master", "trunk", "develop"];
const RELEASES = ["v[0-9]*", "*[0-9].[0-9]*", "release*"];
const PREVIEWS = ["*-rc*", "*alpha*", "*beta*", "*nightly*", "*canary*"];
const UNSHALLOW = "The clone is shallow: run `git fetch --unshallow --tags` (in GitHub Actions, set fetch-depth: 0)";

export async function branchesOf(git: Git): Promise<Branch[]> {
  const format = "--format=%(refname) %(objectname) %(symref) %(HEAD)";
  const lines = (await git.run("for-each-ref", format, "refs/heads", "refs/remotes")).split("\n").filter(Boolean);
  return lines.map((line) => {
    const [ref = "", commit = "", target = "", mark] = line.split(" ");
    return { ref, commit, target, isCurrent: mark === "*" };
  });
}

function baseAt(commit: string, how: Base["how"], what: string): Base {
  return { commit, how, label: `${commit.slice(0, 7)} (${what})` };
}

/** What a branch gained after ours left it is not our change, so a revision stands for the point where they part. */
export async function givenBase(revision: string, { git, head, hasEdits }: Standing): Promise<Choice> {
  const commit = await git.commit(revision);
  if (commit === head && !hasEdits) {
    return `${revision} is the commit that is checked out, and no code is edited. Give an earlier commit as \`base\`.`;
  }
  const fork = commit === head ? head : await git.ask("merge-base", commit, head);
  if (fork && fork !== commit && (fork !== head || hasEdits)) {
    return baseAt(fork, "given", `the merge base with ${revision}`);
  }
  return commit.startsWith(revision)
    ? { commit, how: "given", label: commit.slice(0, 7) }
    : baseAt(commit, "given", revision);
}

export async function defaultBase(
  standing: Standing,
  lastGreen?: (head: string) => Promise<string | undefined>,
): Promise<Choice> {
  const { git, head, hasEdits } = standing;
  const trunk = defaultBranch(standing.branches);
  if (!trunk) {
    const fetch = "run `git fetch origin main:refs/remotes/origin/main` with its name in place of main";
    return orShallow(git, `This clone has no default branch: ${fetch}, or give \`base\`.`);
  }
  const name = (trunk.target || trunk.ref).replace(/^refs\/(?:heads|remotes)\//, "");
  const fork = trunk.commit === head ? head : await git.ask("merge-base", trunk.commit, head);
  if (!fork) return orShallow(git, `HEAD shares no commit with ${name}. Give \`base\`.`);
  if (fork !== head) return baseAt(fork, "merge-base", `the merge base with ${name}`);
  if (hasEdits) return baseAt(head, "uncommitted", "HEAD");
  const earlier = (await lastRelease(git)) ?? (await greenBefore(standing, await lastGreen?.(head)));
  return earlier ?? orShallow(git, `HEAD is on ${name} with no code edited and no earlier release tag. Give \`base\`.`);
}

async function orShallow(git: Git, why: string): Promise<string> {
  return (await git.ask("rev-parse", "--is-shallow-repository")) === "true" ? `${why} ${UNSHALLOW}.` : why;
}

/** The remote's word for it, else a usual name, else the only branch of a repository with no remote. */
function defaultBranch(branches: readonly Branch[]): Branch | undefined {
  const places = ["refs/remotes/origin", "refs/remotes/upstream", "refs/heads"];
  const usual = USUAL_NAMES.flatMap((name) => places.map((place) => `${place}/${name}`));
  const byRef = new Map(branches.map((branch) => [branch.ref, branch]));
  const [named] = ["refs/remotes/origin/HEAD", ...usual].flatMap((ref) => byRef.get(ref) ?? []);
  return named ?? (branches.length === 1 ? branches.find(({ isCurrent }) => isCurrent) : undefined);
}

async function lastRelease(git: Git): Promise<Base | undefined> {
  const here = (await git.ask("tag", "--no-column", "--points-at", "HEAD"))?.split("\n") ?? [];
  const filters = [
    ...RELEASES.map((glob) => `--match=${glob}`),
    ...[...PREVIEWS, ...here].map((glob) => `--exclude=${glob}`),
  ];
  const tag = await git.ask("describe", "--tags", "--abbrev=0", ...filters, "HEAD");
  const commit = tag && (await git.ask("rev-parse", "--verify", "--quiet", `refs/tags/${tag}^{commit}`));
  return commit ? baseAt(commit, "release-tag", `the release ${tag}`) : undefined;
}

async function greenBefore({ git, head }: Standing, green: string | undefined): Promise<Base | undefined> {
  if (!green || !/^[\da-f]{7,64}$/.test(green)) return undefined;
  const commit = await git.ask("merge-base", green, head);
  return commit?.startsWith(green) && commit !== head
    ? baseAt(commit, "last-green", "the last green commit")
    : undefined;
}
