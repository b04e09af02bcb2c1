import type { Language } from "../../model/language.ts";
import { readFailure } from "./failure.ts";
import { FRAMEWORK, isTestFile, isTestOf } from "./naming.ts";

export const go: Language = {
  id: "go",
  extensions: [".go"],
  frameworks: [FRAMEWORK],
  isTestFile,
  isTestOf,
  readFailure,
  formats: async () => (await import("./formats/index.ts")).formats,
  projects: async () => (await import("./projects/index.ts")).projects,
  runners: async () => (await import("./runners/index.ts")).runners,
  source: async () => (await import("./source/index.ts")).source,
  links: async () => (await import("./links/index.ts")).links,
  generator: async () => (await import("./generator/index.ts")).generator,
  lab: async () => (await import("./lab/index.ts")).openLab,
  staging: async () => (await import("./staging.ts")).staging,
  toolchain: async () => (await import("./toolchain.ts")).toolchain,
};
