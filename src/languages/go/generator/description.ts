import type { Point } from "../../../model/generator.ts";
import type { Value } from "../../../model/value.ts";

/** A type as Go spells it, with each package's path between the marks of names.ts. */
export type TypeKey = string;

/** A field, a parameter or a result. */
export interface Slot {
  name: string;
  type: TypeKey;
  /** The function compares it with nil. */
  nilable?: boolean;
  /** The function fills it. */
  written?: boolean;
}

export interface Signature {
  name: string;
  params: Slot[];
  results: Slot[];
  variadic?: boolean;
  /** The package calls this method of an interface. */
  used?: boolean;
}

/** What serving a request supplies for a parameter. Nothing, for one that is searched. */
export type Role = "" | "context" | "writer" | "request" | "next" | "engine" | "group" | "mux";

/** A part of a request. The only field of a list is its item. */
export interface Schema {
  name: string;
  kind: "bool" | "int" | "float" | "string" | "time" | "uuid" | "list" | "object" | "other";
  /** As its `binding` or `validate` tag has them. */
  rules?: string;
  fields?: Schema[];
}

/** What the code behind one route reads of a request. */
export interface Endpoint {
  methods?: string[];
  route?: string;
  params?: Schema[];
  query?: Schema[];
  form?: Schema[];
  headers?: Schema[];
  /** Those of a Gin context. */
  keys?: Slot[];
  body?: Schema;
  /** The headers that it sets. */
  sets?: string[];
  /** The constants that it compares with. */
  words?: string[];
}

/** How a request gets to a function. */
export interface Served {
  /** For each parameter as declared. `params` has only those without a role. */
  roles: Role[];
  /** What it returns: Gin's handler, an `http.Handler`, a function that converts to one, or one that wraps one. */
  gives?: "gin" | "handler" | "func" | "wrapper";
  middleware?: boolean;
  /** It registers routes, and each is an endpoint. */
  isRouter?: boolean;
  endpoints: [Endpoint, ...Endpoint[]];
}

export interface TypeInfo {
  kind:
    | ("bool" | "int" | "float" | "string")
    | ("pointer" | "slice" | "array" | "map" | "chan" | "func" | "struct" | "interface" | "other");
  /** The predeclared type underneath. */
  basic?: string;
  /** Where it is a named type. */
  name?: string;
  own?: boolean;
  /** No test can name it. */
  hidden?: boolean;
  /** It has unexported fields or methods. */
  sealed?: boolean;
  /** Its documentation speaks of its zero value. */
  zeroIsReady?: boolean;
  elem?: TypeKey;
  key?: TypeKey;
  length?: number;
  direction?: "send" | "receive";
  /** Those that the package can see. */
  fields?: Slot[];
  methods?: Signature[];
  signature?: Signature;
  constants?: { name: string; value: { t: "int" | "str"; v: string } }[];
  implementers?: TypeKey[];
}

export interface GoFunction extends Signature {
  /** Without its pointer. */
  receiver?: TypeKey;
  className?: string;
  /** The expression that names it. Absent where there is a `blocker`. */
  reference?: string;
  typeArgs?: string;
  inferable?: boolean;
  inSource?: boolean;
  pure?: boolean;
  hasCallers?: boolean;
  panics?: boolean;
  /** The names of the package's types that it makes literals of. */
  builds?: string[];
  /** The package's variables that it sets. */
  assigns?: string[];
  returns?: string[];
  startLine: number;
  endLine: number;
  blocker?: string;
  served?: Served;
  collaborators?: string[];
}

export interface Variable {
  name: string;
  reference: string;
  type: TypeKey;
  changes?: boolean;
}

/** A `guard` stops effects and loops, a `count` records a point, and `search` adds hints and mutants. */
export type Purpose = "guard" | "count" | "search" | "hollow";

/** How to instrument one file. The edits of a splice stand or fall together, and their offsets count bytes. */
export interface FileSplices {
  path: string;
  importAt: number;
  splices?: { purpose: Purpose; firstLine: number; lastLine: number }[];
  edits?: { start: number; end: number; text: string; splice: number }[];
}

/** What probe/analyse prints. The source file's functions come first, and so does the file. */
export interface Description {
  package: string;
  importPath: string;
  goVersion: string;
  /** Where the sources of the standard packages are. */
  standardFolder: string;
  /** The name of each package, by its path. */
  packages: Record<string, string>;
  imports?: string[];
  /** The source file's types. */
  declared?: string[];
  /** All that the package declares. */
  names?: string[];
  types: Record<TypeKey, TypeInfo>;
  functions?: GoFunction[];
  variables?: Variable[];
  /** The types that the source file looks for inside interfaces. */
  asserted?: TypeKey[];
  points?: Point[];
  files: [FileSplices, ...FileSplices[]];
  seeds: {
    examples?: Value[];
    calls?: { name: string; args: Value[] }[];
    constants?: Value[];
    chars?: number[];
    regexes?: string[];
  };
  /** The source file answers requests, or works through collaborators as a service does. */
  application?: boolean;
  /** The named errors of other packages that an application's file mentions. */
  importedErrors?: string[];
  /** The helpers that the package's tests declare. */
  fixtures?: string[];
  /** What importing the package does outside the process. */
  loadEffect?: string;
}

export function infoOf({ types }: Description, key: TypeKey | undefined): TypeInfo {
  return types[key ?? ""] ?? { kind: "other" };
}

/** The type that a pointer points to, or else the type itself. */
export function baseOf(description: Description, key: TypeKey): TypeKey {
  const { kind, elem } = infoOf(description, key);
  return kind === "pointer" && elem ? elem : key;
}

export function isScalar({ kind }: TypeInfo): boolean {
  return kind === "bool" || kind === "int" || kind === "float" || kind === "string";
}

export function isChar({ basic, name }: TypeInfo): boolean {
  return (basic === "byte" || basic === "rune") && name === undefined;
}

export function isBytes(description: Description, { kind, elem }: TypeInfo): boolean {
  const item = infoOf(description, elem);
  return kind === "slice" && (item.basic === "byte" || item.basic === "uint8") && item.name === undefined;
}

/** The parameter that an argument goes to. For a variadic one, `type` is that of one argument. */
export function paramFor(description: Description, { params, variadic }: Signature, index: number): Slot {
  const param = params[Math.min(index, params.length - 1)] as Slot;
  return variadic && index >= params.length - 1
    ? { ...param, type: infoOf(description, param.type).elem ?? "" }
    : param;
}
