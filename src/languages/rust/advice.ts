// rustc draws its suggestions. This reads the drawings back as edits.
import { type Adviser, type Correction, type Page, replaceLines } from "../../model/advice.ts";
import { forwardSlashes } from "../../model/text.ts";

export const adviser: Adviser = { corrections };

const NUMBERED = /^ *(\d+) ([-+~|])(?: (.*))?$/;
const GUTTER = /^ *\| /;
const MAX_LINES = 200;
const MAX_WIDTH = 1000;

function corrections(message: string, page: Page): Correction[] {
  const all = message.split("\n", MAX_LINES).map((line) => line.slice(0, MAX_WIDTH).trimEnd());
  // A pasted log may go on to the next error.
  const next = all.findIndex((line, at) => at > 0 && /^(?:error|warning)\b/.test(line));
  const sections = splitAt(next < 0 ? all : all.slice(0, next), (line) => /^(?:help|note): /.test(line));
  return sections.flatMap((section) => {
    const file = section.map((line) => /^ *--> (.+):\d+:\d+$/.exec(line)?.[1]).find(Boolean);
    if (file && !forwardSlashes(page.path).endsWith(forwardSlashes(file))) return [];
    const title = /^help: (.*)/.exec(section[0] ?? "")?.[1];
    if (title === undefined) return labelled(section, page);
    return splitAt(section.slice(1), (line) => /^ *\|$/.test(line)).flatMap((lines) => drawn(title, lines, page));
  });
}

function splitAt(lines: readonly string[], opens: (line: string) => boolean): string[][] {
  const parts: string[][] = [[]];
  for (const line of lines) {
    if (opens(line)) parts.push([]);
    parts.at(-1)?.push(line);
  }
  return parts;
}

/** A suggestion as a small diff, or as the lines would read with marks under what is new. */
function drawn(title: string, lines: readonly string[], page: Page): Correction[] {
  const rows = lines.flatMap((line) => {
    const [, number, sign, text = ""] = NUMBERED.exec(line) ?? [];
    return sign ? { number: Number(number), sign, text } : [];
  });
  const first = rows[0]?.number;
  // Lines that are only pointed at suggest no edit, and a drawing with a gap does not show all of it.
  const isEdit = rows.some(({ sign }) => sign !== "|") || lines.some((line) => /^ *\|[ +~]*[+~]$/.test(line));
  if (!first || !isEdit || lines.some((line) => line.startsWith("..."))) return [];
  const old = rows.filter(({ sign }) => sign !== "+");
  const current = (at: number): string => page.lines[first - 1 + at] ?? "";
  if (old.some(({ sign, text }, at) => sign === "-" && text.trim() !== current(at).trim())) return [];
  // rustc draws a tab as four spaces.
  const indent = (text: string): string =>
    current(0).startsWith("\t") ? text.replace(/^(?: {4})+/, (run) => "\t".repeat(run.length / 4)) : text;
  const fresh = rows.flatMap(({ sign, text }) => (sign === "-" ? [] : indent(text)));
  const shown = fresh.join(" ").replace(/\s+/g, " ").trim();
  const says = `rustc: ${title}${shown ? `: \`${shown}\`` : ""}.`;
  return [{ edit: replaceLines(page, first, old.length, fresh), says }];
}

/** The suggestions that are labels of marks under a quoted line, beside their mark or hanging below it. */
function labelled(lines: readonly string[], page: Page): Correction[] {
  return splitAt(lines, (line) => NUMBERED.test(line)).flatMap(([quoted = "", ...labels]) => {
    const number = Number(NUMBERED.exec(quoted)?.[1]);
    const [marks = "", ...below] = labels.map((line) => line.replace(GUTTER, ""));
    const own = page.lines[number - 1] ?? "";
    const shown = NUMBERED.exec(quoted)?.[3] ?? "";
    if (!number || shown.trim() !== own.trim()) return [];
    const offsetOf = (column: number): number => page.offsetOf(number, column - shown.search(/\S/) + own.search(/\S/));
    return [marks, ...below].flatMap((line, row) => {
      const at = line.indexOf("help: ");
      if (at < 0) return [];
      const runs = [...marks.matchAll(/\^+|-+/g)];
      const run = runs.find(({ index, 0: text }) => (row === 0 ? index + text.length + 1 : index) === at);
      const help = line.slice(at + "help: ".length);
      return run ? editsFor(help, offsetOf(run.index), offsetOf(run.index + run[0].length), run[0].length) : [];
    });
  });
}

function editsFor(help: string, start: number, end: number, width: number): Correction[] {
  const says = `rustc: ${help}.`;
  const added = /^(?:add|missing) (?:an? )?`(.+)`(?: here)?$/.exec(help)?.[1];
  const text = added ?? /: `(.*)`$/.exec(help)?.[1] ?? (/\bremov(?:e|ing)\b/.test(help) ? "" : undefined);
  if (text === undefined) return [];
  const [insertion, replacement] = [start, end].map((to) => ({ edit: { start, end: to, text }, says })) as [
    Correction,
    Correction,
  ];
  if (width > 1 || text === "") return [replacement];
  // A place between two characters is marked as one character is.
  return added ? [insertion] : /^\w/.test(text) ? [replacement, insertion] : [insertion, replacement];
}
