import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Point, Stage, Subject, Target } from "../../../model/generator.ts";
import { assetPath } from "../../../system/assets.ts";
import { compileOwn, escaped, javaCommand, javacOptions, requireSuccess } from "../build/java.ts";
import type { Build } from "../build/types.ts";
import { directPlan, runsDirectly } from "./direct.ts";

export interface Instrumented extends Pick<Subject, "traced" | "hollowed" | "quickTrace"> {
  /** Each with the innermost of these targets around it. */
  pointsFor(targets: readonly Target[]): Point[];
  pointCount: number;
  /** The folder of the source file's classes, which call testloop.runtime. */
  classes: string;
}

export async function instrument(build: Build, source: string, stage: Stage): Promise<Instrumented> {
  const own = await compileOwn(
    build,
    stage,
    ["splice", "launch"].map((name) => `languages/java/instrument/${name}`),
  );
  const folder = join(stage.scratch, "instrumented");
  const classes = join(folder, "classes");
  await mkdir(classes, { recursive: true });
  await writeFile(
    join(folder, "options"),
    `${javacOptions(build.options, [...build.classPath, own], classes).join("\n")}\n`,
  );
  const command = javaCommand(
    build,
    [own],
    "testloop.splice.Instrument",
    [stage.locate(source), folder],
    ["-Xss16m", "-da"],
  );
  requireSuccess(await stage.capture(command), stage, `${source} could not be analysed`);
  const read = (name: string): Promise<string> => readFile(join(folder, name), "utf8");
  const points = JSON.parse(await read("points.json")) as Point[];
  return {
    pointsFor: (targets) => points.map((point) => ({ ...point, target: innermost(targets, point.line) })),
    pointCount: points.length,
    classes,
    hollowed: () => read("hollowed.txt"),
    async traced(hitsFile) {
      const tracer = await readFile(assetPath("languages/java/instrument/TestloopTracer.java"), "utf8");
      return `${await read("traced.txt")}\n${tracer.replace('"HITS_FILE"', () => escaped(JSON.stringify(hitsFile)))}`;
    },
    quickTrace(testFiles) {
      if (!runsDirectly(build, testFiles)) return undefined;
      return async (traced, reportDir) => {
        const copy = join(reportDir, basename(source));
        await writeFile(copy, traced);
        return directPlan(build, own, copy, testFiles, reportDir);
      };
    },
  };
}

function innermost(targets: readonly Target[], line: number): number | undefined {
  const span = ({ startLine, endLine }: Target): number => endLine - startLine;
  const around = [...targets.entries()].filter(
    ([, { role, startLine, endLine }]) => role !== "helper" && startLine <= line && line <= endLine,
  );
  return around.sort(([, a], [, b]) => span(a) - span(b))[0]?.[0];
}
