import type { Case, Fact, Operation, StepResult } from "./case.ts";
import type { Captured, Command, Project } from "./project.ts";
import type { Plan, TestId } from "./run.ts";
import type { Shape, Value } from "./value.ts";

export interface Param {
  name: string;
  shape: Shape;
  /** May be left out, together with all that follow it. */
  optional: boolean;
  /** Takes all remaining arguments. `shape` is that of one. */
  rest?: boolean;
  /**
   * It stands in for a collaborator: a `callback` for one function, or a `record` of them for an object. An imported
   * function that is stubbed is listed as a parameter too, under the name that the source calls it by, so that what it
   * returns or throws is searched like any input. The probe and the printer take it out of the call.
   */
  stub?: "injected" | "imported";
  /** As the source declares it. Absent where `shape` is a guess. */
  type?: string;
}

/** A function of the source file, or a constructor that its arguments need. */
export interface Target {
  name: string;
  kind: "function" | "method" | "constructor";
  className?: string;
  params: Param[];
  /** Where it makes a stream: what that takes in. The default is text. */
  chunk?: Shape;
  async: boolean;
  returnType?: string;
  returnExpressions: string[];
  hasErrorPath: boolean;
  startLine: number;
  endLine: number;
  /** `nested` functions are tested through the one that holds them; `helper`s belong to other files. */
  role: "subject" | "nested" | "helper";
  /** Its callers guarantee more than the types say, as those of a private helper do. A crash in it shows no bug. */
  trustsCallers?: boolean;
  /** The signatures of what it calls that reaches a database, the network, the clock or files. */
  collaborators?: string[];
  /** Why no test can call it, where the source shows that. */
  blocker?: string;
}

/** A place that instrumented code reports having reached. */
export interface Point {
  line: number;
  /** A `difference` is reached when its mutant would have computed another value. */
  kind: "statement" | "branch" | "difference";
  /** The index of the innermost target around it. */
  target?: number;
  /** The probe can switch on a mutant here. */
  mutable: boolean;
  /** For a branch: what holds when it is taken, as a test's name would put it. */
  when?: string;
  /** The index of the other way out of the same decision. */
  opposite?: number;
  /** A branch that is taken when a value is left out. It has no opposite. */
  isDefault?: boolean;
}

/** Literals worth trying, each list best first. */
export interface Seeds {
  /** From docs, call sites and tests: values that people really pass. */
  examples: Value[];
  /** Whole argument lists from the same places, by the name that was called. */
  calls: { name: string; args: Value[] }[];
  constants: Value[];
  regexes: { source: string; flags: string }[];
  /** The code handles errors, so a callback that fails is worth trying. */
  catches: boolean;
}

export interface Api {
  targets: Target[];
  points: Point[];
  seeds: Seeds;
  imports: string[];
  types: string[];
  /** The project's fixtures, factories and helpers that a test of this file could use, most fitting first. */
  fixtures?: string[];
  /** Texts that show a result to be made from an input of the wrong type, such as "undefined". */
  garble: string[];
  /** Everyday numbers are floats, and an `int` is a special type that a reader would wonder at. */
  hasExoticIntegers?: boolean;
  /** A case takes milliseconds, as rendering does, so the search makes do with fewer. */
  hasCostlyCases?: boolean;
}

export interface PlannedTest {
  /** The function that it is about. */
  group: string;
  name: string;
  /** The name is a task's, so it is kept as it is where the language allows. */
  isNamedByCaller?: boolean;
  steps: Case;
  results: StepResult[];
  facts: Fact[];
}

export interface Wording {
  /** Such as "responds 404". */
  outcome?: string;
  /** The outcome is a refusal, though nothing is raised. */
  isFailure?: boolean;
  /** What brings it about, to follow "when". */
  cause?: string;
  /** What it is given, to follow "for". */
  inputs?: string;
}

export interface TestFile {
  /** In the user's tree. */
  path: string;
  /** What it holds now. Printing only ever inserts. */
  existing?: string;
  /** A line for the reader, above the new tests. */
  note?: string;
}

/** The disposable copy that all generated code runs in. */
export interface Stage {
  /** The copy of a path of the user's tree. */
  locate(path: string): string;
  /** A writable folder outside the copy. */
  scratch: string;
  /** Whether the system confines our commands. Where it does not, the probe must confine itself. */
  isolated: boolean;
  /** The project file allows what loading the code does outside the copy. */
  allowSideEffects: boolean;
  /** Replaces a file of the copy, named by its path in the user's tree. */
  write(path: string, text: string): Promise<void>;
  /** Runs a compiler or an analyser, confined, within the call's time limit. */
  capture(command: Command): Promise<Captured>;
  /** A text with the copy's paths turned back into the user's. */
  original(text: string): string;
}

