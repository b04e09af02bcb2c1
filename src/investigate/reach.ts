// Which failures a change reaches, by the import graph and by names.
import type { Affected, AffectedTest } from "../impact/index.ts";
import type { Context } from "../model/context.ts";
import { languageOf } from "../model/language.ts";
import type { Relate } from "../verdict/relatedness.ts";
import { type PlaceTest, testPlacer } from "../verdict/test-files.ts";
import { namesRelater } from "./findings.ts";

export function placerFor({ testFiles }: Pick<Affected, "testFiles">, { plugins }: Context): PlaceTest {
  return testPlacer(testFiles, (path) => languageOf(path, plugins.languages)?.isTestFile(path) ?? false);
}

/** A test counts as reached unless the graph shows that it is not. */
export function graphRelater(affected: Affected, context: Context): Relate {
  const place = placerFor(affected, context);
  const selected = new Map(affected.tests.map((test) => [test.file, test]));
  const byName = namesRelater({ files: affected.changed, affectedTests: [] }, context);
  return (failure) => {
    const files = place(failure);
    const test = files.map((file) => selected.get(file)).find(Boolean);
    const named = byName(failure);
    if (named) return named;
    // When every test is selected, a chain may end in a file that no import leads to.
    if (test && (!affected.runAll || languageOf(test.chain.at(-1) ?? "", context.plugins.languages)))
      return linkOf(test);
    if (affected.runAll) return "the change may affect every test";
    return files.length === 0 && selected.size > 0 ? "its file is not known, and the change reaches tests" : undefined;
  };
}

function linkOf({ chain, reason }: AffectedTest): string {
  if (chain.length < 2) return "the change affects its file";
  const between = chain.length > 2 && !reason ? ` through ${chain[1]}` : "";
  return `it ${reason ? "may depend" : "depends"} on the changed ${chain.at(-1)}${between}`;
}
