import type { Host, Needs } from "./generator.ts";
import type { Command, Project } from "./project.ts";

/** A copy of a whole repository, as it is or at a commit. Paths are the user's, and absolute, until they are located. */
export interface Site extends Host {
  /** The top of the user's tree. */
  top: string;
  /** Absent for the work tree as it is. */
  commit?: string;
  /** The files of the revision that was copied. */
  files: readonly string[];
  /** What git ignores in the user's tree, and the copy starts without. */
  withheld: readonly string[];
  /** A folder outside the copy that its commands may write to. */
  scratch: string;
  /** Its commands have no network. */
  isolated: boolean;
  /** The files that `matches` accepts and that differ between the copy and the user's tree, or that one lacks. */
  changed(matches: (path: string) => boolean): Promise<string[]>;
}

export interface Build extends Command {
  /** No test seems to need it, so it waits for a run that uses an ignored file, or that fails with such a log. */
  onlyAfter?: RegExp;
}

/** What makes a project's commands run the copy's own code. */
export interface Staged extends Partial<Needs> {
  /** Variables for the project's set-up command alone. */
  setUpEnv?: Record<string, string>;
  /** More arguments for each test command. */
  args?: string[];
  /** Builds of what the tests need and the runner does not make. It is asked once the set-up command has run. */
  builds?(hasOwnBuild: boolean): Promise<Build[]>;
  /** Downloads dependencies, outside the sandbox, after a run whose log matches `when`. */
  fetch?: { when: RegExp; command: Command };
  /** The files that declare other dependencies than the user's tree does, whose installed ones the copy uses. */
  otherDependencies?: string[];
  /** What else the copy takes from the user's revision, in whole sentences. */
  doubts?: string[];
}

/** How a language's projects run in a copy. */
export interface Staging {
  /** Folders of installed packages. The copy links to each package. */
  dependencyFolders?: readonly string[];
  /** Whether an untracked entry is one that the toolchain makes again by itself, from the names around it. */
  isOutput?(name: string, around: { beside: readonly string[]; inside: readonly string[] }): boolean;
  /** Matches the names of what an installer leaves among the sources to describe a package. The copy gets it too. */
  installRecords?: RegExp;
  /** Matches a command line that only installs packages. The copy has the user's, which it must not change. */
  installer?: RegExp;
  prepare(project: Project, site: Site): Promise<Staged>;
}
