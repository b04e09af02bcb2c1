// The graph walked forward: from tests to the code that they use.
import { join, relative } from "node:path";
import type { Context } from "../model/context.ts";
import { isFixture } from "../model/fixtures.ts";
import { addTo } from "../model/lists.ts";
import { forwardSlashes } from "../model/text.ts";
import { isOutput, isUnder } from "./kinds.ts";
import { listFiles, openRepository, shown } from "./repository.ts";
import { buildWeb } from "./web.ts";

/** One language's files around a folder. Paths are absolute. */
export interface Reach {
  /** The test files under the folder. */
  tests: string[];
  /** Whether another file imports it. A source with examples in its documentation is also a test file. */
  isImported(path: string): boolean;
  /** Whether a build writes it from another file. */
  isBuilt(path: string): boolean;
  /** The files that these tests use, nearest first. Where imports cannot tell, the folder's others follow. */
  usedBy(tests: readonly string[]): string[];
}

export async function reachIn(folder: string, language: string, context: Context): Promise<Reach> {
  const repository = await openRepository(folder, context);
  const files = new Set((await listFiles(repository)).files);
  const web = await buildWeb({ top: repository.top, files, deleted: new Set(), oldTexts: new Map() }, context);
  const part = web.parts.find((one) => one.language.id === language);
  if (!part) return { tests: [], isImported: () => false, isBuilt: () => false, usedBy: () => [] };
  const { graph, scanned } = part;
  const uses = new Map<string, string[]>();
  for (const { from, to, typesOnly } of graph.edges) if (!typesOnly) addTo(uses, from, to);
  const absolute = (path: string): string => join(folder, shown(repository, path));
  const isOwn = (path: string): boolean => isUnder(path, repository.inner);
  const isCode = (path: string): boolean => scanned.has(path) && !isOutput(path) && !isFixture(path);
  const inner = (path: string): string => forwardSlashes(join(repository.inner, relative(folder, path)));
  return {
    isImported: (path) => web.users.get(inner(path))?.some(({ from }) => from !== inner(path)) ?? false,
    isBuilt: (path) => graph.isBuilt?.(inner(path)) ?? false,
    tests: graph.tests.filter(isOwn).map(absolute),
    usedBy(tests) {
      const reached = new Set(tests.map(inner));
      for (const path of reached) for (const used of uses.get(path) ?? []) reached.add(used);
      const isBlind = reached.size === tests.length || graph.broad.some(({ file }) => reached.has(file));
      const others = isBlind ? [...scanned.keys()].filter((path) => isOwn(path) && !graph.widen(path, true)) : [];
      return [...new Set([...reached, ...others])].filter(isCode).map(absolute);
    },
  };
}
