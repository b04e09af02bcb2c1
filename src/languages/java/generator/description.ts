import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Stage } from "../../../model/generator.ts";
import { clip } from "../../../model/text.ts";
import { javaCommand } from "../build/index.ts";
import type { Build } from "../build/types.ts";
import { caughtBy, mayBeComponent } from "./app/component.ts";
import type { SourceUnit } from "./declarations.ts";

/** Annotations by simple name, and their attributes. Only an application's description has them. */
export type Marks = Record<string, Record<string, string[] | undefined> | undefined>;

/** An exception that a stub can throw. */
export interface Failure {
  type: string;
  takesText: boolean;
  isChecked: boolean;
}

/** A constructor or method, with its class's type arguments filled in. */
export interface Member {
  kind: "constructor" | "static" | "method";
  /** The class that declares it. */
  owner: string;
  name: string;
  params: string[];
  erased: string[];
  returns: string;
  isVarargs: boolean;
  /** It declares a checked exception. */
  isChecked: boolean;
  isGeneric: boolean;
  isPublic: boolean;
  isDeprecated: boolean;
  isOverloaded?: boolean;
  /** The places where another overload would take a null or a lambda too. */
  contested: number[];
  /** The places where another overload takes a subtype. */
  narrower: number[];
  thrown?: string[];
  marks?: Marks;
  paramMarks?: Marks[];
}

/** Only what a test in the source's package can name. */
export interface TypeInfo {
  isEnum: boolean;
  /** An enum's members, or static final fields of the type itself. */
  constants: string[];
  /** The method that a lambda of this type stands for. */
  lambda?: Member;
  members: Member[];
  subtypes: string[];
  /** For an application, and not for a class of the JDK. */
  fields?: { name: string; type: string; owner: string; marks: Marks }[];
  marks?: Marks;
  isFinal?: boolean;
}

/** What probe/Describe.java prints. */
export interface Description {
  /** The source file's classes. */
  own: string[];
  types: Record<string, TypeInfo | undefined>;
  /** The project's controller advice. */
  advice?: string[];
  /** What the source catches. */
  failures?: Failure[];
}

export async function describe(unit: SourceUnit, build: Build, tools: string, stage: Stage): Promise<Description> {
  const request = join(stage.scratch, "describe.json");
  const application = mayBeComponent(unit, build) && {
    isApplication: true,
    hasRoutes: /@(?:Rest)?Controller\b/.test(unit.text),
    caught: caughtBy(unit),
  };
  await writeFile(
    request,
    JSON.stringify({ paths: build.classPath, package: unit.package, classes: unit.classes, ...application }),
  );
  const { code, stdout, stderr, timedOut } = await stage.capture(
    javaCommand(build, [tools], "testloop.probe.Describe", [request]),
  );
  if (code === 0) return JSON.parse(stdout.slice(stdout.indexOf('{"own"'))) as Description;
  if (timedOut) throw new UserError(`Time ran out before ${unit.path} was read.`, "Raise time_limit_s.");
  throw new UserError(
    `No test was written, because the classes of ${unit.path} do not load: ${clip(stage.original(stderr.split("\n")[0] ?? ""), 300)}`,
    "See that the build compiles this file, and has all that it needs on the class path of its tests.",
  );
}
