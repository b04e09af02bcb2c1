import type { Language } from "../../model/language.ts";
import { readFailure } from "./failure.ts";
import { isTestFile, isTestOf } from "./naming.ts";

export const java: Language = {
  id: "java",
  extensions: [".java"],
  frameworks: ["junit"],
  isTestFile,
  isTestOf,
  readFailure,
  formats: async () => [
    (await import("./formats/maven-log.ts")).mavenLog,
    (await import("./formats/gradle-log.ts")).gradleLog,
  ],
  projects: async () => (await import("./projects/index.ts")).projects,
  runners: async () => [(await import("./runners/junit.ts")).junit],
  source: async () => (await import("./source/index.ts")).source,
  links: async () => (await import("./links/index.ts")).links,
  generator: async () => (await import("./generator/index.ts")).generator,
  lab: async () => (await import("./lab/index.ts")).openLab,
  staging: async () => (await import("./staging.ts")).staging,
  toolchain: async () => (await import("./toolchain.ts")).toolchain,
};
