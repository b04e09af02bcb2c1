import { bindingsOf, originOf } from "../../gaps/scope.ts";
import { quote, type SourceFile } from "../../gaps/sources.ts";
import type { Correction } from "../../model/advice.ts";
import { headOf, lineage, type Node, walk } from "../../model/outline.ts";
import { nearestName } from "./nearest.ts";
import { CONFIDENCE, type Detail, nodesAt, remedied, type Scene, type Site } from "./scene.ts";

const isWord = ({ children, text }: Node): boolean => children.length === 0 && /^[\p{L}_$][\p{L}\p{N}_$]*$/u.test(text);

/** What a name is a member of: `a` for `b` in `a.b`, as a value or as a type. */
function ownerOf(use: Node, { lines }: SourceFile): Node | undefined {
  const { parent } = use;
  if (parent?.parts.key === use && parent.role === "member") return parent.parts.object;
  const [first] = parent?.children ?? [];
  return first && first !== use && lines[use.line - 1]?.includes(`${first.text}.${use.text}`) ? first : undefined;
}

export function renaming({ start, end }: Node, text: string, why: string): Correction {
  return { edit: { start, end, text }, says: `Write ${quote(text)}, ${why}.` };
}

export async function undefinedName(scene: Scene, site: Site): Promise<Detail> {
  const { subject = "", meant } = scene.symptom;
  const { outline, path, lines } = site.file;
  const [use] = nodesAt(site, (node) => node.text === subject && isWord(node));
  if (!use) return undefined;
  const owner = ownerOf(use, site.file);
  const imported = owner ? undefined : outline.imports.find(({ name }) => name === subject);
  const issue = imported
    ? `${quote(imported.from)} exports no ${quote(subject)}.`
    : `${owner ? `${quote(owner)} has no ${quote(subject)}` : `${quote(subject)} is not defined`} in ${quote(lines[site.line - 1] ?? "")}.`;
  const home = imported && (await moduleOf(imported.from, site.file, scene));
  const hidden = home && !home.outline.exports.has(subject) && bindingsOf(home.outline.root).get(subject);
  if (hidden) {
    const fix = `${quote(subject)} is declared at ${home.path}:${hidden.name.line}: export it.`;
    return { issue, fix, confidence: CONFIDENCE.shown };
  }
  const elsewhere = [...walk(outline.root)].find(
    (node) => !owner && node.role === "variable" && node.parts.name?.text === subject,
  );
  const imports = owner || imported ? [] : await importsOf(use, site.file, scene);
  const offered = imported
    ? [...(home?.outline.exports.keys() ?? [])]
    : await (owner ? membersOffered(owner, site, scene) : namesInScope(use, site.file, scene));
  const nearest = meant ?? nearestName(subject, offered);
  const why = meant
    ? "as the error suggests"
    : `the nearest name ${imported ? "that it exports" : owner ? "that exists" : "in scope"}`;
  const renamings = nearest ? [renaming(use, nearest, why)] : [];
  const corrections = meant ? [...renamings, ...imports] : [...imports, ...renamings];
  const detail = { issue, ...remedied(path, corrections) };
  if (elsewhere && !meant) {
    const fix = `${quote(subject)} is declared on line ${elsewhere.line}, out of this line's reach: move it.`;
    return {
      ...detail,
      fix: `${fix} ${corrections[0]?.says.replace(/^./, (letter) => `Or ${letter.toLowerCase()}`) ?? ""}`.trim(),
      confidence: CONFIDENCE.shown,
    };
  }
  // The owner's type is not known, so a member that is near may be another type's.
  if (corrections.length > 0) return { ...detail, confidence: owner && !meant ? CONFIDENCE.likely : CONFIDENCE.shown };
  const fix = `${imported ? "Export" : owner ? "Declare" : "Declare or import"} ${quote(subject)}: no name like it is within reach.`;
  return { issue, fix, confidence: CONFIDENCE.likely };
}

/** The project's own modules come before the standard library, unless the name is used as a module is. */
async function importsOf(use: Node, file: SourceFile, scene: Scene): Promise<Correction[]> {
  const { adviser } = file.source;
  const standard = adviser.standardImports?.(use.text, file) ?? [];
  const modules = adviser.importFrom ? await scene.filesNaming(use.text, file) : [];
  const found = await Promise.all(modules.map((module) => adviser.importFrom?.(use.text, file, module)));
  const own = [...new Map(found.flatMap((one) => (one ? [[one.says, one] as const] : []))).values()];
  const isCalled = use.parent?.parts.callee === use;
  return isCalled ? [...own, ...standard.toReversed()] : [...standard, ...own];
}

async function moduleOf(from: string, file: SourceFile, { open }: Scene): Promise<SourceFile | undefined> {
  const path = await file.source.resolveImport(from, file.path);
  return path ? open(path) : undefined;
}

/** A file, with the others of its folder where a language makes one package of them. */
async function packageOf(file: SourceFile, scene: Scene): Promise<SourceFile[]> {
  return file.source.adviser.sharesFolder ? [file, ...(await scene.filesBeside(file))] : [file];
}

async function namesInScope(use: Node, file: SourceFile, scene: Scene): Promise<string[]> {
  const { outline, source } = file;
  const roots = (await packageOf(file, scene)).map((one) => one.outline.root);
  const members = source.dialect.impliesSelf ? declaredIn(file) : [];
  return [
    ...[...lineage(use), ...roots].flatMap((scope) => [...bindingsOf(scope).keys()]),
    ...members,
    ...outline.imports.flatMap(({ local }) => local ?? []),
    ...(source.adviser.globals ?? []),
  ];
}

/** The names of a file's functions, types and fields. */
function declaredIn({ outline }: SourceFile): string[] {
  const outer = [...walk(outline.root, ({ role }) => role !== "function")];
  const declares = (node: Node): boolean =>
    node.parent?.parts.name === node || node.parent?.type.includes("field") === true;
  const words = outer.filter((node) => isWord(node) && declares(node)).map(({ text }) => text);
  // A constructor's assignments declare fields too.
  const assigned = [...walk(outline.root)].flatMap(
    ({ role, parts }) => (role === "assignment" && parts.name?.parts.key?.text) || [],
  );
  return [
    ...outline.exports.keys(),
    ...outline.functions.map(({ name }) => name.split(".").at(-1) ?? ""),
    ...words,
    ...assigned,
  ];
}

/** The members that an expression may have: those declared in the module that it comes from, else in this file. */
export async function membersOffered(node: Node, { file }: Site, scene: Scene): Promise<string[]> {
  const { holder = "" } = scene.symptom;
  const locals = [headOf(originOf(headOf(node))).text, headOf(node).text, ...holder.split(".", 1)];
  const entries = file.outline.imports.filter(({ local }) => local !== undefined && locals.includes(local));
  const modules = await Promise.all(entries.map(({ from }) => moduleOf(from, file, scene)));
  const home = modules.findLast(Boolean) ?? file;
  return [...(await packageOf(home, scene)).flatMap(declaredIn), ...(file.source.adviser.members ?? [])];
}
