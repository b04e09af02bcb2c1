import type { Rendering } from "./component/model.ts";

/** What the generator tells the probe, in a JSON file. */
export interface Manifest {
  /** The instrumented code. It exports `modules`: the source file's exports, then those of its helpers' files. */
  bundle: string;
  /** `esm` only where top-level await leaves no choice. Such a bundle cannot be loaded afresh. */
  format: "cjs" | "esm";
  /** Whether calls may leave something behind in the module, so that it is worth loading afresh. */
  keepsState: boolean;
  source: string;
  /** Where the source has components or hooks. */
  rendering?: Rendering;
  /** Names of fields that the source declares private or protected. */
  hiddenFields: string[];
  targets: { returnsValue: boolean; hidden: boolean }[];
  /** Classes of other files that arguments need. */
  helpers: { module: number; className: string; target: number }[];
  /** The source reads dates in local time, so tests spell them that way. */
  localDates: boolean;
  allowEffectsOnLoad: boolean;
  stubbing: Stubbing;
  routes: Route[];
  /** The variables that the runner's set-up gives every test. */
  env: Record<string, string>;
}

/** The global that instrumented code reports to. */
export const RUNTIME = "__tl";

/** Instrumented functions and classes carry their target's index in their text. The lowest is the outermost. */
export function targetIn(text: string): number | undefined {
  const marks = [...text.matchAll(/__tl(?:\.enter\(|Class)(\d+(?:e\d+)?)/g)].map((match) => Number(match[1]));
  return marks.length > 0 ? Math.min(...marks) : undefined;
}

/** The global that stand-ins for modules call. */
export const STUB_CALL = "__tlStub";
/** Steps of a stub's path that make a client, as `new Pool()` and `axios.create()` do. */
export const MAKES_BY_NEW = "new()";
export const MAKES_BY_CALL = "()";
/** The time at which the tests of a service that reads the clock hold it. */
export const FIXED_TIME = "2025-03-12T10:00:00Z";

export function isMaker(step: string): boolean {
  return step === MAKES_BY_NEW || step === MAKES_BY_CALL;
}

/** A `calls` fact about a stub has a negative index, apart from those of recording callbacks. It works both ways. */
export function stubIndex(index: number): number {
  return -1 - index;
}

export interface StubbedModule {
  specifier: string;
  /** Where it is the project's own. */
  file?: string;
  isRequired: boolean;
  /** Its other exports are needed as they are. */
  keepsRest: boolean;
  /** A helper of the project's tests that replaces it with a deep mock as it is imported. */
  mockedBy?: string;
}

/** One function of a collaborator. */
export interface Stub {
  /** As the source calls it. */
  name: string;
  /** Its whole module is replaced, or it is swapped on its real owner, or it is passed in. */
  how: "module" | "spy" | "injected";
  /** Absent for a global, and for what is passed in. */
  module?: number;
  path: string[];
  /** The source's name for the first `depth` steps of the path. */
  local?: { name: string; depth: number };
  changes: boolean;
  /** Its calls are asserted. */
  isWatched: boolean;
  /** The places of arguments that come from the environment or hold a secret, which no test spells out. */
  settings?: number[];
  isConstructor?: boolean;
  /** A constructor of rows, whose result has the fields that it is given. */
  isModel?: boolean;
  /** Its declared type is more than a function's. */
  hasMembers?: boolean;
  /** It lets every request through. */
  isMiddleware?: boolean;
}

/** Where among a call's arguments a stub's behaviour is. */
export interface StubUse {
  stub: number;
  arg: number;
  /** The way into an injected object. Empty for an imported stub, whose argument is not passed. */
  field: string[];
  /** The calls between the stub's and its result, as in `find().sort()`. */
  chain: string[];
}

export interface Stubbing {
  modules: StubbedModule[];
  stubs: Stub[];
  /** By target. */
  uses: StubUse[][];
  holdsClock?: boolean;
  /** Between tests only calls are forgotten, since a reset would undo the browser that a set-up file has mocked. */
  keepsOtherMocks?: boolean;
}

/** A target that is called by a request to an Express application. */
export interface Route {
  target: number;
  /** The way from the module to its router, or to the handler itself where it is not mounted. */
  exported: string[];
  isMounted: boolean;
  method: string;
  path: string;
  /** The part of the request that each of its first arguments is. */
  parts: string[];
  /** For middleware: the fields that it sets on the request before it calls `next`. */
  passesOn?: string[];
}
