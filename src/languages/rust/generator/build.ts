import { randomUUID } from "node:crypto";
import { copyFile, lutimes, writeFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import type { Stage } from "../../../model/generator.ts";
import type { Captured, Command, Project } from "../../../model/project.ts";
import { clip, forwardSlashes } from "../../../model/text.ts";
import { fuelled, type Instrumented, RUNTIME_IMPORT } from "../instrument/index.ts";
import { harnessFlags } from "./cache.ts";
import type { Catalogue } from "./catalogue.ts";
import type { Module } from "./crate/items.ts";
import { type Diagnostic, diagnosticsIn, executableIn, requireSuccess } from "./diagnostics.ts";
import { dispatchLines, type Line, PROBE_MODULE } from "./dispatch.ts";
import type { Unit } from "./package.ts";
import { keyOf, referent } from "./types.ts";

const MOST_BUILDS = 8;
const MOST_FUELLED_FILES = 12;
/** Two entries of a hash map keep their order through this many runs once in four thousand times. */
const REPEATS_FOR_HASHING = 12;
/** Cargo builds the probe again when a variable that it reads has changed, whatever times its files have. */
const IMPORTS = `${RUNTIME_IMPORT} extern crate testloop_harness; const _: &str = env!("TESTLOOP_PROBE_BUILD");`;
/** Only the probe is linked to the runtime, so the crate was also built as a dependency of its own tests. */
const BUILT_TWICE = /^can't find crate for `testloop_/;

export interface Ground {
  project: Project;
  unit: Unit;
  stage: Stage;
  /** The source file's module. */
  home: Module;
  catalogue: Catalogue;
}

/**
 * Builds the crate's unit tests with the instrumented source and the dispatch module, and puts the copy back as it was.
 * The compiler has the last word: a splice, an arm or a lens that it rejects is left out of the next build.
 */
export async function buildProbe(ground: Ground, instrumented: Instrumented): Promise<Command> {
  const { project, unit, stage, home, catalogue } = ground;
  const cwd = stage.locate(project.root);
  const textOf = (file: string): string => unit.modules.texts.get(file) ?? "";
  const cargo = (...args: string[]): Promise<Captured> =>
    stage.capture({
      program: "cargo",
      args: ["rustc", unit.scope, unit.flag, "--profile=test", "--message-format=json", ...args],
      cwd,
      env: { TESTLOOP_PROBE_BUILD: randomUUID() },
    });
  const flags = await harnessFlags(cwd, stage);
  const others = await fuelledFiles(ground);
  const changed = new Set([home.file, unit.root, ...others.keys()]);
  /** While the files keep this time, Cargo keeps the library that it built from the user's own text. */
  let pinned: Date | undefined;
  const write = async (file: string, text: string): Promise<void> => {
    await stage.write(file, text);
    if (pinned) await lutimes(stage.locate(file), pinned, pinned);
  };
  const restore = (): Promise<unknown> => Promise.all([...changed].map((file) => write(file, textOf(file))));
  const requireOwnBuild = async (): Promise<void> =>
    requireSuccess(
      original(await cargo(), stage),
      `The tests of ${unit.name} do not build`,
      "Mend that, and call again.",
    );
  let lines = dispatchLines(catalogue, home);

  for (let round = 1; ; round++) {
    const code = `${instrumented.render()}\n`;
    for (const file of changed) {
      const text =
        file === home.file ? code + lines.map((line) => line.code).join("\n") : (others.get(file) ?? textOf(file));
      await write(file, file === unit.root ? `${text}\n${IMPORTS}\n` : text);
    }
    const built = await cargo("--", ...flags);
    await restore();
    const executable = built.code === 0 && executableIn(built.stdout);
    if (executable) return commandFor(ground, executable, lines);

    const errors = diagnosticsIn(built.stdout).filter(({ isError }) => isError);
    if (!pinned && errors.some(({ message }) => BUILT_TWICE.test(message))) {
      pinned = new Date();
      await restore();
      await requireOwnBuild();
      continue;
    }
    const fileOf = ({ file }: Diagnostic): string => resolve(project.workspaceRoot, stage.original(file ?? ""));
    const first = code.split("\n").length;
    const lineOf = (error: Diagnostic): Line | undefined =>
      fileOf(error) === home.file ? lines[(error.line ?? 0) - first] : undefined;
    const faulty = new Map(
      errors.flatMap((error) => (lineOf(error)?.isFixed ? [] : [[lineOf(error), error] as const])),
    );
    const unfuelled = errors.filter((error) => others.delete(fileOf(error)));
    const elsewhere = errors.filter((error) => !lineOf(error) && !unfuelled.includes(error));
    const pruned =
      elsewhere.length > 0 &&
      instrumented.prune(
        elsewhere.map((error) => ({ ...error, line: fileOf(error) === home.file ? error.line : undefined })),
      );
    const kept = lines.filter((line) => !faulty.has(line));
    const isStuck = round >= MOST_BUILDS || (!pruned && unfuelled.length === 0 && kept.length === lines.length);
    // An error in the user's own lines is most often theirs.
    if (isStuck || (round === 2 && elsewhere.length > 0)) await requireOwnBuild();
    if (isStuck)
      requireSuccess(
        original(built, stage),
        "The crate does not build once it is instrumented",
        "This is a fault of testloop's.",
      );
    for (const [line, { message }] of faulty) {
      const target = catalogue.targets[line?.target ?? -1];
      if (target) target.blocker = `a call of it at simple types does not compile: ${clip(message, 200)}`;
    }
    lines = kept;
  }
}

function original(result: Captured, stage: Stage): Captured {
  return { ...result, stderr: stage.original(result.stderr) };
}

/** The other files that the helpers are in, with fuel in their loops. */
async function fuelledFiles({ catalogue, home, unit }: Ground): Promise<Map<string, string>> {
  const files = new Set([...catalogue.callees.values()].flatMap(({ signature }) => signature?.module.file ?? []));
  const texts = new Map<string, string>();
  for (const file of [...files].filter((one) => one !== home.file).slice(0, MOST_FUELLED_FILES))
    texts.set(file, await fuelled(unit.modules.texts.get(file) ?? ""));
  return texts;
}

async function commandFor(ground: Ground, executable: string, lines: readonly Line[]): Promise<Command> {
  const { project, stage, home } = ground;
  const [program, manifest] = [join(stage.scratch, "probe.exe"), join(stage.scratch, "probe.json")];
  await copyFile(executable, program);
  await writeFile(manifest, JSON.stringify(manifestOf(ground, lines)));
  return {
    program,
    args: [[...home.path, PROBE_MODULE, "serve"].join("::"), "--exact", "--nocapture", "--test-threads=1"],
    cwd: stage.locate(project.root),
    env: { TESTLOOP_PROBE_MANIFEST: manifest },
  };
}

/** What harness/serve.rs reads. */
function manifestOf({ project, unit, catalogue }: Ground, lines: readonly Line[]): object {
  const callees = lines.flatMap(({ target }) => catalogue.callees.get(target ?? -1) ?? []);
  const offersOf = (key: string): string =>
    JSON.stringify(callees.flatMap(({ receiver, op }) => (receiver && keyOf(referent(receiver)) === key ? op : [])));
  const texts = [...unit.modules.texts];
  return {
    entries: callees.flatMap(({ receiver, op }) => (receiver ? [] : op)),
    offers: Object.fromEntries([...catalogue.types.keys()].map((key) => [key, offersOf(key)])),
    repeats: texts.some(([, text]) => /\bHash(Map|Set)\b/.test(text)) ? REPEATS_FOR_HASHING : 1,
    debugAssertions: texts.flatMap(([file, text]) => {
      const name = forwardSlashes(relative(project.workspaceRoot, file));
      return text.split("\n").flatMap((line, at) => (line.includes("debug_assert") ? `${name}:${at + 1}` : []));
    }),
  };
}
