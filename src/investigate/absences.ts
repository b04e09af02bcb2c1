// Tests that should have vouched for the change, and did not.
import { join, relative } from "node:path";
import {
  type History,
  type Judged,
  type KnownSuite,
  ranLately,
  recentSuites,
  type SuiteQuery,
} from "../history/index.ts";
import type { Affected } from "../impact/index.ts";
import type { Context } from "../model/context.ts";
import { languageOf } from "../model/language.ts";
import { type Attempt, fullName } from "../model/run.ts";
import { count, forwardSlashes } from "../model/text.ts";
import { isInside } from "../system/files.ts";
import { Git } from "../system/git.ts";
import { failedTestOf } from "../verdict/failed-test.ts";
import type { Relate } from "../verdict/relatedness.ts";
import type { PlaceTest } from "../verdict/test-files.ts";
import type { Inquiry } from "./repository.ts";
import { type Gap, MISSING_SHARD, type Results } from "./results.ts";

/** How the runners' users switch a test off, or all the others. */
const SKIPPING =
  /\b(?:skip\w*|x(?:it|test|describe|fail)|expectedFailure|importorskip|fixme|only|f(?:it|describe)|Disabled\w*|Enabled\w+|ignore|assum(?:e|ing)\w*)\b/i;
const NAMED = 3;

export interface Scene {
  inquiry: Inquiry;
  results: Results;
  affected?: Affected;
  judged: Judged;
  /** The earlier runs that this one is held against. */
  yardstick: SuiteQuery;
  relate: Relate;
  place: PlaceTest;
}

function someOf(names: readonly string[]): string {
  return names.slice(0, NAMED).join("; ") + (names.length > NAMED ? `; and ${names.length - NAMED} more` : "");
}

/** An outage that fails a whole project is no blip: nothing of that project was tested. */
export function projectsWithoutPass({ shards }: Results, folder: string): Gap[] {
  const hasPass = new Map<string, boolean>();
  for (const { framework, tests, counts, hasUncounted, roots = [] } of shards) {
    const inner = roots.length > 1 ? roots.toSorted((a, b) => b.length - a.length) : [];
    let named = 0;
    for (const { project, testFile, outcome } of tests) {
      const root = testFile && inner.find((one) => isInside(testFile, one));
      const key = project ?? (root ? forwardSlashes(relative(folder, root)) || "." : framework);
      hasPass.set(key, hasPass.get(key) || outcome === "passed");
      if (outcome === "passed") named++;
    }
    // A log that names only its failures does not say whose the passes are.
    if (hasUncounted || counts.passed > named) for (const key of [framework, ...hasPass.keys()]) hasPass.set(key, true);
  }
  const title = "(no test passed)";
  if (hasPass.size === 0 && shards.every(({ errors }) => errors.length === 0)) return [{ title, why: "no test ran" }];
  return [...hasPass].flatMap(([key, passed]) =>
    passed ? [] : [{ title, why: `no test passed, or none is named as passing, in ${key || "the run"}` }],
  );
}

/** By history where it knows the test, and else by whether the change adds a way of skipping to its file. */
export async function newlySkipped(scene: Scene, context: Context): Promise<Gap[]> {
  const { inquiry, results, affected, relate, place, yardstick } = scene;
  const asFailure = (test: Attempt): ReturnType<typeof failedTestOf> => failedTestOf(test, inquiry.folder);
  const skipped = results.shards.flatMap(({ tests }) => tests.filter(({ outcome }) => outcome === "skipped"));
  const ranElsewhere = keysOfThoseThatRan(results, skipped);
  const reached = skipped.filter((test) => !ranElsewhere.has(keyOf(test)) && relate(asFailure(test)));
  const isUnnamed = results.shards.reduce((sum, { counts }) => sum + counts.skipped, 0) > skipped.length;
  if (!affected || (reached.length === 0 && !isUnnamed)) return [];
  const ran = await inquiry.consult((history) => ranLately(history, reached, yardstick));
  const marked = await filesThatGainSkips(inquiry, affected, context);
  const names = reached
    .filter((test, at) => {
      const files = place(asFailure(test));
      return ran?.[at] ?? (files.length > 0 ? files.some((file) => marked.includes(file)) : marked.length > 0);
    })
    .map(fullName);
  const title = "(newly skipped)";
  if (names.length > 0) {
    return [
      { title, why: `the change reaches ${count(names.length, "test")} that it leaves skipped: ${someOf(names)}` },
    ];
  }
  return isUnnamed && marked.length > 0 ? [{ title, why: `the change adds a skip to ${someOf(marked)}` }] : [];
}

function keyOf({ project, suite, name, testFile }: Attempt): string {
  return `${project}\0${testFile}\0${suite}\0${name}`;
}

/** Some runners shard by listing the other shards' tests as skipped. */
function keysOfThoseThatRan({ shards }: Results, skipped: readonly Attempt[]): Set<string> {
  const names = new Set(skipped.map(({ name }) => name));
  const ran = shards.flatMap(({ tests }) =>
    tests.filter(({ name, outcome }) => outcome !== "skipped" && names.has(name)),
  );
  return new Set(ran.map(keyOf));
}

async function filesThatGainSkips(
  { folder, change }: Inquiry,
  affected: Affected,
  context: Context,
): Promise<string[]> {
  const git = new Git(folder, context);
  const tests = new Set(affected.testFiles);
  const marks = (diff: string, sign: string): number =>
    diff.split("\n").filter((line) => line.startsWith(sign) && line[1] !== sign && SKIPPING.test(line)).length;
  const marked: string[] = [];
  for (const file of change.files.filter((one) => tests.has(one))) {
    const flags = ["--no-ext-diff", "--no-color", "--unified=0"];
    const diff = await git.run("diff", ...flags, change.base?.commit ?? "HEAD", "--", `:(literal)${file}`);
    if (!diff.includes("\nnew file mode") && marks(diff, "+") > 0) marked.push(file);
  }
  return marked;
}

/** Suites of the latest whole runs that this one lacks, though the change did not touch their files. */
export async function vanishedSuites(scene: Scene, context: Context): Promise<Gap[]> {
  const { inquiry, results, affected, place, yardstick } = scene;
  // Such a log leaves passing suites out.
  if (results.shards.some(({ counts, tests, hasUncounted }) => hasUncounted || counts.passed > tests.length)) return [];
  const absentFrom = results.shards.flatMap(({ tests }) => tests);
  const changed = new Set(affected?.changed);
  const holders = new Set(affected?.testFiles);
  const editsTests = [...changed].some(
    (file) => holders.has(file) || languageOf(file, context.plugins.languages)?.isTestFile(file),
  );
  const isOwed = ({ root }: History, { suite, file }: KnownSuite): boolean => {
    const own = file && forwardSlashes(relative(inquiry.folder, join(root, file)));
    const files = own && holders.has(own) ? [own] : place({ suite, files: own ? [own] : [] });
    if (files.length > 0) return !files.some((one) => changed.has(one));
    return !own && !editsTests && root === inquiry.folder;
  };
  const suites = await inquiry.consult(async (history) => {
    return (await recentSuites(history, { ...yardstick, absentFrom })).filter((suite) => isOwed(history, suite));
  });
  const names = [...new Set(suites?.map(({ suite, file }) => file ?? suite))];
  const why = `recent runs held tests that this one lacks, and the change did not remove them: ${someOf(names)}`;
  return names.length > 0 ? [{ title: MISSING_SHARD, why }] : [];
}
