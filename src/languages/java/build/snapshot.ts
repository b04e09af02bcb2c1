import { createHash } from "node:crypto";
import { cp, mkdtemp, readFile, rename, stat, utimes, writeFile } from "node:fs/promises";
import { basename, delimiter, join, relative } from "node:path";
import { glob } from "tinyglobby";
import type { Project } from "../../../model/project.ts";
import { exists, isInside, readSetupOrNothing } from "../../../system/files.ts";
import { cacheFolder } from "../../../system/scratch.ts";
import { VERSION } from "../../../system/version.ts";
import { moduleOf } from "../projects/builds.ts";
import type { Layout } from "./types.ts";

const BUILD_FILES = [
  "**/{pom.xml,*.gradle,*.gradle.kts,gradle.properties,*.lockfile,lombok.config}",
  "{.mvn,gradle}/**",
  "{buildSrc,build-logic}/**/src/**",
];
const SOURCES = ["**/src/**", "**/*.{java,kt,groovy,scala}"];
const OUTPUTS = ["**/{node_modules,.git,.gradle}/**"];

/** What a build left, kept from one call to the next. */
export interface Snapshot {
  /** Holds the outputs, laid out as in the project. */
  folder: string;
  /** Outputs are named within `folder`, and sources within the user's tree. */
  layout: Layout;
  /** The files of the user's tree that have come, gone or changed since. */
  changed: string[];
}

interface Stored extends Omit<Snapshot, "changed"> {
  stamps: Stamps;
}

export type Stamps = Record<string, string>;

/** The place of one module's snapshot, which moves when a build file changes. */
export class Shelf {
  readonly #root: string;
  readonly #record: string;

  private constructor(root: string, record: string) {
    this.#root = root;
    this.#record = record;
  }

  static async of({ root }: Project, source: string): Promise<Shelf> {
    const hash = createHash("sha256");
    hash.update(JSON.stringify([VERSION, root, await moduleOf(source), process.env.JAVA_HOME, process.env.PATH]));
    for (const file of await inputs(root, BUILD_FILES)) hash.update(file).update(await readFile(join(root, file)));
    return new Shelf(root, join(await cacheFolder(), `java-${hash.digest("hex").slice(0, 24)}.json`));
  }

  async stamps(): Promise<Stamps> {
    const stamp = async (file: string): Promise<[string, string]> => {
      const { size, ctimeMs } = await stat(join(this.#root, file));
      return [file, `${size} ${ctimeMs}`];
    };
    return Object.fromEntries(await Promise.all((await inputs(this.#root, SOURCES)).map(stamp)));
  }

  async read(): Promise<Snapshot | undefined> {
    const text = await readSetupOrNothing(this.#record);
    if (!text) return undefined;
    const { folder, layout, stamps } = JSON.parse(text) as Stored;
    if ((await Promise.all([folder, layout.javaHome, ...layout.classPath].map(exists))).includes(false))
      return undefined;
    await Promise.all([folder, this.#record].map((path) => utimes(path, new Date(), new Date())));
    const now = await this.stamps();
    const changed = Object.keys({ ...stamps, ...now }).filter((file) => stamps[file] !== now[file]);
    return { folder, layout, changed: changed.map((file) => join(this.#root, file)) };
  }

  /** Keeps what a build made in `copy`. Each snapshot has a new folder, since another call may be using the last. */
  async keep(built: Layout, copy: string, stamps: Stamps): Promise<void> {
    const folder = await mkdtemp(join(await cacheFolder(), "java-built-"));
    const save = async (paths: readonly string[]): Promise<string[]> => {
      const saved: string[] = [];
      for (const path of paths) {
        const place = isInside(path, copy) ? join(folder, relative(copy, path)) : path;
        if (!(await exists(path))) continue;
        if (place !== path) await cp(path, place, { recursive: true, dereference: true });
        saved.push(place);
      }
      return saved;
    };
    const saveProcessors = async (options: readonly string[]): Promise<string[]> =>
      Promise.all(
        options.map(async (option, at) =>
          /^--?processor-?path$/.test(options[at - 1] ?? "")
            ? (await save(option.split(delimiter))).join(delimiter)
            : option,
        ),
      );
    const original = (path: string): string => (isInside(path, copy) ? join(this.#root, relative(copy, path)) : path);
    const layout: Layout = {
      ...built,
      classPath: await save(built.classPath),
      runPath: await save(built.runPath),
      sourceRoots: built.sourceRoots.map(original),
      testRoots: built.testRoots.map(original),
      options: await saveProcessors(built.options),
      testOptions: await saveProcessors(built.testOptions),
    };
    const draft = join(folder, basename(this.#record));
    await writeFile(draft, JSON.stringify({ folder, layout, stamps } satisfies Stored));
    await rename(draft, this.#record);
  }
}

/** Only outside `src` is a folder called `build` or `target` a build's output. */
async function inputs(root: string, patterns: readonly string[]): Promise<string[]> {
  const files = await glob([...patterns], { cwd: root, ignore: OUTPUTS, followSymbolicLinks: false });
  const isOutput = (file: string): boolean =>
    /(?:^|\/)(?:target|build|out)\//.test(file.replace(/(^|\/)src\/.*/, "$1"));
  return files.filter((file) => !isOutput(file)).sort();
}
