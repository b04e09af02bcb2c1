// The lab's compiling, which compile/Forge.java does.
import { basename, join } from "node:path";
import { type Context, timeLeftMs } from "../../../model/context.ts";
import { applyEdit, type Candidate, type Patient, type TrialResult, type Workshop } from "../../../model/repair.ts";
import { escapeRegex } from "../../../model/text.ts";
import { exists, isInside } from "../../../system/files.ts";
import { QUICK_START } from "../build/java.ts";
import { sourcesUnder } from "../projects/builds.ts";
import { packageOf, textOf } from "../projects/layout.ts";
import { type Fields, Jvm } from "./jvm.ts";
import { isLombok, type Layout, type Unit } from "./layout.ts";

/** How tests get to run under a candidate: a folder of classes, and the method that holds it where it shares them. */
export interface Built {
  overlay: string;
  host: number;
}
export type Excuse = NonNullable<TrialResult["excuse"]>;

/** A file of the copy, and how it is compiled. */
interface Source {
  file: string;
  text: string;
  unit: Unit;
}

export class Forge {
  readonly #workshop: Workshop;
  readonly #units: readonly Unit[];
  readonly #own: string;
  readonly #jvm: Jvm;
  readonly #patients: Map<string, Patient>;
  /** By path: whether the file compiles here as it is. */
  readonly #compiles = new Map<string, boolean>();
  readonly #built = new Map<number, Built | Excuse>();
  /** The candidates that need classes of their own, with the constants that each may change. */
  readonly #alone = new Map<number, string[]>();
  #everySource?: Promise<Source[]>;
  #folders = 0;

  constructor(workshop: Workshop, { javaHome, units }: Layout, own: string) {
    this.#workshop = workshop;
    this.#units = units;
    this.#own = own;
    this.#patients = new Map(workshop.patients.map((patient) => [patient.path, patient]));
    const args = [...QUICK_START, "-XX:+UseSerialGC", "-Xms256m", "-Xmn160m", "-Xmx1g", "-Xss16m", "-cp", own];
    const program = join(javaHome, "bin", "java");
    this.#jvm = new Jvm(workshop, { program, args: [...args, "testloop.lab.Forge"], cwd: workshop.scratch });
  }

  /** The patients, by the folder of their classes and their file's name, which is how a class file knows them. */
  async patientsByOrigin(): Promise<Map<string, string>> {
    const found = new Map<string, string>();
    for (const path of this.#patients.keys()) {
      const source = this.#sourceOf(path);
      if (source) found.set(join(source.unit.output, ...(await packageOf(path)).split("."), basename(path)), path);
    }
    return found;
  }

  /** For each line that holds code, the lines on which its statements, conditions and arms begin. */
  async anchorsOf(path: string, context: Context): Promise<Map<number, number[]>> {
    const source = this.#sourceOf(path);
    const replies = source ? await this.#ask("anchors", source, this.#workshop.scratch, [], context) : [];
    return new Map(replies.map(([, line, anchors = ""]) => [Number(line), anchors.split(" ").map(Number)]));
  }

  async compilesAsItIs(path: string, context: Context): Promise<boolean> {
    const source = this.#sourceOf(path);
    if (!source) return false;
    const compiles =
      this.#compiles.get(path) ?? (await this.#compile(source, this.#newFolder(), context)) === "compiled";
    if (timeLeftMs(context) > 0) this.#compiles.set(path, compiles);
    return compiles;
  }

  async load(candidates: readonly Candidate[], context: Context): Promise<void> {
    this.#built.clear();
    this.#alone.clear();
    const overlay = this.#newFolder();
    for (const path of new Set(candidates.map((candidate) => candidate.path))) {
      const source = this.#sourceOf(path);
      const own = candidates.filter((candidate) => candidate.path === path);
      const edits = own.flatMap(({ id, edit }) => [id, edit.start, edit.end, edit.text]);
      for (const [verdict, id, ...rest] of source ? await this.#ask("batch", source, overlay, edits, context) : []) {
        if (verdict === "alone") this.#alone.set(Number(id), rest);
        else this.#built.set(Number(id), verdict === "invalid" ? verdict : { overlay, host: Number(rest[0]) });
      }
    }
  }

