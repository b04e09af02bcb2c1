import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Point, Stage } from "../../../model/generator.ts";
import type { Command } from "../../../model/project.ts";
import { javaCommand } from "../build/index.ts";
import type { Build } from "../build/types.ts";
import type { Catalogue } from "./catalogue.ts";
import { COMPARABLE_NATIVES } from "./library.ts";
import { shortName } from "./types.ts";

const JVM_FLAGS = [
  // An exception's origin tells a crash from a check, so each must keep its stack.
  "-XX:-OmitStackTraceInFastThrow",
  // A huge allocation inside the JDK then fails at once, and does not stall the next cases.
  "-Xmx256m",
];

export interface ProbeParts {
  /** The class path entry of our own classes. */
  tools: string;
  /** The folder of the instrumented classes. */
  classes: string;
  pointCount: number;
  /** The points that follow those of the instrumented code. */
  results: readonly Point[];
}

/** Writes what probe/Manifest.java reads, and returns the command that serves it. */
export async function probeCommand(
  catalogue: Catalogue,
  build: Build,
  parts: ProbeParts,
  stage: Stage,
): Promise<Command> {
  const { unit, shapes, entries, offers, description, application } = catalogue;
  const targets = catalogue.callees.map((callee, index) => {
    if (!callee) return {};
    const { member, returns, declaration, isWired, route } = callee;
    const isVoid = returns === "void";
    const result = parts.results.findIndex(({ target }) => target === index);
    return {
      member: member && shapes.numberOf(member),
      returns,
      makes: description.types[returns] && shortName(returns),
      resultPoint: result < 0 ? undefined : parts.pointCount + result,
      refusalPoint: route?.validates && result >= 0 ? parts.pointCount + result + 1 : undefined,
      isWired,
      route: route && { ...route, request: undefined },
      documented: declaration?.documented,
      isCheck:
        isVoid &&
        (catalogue.targets[index]?.hasErrorPath ||
          /^(?:check|validate|require|verify|ensure)/.test(member?.name ?? "")),
      mayConfigure: member?.kind === "static" && (isVoid || /^(?:set|register|add|put)\p{Lu}/u.test(member.name)),
    };
  });
  const component = application && {
    constructor: shapes.numberOf(application.component.maker),
    parts: application.component.parts,
    slots: application.component.slots.map(({ member, ...slot }) => ({ ...slot, number: shapes.numberOf(member) })),
    web: application.web,
  };
  const manifest = {
    component,
    paths: [parts.classes, ...build.classPath],
    points: parts.pointCount + parts.results.length,
    allowsEffects: stage.allowSideEffects,
    package: unit.package,
    classes: unit.classes,
    natives: COMPARABLE_NATIVES,
    members: shapes.members,
    targets,
    entries,
    offers,
  };
  const path = join(stage.scratch, "manifest.json");
  await writeFile(path, JSON.stringify(manifest));
  return javaCommand(build, [parts.tools], "testloop.probe.Serve", [path], JVM_FLAGS);
}
