import { quote, type SourceFile } from "../../gaps/sources.ts";
import type { Correction } from "../../model/advice.ts";
import { walk } from "../../model/outline.ts";
import { applyEdit } from "../../model/repair.ts";
import { CONFIDENCE, type Detail, remedied, type Scene, type Site } from "./scene.ts";

const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };
const MAX_PARSED_CHARACTERS = 2_000_000;
const MAX_CORRECTIONS = 3;

export async function syntaxError({ open, failure }: Scene, site: Site): Promise<Detail> {
  // A runner often blames the import of the broken file.
  const imports = site.file.outline.imports.filter(({ line }) => line === site.line);
  const path = imports[0] && (await site.file.source.resolveImport(imports[0].from, site.file.path));
  const imported = path && !site.file.outline.broken ? await open(path) : undefined;
  const file = imported?.outline.broken ? imported : site.file;
  const { broken } = file.outline;
  if (!broken) return { fix: `Correct the syntax at or just before ${quote(file.lines[site.line - 1] ?? "")}.` };
  const place = file === site.file ? site : { file, line: broken.line, inTest: false };
  const corrections = await missingTokens(failure.message, place);
  const fix = `Correct the syntax at or just before ${quote(file.lines[place.line - 1] ?? "")}.`;
  const confidence = file === site.file ? CONFIDENCE.shown : CONFIDENCE.likely;
  return { file: file.path, line: place.line, fix, ...remedied(file.path, corrections), confidence };
}

/** The tokens that the message or our own parser asks for, each where the file then parses further. */
async function missingTokens(message: string, site: Site): Promise<Correction[]> {
  const { path, source, outline, lines } = site.file;
  const words = message.slice(0, 1000);
  const named = [...words.matchAll(/['`"]([()[\]{};:,])['`"]/g)].map(([, token = ""]) => CLOSERS[token] ?? token);
  const tokens = new Set([...named, ...(/\bcomma\b/.test(words) ? "," : ""), outline.broken?.missing, ...")]};"]);
  const text = lines.join("\n");
  const places = placesNear(site);
  const tries = [...tokens]
    .flatMap((token) => (token?.length === 1 ? places.map((place) => ({ token, ...place })) : []))
    .slice(0, Math.ceil(MAX_PARSED_CHARACTERS / text.length));
  const found: Correction[] = [];
  for (const { token, offset, line } of tries) {
    // The first token that serves is taken, wherever it does.
    if (found.length === MAX_CORRECTIONS || (found[0] && found[0].edit.text !== token)) break;
    const edit = { start: offset, end: offset, text: token };
    const { broken } = await source.outline(path, applyEdit(text, edit));
    if (broken && broken.line <= Math.max(line, outline.broken?.line ?? 0) + 1) continue;
    const start = site.file.offsetOf(line, 0);
    const mended = applyEdit(lines[line - 1] ?? "", { ...edit, start: offset - start, end: offset - start });
    found.push({ edit, says: `Add the missing ${quote(token)} on line ${line}: ${quote(mended)}.` });
  }
  return found;
}

/** Where the compiler points, then the ends of that line's code and of the line above. */
function placesNear({ file, line, offset }: Site): { line: number; offset: number }[] {
  const above = file.lines.findLastIndex((text, at) => at < line - 1 && text.trim() !== "") + 1;
  const places = [line, above].flatMap((one) => {
    const end = one > 0 ? endOfCode(file, one) : undefined;
    const last = end === undefined ? "" : file.lines[one - 1]?.slice(0, end - file.offsetOf(one, 0));
    const beforeEnding = end && end - (/ ?[;:{]$/.exec(last ?? "")?.[0].length ?? 0);
    return [beforeEnding, end].flatMap((at) => (at === undefined ? [] : { line: one, offset: at }));
  });
  const isInWord =
    offset !== undefined && /^\w\w/.test(file.lines[line - 1]?.slice(offset - file.offsetOf(line, 0) - 1) ?? "");
  const all = offset === undefined || isInWord ? places : [{ line, offset }, ...places];
  return [...new Map(all.map((place) => [place.offset, place])).values()];
}

/** The offset after a line's last token, before any comment. */
function endOfCode(file: SourceFile, line: number): number {
  const start = file.offsetOf(line, 0);
  const text = file.lines[line - 1]?.trimEnd() ?? "";
  let known = start;
  for (const node of walk(file.outline.root, (inner) => inner.line <= line && inner.endLine >= line)) {
    if (node.endLine === line && node.children.length === 0) known = Math.max(known, node.end);
  }
  // Only punctuation follows the last node, and comments are no nodes.
  return known + (/^(?:\s*[()[\]{};:,])*/.exec(text.slice(known - start))?.[0].length ?? 0);
}
