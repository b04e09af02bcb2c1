import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import ts from "typescript";
import type { Project } from "../../../../model/project.ts";
import { readSetupOrNothing } from "../../../../system/files.ts";
import { propertyName } from "../literals.ts";
import { parse, walk } from "../program.ts";

const CONFIG = /^(package\.json|(jest|vitest|vite)\.config\.(json|[cm]?[jt]s))$/;
const ASSIGNMENT = /^[ \t]*(?:export )?([\w.-]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^#\r\n]*))/gm;

/** What the runner's configuration gives every test. It is read, never run. */
export interface Setup {
  /** In the form of a tsconfig's `paths`, with absolute targets. */
  paths: Record<string, string[]>;
  env: Record<string, string>;
  files: string[];
}

export async function readSetup({ root, framework }: Project): Promise<Setup> {
  const setup: Setup = { paths: {}, env: {}, files: [] };
  const texts: string[] = [];
  for (const name of (await readdir(root)).filter((one) => CONFIG.test(one))) {
    const text = (await readSetupOrNothing(join(root, name))) ?? "";
    texts.push(text);
    if (/moduleNameMapper|alias|setupFiles|env\b/.test(text))
      walk(parse("config.ts", name.endsWith(".json") ? `(${text})` : text), (node) => readOption(node, root, setup));
  }
  const assigned: Setup["env"] = {};
  for (const path of setup.files) {
    const text = (await readSetupOrNothing(path)) ?? "";
    texts.push(text);
    for (const [, name = "", , value = ""] of text.matchAll(/^process\.env\.(\w+) *[?|]{0,2}= *(["'])(.*?)\2/gm))
      assigned[name] = value;
  }
  // No runner loads this file by itself, so it counts only where the set-up names it.
  const dotenv = texts.some((text) => /\.env\.test\b|\bloadEnv\(/.test(text))
    ? await readSetupOrNothing(join(root, ".env.test"))
    : undefined;
  const vite = framework === "vitest" ? await viteVariables(root) : {};
  setup.env = { ...vite, ...variablesIn(dotenv ?? ""), ...setup.env, ...assigned };
  return setup;
}

/** Vitest loads these by itself. They are public by design, since Vite builds them into the page. */
async function viteVariables(root: string): Promise<Setup["env"]> {
  const names = [".env", ".env.local", ".env.test", ".env.test.local"];
  const texts = await Promise.all(names.map((name) => readSetupOrNothing(join(root, name))));
  const variables = Object.entries(variablesIn(texts.join("\n")));
  return Object.fromEntries(variables.filter(([name]) => name.startsWith("VITE_")));
}

/** Node.js has a parser of `.env` files only from 20.12. */
function variablesIn(text: string): Setup["env"] {
  return Object.fromEntries(
    [...text.matchAll(ASSIGNMENT)].map(([, name, double, single, ticked, bare = ""]) => [
      name,
      double?.replaceAll("\\n", "\n") ?? single ?? ticked ?? bare.trim(),
    ]),
  );
}

function readOption(node: ts.Node, root: string, setup: Setup): void {
  if (!ts.isPropertyAssignment(node)) return;
  const option = propertyName(node.name);
  const located = (parts: string[]): string =>
    resolve(root, ...parts.map((part) => part.replace(/^<rootDir>\/?|^\//, "./")));
  if (option === "setupFiles" || option === "setupFilesAfterEnv")
    setup.files.push(...textsIn(node.initializer).map((text) => located([text])));
  for (const [key, value] of entriesOf(node.initializer)) {
    const texts = textsIn(value);
    if (texts.length === 0) continue;
    if (option === "env" && ts.isStringLiteralLike(value)) setup.env[key] = value.text;
    if (option === "alias" && (!ts.isStringLiteralLike(value) || /^[./]/.test(value.text))) {
      setup.paths[key] = [located(texts)];
      setup.paths[`${key.replace(/\/$/, "")}/*`] = [join(located(texts), "*")];
    }
    const pattern = key.replace(/^\^|\$$|\\(?=\W)/g, "").replace(/\(\.[*+]\)/, "*");
    if (option === "moduleNameMapper" && /^[\w@~#$][\w@~#$/.-]*\*?$/.test(pattern) && texts[0]?.startsWith("<rootDir>"))
      setup.paths[pattern] = [located([texts[0].replace("$1", "*")])];
  }
}

/** Of an object, or of Vite's list of `{ find, replacement }`. */
function entriesOf(node: ts.Node): [string, ts.Node][] {
  if (ts.isObjectLiteralExpression(node))
    return node.properties
      .filter(ts.isPropertyAssignment)
      .map((one) => [propertyName(one.name) ?? "", one.initializer]);
  return (ts.isArrayLiteralExpression(node) ? node.elements : []).flatMap((item): [string, ts.Node][] => {
    const { find, replacement } = Object.fromEntries(entriesOf(item));
    return find && replacement && ts.isStringLiteralLike(find) ? [[find.text, replacement]] : [];
  });
}

function textsIn(node: ts.Node): string[] {
  const texts: string[] = [];
  walk(node, (inner) => ts.isStringLiteralLike(inner) && texts.push(inner.text));
  return texts;
}

/** What an alias stands for, or undefined where the specifier is none. */
export function aliased(specifier: string, paths: Setup["paths"]): string | undefined {
  for (const [pattern, [target = ""]] of Object.entries(paths)) {
    if (pattern === specifier) return target;
    if (pattern.endsWith("*") && specifier.startsWith(pattern.slice(0, -1)))
      return target.replace("*", () => specifier.slice(pattern.length - 1));
  }
  return undefined;
}
