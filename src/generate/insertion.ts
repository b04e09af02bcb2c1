import type { Source } from "../model/language.ts";

const BOM = "\ufeff";
const linesOf = (text: string): string[] => (text.replace(BOM, "").match(/[^\n]*\n|[^\n]+/g) ?? []) as string[];
const bare = (line: string): string => line.replace(/\r?\n$/, "");

/** Each line of `after`, with the line of `before` that it is. Undefined where it does not keep all those, in order. */
function align(before: string, after: string): { line: string; old?: string }[] | undefined {
  const old = linesOf(before);
  let at = 0;
  const aligned = linesOf(after)
    .map(bare)
    .map((line) => ({
      line,
      old: at < old.length && line === bare(old[at] ?? "") ? old[at++] : undefined,
    }));
  return at === old.length ? aligned : undefined;
}

/** The lines that `after` has besides those of `before`. */
export function insertedLines(before: string, after: string): string[] | undefined {
  return align(before, after)?.flatMap(({ line, old }) => (old === undefined ? line : []));
}

/** `after`, with the byte-order mark and the line ends of `before`, which other writers seldom keep. */
export function withOldBytes(before: string, after: string): string | undefined {
  const end = before.includes("\r\n") ? "\r\n" : "\n";
  const lines = align(before, after)?.map(({ line, old }) => (old?.endsWith("\n") ? old : line + end));
  return lines && (before.startsWith(BOM) ? BOM : "") + lines.join("");
}

/** The whole test file, from a text that is one already or is to go at its end. Imports that it repeats are left out. */
export async function wholeFile(path: string, before: string, text: string, source: Source): Promise<string> {
  if (align(before, text)) return text;
  const topOf = async (code: string): Promise<{ text: string; start: number; end: number }[]> =>
    (await source.outline(path, code)).root.children;
  const known = new Set((await topOf(before.replace(BOM, ""))).map((node) => gist(node.text)));
  let rest = text.replace(BOM, "");
  for (const node of (await topOf(rest)).toReversed())
    if (known.has(gist(node.text))) rest = rest.slice(0, node.start) + rest.slice(node.end);
  return `${before}${before.endsWith("\n") ? "" : "\n"}\n${rest.replace(/^\s*\n/, "")}`;
}

function gist(code: string): string {
  return code.replace(/[\s;]/g, "").replaceAll("'", '"');
}
