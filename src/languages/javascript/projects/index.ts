import type { Projects } from "../../../model/language.ts";

export const projects: Projects = {
  find: async () => [],
  testFileFor: async (_, source) => source.replace(/\.[^.]+$/, ".test$&"),
};
