import { readdir } from "node:fs/promises";
import { basename, dirname, isAbsolute, parse, resolve } from "node:path";
import { bindingsOf, originOf } from "../../gaps/scope.ts";
import { quote } from "../../gaps/sources.ts";
import { headOf, lineage, type Node, walk } from "../../model/outline.ts";
import { isInRoots } from "../../system/roots.ts";
import { nearestName } from "./nearest.ts";
import { CONFIDENCE, type Detail, nodesAt, type Scene, type Site } from "./scene.ts";

export async function undefinedName(
  { symptom: { subject = "" }, sourceCode, open }: Scene,
  site: Site,
): Promise<Detail> {
  const { outline, source, path } = site.file;
  const [use] = nodesAt(site, ({ role, text }) => role === "name" && text === subject);
  if (!use) return undefined;
  const imported = outline.imports.find(({ name }) => name === subject);
  const modulePath = imported && (await source.resolveImport(imported.from, path));
  const module = modulePath ? await open(modulePath) : undefined;
  const inScope = [...lineage(use)].flatMap((scope) => [...bindingsOf(scope).keys()]);
  const names = module?.outline.exports.keys() ?? [...inScope, ...outline.imports.flatMap(({ local }) => local ?? [])];
  const nearest = nearestName(subject, names);
  const elsewhere = [...walk(outline.root)].find(
    (node) => node.role === "variable" && node.parts.name?.text === subject,
  );
  const issue = imported
    ? `${quote(imported.from)} exports no ${quote(subject)}.`
    : `${quote(subject)} is not defined in ${quote(site.file.lines[site.line - 1] ?? "")}.`;
  const sure = (fix: string): Detail => ({ issue, fix, confidence: CONFIDENCE.shown });
  if (elsewhere)
    return sure(`${quote(subject)} is declared on line ${elsewhere.line}, out of this line's reach: move it.`);
  if (!imported && sourceCode?.outline.exports.has(subject))
    return sure(`Import ${quote(subject)} from ${sourceCode.path}.`);
  if (nearest) return sure(`Write ${quote(nearest)}, the nearest name ${module ? "that it exports" : "in scope"}.`);
  const fix = `${imported ? "Export" : "Declare or import"} ${quote(subject)}: no name like it is within reach.`;
  return { issue, fix, confidence: CONFIDENCE.likely };
}

/** The functions and methods of a file and of the module that an expression comes from. */
export async function namesOffered(node: Node, { file }: Site, { open }: Scene): Promise<string[]> {
  const local = headOf(originOf(headOf(node))).text;
  const from = file.outline.imports.find((entry) => entry.local === local || entry.local === headOf(node).text)?.from;
  const path = from && (await file.source.resolveImport(from, file.path));
  const { outline } = (path ? await open(path) : undefined) ?? file;
  return [...outline.exports.keys(), ...outline.functions.map(({ name }) => name.split(".").at(-1) ?? "")];
}

export async function missingModule(
  { symptom: { subject = "" } }: Scene,
  { file, line, inTest }: Site,
): Promise<Detail> {
  const entry = file.outline.imports.find(({ from }) => from === subject || basename(from) === basename(subject));
  if (!entry && inTest) return undefined;
  const specifier = entry?.from ?? subject;
  const found = { line: entry?.line ?? line, issue: `The module ${quote(specifier)} was not found.` };
  if (!specifier.startsWith(".") && !isAbsolute(specifier)) {
    const fix = `Install the package of ${quote(specifier)}; if it is a path alias, add it to the runner's settings.`;
    return { ...found, fix, confidence: CONFIDENCE.likely };
  }
  const wanted = resolve(dirname(file.path), specifier);
  const neighbours = (await isInRoots(dirname(wanted))) ? await readdir(dirname(wanted)).catch(() => []) : [];
  const stems = neighbours.map((name) => parse(name).name);
  const stem = stems.find((name) => name === parse(wanted).name) ?? nearestName(parse(wanted).name, stems);
  const nearest = stem === undefined ? undefined : neighbours[stems.indexOf(stem)];
  return nearest
    ? {
        ...found,
        fix: `Import ${quote(nearest)}, the nearest name in ${dirname(wanted)}.`,
        confidence: CONFIDENCE.shown,
      }
    : {
        ...found,
        fix: `Correct the path, or create ${wanted}: that folder holds ${neighbours.length > 0 ? quote(neighbours.slice(0, 8).join(", ")) : "nothing"}.`,
        confidence: CONFIDENCE.likely,
      };
}

export async function syntaxError({ open }: Scene, site: Site): Promise<Detail> {
  // A runner often blames the import of the broken file.
  const imports = site.file.outline.imports.filter(({ line }) => line === site.line);
  const path = imports[0] && (await site.file.source.resolveImport(imports[0].from, site.file.path));
  const imported = path && !site.file.outline.broken ? await open(path) : undefined;
  const file = imported?.outline.broken ? imported : site.file;
  const { broken } = file.outline;
  if (!broken) return undefined;
  const line = file === site.file ? site.line : broken.line;
  const missing = broken.missing ? ` A ${quote(broken.missing)} seems to be missing on line ${broken.line}.` : "";
  const fix = `Correct the syntax at or just before ${quote(file.lines[line - 1] ?? "")}.${missing}`;
  return { file: file.path, line, fix, confidence: file === site.file ? CONFIDENCE.shown : CONFIDENCE.likely };
}