/** One way to write the test file. */
export interface Printed {
  text: string;
  /** Whether a result that the runner reports is that of this test. */
  isResultOf(test: PlannedTest, result: TestId): boolean;
  /** The test that holds a line of the file, whose text a formatter may have changed. */
  testAt(text: string, line: number): PlannedTest | undefined;
}

export interface TypeCheck {
  command: Command;
  /** The project's own check covers the test file. */
  isRequired: boolean;
  /** Whether a fault only says that the types of the runner or the platform are not installed. */
  isMissingTypes(message: string): boolean;
  /** The faults in the test file, from the command's output. */
  read(output: string): { line: number; message: string }[];
}

/** One source file, analysed. */
export interface Subject {
  api: Api;
  /** Builds the instrumented code, and returns the command that speaks the probe protocol. */
  probe(): Promise<Command>;
  /** Loading runs none of its code, so the time goes on the build, most of which the next call finds done. */
  keepsBuild?: boolean;
  /**
   * The source file's text, changed so that under any runner it appends each point it reaches to a file, a line each.
   * `text` is what the file holds by now, which is more than was analysed where tests were added to it.
   */
  traced(hitsFile: string, text: string): Promise<string>;
  /** The source file's text with every function's work taken out. A test that asserts anything fails on it. */
  hollowed(text: string): Promise<string>;
  /** Its runner takes seconds to start, so more of the time limit is kept for verifying. */
  isSlowToRun?: boolean;
  /** Some functions keep their work when hollowed, since the language has no value that fits every type. */
  isHollowedInPart?: boolean;
  /**
   * A quicker way than the runner's to compile and run these test files of the copy against the traced source, where
   * there is one. It leaves the copy as it is, so it can go on beside the runner.
   */
  quickTrace?(testFiles: readonly string[]): ((traced: string, reportDir: string) => Promise<Plan>) | undefined;
  spell(value: Value): string;
  /** The name that a reader knows an operation by. */
  nameOf(op: Operation): string;
  /** Titles for a test that is not about calls and results, best first. */
  titlesOf?(test: Pick<PlannedTest, "steps" | "results" | "facts">): string[] | undefined;
  /** Words for a test's name, where the language knows better what a case is about. */
  wordingOf?(test: Pick<PlannedTest, "steps" | "results" | "facts">): Wording | undefined;
  /** What the language puts before the call of a constructor. */
  newPrefix?: string;
  /** The whole test file, in each way that might load in this project, likeliest first. */
  print(tests: readonly PlannedTest[], file: TestFile): Promise<Printed[]>;
  /** Where tests go when a person's file has the usual name. */
  besideTestFile(path: string): string;
  /** The project's own formatter, rewriting the file in place. */
  format(testFile: string): Promise<Command | undefined>;
  typeCheck(testFile: string): Promise<TypeCheck | undefined>;
}

export interface Generator {
  /** Folders that a copy of the project links to and does not copy. */
  dependencyFolders: readonly string[];
  /** Matches the paths, from a project's root, that a folder run leaves out because no test can reach them. */
  passedOver?: RegExp;
  /** What its toolchain needs inside the sandbox, which hides the user's environment and home folder. */
  needs?(project: Project, source: string, host: Host): Promise<Needs>;
  /**
   * Throws a `UserError` for a file that does not parse. `hints` are snippets of code whose literals are worth trying.
   * `testFile` is the one that was asked for, whose place may limit what its tests can call.
   */
  open(project: Project, source: string, stage: Stage, hints: readonly string[], testFile?: string): Promise<Subject>;
}

/** The machine before any confinement, for asking a toolchain about itself. No code of the project's runs here. */
export type Host = Pick<Stage, "locate" | "capture">;

export interface Needs {
  env: Record<string, string>;
  /** The toolchain's own build caches, which must exist and stay writable. */
  caches: string[];
}

export function qualifiedName(target: Target): string {
  return target.className ? `${target.className}.${target.name}` : target.name;
}

/** The reason for a missed target that needs no work. */
export const ALREADY_COVERED = "existing tests already cover it";

/** Opens each test file that we begin. Its made-up values are no examples to learn from. */
export const HEADER = "Generated by testloop";

export function headerFor(sourceName: string, isNewFile: boolean): string {
  return `${isNewFile ? HEADER : "Added by testloop"} by running ${sourceName.replace(/\s+/g, " ")}: these tests pin what it does today, right or wrong.`;
}
