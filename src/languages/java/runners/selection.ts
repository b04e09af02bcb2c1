import type { Project } from "../../../model/project.ts";
import type { Selection } from "../../../model/run.ts";
import { escapeRegex } from "../../../model/text.ts";
import { statOrNothing } from "../../../system/files.ts";
import { className, isIntegrationTest } from "../naming.ts";
import { moduleOf, pathIn } from "../projects/builds.ts";
import { packageOf, testFiles, textOf } from "../projects/layout.ts";

/** Tests to run. Each class stands for its nested classes too. */
export interface Filter {
  /** With its package, where that is known. Absent for a method of any class. */
  owner?: string;
  method?: string;
}

/** A selection in the terms that both build tools take. */
export interface Scope {
  /** The folders of the modules to run. Empty means all. */
  modules: string[];
  /** The selected test files. Empty where whole modules run. */
  files: string[];
  filters: Filter[];
  /** What Surefire is given in place of the filters. */
  entries?: string[];
}

const IDENTIFIER = /^[\p{L}_][\p{L}\d_ -]*$/u;
/** An empty filter would run everything. */
const NOTHING: Filter = { owner: "testloop.NoSuchTest" };

export async function scopeOf(project: Project, { paths, testNames = [] }: Selection): Promise<Scope> {
  const { root } = project;
  const homes = await Promise.all(paths.map(async (path) => (await moduleOf(path)) ?? root));
  const modules = homes.includes(root) ? [] : [...new Set(homes)];
  const isWhole = paths.every(
    (path, at) =>
      /^(?:src(?:\/test(?:\/java)?|\/main.*)?)?$/.test(pathIn(homes[at] ?? root, path)) && !path.endsWith(".java"),
  );
  const files = isWhole ? [] : (await Promise.all(paths.map((path) => filesAt(project, path)))).flat();
  const owners = await Promise.all(
    files.map(async (file) => [await packageOf(file), className(file)].filter(Boolean).join(".")),
  );
  const named = (await Promise.all(testNames.map((name) => filtersFor(name, project)))).flat();
  if (isWhole) return { modules, files, filters: testNames.length > 0 && named.length === 0 ? [NOTHING] : named };
  const within = ({ owner, method }: Filter): Filter[] =>
    owners.filter((one) => !owner || `.${one}`.endsWith(`.${owner}`)).map((one) => ({ owner: one, method }));
  const filters = (testNames.length > 0 ? named : [{}]).flatMap(within);
  return { modules, files, filters: filters.length > 0 ? filters : [NOTHING] };
}

/** A folder's integration tests count as asked for only where it holds no others. */
async function filesAt(project: Project, path: string): Promise<string[]> {
  if (!(await statOrNothing(path))?.isDirectory()) return [path];
  const tests = await testFiles(project, path);
  const unit = tests.filter((test) => !isIntegrationTest(pathIn(project.root, test)));
  return unit.length > 0 ? unit : tests;
}

/** Reads `adds`, `adds(int)[1]`, `CartTest`, `CartTest#adds`, `shop.CartTest > adds()` and display names. */
async function filtersFor(name: string, project: Project): Promise<Filter[]> {
  const displayed = await byDisplayName(name.split(" > ").at(-1) ?? "", project);
  if (displayed.length > 0) return displayed;
  const words = name.replace(/[([{].*/s, "").split(/ > |::|[#.]/);
  if (!words.every((word) => IDENTIFIER.test(word.replaceAll("$", "")))) return [];
  const last = words.at(-1) as string;
  const outer = words.findIndex((word) => /^\p{Lu}/u.test(word));
  const owner =
    outer < 0
      ? undefined
      : words
          .slice(0, outer + 1)
          .join(".")
          .replace(/\$.*/, "");
  // A lone word with a capital may be a class or a method.
  if (outer === words.length - 1) return words.length === 1 ? [{ owner }, { method: last }] : [{ owner }];
  return [{ owner, method: last }];
}

async function byDisplayName(title: string, project: Project): Promise<Filter[]> {
  const pattern = new RegExp(
    `@DisplayName\\(${escapeRegex(JSON.stringify(title))}\\)[^;]{0,1000}?\\b(?:void|fun|class) (\\w+)`,
  );
  const found: Filter[] = [];
  for (const file of await testFiles(project)) {
    const [declaration, method] = pattern.exec(await textOf(file)) ?? [];
    if (method && !declaration?.endsWith(`class ${method}`)) found.push({ owner: className(file), method });
  }
  return found;
}
