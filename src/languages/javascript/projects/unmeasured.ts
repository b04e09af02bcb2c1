import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Project } from "../../../model/project.ts";
import { readTextOrNothing } from "../../../system/files.ts";
import { isTestFile } from "../naming.ts";
import { pathIn, scriptFiles } from "./test-files.ts";

interface Remedy {
  /** The files that may hold the setting, beside package.json. */
  settings: RegExp;
  isSet(text: string): boolean;
  wayOut: string;
}

const C8_OR_NYC: Remedy = {
  settings: /^\.?(?:c8|nyc)(?:rc|\.config)/,
  isSet: (text) => /--all\b|\ball["']?\s?:\s?true/.test(text),
  wayOut: "Set `all` for c8 or nyc to count such files.",
};
const REMEDIES: Record<string, Remedy> = {
  jest: {
    settings: /^jest\.config\./,
    isSet: (text) => text.includes("collectCoverageFrom"),
    wayOut: "Set Jest's `collectCoverageFrom` to count such files.",
  },
  vitest: {
    settings: /^vite(?:st)?\.config\./,
    isSet: (text) => /\bcoverage(?:\.|\s?:[^}]{0,2000}\b)include\b/.test(text),
    wayOut: "Set Vitest's `coverage.include` to count such files.",
  },
  mocha: C8_OR_NYC,
  "node-test": C8_OR_NYC,
};
const NOT_PRODUCT = /\.(?:config|setup|stories)\.\w+$/;

/** Looks in `src` and where the measured files lie. A project whose settings list what to measure has chosen. */
export async function unmeasured(
  { root, framework }: Project,
  measured: readonly string[],
): Promise<{ files: string[]; wayOut: string } | undefined> {
  const remedy = REMEDIES[framework];
  if (!remedy) return undefined;
  const names = ["package.json", ...(await readdir(root)).filter((name) => remedy.settings.test(name))];
  const texts = await Promise.all(names.map((name) => readTextOrNothing(join(root, name))));
  if (texts.some((text = "") => remedy.isSet(text))) return undefined;
  const seen = new Set(measured.map((file) => pathIn(root, file)));
  const topOf = (path: string): string => path.slice(0, path.indexOf("/") + 1);
  const tops = new Set(["src/", ...[...seen].map(topOf).filter(Boolean)]);
  const files = (await scriptFiles(root)).filter((file) => {
    const path = pathIn(root, file);
    return tops.has(topOf(path)) && !seen.has(path) && !isTestFile(path) && !NOT_PRODUCT.test(path);
  });
  return { files, wayOut: remedy.wayOut };
}
