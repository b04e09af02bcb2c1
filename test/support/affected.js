import { expect } from "vitest";
import { getAffectedTests } from "../../src/tools/get-affected-tests.ts";
import { makeContext } from "./context.js";
import { makeProject, writeFiles } from "./project.js";

/** A repository, and checks of what a change to one of its files selects. */
export function repositoryOf(files) {
  const root = makeProject({ files });
  const ask = (changed) => getAffectedTests.run({ repo_path: root, changed_files: [changed] }, makeContext());
  return {
    ask,
    add: (more) => writeFiles(root, more),
    /** `expected` maps each changed file to the names of exactly the tests that it selects, without extensions. */
    async selects(expected) {
      const selected = {};
      for (const changed of Object.keys(expected)) {
        const { affected_tests } = await ask(changed);
        const names = affected_tests.map(({ file }) => /([^/]+)\.\w+$/.exec(file)[1]);
        selected[changed] = names.sort().join(" ");
      }
      expect(selected).toEqual(expected);
    },
  };
}
