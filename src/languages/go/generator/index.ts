import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { UserError } from "../../../model/errors.ts";
import {
  type Generator,
  qualifiedName,
  type Seeds,
  type Stage,
  type Subject,
  type Target,
} from "../../../model/generator.ts";
import type { Project } from "../../../model/project.ts";
import { str } from "../../../model/value.ts";
import { buildProbe } from "./build.ts";
import { Catalogue } from "./catalogue.ts";
import type { Description } from "./description.ts";

import { printFile } from "./print/file.ts";
import { idSamples } from "./requests.ts";
import { charText } from "./spell.ts";
import { SplicedFile } from "./splice.ts";
import { summary } from "./summary.ts";
import { analyse, faultsIn, needs } from "./toolchain.ts";

export const generator: Generator = { dependencyFolders: [], needs, open };

async function open(_project: Project, source: string, stage: Stage, hints: readonly string[]): Promise<Subject> {
  const description = await analyse(source, stage, hints);
  if (description.loadEffect && !stage.allowSideEffects) {
    throw new UserError(
      `No test was written, because loading ${source} ${description.loadEffect}.`,
      'Every test of it would do the same. Move that into a function, or consent with "allow_side_effects": true in testloop.config.json.',
    );
  }
  const catalogue = new Catalogue(description);
  const files = await Promise.all(
    description.files.map(async (plan) => new SplicedFile(plan, await readFile(plan.path))),
  );
  const own = files[0] as SplicedFile;
  return {
    api: {
      targets: catalogue.targets,
      points: description.points ?? [],
      seeds: seedsOf(description),
      imports: description.imports ?? [],
      types: description.declared ?? [],
      fixtures: description.fixtures,
      garble: ["NaN", "%!"],
    },
    probe: () => buildProbe(catalogue, files, stage),
    traced: (hitsFile) => own.traced(hitsFile),
    hollowed: async () => own.hollowed(),
    spell: (value) => summary(value, description),
    nameOf: (op) => qualifiedName(catalogue.targets[op.target] as Target),
    print: async (tests, file) => [await printFile({ catalogue, source, stage }, tests, file)],
    besideTestFile: (path) => path.replace(/(_test)?\.go$/, "_generated_test.go"),
    format: async () => undefined,
    typeCheck: async (testFile) => ({
      command: {
        program: "go",
        args: ["test", "-c", "-vet=all", "-ldflags=-s -w", "-o", join(stage.scratch, "checked.exe"), "."],
        cwd: stage.locate(dirname(testFile)),
      },
      isRequired: true,
      isMissingTypes: () => false,
      read: (output) => faultsIn(output, basename(testFile)),
    }),
  };
}

function seedsOf({ seeds, application, imports = [] }: Description): Seeds {
  const chars = (seeds.chars ?? []).filter((code) => code > 0 && code < 0xd800);
  return {
    examples: [...(application ? idSamples(imports).map(str) : []), ...(seeds.examples ?? [])],
    calls: seeds.calls ?? [],
    // A character that may be a byte which is not UTF-8 is tried as that too.
    constants: [...chars.map((code) => str(charText(code, "byte"))), ...(seeds.constants ?? [])],
    regexes: (seeds.regexes ?? []).map((pattern) => ({
      source: pattern
        .replace(/\(\?[imsU]+\)/g, "")
        .replaceAll("(?P<", "(?<")
        .replaceAll("\\A", "^")
        .replaceAll("\\z", "$"),
      flags: pattern.includes("\\p{") ? "u" : "",
    })),
    catches: false,
  };
}
