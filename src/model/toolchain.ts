import type { Command, Project } from "./project.ts";
import type { Plan } from "./run.ts";

/** A tool that a project's tests, or their coverage, depend on. */
export interface Need {
  name: string;
  forCoverage?: boolean;
  /** Quick commands that all succeed where it works. They run no test. The first may print its version. */
  trials: Command[];
  /** How to get it. */
  wayOut?: string;
  /** What is known against it, or why it cannot be tried. Then no trial runs. */
  doubt?: string;
}

/** What set-up knows of a language's tools. */
export interface Toolchain {
  /** The environment variables that they read, which an MCP client must pass on. */
  variables: readonly string[];
  /** In the order of their use. `plan` is that of a whole run with coverage, where the runner could make one. */
  needs(project: Project, plan: Plan | undefined, scratch: string): Promise<Need[]>;
}
