// Edited texts as a unified diff, and as the bytes that would replace the user's.
import { readFile } from "node:fs/promises";
import { relative } from "node:path";
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";
import type { SourceFile } from "../gaps/sources.ts";
import { UserError } from "../model/errors.ts";
import { forwardSlashes } from "../model/text.ts";
import { writeUserFile } from "../system/user-file.ts";

export interface Patch {
  diff: string;
  files: { path: string; before: Buffer; after: Buffer }[];
}

const BOM = "\ufeff";

/** The files that a patch may change, as they were read. */
export class Originals {
  readonly #texts = new Map<string, string>();

  /** Says whether the file can be patched: a diff cannot spell bytes that are not UTF-8. */
  async add({ path, lines }: SourceFile): Promise<boolean> {
    const bytes = await readFile(path).catch(() => undefined);
    const text = ["", BOM].map((mark) => mark + lines.join("\n")).find((one) => bytes?.equals(Buffer.from(one)));
    if (text !== undefined) this.#texts.set(path, text);
    return text !== undefined;
  }

  has(path: string): boolean {
    return this.#texts.has(path);
  }

  /** A file's text as it is saved: the edited one, else the original. */
  spelled(path: string, edited?: string): string {
    const original = this.#texts.get(path) as string;
    return edited === undefined ? original : (original.startsWith(BOM) ? BOM : "") + edited;
  }

  patchOf(texts: ReadonlyMap<string, string>, top: string): Patch {
    const changes = [...texts].map(([path, text]) => ({
      path,
      old: this.spelled(path),
      now: this.spelled(path, text),
    }));
    const diffs = changes.map(({ path, old, now }) => {
      const name = forwardSlashes(relative(top, path));
      return formatPatch(
        structuredPatch(`a/${name}`, `b/${name}`, old, now, undefined, undefined, { context: 3 }),
        FILE_HEADERS_ONLY,
      );
    });
    const files = changes.map(({ path, old, now }) => ({ path, before: Buffer.from(old), after: Buffer.from(now) }));
    return { diff: diffs.join(""), files };
  }
}

/** Writes all of a patch's files or, where one has changed since it was read or cannot be written, none. */
export async function applyPatch({ files }: Patch): Promise<void> {
  for (const { path, before } of files) {
    if (!(await readFile(path).catch(() => undefined))?.equals(before)) {
      throw new UserError(`${path} has changed since the patch was made, so nothing was applied.`, "Run this again.");
    }
  }
  for (const [at, { path, before, after }] of files.entries()) {
    await writeUserFile(path, after, before).catch(async (error: unknown) => {
      for (const done of files.slice(0, at)) await writeUserFile(done.path, done.before, done.after);
      throw error;
    });
  }
}
