import { join, resolve } from "node:path";
import { glob } from "tinyglobby";
import { UserError } from "../../../model/errors.ts";
import {
  type Generator,
  HEADER,
  qualifiedName,
  type Stage,
  type Subject,
  type Target,
  type TypeCheck,
} from "../../../model/generator.ts";
import type { Project } from "../../../model/project.ts";
import { isInside, readTextOrNothing } from "../../../system/files.ts";
import { hollowed, instrument, traced } from "../instrument/index.ts";
import { targetOf } from "../projects/targets.ts";
import { Abilities } from "./abilities.ts";
import { buildProbe, type Ground } from "./build.ts";
import { Catalogue } from "./catalogue.ts";
import { Crate } from "./crate/crate.ts";
import type { Module, Vantage } from "./crate/items.ts";
import { diagnosticsIn } from "./diagnostics.ts";
import { type Unit, unitOf } from "./package.ts";
import { printFile } from "./print/file.ts";
import { documented, type Material, seedsOf } from "./seeds.ts";
import { summary } from "./spell.ts";
import { needs } from "./toolchain.ts";

const MOST_TEST_FILES = 20;

export const generator: Generator = {
  dependencyFolders: [],
  passedOver: /^(?:examples\/|benches\/|build\.rs$)/,
  needs,
  open,
};

async function open(
  project: Project,
  source: string,
  stage: Stage,
  hints: readonly string[],
  testFile = source,
): Promise<Subject> {
  const unit = await unitOf(project, source, stage);
  const text = unit.modules.texts.get(source) ?? "";
  const home = unit.modules.all.find(({ file }) => file === source) as Module;
  const crate = new Crate(unit.modules, unit.edition);
  const { characters, ...seeds } = seedsOf(await materialOf(project, unit, source, hints));
  const catalogue = new Catalogue(new Abilities(crate, vantageOf(project, unit, testFile)), source, characters);
  const instrumented = await instrument(text, catalogue.targets);
  const ground: Ground = { project, unit, stage, home, catalogue };
  return {
    api: {
      targets: catalogue.targets,
      points: instrumented.points,
      seeds,
      imports: home.imports.map(({ path }) => path.join("::")),
      types: home.declarations.filter(({ kind }) => /struct|enum|trait|alias/.test(kind)).map(({ name }) => name),
      garble: ["NaN"],
    },
    probe: () => buildProbe(ground, instrumented),
    traced,
    hollowed,
    isHollowedInPart: true,
    keepsBuild: true,
    spell: summary,
    nameOf: (op) => qualifiedName(catalogue.targets[op.target] as Target).replace(".", "::"),
    print: (tests, file) => printFile(ground, tests, file),
    besideTestFile: (path) => path.replace(/\.rs$/, "_generated.rs"),
    format: async () => undefined,
    typeCheck: (path) => typeCheck(ground, path),
  };
}

function vantageOf({ root }: Project, unit: Unit, testFile: string): Vantage {
  const module = unit.modules.all.find(({ file }) => file === testFile);
  if (module) return module;
  if (unit.isLibrary && isInside(testFile, join(root, "tests"))) return "outside";
  throw new UserError(
    `Cargo would not run tests of ${unit.name} in ${testFile}.`,
    `Leave test_file out, or name a module of the crate${unit.isLibrary ? " or a file in tests/" : ""}.`,
  );
}

async function materialOf({ root }: Project, unit: Unit, source: string, hints: readonly string[]): Promise<Material> {
  const halves = (text: string): string[] => text.split(/^#\[cfg\(test\)\]\s*mod \w+ \{/m);
  const byPeople = (text: string): string[] => halves(text.split(/^\/\/ Added by testloop/m)[0] ?? "").slice(1);
  const own = unit.modules.texts.get(source) ?? "";
  const others = [...unit.modules.texts].flatMap(([file, text]) => (file === source ? [] : text));
  const names = (await glob("tests/**/*.rs", { cwd: root })).sort().slice(0, MOST_TEST_FILES);
  const [readme = "", ...tests] = await Promise.all(
    ["README.md", ...names].map((name) => readTextOrNothing(join(root, name))),
  );
  return {
    code: halves(own)[0] ?? "",
    examples: [
      ...[
        ...hints,
        documented(own),
        ...byPeople(own),
        ...others.map((text) => documented(text)),
        documented(readme, true),
      ],
      ...tests.flatMap((text) => (text && !text.includes(HEADER) ? text : [])),
    ],
    neighbours: others.map((text) => halves(text)[0] ?? ""),
  };
}

/** The very build that the runner needs, so it costs nothing more. A warning counts as a fault. */
async function typeCheck({ project, unit, stage }: Ground, testFile: string): Promise<TypeCheck> {
  const { flags } = await targetOf(project.root, testFile);
  const args = ["test", "--no-run", "--message-format=json", unit.scope, ...flags];
  return {
    command: { program: "cargo", args, cwd: stage.locate(project.root) },
    isRequired: true,
    isMissingTypes: () => false,
    read: (output) =>
      diagnosticsIn(output).flatMap(({ file = "", line, message }) =>
        line && resolve(project.workspaceRoot, stage.original(file)) === testFile ? { line, message } : [],
      ),
  };
}
