import { batches } from "../../../model/lists.ts";
import type { Command } from "../../../model/project.ts";
import type { Workshop } from "../../../model/repair.ts";
import { type Examination, type Examine, examineEach, type Program, type Unit } from "../../../system/lab/toolkit.ts";
import { filterOf } from "../runners/selection.ts";

/** Each subtest costs a process, in which its parent's own code runs again. So large tables are traced in parts. */
const MOST_PARTS = 80;
const MOST_FAILING = 25;
const PARENT_BUDGET_MS = 1000;
const MOST_CRASHES = 8;

type Outcome = "RUN" | "PASS" | "FAIL" | "SKIP";

/** The test binary of one package. */
export class PackageTests implements Program {
  readonly importPath: string;
  readonly folder: string;
  executable = "";
  readonly #workshop: Workshop;

  constructor(importPath: string, folder: string, workshop: Workshop) {
    this.importPath = importPath;
    this.folder = folder;
    this.#workshop = workshop;
  }

  get #failing(): string[] {
    return this.#workshop.failing.filter(({ suite }) => suite === this.importPath).map(({ name }) => name);
  }

  isSuspect(): boolean {
    return this.#failing.length > 0;
  }

  command(names: readonly string[], ...flags: string[]): Command {
    const args = ["-test.paniconexit0", `-test.run=${pattern(names)}`, ...flags];
    return { program: this.executable, args, cwd: this.folder, env: { PWD: this.folder, GOTRACEBACK: "none" } };
  }

  async *survey(examine: Examine): AsyncIterable<[Unit, Examination]> {
    const listed = await examine(this.command([], "-test.list=^(Test|Example|Fuzz)"));
    const names =
      listed?.output.split(/\r?\n/).filter((line) => /^(?:Test|Example|Fuzz)[\p{L}\p{N}_]*$/u.test(line)) ?? [];
    const isFailing = (name: string): boolean => this.#failing.some((one) => `${one}/`.startsWith(`${name}/`));
    const commandOf = (name: string): Command => this.command([name], "-test.v");
    for await (const [name, whole] of examineEach(names, isFailing, commandOf, examine)) {
      if (outcomesIn(whole.output).get(name) === "SKIP") continue;
      const parts = whole.points.length > 0 ? await this.#split(name, whole, examine) : [];
      yield* parts.length > 0 ? parts : [[this.#unit([name]), whole]];
    }
  }

  #unit(names: string[]): Unit {
    return { suite: this.importPath, name: names[0] ?? "", names };
  }

  /** Runs the subtests apart. Gives none where they depend on each other, or where the parent fails by itself. */
  async #split(name: string, whole: Examination, examine: Examine): Promise<[Unit, Examination][]> {
    const leaves = await this.#leavesOf(name, whole, examine);
    const having = (...wanted: Outcome[]): string[] =>
      [...leaves].flatMap(([leaf, outcome]) => (wanted.includes(outcome) ? leaf : []));
    const [failed, passed] = [having("FAIL", "RUN"), having("PASS")];
    if (whole.code !== 0 && failed.length === 0) return [];
    const named = failed.sort((a, b) => Number(this.#failing.includes(b)) - Number(this.#failing.includes(a)));
    const groups = [
      ...named.slice(0, MOST_FAILING).map((leaf) => [leaf]),
      ...batches(passed, Math.ceil(passed.length / MOST_PARTS) || 1),
    ];
    const parts: [Unit, Examination][] = [];
    let spentMs = 0;
    for (const group of groups) {
      const isFailed = failed.includes(group[0] ?? "");
      const isLate = spentMs > PARENT_BUDGET_MS + whole.durationMs;
      if (isLate && isFailed) continue;
      const names = isLate ? passed.slice(passed.indexOf(group[0] ?? "")) : group;
      const seen = await examine(this.command(names, "-test.v"));
      if (!seen) break;
      const hasRun = outcomesIn(seen.output).has(names[0] ?? "");
      if (hasRun && isFailed === (seen.code !== 0)) parts.push([this.#unit(names), seen]);
      else if (!isLate && leaves.get(names[0] ?? "") !== "RUN") return [];
      if (isLate) break;
      spentMs += seen.durationMs;
    }
    return whole.code === 0 || parts.some(([, { code }]) => code !== 0) ? parts : [];
  }

  /** A crash hides the subtests that come after it, so the test runs again without those that are known. */
  async #leavesOf(name: string, whole: Examination, examine: Examine): Promise<Map<string, Outcome>> {
    const leaves = new Map<string, Outcome>();
    let [seen, spentMs]: [Examination | undefined, number] = [whole, 0];
    for (let round = 0; seen && round < MOST_CRASHES; round++) {
      const outcomes = outcomesIn(seen.output);
      const parents = new Set([...outcomes.keys()].flatMap(parentsOf));
      const found = [...outcomes].filter(
        ([one]) => one.startsWith(`${name}/`) && !parents.has(one) && !leaves.has(one),
      );
      for (const [leaf, outcome] of found) leaves.set(leaf, outcome);
      spentMs += seen.durationMs;
      if (found.length === 0 || seen.code === 0 || seen.code === 1 || spentMs > PARENT_BUDGET_MS) break;
      seen = await examine(this.command([name], "-test.v", `-test.skip=${pattern([...leaves.keys()])}`));
    }
    return leaves;
  }
}

function pattern(names: readonly string[]): string {
  return filterOf({ packages: [], names: [...names] })[1] ?? "";
}

function parentsOf(name: string): string[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}

/** A test that began and never ended stays at `RUN`. */
function outcomesIn(output: string): Map<string, Outcome> {
  const marks = output.matchAll(/(?:=== (RUN) {3}|--- (PASS|FAIL|SKIP): )(\S+)/g);
  return new Map([...marks].map(([, began, ended, name = ""]) => [name, (began ?? ended) as Outcome]));
}
