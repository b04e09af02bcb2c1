import type { Catalogue } from "../catalogue.ts";
import { capitalised, freeName, member } from "../names.ts";
import { formOf, type Row, subtest, table } from "./body.ts";
import type { Script } from "./form.ts";
import { titleOf } from "./title.ts";

/** One `func TestX`, and its subtests. */
export interface TestFunction {
  name: string;
  rows: Row[];
  code: string;
}

/** A function for each group of tests, and one more for each further table in it. */
export function testFunctions(
  scripts: readonly Script[],
  catalogue: Catalogue,
  isTaken: (name: string) => boolean,
): TestFunction[] {
  const functions: TestFunction[] = [];
  const isUsed = (name: string): boolean => isTaken(name) || functions.some((other) => other.name === name);
  const add = (wanted: string, rows: Row[], parts: string[]): void => {
    const name = isUsed(wanted) ? freeName(`${wanted}_more`, isUsed) : wanted;
    functions.push({ name, rows, code: `func ${name}(t *${member("testing", "T")}) {\n${parts.join("\n\n")}\n}` });
  };
  const { description } = catalogue;
  for (const group of new Set(scripts.map(({ test }) => test.group))) {
    const title = `Test${capitalised(group.replace(/\(\)/g, "").replace(/[^\p{L}\p{N}_]+/gu, "_"))}`;
    const sets = alike(
      rowsOf(
        scripts.filter(({ test }) => test.group === group),
        catalogue,
      ),
    );
    const [main = [], ...others] = sets.filter((rows) => rows.length > 1).sort((a, b) => b.length - a.length);
    const singles = sets.filter((rows) => rows.length === 1).flat();
    const tables = main.length > 0 ? [table(main, description)] : [];
    add(title, [...main, ...singles], [...tables, ...singles.map((row) => subtest(row, description))]);
    for (const rows of others) add(title + suffixOf(rows[0]?.script), rows, [table(rows, description)]);
  }
  return functions;
}

function suffixOf(script: Script | undefined): string {
  const before = script?.test.steps.slice(0, -1).findLast(({ on }) => on !== undefined)?.op;
  if (script?.failure) return script.failure.panics ? "_panics" : "_errors";
  return before?.path[0] ? `_${before.how === "set" ? "with" : "after"}${capitalised(before.path[0])}` : "";
}

/** Sets of rows that can share a table. One that only fails joins the first that makes the same calls. */
function alike(rows: readonly Row[]): Row[][] {
  const sets: Row[][] = [];
  for (const row of rows.toSorted(
    (a, b) => Number(a.script.failure !== undefined) - Number(b.script.failure !== undefined),
  )) {
    const { failure, checks } = row.script;
    const form = formOf(row.script);
    const isTabular = !failure || failure.is !== undefined || failure.message !== undefined;
    const home = sets.find((set) => {
      const model = (set[0] as Row).script;
      // A table tells errors either by their names or by their messages.
      if (failure && set.some(({ script }) => script.failure && !script.failure.is !== !failure.is)) return false;
      if (!isTabular || formOf(model).calls !== form.calls) return false;
      if (model.failure && model.failure.message === undefined) return false;
      const isSameKind = (model.failure === undefined) === (failure === undefined);
      return isSameKind ? formOf(model).checks === form.checks : checks.length === 0;
    });
    if (home) home.push(row);
    else sets.push([row]);
  }
  for (const set of sets) shareTolerance(set.map(({ script }) => script));
  return sets;
}

/** A table has one comparison for each column, which must be lenient if any row's is. */
function shareTolerance([model, ...others]: readonly Script[]): void {
  for (const [index, check] of model?.checks.entries() ?? []) {
    const twins = others.map(({ checks }) => checks[index]);
    if (typeof check === "object")
      check.approximate ||= twins.some((twin) => typeof twin === "object" && twin.approximate);
  }
}

function rowsOf(scripts: readonly Script[], catalogue: Catalogue): Row[] {
  const names = new Set<string>();
  return scripts.map((script) => {
    // A slash would begin a subtest of the subtest.
    const wanted = titleOf(script, catalogue)
      .replaceAll("/", "|")
      .replace(/[\p{C}\p{Z}]+/gu, " ");
    const name = names.has(asReported(wanted))
      ? freeName(`${wanted}, case `, (candidate) => candidate.endsWith(" ") || names.has(asReported(candidate)))
      : wanted;
    names.add(asReported(name));
    return { name, script };
  });
}

/** A subtest's name as `go test` reports it. */
export function asReported(name: string): string {
  return name.replaceAll(" ", "_");
}
