// Surefire before 2.19, which Maven 3.8 takes by default, finds a class's methods by looking for the class's whole name
// in the filter. A wildcard makes it throw, and it reads only the first entry of each class.
import { join } from "node:path";
import type { Project } from "../../../model/project.ts";
import { escapeRegex } from "../../../model/text.ts";
import { className } from "../naming.ts";
import { packageOf, testFiles, textOf } from "../projects/layout.ts";
import type { Filter, Scope } from "./selection.ts";

/** More would pass the length of a command line. */
const MAX_CLASSES = 500;

/** The scope with each class spelled out, where the build may run such a version. Later ones read that too. */
export async function forAnySurefire(project: Project, scope: Scope): Promise<Scope> {
  const { filters, files } = scope;
  if (!filters.some(({ method }) => method) || !mayBeOld(await textOf(join(project.root, "pom.xml")))) return scope;
  const candidates = files.length > 0 ? files : await testFiles(project);
  const entries = (await Promise.all(candidates.map((file) => entriesFor(file, filters)))).flat();
  // A name that begins another must come before it.
  return entries.length > 0 && entries.length <= MAX_CLASSES ? { ...scope, entries: entries.sort() } : scope;
}

function mayBeOld(pom: string): boolean {
  const given = /maven-surefire-plugin<\/artifactId>\s*<version>([^<]*)/.exec(pom)?.[1];
  // Most parents choose a version, and JUnit 5 needs a later one.
  if (!given) return !/junit-jupiter|junit-bom/.test(pom) && (!pom.includes("<parent>") || pom.includes("oss-parent"));
  const property = /^\$\{(.+)\}$/.exec(given)?.[1];
  const version = property ? new RegExp(`<${escapeRegex(property)}>([^<]*)`).exec(pom)?.[1] : given;
  return /^2\.(?:\d|1[0-8])\b/.test(version ?? "");
}

async function entriesFor(file: string, filters: readonly Filter[]): Promise<string[]> {
  const text = await textOf(file);
  const name = [await packageOf(file), className(file)].filter(Boolean).join(".");
  const mayHave = (method = ""): boolean => text.includes(method) || /\bextends\b/.test(text);
  const own = filters.filter(({ owner, method }) => (owner ? `.${name}`.endsWith(`.${owner}`) : mayHave(method)));
  if (own.length === 0) return [];
  const methods = own.flatMap(({ method }) => (method ? [method, `${method}[*]`] : []));
  const ending = own.every(({ method }) => method) ? `#${methods.join("+")}` : "";
  const nested = [...text.matchAll(/\bstatic (?:final )?class (\w+)/g)].map(([, inner]) => `${name}$${inner}`);
  return [name, ...nested].map((one) => one + ending);
}
