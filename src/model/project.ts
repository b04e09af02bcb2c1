export interface Project {
  /** Absolute path of the folder that holds the manifest. */
  root: string;
  /** The top of the workspace that the project belongs to; `root` where it stands alone. */
  workspaceRoot: string;
  /** A `Language.id`. */
  language: string;
  /** A `Runner.framework`: the one asked for, else the one detected. */
  framework: string;
}

/** A process to start. No shell reads it. */
export interface Command {
  program: string;
  args: readonly string[];
  cwd: string;
  /** Laid over our own environment. `undefined` removes a variable. */
  env?: Readonly<Record<string, string | undefined>>;
}

/** What a command printed, and how it ended. */
export interface Captured {
  code: number | null;
  stdout: string;
  stderr: string;
  timedOut: boolean;
}
