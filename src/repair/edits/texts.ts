import { calledName, type Node } from "../../model/outline.ts";
import { edits } from "../explain/nearest.ts";
import { shared } from "./costs.ts";
import type { Site } from "./site.ts";

const LONGEST = 200;
const QUOTED = /^(\w{0,2}#*(?:"""|'''|["'`])|\/)(.*?)((?:"""|'''|["'`])#*|\/[a-z]*)$/s;
const TAKES_PATTERN =
  /^(?:compile|MustCompile|Compile|RegExp|match|matches|fullmatch|search|sub|findall|replaceAll|new)$/;
const PATTERN_SLIPS: readonly (readonly [RegExp, readonly string[]])[] = [
  [/(?<!\\)\+/g, ["*", "", "+?"]],
  [/(?<!\\)\*/g, ["+", "", "*?"]],
  [/(?<![\\(])\?/g, [""]],
  [/^\^|(?<!\\)\$$/g, [""]],
  [/^(?!\^)/g, ["^"]],
  [/(?<!\$)$/g, ["$"]],
  [/(?<=\\[dws]|[^\\][\])])(?![*+?{])/g, ["+", "*", "?"]],
  [/(?<=(?<!\\)\[)\^/g, [""]],
  [/(?<=(?<!\\)\[)(?!\^)/g, ["^"]],
];

interface Quoted {
  open: string;
  body: string;
  close: string;
}

function unquote(text: string): Quoted | undefined {
  const [, open, body = "", close = ""] = (text.length <= LONGEST && QUOTED.exec(text)) || [];
  return open ? { open, body, close } : undefined;
}

/** Edits of a string, a character or a regular expression. */
export function editText(site: Site, node: Node): void {
  const quoted = unquote(node.text);
  if (!quoted || node.children.some(({ role }) => role === "literal")) return;
  const { open, body, close } = quoted;
  const call = node.parent?.parent;
  const isPattern =
    open === "/" || (call?.role === "call" && TAKES_PATTERN.test(calledName(call) ?? "") && /[\\[+*]/.test(body));
  if (isPattern) {
    for (const { text, cost } of shared(patternSlips(body), 30)) site.offer("regex", node, open + text + close, cost);
    return;
  }
  const isCharacter = site.isTyped && close === "'";
  const holes = (text: string): string => text.match(/[{}]|%\w/g)?.join() ?? "";
  // New text is written as it is, so it must hold nothing that would need an escape or that fills a hole.
  const canWrite = (text: string): boolean =>
    isCharacter
      ? /^(?:[^'\\]|\\[\\'nrt])$/.test(text)
      : !/[\n\r]/.test(text) &&
        !text.replace(/\\[\\nrt"']/g, "").includes("\\") &&
        !text.replace(/\\./g, "").includes(close[0] as string) &&
        (holes(text) === holes(body) || !node.children.some((child) => child.children.length > 0));
  const offer = (sort: "text" | "nearMiss" | "expected", text: string, cost: number): void => {
    if (canWrite(text)) site.offer(sort, node, open + text + close, cost);
  };
  for (const text of mended(site, body))
    offer(isNear(body, text) || body === "" ? "nearMiss" : "expected", text, body === "" ? 3 : 0);
  for (const literal of site.clues.testLiterals) {
    const text = unquote(literal)?.body;
    if (text && body.length > 3 && isNear(body, text)) offer("nearMiss", text, 2.5);
  }
  const choices = new Map<string, number>();
  for (const other of site.survey.literals.slice(0, 2000)) {
    const text = unquote(other.text)?.body;
    if (text === undefined || text === body || !canWrite(text) || /[{}]/.test(text)) continue;
    const cost =
      (isNear(body, text) ? 0 : 2) +
      (Math.abs(other.line - node.line) < 15 ? 0 : 1) +
      Math.abs(Math.log((text.length + 1) / (body.length + 1)));
    choices.set(text, Math.min(cost, choices.get(text) ?? cost));
  }
  if (/^[\da-z]$/i.test(body))
    for (const step of [-1, 1]) choices.set(String.fromCharCode(body.charCodeAt(0) + step), 1);
  if (!/[{}%\\]/.test(body)) {
    for (const text of ["", " ", body.trim(), body.toLowerCase(), body.toUpperCase()])
      choices.set(text, body.length > 12 ? 3 : 1.5);
  }
  choices.delete(body);
  for (const { text, cost } of shared(
    [...choices].map(([text, cost]) => ({ text, cost })),
    10,
  ))
    offer("text", text, cost);
}

function isNear(one: string, other: string): boolean {
  const longer = Math.max(one.length, other.length);
  const allowed = Math.max(1, longer * 0.4);
  if (
    one.length > 0 &&
    other.length > 0 &&
    (one.includes(other) || other.includes(one)) &&
    Math.abs(one.length - other.length) <= 4
  )
    return true;
  return Math.abs(one.length - other.length) <= allowed && edits(one.toLowerCase(), other.toLowerCase()) <= allowed;
}

/** The literal with the change that turns what a test received into what it expected. */
function mended({ clues }: Site, body: string): Set<string> {
  const found = new Set<string>();
  for (const failure of clues.failures.slice(0, 5)) {
    if (failure.expected === undefined || failure.received === undefined) continue;
    const [expected, received] = [failure.expected, failure.received].map(
      (text) => unquote(text)?.body ?? text.slice(0, 2000),
    ) as [string, string];
    let head = 0;
    let tail = 0;
    const shorter = Math.min(expected.length, received.length);
    while (head < shorter && expected[head] === received[head]) head++;
    while (head + tail < shorter && expected.at(-1 - tail) === received.at(-1 - tail)) tail++;
    const [wrong, right] = [received.slice(head, received.length - tail), expected.slice(head, expected.length - tail)];
    if (body === "" && wrong === "") found.add(right);
    // Each stretch of the literal between its holes may be what was printed around the difference.
    for (const piece of body.split(/\$?\{[^{}]*\}|%[-+.\d]*[a-z]/).filter(Boolean)) {
      for (
        let at = received.indexOf(piece, Math.max(0, head - piece.length));
        at >= 0 && at <= head;
        at = received.indexOf(piece, at + 1)
      ) {
        const rest = received.slice(at + piece.length);
        if (head + wrong.length <= at + piece.length) {
          found.add(
            body.replace(piece, () => piece.slice(0, head - at) + right + piece.slice(head - at + wrong.length)),
          );
        } else {
          // It was printed more than once, so what follows its first place tells where it ends.
          const next = rest.split(piece)[0]?.slice(0, 3);
          const end = next ? expected.indexOf(next, at) : -1;
          if (end >= 0) found.add(body.replace(piece, () => expected.slice(at, end)));
        }
      }
    }
  }
  found.delete(body);
  return found;
}

function patternSlips(body: string): { text: string; cost: number }[] {
  const put = (at: number, length: number, text: string): { text: string; cost: number } => ({
    text: body.slice(0, at) + text + body.slice(at + length),
    cost: 0,
  });
  const slips = PATTERN_SLIPS.flatMap(([pattern, texts]) =>
    [...body.matchAll(pattern)].flatMap((match) => texts.map((text) => put(match.index, match[0].length, text))),
  );
  const classes = [...body.matchAll(/(?<=\\)[dws]/gi)].map(({ 0: letter, index }) =>
    put(index, 1, letter < "a" ? letter.toLowerCase() : letter.toUpperCase()),
  );
  return [...slips, ...classes].filter(({ text }) => /^[^*+?]/.test(text));
}
