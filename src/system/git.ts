import { randomUUID } from "node:crypto";
import { cp, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { UserError } from "../model/errors.ts";
import { shellLine } from "../model/text.ts";
import { decoded, exists } from "./files.ts";
import type { Environment } from "./platform.ts";
import { type Limits, startCommand } from "./process.ts";
import { real } from "./roots.ts";
import { withScratch } from "./scratch.ts";

const TIME_LIMIT_MS = 120_000;

interface Output {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** The git repository around a folder. Paths, given and returned, are relative to that folder and stay inside it. */
export class Git {
  private readonly folder: string;
  private readonly limits: Limits;
  private readonly env: Environment;

  constructor(folder: string, limits: Limits, env: Environment = {}) {
    this.env = env;
    this.folder = folder;
    this.limits = limits;
  }

  /** What a git command prints. Users' text must never be among `args`: turn a revision into a `commit` first. */
  async run(...args: string[]): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(args);
    if (!ok) throw new UserError(`git ${verbOf(args)} failed in ${this.folder}: ${stderr.trim()}`);
    return stdout;
  }

  /** The line that a git command prints, or nothing where it fails or is silent. `args` are as for `run`. */
  async ask(...args: string[]): Promise<string | undefined> {
    const { ok, stdout } = await this.attempt(args);
    return (ok && stdout.replace(/\n$/, "")) || undefined;
  }

  /** The id of the commit that a user's revision names. */
  async commit(revision: string): Promise<string> {
    if (/^[-^]|[\0\n]/.test(revision)) {
      throw new UserError(`${JSON.stringify(revision)} is not a git revision.`, "Name a branch, a tag or a commit.");
    }
    const shallow = await this.attempt(["rev-parse", "--is-shallow-repository"]);
    if (!shallow.ok) {
      throw new UserError(
        `git cannot look up ${revision} in ${this.folder}: ${shallow.stderr.trim()}`,
        "Name a folder of a git clone, or leave the revision out.",
      );
    }
    const found = await this.attempt(["rev-parse", "--verify", "--quiet", `${revision}^{commit}`]);
    if (found.ok) return found.stdout.trim();
    throw new UserError(`git knows no revision ${revision} in ${this.folder}.`, await this.wayTo(revision, shallow));
  }

  /** The files of a commit. A submodule is listed as one path. */
  async filesAt(commit: string): Promise<string[]> {
    return this.paths("ls-tree", "-r", "-z", "--name-only", commit);
  }

  /** Tracked files that differ between a commit and the work tree. A moved file is listed under both names. */
  async changedSince(commit: string): Promise<string[]> {
    return this.paths("diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", "--relative", commit, "--");
  }

  /** A file's text at a commit, decoded as `readText` does. */
  async textAt(commit: string, path: string): Promise<string> {
    // Output is read as UTF-8, which would spoil UTF-16, so git writes the bytes to a file.
    return withScratch(async (scratch) => {
      const blob = (await this.run("rev-parse", "--verify", `${commit}:./${path}`)).trim();
      const gitDir = (await this.run("rev-parse", "--absolute-git-dir")).trim();
      const name = await new Git(scratch, this.limits).run(`--git-dir=${gitDir}`, "unpack-file", blob);
      const bytes = await readFile(join(scratch, name.trim()));
      return decoded(bytes);
    });
  }

  /** The texts of those files that a commit has, read by one process. */
  async textsAt(commit: string, paths: readonly string[]): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    const asked = paths.filter((path) => !/[\r\n]/.test(path));
    if (asked.length === 0) return texts;
    // Sizes count bytes, and the output is decoded. So an object that cannot exist marks the end of each file.
    const mark = randomUUID();
    const input = asked.map((path) => `${commit}:./${path}\n${mark}\n`).join("");
    const answers = (await this.attempt(["cat-file", "--batch"], input)).stdout.split(`\n${mark} missing\n`);
    for (const [at, path] of asked.entries()) {
      const answer = answers[at] ?? "";
      const header = /^[\da-f]+ blob \d+\n\ufeff?/.exec(answer)?.[0];
      if (header)
        texts.set(path, answer.includes("\0") ? await this.textAt(commit, path) : answer.slice(header.length));
    }
    return texts;
  }

  private async wayTo(revision: string, shallow: Output): Promise<string> {
    const remote = `origin/${revision}`;
    if ((await this.attempt(["rev-parse", "--verify", "--quiet", remote])).ok) return `Use ${remote}.`;
    const branch = revision.replace(/^origin\//, "").replace(/[~^].*/, "");
    const fetch = shellLine(["git", "fetch", "origin", `${branch}:refs/remotes/origin/${branch}`]);
    const forBranch = branch === "HEAD" ? "" : ` For a branch, run \`${fetch}\` and use origin/${branch}.`;
    return shallow.stdout.trim() === "true"
      ? `The clone is shallow: run \`git fetch --unshallow --tags\` (in GitHub Actions, set fetch-depth: 0).${forBranch}`
      : `Check the name, or run \`git fetch --tags\`.${forBranch}`;
  }

  /** The entries that a git command prints under `-z`. */
  async paths(...args: string[]): Promise<string[]> {
    return (await this.run(...args)).split("\0").filter(Boolean);
  }

  /** `git diff` rewrites a stale index whatever GIT_OPTIONAL_LOCKS says, and a kill would leave it locked. */
  private async attempt(args: readonly string[], input?: string): Promise<Output> {
    const named = args[0] === "diff" && (await this.ask("rev-parse", "--git-path", "index"));
    const index = named ? resolve(await real(this.folder), named) : "";
    if (!(await exists(index))) return this.start(args, input);
    return withScratch(async (scratch) => {
      const copy = join(scratch, "index");
      // Git trusts a file's time only where it is older than the index.
      await cp(index, copy, { preserveTimestamps: true });
      return this.start(["-c", "core.splitIndex=false", ...args], input, { GIT_INDEX_FILE: copy });
    });
  }

  private async start(args: readonly string[], input?: string, env: Environment = {}): Promise<Output> {
    const output = { stdout: "", stderr: "" };
    const child = startCommand(
      {
        program: "git",
        args,
        cwd: this.folder,
        env: { GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", LC_ALL: "C", ...this.env, ...env },
      },
      { signal: this.limits.signal, deadline: Math.min(this.limits.deadline, Date.now() + TIME_LIMIT_MS) },
      (text, stream) => {
        output[stream] += text;
      },
    );
    child.stdin.end(input);
    const exit = await child.exited;
    this.limits.signal.throwIfAborted();
    if (exit.startError) throw new UserError(`git cannot be started: ${exit.startError}.`, "Install git.");
    if (exit.timedOut) throw new UserError(`git ${verbOf(args)} did not finish in time in ${this.folder}.`);
    return { ok: exit.code === 0, ...output };
  }
}

function verbOf(args: readonly string[]): string | undefined {
  return args[0] === "-c" ? verbOf(args.slice(2)) : args[0];
}
