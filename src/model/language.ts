import type { Adviser } from "./advice.ts";
import type { Data, Dialect } from "./dialect.ts";
import type { FailureReading, Symptom } from "./failure.ts";
import type { AnyFormat } from "./format.ts";
import type { Generator } from "./generator.ts";
import type { Links } from "./links.ts";
import type { Node, Outline } from "./outline.ts";
import type { Phrasing } from "./phrasing.ts";
import type { Project } from "./project.ts";
import type { OpenLab } from "./repair.ts";
import type { Problem, RunEvent, Runner } from "./run.ts";
import type { Staging } from "./staging.ts";
import type { Toolchain } from "./toolchain.ts";

/** A part that loads on first use. */
export type Lazy<T> = () => Promise<T>;

/** All that is particular to a language. It describes; the core executes, so limits and cancelling exist once. */
export interface Language {
  id: string;
  /** With the dot. */
  extensions: readonly string[];
  frameworks: readonly string[];
  /** Its runners' own logs and JSON. */
  formats: Lazy<readonly AnyFormat<RunEvent>[]>;
  isTestFile(path: string): boolean;
  /** Whether `test` is the conventional test of `source`. Both are paths with forward slashes. */
  isTestOf(test: string, source: string): boolean;
  readFailure(text: string): FailureReading;
  /** Matches every text in which `readFailure` finds a frame. It spares reading other languages' stacks. */
  frameCue?: RegExp;
  projects: Lazy<Projects>;
  runners: Lazy<readonly Runner[]>;
  source: Lazy<Source>;
  links?: Lazy<Links>;
  generator?: Lazy<Generator>;
  staging?: Lazy<Staging>;
  lab?: Lazy<OpenLab>;
  toolchain?: Lazy<Toolchain>;
}

export interface Projects {
  /** The projects that an absolute file or folder belongs to, or holds. Empty where there is none. */
  find(path: string, framework?: string): Promise<Project[]>;
  /** Whether it has no tests and names no runner, as the scripts of a server's pages. Then it counts only alone. */
  isBare?(project: Project): Promise<boolean>;
  /** The absolute path of the source file's test file: the one that exists, else where the project's layout puts it. */
  testFileFor(project: Project, source: string): Promise<string>;
  /** The test files to run for a file: itself if it holds tests, else those named after it or importing it. */
  testsOf(project: Project, file: string): Promise<string[]>;
  /** The absolute path of the project's file that a report names by its import path, package or source root. */
  sourceOf?(project: Project, named: string): Promise<string | undefined>;
  /** The sources that a whole run's coverage lacks because no test loads them, and a sentence on how to count them. */
  unmeasured?(project: Project, measured: readonly string[]): Promise<{ files: string[]; wayOut: string } | undefined>;
  /** A note on built output that the tests load, where it is older than its sources. */
  staleBuild?(project: Project): Promise<string | undefined>;
}

export interface Source {
  outline(path: string, text: string): Promise<Outline>;
  /** The absolute path of the project's own file that an import names. */
  resolveImport(specifier: string, importer: string): Promise<string | undefined>;
  diagnose(problem: Problem): Symptom;
  dialect: Dialect;
  phrasing: Phrasing;
  adviser: Adviser;
  /** Its coverage tools count lines that hold only a brace. */
  listsBraces?: boolean;
  /** For languages whose tests live in the files that they test. */
  isTestCode?(node: Node): boolean;
  /** Whether a variable's declared type can hold a value. */
  admits?(use: Node, declaration: Node | undefined, value: Data): boolean;
  /** The coverage formats in which this language's tools give each decision's arms in source order. */
  orderedArms?: readonly string[];
}

export function languageOf(path: string, languages: readonly Language[]): Language | undefined {
  const lower = path.toLowerCase();
  return languages.find((language) => language.extensions.some((extension) => lower.endsWith(extension)));
}
