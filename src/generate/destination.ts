import { readFile } from "node:fs/promises";
import { UserError } from "../model/errors.ts";
import { HEADER, type TestFile } from "../model/generator.ts";
import { type Language, languageOf } from "../model/language.ts";
import { exists, isInside, statNamed } from "../system/files.ts";
import { real } from "../system/roots.ts";
import type { Task } from "./aim.ts";
import type { Workbench } from "./workbench.ts";

export interface Destination extends TestFile {
  /** The file's bytes as they were read, so that a change meanwhile is noticed. */
  bytes?: Buffer;
}

/** The test file to write: the one asked for, else the usual one, unless a person's tests are in that. */
export async function destinationOf(
  bench: Workbench,
  language: Language,
  asked?: string,
  task?: Task,
): Promise<Destination> {
  const note = task?.focus?.length ? `To check: ${task.focus.join("; ")}`.replace(/[\s\p{C}]+/gu, " ") : undefined;
  return { ...(await choose(bench, language, asked)), note };
}

async function choose(
  { project, source, subject }: Workbench,
  language: Language,
  asked?: string,
): Promise<Destination> {
  const mayHoldTests = (await language.source()).isTestCode !== undefined;
  if (asked !== undefined) {
    const path = await real(asked);
    if (path === source && !mayHoldTests)
      throw new UserError(`${asked} is the source file itself.`, "Name another file for the tests.");
    if (languageOf(path, [language]) === undefined) {
      throw new UserError(
        `${asked} cannot hold these tests.`,
        `Give it one of the extensions ${language.extensions.join(", ")}.`,
      );
    }
    if (!isInside(path, project.workspaceRoot)) {
      throw new UserError(
        `${asked} is outside the project ${project.workspaceRoot}, where its runner could not check it.`,
        "Name a file inside it.",
      );
    }
    return read(path);
  }
  const usual = await read(await (await language.projects()).testFileFor(project, source));
  if (usual.path === source || usual.existing === undefined || usual.existing.slice(0, 500).includes(HEADER))
    return usual;
  return read(subject.besideTestFile(usual.path));
}

async function read(path: string): Promise<Destination> {
  if (!(await exists(path))) return { path };
  if (!(await statNamed(path)).isFile())
    throw new UserError(`${path} is not a file.`, "Name another file for the tests.");
  const bytes = await readFile(path);
  const existing = bytes.toString("utf8");
  if (!Buffer.from(existing).equals(bytes) || existing.includes("\0")) {
    throw new UserError(`${path} is not UTF-8, so adding to it would change it.`, "Name another file as test_file.");
  }
  return { path, bytes, existing };
}
