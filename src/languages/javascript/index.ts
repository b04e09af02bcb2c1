import type { Language } from "../../model/language.ts";
import { FRAME_CUE, readFailure } from "./failure.ts";
import { EXTENSIONS, isTestFile, isTestOf } from "./naming.ts";

/** JavaScript and TypeScript. */
export const javascript: Language = {
  id: "javascript",
  extensions: EXTENSIONS,
  frameworks: ["jest", "vitest", "mocha", "node-test", "playwright"],
  isTestFile,
  isTestOf,
  readFailure,
  frameCue: FRAME_CUE,
  formats: async () => (await import("./formats/index.ts")).formats,
  projects: async () => (await import("./projects/index.ts")).projects,
  runners: async () => (await import("./runners/index.ts")).runners,
  source: async () => (await import("./source/index.ts")).source,
  links: async () => (await import("./links/index.ts")).links,
  generator: async () => (await import("./generator/index.ts")).generator,
  staging: async () => (await import("./staging.ts")).staging,
  lab: async () => (await import("./lab/index.ts")).openLab,
  toolchain: async () => (await import("./toolchain.ts")).toolchain,
};
