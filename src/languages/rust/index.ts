import type { Language } from "../../model/language.ts";
import { readFailure } from "./failure.ts";
import { FRAMEWORK, isTestFile, isTestOf } from "./naming.ts";

export const rust: Language = {
  id: "rust",
  extensions: [".rs"],
  frameworks: [FRAMEWORK],
  isTestFile,
  isTestOf,
  readFailure,
  formats: async () => [(await import("./formats/cargo-log.ts")).cargoLog],
  projects: async () => (await import("./projects/index.ts")).projects,
  runners: async () => (await import("./runners/index.ts")).runners,
  links: async () => (await import("./links/index.ts")).links,
  generator: async () => (await import("./generator/index.ts")).generator,
  lab: async () => (await import("./lab/index.ts")).openLab,
  staging: async () => (await import("./staging.ts")).staging,
  toolchain: async () => (await import("./toolchain.ts")).toolchain,
  source: async () => (await import("./source/index.ts")).source,
};
