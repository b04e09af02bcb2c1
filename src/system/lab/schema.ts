// Weaves many candidates into one source file, each behind a switch, and says whose each line of the result is.
import { addTo } from "../../model/lists.ts";
import type { Node } from "../../model/outline.ts";
import type { Candidate, Edit } from "../../model/repair.ts";

export interface Span {
  start: number;
  end: number;
}

export interface Insertion {
  at: number;
  text: string;
}

/** Code that a switch can replace. Two sites lie apart, or one lies within the other. */
export interface Site extends Span {
  /** Tells apart the sites of one span. */
  kind: string;
  /** Its type is inferred, so an alternative may make the compiler reject other code. */
  isContagious?: boolean;
  /** What stands before, between and after the original and the alternatives, which are numbered `first` to `last`. */
  frame(first: number, last: number): [string, string, string];
  alternative(number: number, text: string): string;
  hasOriginalLast?: boolean;
}

/** What a language knows of one file. */
export interface Layout {
  text: string;
  /** The functions that no other holds. */
  homes: Span[];
  /** What all other insertions need, such as an import. */
  imports: Insertion[];
  /** Counts loop turns and calls. */
  fuel: Insertion[];
  /** Reports the lines that run. */
  counters: Insertion[];
  /** Where an edit can be switched, narrowest first. */
  sitesOf(edit: Edit): Site[];
}

/** A candidate, at the first of the sites that are left to it. */
export interface Variant {
  candidate: Candidate;
  sites: Site[];
}

export interface Woven {
  text: string;
  /** For each line, the variant that it belongs to, or else an offset of the original that it shows. */
  owners: (Variant | number)[];
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** What lies between a block's braces. */
export function insideOf({ start, end }: Span): Span {
  return { start: start + 1, end: end - 1 };
}

/** An edit's span without the white space at its ends, the least node that holds that, and whether it adds lines. */
export function placeOf(root: Node, text: string, edit: Edit): { core: Span; node: Node; isInsertion: boolean } {
  const old = text.slice(edit.start, edit.end);
  const start = old.trim() === "" ? edit.start : edit.end - old.trimStart().length;
  const core = { start, end: start + old.trim().length };
  let node = root;
  for (let next: Node | undefined = root; next; next = node.children.find((child) => contains(child, core)))
    node = next;
  return { core, node, isInsertion: old === "" && /^\r?\n|\n[ \t]*$/.test(edit.text) };
}

/** The text of a span under an edit, which may reach beyond it. Insertions stay where the edit keeps the text. */
export function edited(text: string, span: Span, edit: Edit, insertions: readonly Insertion[] = []): string {
  const change = narrowed(text, edit);
  const kept = insertions.filter(
    ({ at }) => span.start < at && at < span.end && (at <= change.start || at > change.end),
  );
  const edits = [...kept.map(({ at, text }) => ({ start: at, end: at, text })), change];
  let [result, from] = ["", Math.min(span.start, edit.start)];
  for (const next of edits.sort((a, b) => a.start - b.start)) {
    result += text.slice(from, next.start) + next.text;
    from = next.end;
  }
  return result + text.slice(from, Math.max(span.end, edit.end));
}

function narrowed(whole: string, { start, end, text }: Edit): Edit {
  let [head, tail] = [0, 0];
  const most = Math.min(end - start, text.length);
  while (head < most && whole[start + head] === text[head]) head++;
  while (head + tail < most && whole[end - 1 - tail] === text[text.length - 1 - tail]) tail++;
  return { start: start + head, end: end - tail, text: text.slice(head, text.length - tail) };
}

/** Gives each variant the next number in `numbers`, so that those of one site are consecutive. */
export function weave(
  text: string,
  insertions: readonly Insertion[],
  variants: readonly Variant[],
  numbers: Map<Variant, number>,
): Woven {
  const bySite = new Map<string, Variant[]>();
  const siteOf = ([variant]: Variant[]): Site => variant?.sites[0] as Site;
  for (const variant of variants) {
    const { start, end, kind } = siteOf([variant]);
    addTo(bySite, `${start} ${end} ${kind}`, variant);
  }
  const groups = [...bySite.values()].sort((a, b) => outerFirst(siteOf(a), siteOf(b)));
  const page = new Page(text, insertions);
  let next = 0;

  const fill = (span: Span): void => {
    for (let group = groups[next]; group && isWithin(siteOf(group), span); group = groups[next]) {
      next++;
      const site = siteOf(group);
      const first = numbers.size + 1;
      for (const variant of group) numbers.set(variant, numbers.size + 1);
      const [before, between, after] = site.frame(first, numbers.size);
      const alternatives = (): void => {
        for (const [index, variant] of group.entries()) {
          const own = edited(text, site, variant.candidate.edit, insertions);
          page.add(`\n${site.alternative(first + index, own)}`, variant);
        }
        page.add("\n");
      };
      page.copyTo(site.start);
      page.add(before);
      if (site.hasOriginalLast) alternatives();
      else fill(site);
      page.add(between);
      if (site.hasOriginalLast) fill(site);
      else alternatives();
      page.add(after);
    }
    page.copyTo(span.end);
  };
  fill({ start: 0, end: text.length });
  return { text: page.text, owners: page.owners };
}

function outerFirst(a: Site, b: Site): number {
  return a.start - b.start || b.end - a.end || Number(b.hasOriginalLast ?? false) - Number(a.hasOriginalLast ?? false);
}

/** An empty site at the end of a span comes after it. */
function isWithin(site: Span, span: Span): boolean {
  return contains(span, site) && site.start < span.end;
}

class Page {
  text = "";
  readonly owners: Woven["owners"] = [0];
  readonly #source: string;
  /** The last first. */
  readonly #pending: Insertion[];
  #at = 0;

  constructor(source: string, insertions: readonly Insertion[]) {
    this.#source = source;
    this.#pending = insertions.toSorted((a, b) => a.at - b.at).reverse();
  }

  add(text: string, owner: Variant | number = this.#at): void {
    this.text += text;
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) this.owners.push(owner);
  }

  /** Goes on with the original, up to and with the insertions at `end`. */
  copyTo(end: number): void {
    for (let next = this.#pending.at(-1); next && next.at <= end; next = this.#pending.at(-1)) {
      this.#copy(next.at);
      this.add(next.text);
      this.#pending.pop();
    }
    this.#copy(end);
  }

  #copy(end: number): void {
    for (const line of this.#source.slice(this.#at, end).split(/(?<=\n)/)) {
      // A line that starts before its function does is still that function's.
      const last = this.owners.length - 1;
      if (line.trim() !== "") this.owners[last] = this.#at + line.length - line.trimStart().length;
      this.#at += line.length;
      this.add(line);
    }
  }
}
