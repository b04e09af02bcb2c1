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
import { str, type Value } from "../../../model/value.ts";
import { buildProbe } from "./build.ts";
import { Catalogue } from "./catalogue.ts";
import type { Description } from "./description.ts";
import { plain } from "./names.ts";
import { printFile } from "./print/file.ts";
import { quote, type Scope, spell } from "./spell.ts";
import { SplicedFile } from "./splice.ts";
import { describe, faultsIn, needs } from "./toolchain.ts";

/** How the values that stand for something are put in a test's name. */
const STAND_INS: Record<string, string> = {
  buffer: "a buffer",
  "failing-reader": "a failing reader",
  "failing-writer": "a failing writer",
  background: "ctx",
  cancelled: "a cancelled ctx",
  empty: "a channel",
  error: "an error",
};

export const generator: Generator = { dependencyFolders: [], needs, open };

async function open(_project: Project, source: string, stage: Stage, hints: readonly string[]): Promise<Subject> {
  const description = await describe(source, stage, hints);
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
      garble: ["NaN", "%!"],
    },
    probe: () => buildProbe(catalogue, files, stage),
    traced: (hitsFile) => own.traced(hitsFile),
    hollowed: async () => own.hollowed(),
    spell: (value) => plain(description, summary(value, description)),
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

function seedsOf({ seeds }: Description): Seeds {
  const chars = (seeds.chars ?? []).filter((code) => code > 0 && code < 0xd800);
  return {
    examples: seeds.examples ?? [],
    calls: seeds.calls ?? [],
    // A character that may be a byte which is not UTF-8 is tried as that too.
    constants: [
      ...chars.map((code) => str(String.fromCodePoint(code >= 0x80 && code <= 0xff ? 0xf700 + code : code))),
      ...(seeds.constants ?? []),
    ],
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

/** A value in a few words, where its type is not at hand. */
function summary(value: Value, description: Description): string {
  const inner = (part: Value): string => summary(part, description);
  const scope: Scope = { description, step: () => "…", declare: (name) => name, record: () => {} };
  switch (value.t) {
    case "str":
      return quote(value.v).startsWith("`") ? value.v.replace(/^|$/g, "'") : quote(value.v);
    case "list":
      return `[${value.items.map(inner).join(" ")}]`;
    case "map":
      return `{${value.entries.map((entry) => entry.map(inner).join(": ")).join(", ")}}`;
    case "record":
      return `{${value.fields.map(([name, field]) => `${name}: ${inner(field)}`).join(", ")}}`;
    case "native":
      return value.v;
    case "float":
      return value.v;
    case "variant": {
      const [first] = value.items;
      if (description.types[value.type]?.kind === "func") return "a func";
      if (value.name === "room" || !first) return STAND_INS[value.name] ?? spell(value, value.type, scope);
      return (value.name === "fake" ? "a fake " : "") + inner(first);
    }
    default:
      return spell(value, "", scope);
  }
}
