import type { Language } from "../../model/language.ts";
import { FRAME_CUE, readFailure } from "./failure.ts";
import { isTestFile, isTestOf } from "./naming.ts";

export const python: Language = {
  id: "python",
  extensions: [".py"],
  frameworks: ["pytest"],
  isTestFile,
  isTestOf,
  readFailure,
  frameCue: FRAME_CUE,
  formats: async () => [(await import("./formats/pytest-log.ts")).pytestLog],
  projects: async () => (await import("./projects/index.ts")).projects,
  runners: async () => [(await import("./runners/pytest.ts")).pytest],
  source: async () => (await import("./source/index.ts")).source,
  links: async () => (await import("./links/index.ts")).links,
  generator: async () => (await import("./generator/index.ts")).generator,
  lab: async () => (await import("./lab/index.ts")).openLab,
  staging: async () => (await import("./staging/index.ts")).staging,
  toolchain: async () => (await import("./toolchain.ts")).toolchain,
};
