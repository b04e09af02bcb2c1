import { glob } from "tinyglobby";
import { readSetupOrNothing } from "../../../../system/files.ts";
import type { Build } from "../../build/types.ts";
import { className } from "../../naming.ts";
import type { SourceUnit } from "../declarations.ts";

const SUPPORT = "**/{Abstract*,Base*,*{Base,Builder,Data,Factory,Fixture,Helper,Mother,Support,Util}*}.java";
const MOST_READ = 200;
const MOST_METHODS = 4;
const STATIC_METHOD = /^[ \t]*(?:public )?static ([^=;(){}\n]{1,200}\([^(){};]{0,300}\))/gm;

/** The base classes, builders and factories that the module's tests share, those that use the source's types first. */
export async function fixturesFor(unit: SourceUnit, { testRoots }: Build): Promise<string[]> {
  const found = await Promise.all(testRoots.map((cwd) => glob(SUPPORT, { cwd, absolute: true })));
  const paths = found.flat().sort().slice(0, MOST_READ);
  const wanted = new Set(typesIn(unit.text));
  const fixtures: { line: string; fit: number }[] = [];
  for (const path of paths) {
    const text = (await readSetupOrNothing(path)) ?? "";
    const line = lineFor(className(path), text);
    if (line) fixtures.push({ line, fit: new Set(typesIn(text).filter((type) => wanted.has(type))).size });
  }
  return fixtures.sort((a, b) => b.fit - a.fit).map(({ line }) => line);
}

function typesIn(code: string): string[] {
  return code.match(/\b\p{Lu}\w+/gu) ?? [];
}

/** Undefined for a class of tests that only happens to have such a name. */
function lineFor(name: string, text: string): string | undefined {
  const isAbstract = text.includes(`abstract class ${name}`);
  if (!isAbstract && /@\w*Test\s/.test(text)) return undefined;
  const home = /^package ([\w.]+);/m.exec(text)?.[1];
  const methods = [...text.matchAll(STATIC_METHOD)].map(([, head = ""]) => head.replace(/\s+/g, " "));
  const what = methods.slice(0, MOST_METHODS).join("; ") || (isAbstract ? "a base class" : "");
  return (home ? `${home}.` : "") + name + (what && `: ${what}`);
}
