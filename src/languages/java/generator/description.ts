import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Stage } from "../../../model/generator.ts";
import { clip } from "../../../model/text.ts";
import { javaCommand } from "../build/index.ts";
import type { Build } from "../build/types.ts";
import type { SourceUnit } from "./declarations.ts";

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
}

/** What probe/Describe.java prints. */
export interface Description {
  /** The source file's classes. */
  own: string[];
  types: Record<string, TypeInfo | undefined>;
}

export async function describe(unit: SourceUnit, build: Build, tools: string, stage: Stage): Promise<Description> {
  const request = join(stage.scratch, "describe.json");
  await writeFile(request, JSON.stringify({ paths: build.classPath, package: unit.package, classes: unit.classes }));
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
