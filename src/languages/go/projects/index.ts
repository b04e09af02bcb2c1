import { dirname } from "node:path";
import type { Projects } from "../../../model/language.ts";
import { exists } from "../../../system/files.ts";
import { isTestFile } from "../naming.ts";
import { find, goFiles, inModule, modulePath } from "./modules.ts";
import { testNamesIn } from "./test-names.ts";

export const projects: Projects = {
  find,
  testFileFor: async (_, source) => (isTestFile(source) ? source : source.replace(/\.go$/, "_test.go")),

  async testsOf(_, file) {
    if (isTestFile(file) && (await testNamesIn(file)).length > 0) return [file];
    return (await goFiles(dirname(file))).filter(isTestFile);
  },

  async sourceOf({ root }, named) {
    const path = inModule(root, await modulePath(root), named);
    return path && (await exists(path)) ? path : undefined;
  },
};
