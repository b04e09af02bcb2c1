import { lstat, lutimes, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../model/context.ts";
import { languageOf } from "../../model/language.ts";
import type { Limits } from "../../system/process.ts";
import { eachOf, entriesOf } from "../../system/workspace.ts";
import { copyInto, makeRoom, type Tree } from "./tree.ts";

interface Loan {
  /** An ignored file or folder of the user's. */
  path: string;
  /** Its copied files. One that is too large to copy is linked, and the link stands for them all. */
  files: string[];
}

/** Older than any source, so that a build tool takes the file for stale. Archives can still hold it. */
const LONG_AGO = new Date("1990-01-01T00:00:00Z");
const COMPILED = /\.(?:so|dylib|dll|pyd|node|wasm|jar|class|exe)$/;
const MOST_FILES = 5000;
const MOST_BYTES = 256 * 1024 * 1024;

/**
 * Ignored files that no build in the copy has made, lent from the user's tree. They may be data, or the output of
 * another revision, and nothing tells which. But a file's time of access shows whether a run has used it.
 */
export class Loans {
  readonly #tree: Tree;
  readonly #scratch: string;
  #loans: Loan[] = [];

  constructor(tree: Tree, scratch: string) {
    this.#tree = tree;
    this.#scratch = scratch;
  }

  /** Lends all that the copy still lacks, and says whether there was any. A build gets no link to write through. */
  async lend(to: "build" | "tests", limits: Limits): Promise<boolean> {
    const tree = this.#tree;
    const before = this.#loans.length;
    for (const path of tree.origin.withheld) {
      if (!(await makeRoom(tree, path))) continue;
      const copied = await filesIn(path);
      if (!copied && to === "build") continue;
      const files = copied ?? [path];
      await eachOf(files, limits, async (file) => {
        await (copied ? copyInto(tree, file) : symlink(file, tree.locate(file), "junction"));
        await lutimes(tree.locate(file), LONG_AGO, LONG_AGO).catch(() => {});
      }).catch(async (error: unknown) => {
        // A later run would take the part for the whole.
        await rm(tree.locate(path), { recursive: true, force: true });
        throw error;
      });
      this.#loans.push({ path, files });
    }
    return this.#loans.length > before;
  }

  /** Clears the way for a build, which might take what is there for its own work. */
  async recall(): Promise<void> {
    for (const { path } of this.#loans) await rm(this.#tree.locate(path), { recursive: true, force: true });
    this.#loans = [];
  }

  /** The loans that a run may have used. Where that cannot be seen, those that hold code. */
  async used({ plugins }: Context): Promise<string[]> {
    const isCode = (path: string): boolean => COMPILED.test(path) || !!languageOf(path, plugins.languages);
    const seesReads = this.#loans.length > 0 && (await this.#seesReads());
    const wasUsed = async (file: string): Promise<boolean> => {
      const facts = await lstat(this.#tree.locate(file)).catch(() => undefined);
      if (facts?.mtimeMs !== LONG_AGO.getTime()) return false;
      if (facts.isSymbolicLink() && (!seesReads || process.platform !== "linux")) return true;
      return seesReads ? facts.atimeMs > facts.mtimeMs : isCode(file);
    };
    const used: string[] = [];
    for (const { path, files } of this.#loans) {
      if ((await Promise.all(files.map(wasUsed))).includes(true)) used.push(path);
    }
    return used;
  }

  async #seesReads(): Promise<boolean> {
    const trial = join(this.#scratch, "read-trial");
    await writeFile(trial, "trial");
    await lutimes(trial, LONG_AGO, LONG_AGO);
    await readFile(trial);
    return (await lstat(trial)).atimeMs > LONG_AGO.getTime();
  }
}

/** Nothing for a folder that is too large to copy. */
async function filesIn(path: string): Promise<string[] | undefined> {
  const files: string[] = [];
  let bytes = 0;
  const pending = [path];
  for (const next of pending) {
    const facts = await lstat(next).catch(() => undefined);
    if (facts?.isDirectory()) for (const { name } of await entriesOf(next)) pending.push(join(next, name));
    else if (facts) files.push(next);
    bytes += facts?.size ?? 0;
    if (pending.length > MOST_FILES || bytes > MOST_BYTES) return undefined;
  }
  return files;
}
