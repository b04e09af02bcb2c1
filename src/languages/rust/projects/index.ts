import { dirname, join } from "node:path";
import { glob } from "tinyglobby";
import type { Projects } from "../../../model/language.ts";
import type { Project } from "../../../model/project.ts";
import { forwardSlashes } from "../../../model/text.ts";
import { exists, isInside, readTextOrNothing, statOrNothing } from "../../../system/files.ts";
import { FRAMEWORK, isTestFile, isTestOf } from "../naming.ts";
import { crateHolding, readManifest, workspaceRootOf } from "./manifest.ts";

const NOT_SOURCE = ["**/target/**", "**/node_modules/**", "**/vendor/**"];
const HOLDS_TESTS = /#\[(?:[\w:]+::)?\w*test\w*[\](]|\bmod tests?;|^[ \t]*\/\/[/!] ?```/m;

export const projects: Projects = {
  find,
  // Unit tests go in the file that they test, where they can call its private functions.
  testFileFor: async (_, source) => source,
  testsOf,

  /** Tools name a file from the top of its workspace. */
  async sourceOf({ workspaceRoot }, named) {
    const path = join(workspaceRoot, named);
    return (await exists(path)) ? path : undefined;
  },
};

async function find(path: string): Promise<Project[]> {
  const isFolder = (await statOrNothing(path))?.isDirectory();
  const owner = await crateHolding(isFolder ? path : dirname(path));
  const roots = isFolder && owner !== path ? await cratesIn(path, owner) : owner ? [owner] : [];
  return Promise.all(
    roots.map(async (root) => ({
      root,
      workspaceRoot: await workspaceRootOf(root),
      language: "rust",
      framework: FRAMEWORK,
    })),
  );
}

/** The outermost crates under a folder, else the one that its sources belong to. */
async function cratesIn(folder: string, owner: string | undefined): Promise<string[]> {
  const options = { cwd: folder, ignore: NOT_SOURCE, followSymbolicLinks: false };
  const all = (await glob("**/Cargo.toml", options)).sort().map((manifest) => dirname(join(folder, manifest)));
  const roots = all.filter((root) => !all.some((other) => other !== root && isInside(root, other)));
  if (!owner || !(await readManifest(owner))?.package) return roots;
  const isOwners = (file: string): boolean => !roots.some((root) => isInside(join(folder, file), root));
  return (await glob("**/*.rs", options)).some(isOwners) ? [owner] : roots;
}

/** Its own tests and those named after it. With neither, the crate's integration tests are all that can reach it. */
async function testsOf({ root }: Project, file: string): Promise<string[]> {
  const own = HOLDS_TESTS.test((await readTextOrNothing(file)) ?? "") ? [file] : [];
  if (isTestFile(file.slice(root.length))) return [file];
  const integration = (await glob(["tests/*.rs", "tests/*/main.rs"], { cwd: root })).sort();
  const named = integration.filter((test) => isTestOf(test, forwardSlashes(file.slice(root.length + 1))));
  return [...own, ...(own.length + named.length > 0 ? named : integration).map((test) => join(root, test))];
}
