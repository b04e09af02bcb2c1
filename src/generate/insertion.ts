import type { Source } from "../model/language.ts";
import { type Node, walk } from "../model/outline.ts";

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
  const topOf = async (code: string): Promise<Node[]> => (await source.outline(path, code)).root.children;
  const old = await topOf(before.replace(BOM, ""));
  // What marks code as a test belongs to the item after it, and is no repeat.
  const known = new Set(old.filter((node) => !source.isTestCode?.(node)).map((node) => gist(node.text)));
  let rest = text.replace(BOM, "");
  for (const node of (await topOf(rest)).toReversed())
    if (known.has(gist(node.text))) rest = rest.slice(0, node.start) + rest.slice(node.end);
  return `${before}${before.endsWith("\n") ? "" : "\n"}\n${rest.replace(/^\s*\n/, "")}`;
}

/** For tests that live in their source file: whether all that is built without them is as it was. */
export async function addsOnlyTests(path: string, before: string, after: string, source: Source): Promise<boolean> {
  const isTest = (node: Node): boolean => source.isTestCode?.(node) ?? false;
  const pieces = (node: Node): string[] => {
    if (isTest(node)) return [];
    return node.role === "module" || [...walk(node)].some(isTest) ? node.children.flatMap(pieces) : [node.text];
  };
  const codeOf = async (text: string): Promise<string> =>
    JSON.stringify(pieces((await source.outline(path, text.replace(BOM, ""))).root));
  return (await codeOf(before)) === (await codeOf(after));
}

function gist(code: string): string {
  return code.replace(/[\s;]/g, "").replaceAll("'", '"');
}
