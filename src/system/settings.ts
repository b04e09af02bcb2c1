import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { messageOf, UserError } from "../model/errors.ts";
import { exists, foldersUp, readText } from "./files.ts";
import { patternProblem } from "./patterns.ts";

export const SETTINGS_FILE = "testloop.config.json";

const domain = z.string().regex(/\p{L}/u, "must hold a word");
const pattern = z.string().superRefine((source, context) => {
  const problem = patternProblem(source);
  if (problem) context.addIssue(problem);
});
const words = z.array(z.string(), 'must be a list of words, such as ["make", "test"]').min(1);
const globs = z.array(z.string().min(1));
const project = z.strictObject({
  command: words.optional(),
  reports: globs.min(1).optional(),
  setup: words.optional(),
  env: z.record(z.string(), z.string()).default({}),
  exclude: globs.default([]),
});
const schema = z.strictObject({
  projects: z.record(z.string(), project).default({}),
  critical_domains: z.array(domain).default([]),
  infra_patterns: z.array(pattern).default([]),
  allow_side_effects: z.boolean().default(false),
});

/** What the file says of one project, whose folder is the absolute `root`. */
export type ProjectSettings = z.output<typeof project> & { root: string };

export interface Settings {
  projects: ProjectSettings[];
  /** The file that they came from, where there is one. */
  file?: string;
  /** Domains in which a regression refuses a release, beside the built-in ones. */
  criticalDomains: string[];
  /** Regexes for messages that mean an infrastructure error. */
  infraPatterns: string[];
  /** The user's consent to let code that we run reach files and services outside the scratch copy. */
  allowSideEffects: boolean;
}

/** The settings of the nearest project file at or above an absolute folder, or the defaults where there is none. */
export async function loadSettings(folder: string): Promise<Settings> {
  const file = await findFile(folder);
  return parseSettings(file ? await readText(file) : "{}", file);
}

/** `file` is where the text stands, or stood. */
export function parseSettings(text: string, file: string | undefined): Settings {
  const parsed = schema.safeParse(parseJson(text, file ?? ""));
  if (!parsed.success) {
    throw new UserError(`${file} is not valid. ${parsed.error.issues.slice(0, 5).map(describeIssue).join("; ")}.`);
  }
  const { critical_domains, infra_patterns, allow_side_effects } = parsed.data;
  return {
    file,
    projects: Object.entries(parsed.data.projects).map(([path, own]) => ({
      ...own,
      root: resolve(dirname(file ?? ""), path),
    })),
    criticalDomains: critical_domains,
    infraPatterns: infra_patterns,
    allowSideEffects: allow_side_effects,
  };
}

/** The file gives consent, so one in a folder that all users share is not read. */
async function findFile(start: string): Promise<string | undefined> {
  for (const folder of await foldersUp(start)) {
    if (await exists(join(folder, SETTINGS_FILE))) return join(folder, SETTINGS_FILE);
  }
  return undefined;
}

function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UserError(`${file} is not JSON: ${messageOf(error)}.`, "Comments and trailing commas are not allowed.");
  }
}

function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.code !== "unrecognized_keys") return `${issue.path.join(".") || "The whole file"}: ${issue.message}`;
  const { shape } = issue.path[0] === "projects" ? project : schema;
  return `${issue.keys.join(", ")}: no such key (the keys are ${Object.keys(shape).join(", ")})`;
}
