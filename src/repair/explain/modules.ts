import { readdir } from "node:fs/promises";
import { basename, dirname, isAbsolute, parse, resolve } from "node:path";
import { quote, type SourceFile } from "../../gaps/sources.ts";
import type { Correction } from "../../model/advice.ts";
import { isInRoots } from "../../system/roots.ts";
import { undefinedName } from "./names.ts";
import { nearestName } from "./nearest.ts";
import { CONFIDENCE, type Detail, remedied, type Scene, type Site } from "./scene.ts";

const MAX_IMPORT_LINES = 50;

export async function missingModule(scene: Scene, site: Site): Promise<Detail> {
  const { subject = "", meant } = scene.symptom;
  const { file, inTest } = site;
  const entry = file.outline.imports.find(({ from }) => from === subject || basename(from) === basename(subject));
  if (!entry) {
    // A compiler may take a class that is not imported for a package.
    const unimported = await undefinedName(scene, site);
    if (unimported?.remedies) return { ...unimported, category: "undefined_name" };
    if (inTest) return undefined;
  }
  const specifier = entry?.from ?? subject;
  const line = entry?.line ?? site.line;
  const found = { line, issue: `The module ${quote(specifier)} was not found.` };
  const respelled = (text: string, says: string): Detail => ({
    ...found,
    ...remedied(file.path, respelling(file, line, specifier, text, says)),
    fix: says,
    confidence: CONFIDENCE.shown,
  });
  if (meant) return respelled(meant, `Import ${quote(meant)}, as the error suggests.`);
  if (!/^\.\.?[\\/]/.test(specifier) && !isAbsolute(specifier)) {
    const own = await nearestModule(specifier, file, scene);
    if (own) return respelled(own, `Import ${quote(own)}, the project's nearest module.`);
    const fix = `Install the package of ${quote(specifier)}; if it is the project's own, add its path or alias to the runner's settings.`;
    return { ...found, fix, confidence: CONFIDENCE.likely };
  }
  const wanted = resolve(dirname(file.path), specifier);
  const { dir, name, ext } = parse(wanted);
  const neighbours = (await isInRoots(dir)) ? await readdir(dir).catch(() => []) : [];
  const stems = neighbours.map((one) => parse(one).name);
  const stem = stems.find((one) => one === name) ?? nearestName(name, stems);
  const nearest = stem === undefined ? undefined : neighbours[stems.indexOf(stem)];
  if (nearest) {
    const text = specifier.slice(0, -(name + ext).length) + (stem === name ? nearest : stem + ext);
    return respelled(text, `Import ${quote(nearest)}, the nearest name in ${dir}.`);
  }
  const holds = neighbours.length > 0 ? quote(neighbours.slice(0, 8).join(", ")) : "nothing";
  return {
    ...found,
    fix: `Correct the path, or create ${wanted}: that folder holds ${holds}.`,
    confidence: CONFIDENCE.likely,
  };
}

/** The specifier with its last name respelled, where that leads to a file of the project. */
async function nearestModule(specifier: string, file: SourceFile, scene: Scene): Promise<string | undefined> {
  const at = Math.max(...[..."./:"].map((mark) => specifier.lastIndexOf(mark))) + 1;
  const paths = await scene.projectFiles(file);
  const nearest = nearestName(
    specifier.slice(at),
    new Set(paths.flatMap((path) => [parse(path).name, basename(dirname(path))])),
  );
  const respelled = nearest && specifier.slice(0, at) + nearest;
  return respelled && (await file.source.resolveImport(respelled, file.path)) ? respelled : undefined;
}

/** An import's specifier may stand some lines below its start. */
function respelling(file: SourceFile, from: number, specifier: string, text: string, says: string): Correction[] {
  const lines = file.lines.slice(from - 1, from + MAX_IMPORT_LINES);
  const at = lines.findIndex((line) => line.includes(specifier));
  if (at < 0 || text === specifier) return [];
  const start = file.offsetOf(from + at, lines[at]?.indexOf(specifier) ?? 0);
  return [{ edit: { start, end: start + specifier.length, text }, says }];
}
