import { basename } from "node:path";
import type { Generator, Stage, Subject } from "../../../model/generator.ts";
import type { Project } from "../../../model/project.ts";
import { formatCommand } from "../build/format.ts";
import { compileOwn, javacCommand, needs, openBuild } from "../build/index.ts";
import { instrument } from "../instrument/index.ts";
import { fixturesFor } from "./app/fixtures.ts";
import { Catalogue } from "./catalogue.ts";
import { readUnit } from "./declarations.ts";
import { describe } from "./description.ts";
import { resultPoints } from "./points.ts";
import { printFile } from "./print/file.ts";
import { probeCommand } from "./probe.ts";
import { seedsOf } from "./seeds.ts";
import { summary } from "./summary.ts";
import { shortName } from "./types.ts";

export const generator: Generator = { dependencyFolders: [], needs, open };

async function open(project: Project, source: string, stage: Stage, hints: readonly string[]): Promise<Subject> {
  const unit = await readUnit(source);
  const build = await openBuild(project, source, stage);
  const tools = await compileOwn(build, stage, ["languages/java/probe"]);
  const [instrumented, description, { characters, ...seeds }] = await Promise.all([
    instrument(build, source, stage),
    describe(unit, build, tools, stage),
    seedsOf(unit, project, hints),
  ]);
  const { classes, pointCount, traced, hollowed, quickTrace } = instrumented;
  const catalogue = new Catalogue(unit, description, characters, build);
  const { targets } = catalogue;
  const points = instrumented.pointsFor(targets);
  const results = resultPoints(catalogue, points);
  return {
    api: {
      targets,
      points: [...points, ...results],
      // A controller's exception handlers catch, too.
      seeds: { ...seeds, catches: seeds.catches || (description.failures ?? []).length > 0 },
      imports: unit.imports,
      types: unit.classes.map(shortName),
      fixtures: catalogue.application && (await fixturesFor(unit, build)),
      garble: ["NaN"],
    },
    probe: () => probeCommand(catalogue, build, { tools, classes, pointCount, results }, stage),
    traced,
    hollowed,
    quickTrace,
    isSlowToRun: true,
    spell: (value) => summary(value, catalogue),
    nameOf: (op) => catalogue.nameOf(op),
    newPrefix: "new ",
    print: async (tests, file) => [await printFile(catalogue, build, tests, file)],
    besideTestFile: (path) => path.replace(/(Tests?)?\.java$/, (_, suffix = "Test") => `Generated${suffix}.java`),
    format: (testFile) => formatCommand(build, stage.locate(testFile)),
    typeCheck: async (testFile) => ({
      command: await javacCommand(build, stage, [stage.locate(testFile)]),
      isRequired: true,
      isMissingTypes: () => false,
      read: (output) =>
        [...output.matchAll(/^(.+\.java):(\d+): error: (.*)/gm)]
          .filter(([, path = ""]) => basename(path) === basename(testFile))
          .map(([, , line, message = ""]) => ({ line: Number(line), message })),
    }),
  };
}