  needsOwnClasses({ id }: Candidate): boolean {
    return this.#alone.has(id);
  }

  async build(candidate: Candidate, context: Context): Promise<Built | Excuse> {
    const built = this.#built.get(candidate.id) ?? (await this.#buildAlone(candidate, context));
    if (timeLeftMs(context) > 0) this.#built.set(candidate.id, built);
    return built;
  }

  async #buildAlone({ id, path, edit }: Candidate, context: Context): Promise<Built | Excuse> {
    const source = this.#sourceOf(path);
    const constants = this.#alone.get(id);
    if (!source || !constants || !(await this.compilesAsItIs(path, context))) return "unswitchable";
    const overlay = this.#newFolder();
    const verdict = await this.#compile({ ...source, text: applyEdit(source.text, edit) }, overlay, context);
    if (verdict !== "compiled") return verdict === "invalid" ? verdict : "unswitchable";
    for (const user of await this.#usersOf(constants, source.file))
      if ((await this.#compile(user, overlay, context)) !== "compiled") return "unswitchable";
    return { overlay, host: 0 };
  }

  /** javac has written a constant's value into the classes of these. */
  async #usersOf(constants: readonly string[], home: string): Promise<Source[]> {
    if (constants.length === 0) return [];
    this.#everySource ??= everySourceOf(this.#units);
    const mention = new RegExp(`\\b(?:${constants.map(escapeRegex).join("|")})\\b`);
    return (await this.#everySource).filter(({ file, text }) => file !== home && mention.test(text));
  }

  #sourceOf(path: string): Source | undefined {
    const file = this.#workshop.locate(path);
    const text = this.#patients.get(path)?.text;
    const unit = this.#units.find(({ roots }) => roots.some((root) => isInside(file, root)));
    return unit && text !== undefined ? { file, text, unit } : undefined;
  }

  #newFolder(): string {
    return join(this.#workshop.scratch, `classes-${++this.#folders}`);
  }

  /** "compiled", "invalid", or nothing where javac has not said. */
  async #compile(source: Source, output: string, context: Context): Promise<string | undefined> {
    return (await this.#ask("file", source, output, [], context))[0]?.[0];
  }

  async #ask(verb: string, source: Source, output: string, more: Fields, context: Context): Promise<string[][]> {
    const { file, text, unit } = source;
    const classPath = [output, unit.output, ...unit.classPath, this.#own].join("\n");
    const lombok = (text.includes("lombok") && unit.classPath.find(isLombok)) || "";
    const request = [verb, text, file, output, classPath, lombok, quickOptions(unit.options).join("\n"), ...more];
    return (await this.#jvm.ask(request, context)).replies.filter(([kind]) => kind !== "crashed");
  }
}

/** `--release` would have javac open an archive of old libraries for each task. A call of a newer method fails later. */
function quickOptions(options: readonly string[]): string[] {
  const isOfProcessors = (option = ""): boolean => /^--?processor/.test(option);
  return options
    .filter(
      (option, at) => !isOfProcessors(option) && !isOfProcessors(options[at - 1]) && !/^-(?:A|proc:)/.test(option),
    )
    .map((option) => (option === "--release" ? "-source" : option));
}

async function everySourceOf(units: readonly Unit[]): Promise<Source[]> {
  const sources: Source[] = [];
  for (const unit of units) {
    for (const root of unit.roots) {
      const files = (await exists(root)) ? await sourcesUnder(root) : [];
      for (const file of files) if (file.endsWith(".java")) sources.push({ file, text: await textOf(file), unit });
    }
  }
  return sources;
}
