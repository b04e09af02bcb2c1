import { clip } from "../../model/text.ts";
import { printable } from "../printable.ts";

/** Text that is HTML already. Any other text that `html` is given gets escaped. */
export class Html {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Part = Html | string | number | false | undefined | readonly Part[];

/** The most characters of a name, a path or a sentence. */
const LINE_CHARACTERS = 600;

export function html(pieces: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(pieces.map((piece, at) => piece + sourceOf(parts[at])).join(""));
}

function sourceOf(part: Part): string {
  if (part instanceof Html) return part.source;
  if (typeof part === "object") return part.map(sourceOf).join("");
  if (part === false || part === undefined) return "";
  return printable(String(part)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A user's text without colour codes or marks that reorder it, and at most `limit` characters of it. */
export function shown(text: string, limit = LINE_CHARACTERS): string {
  return printable(clip(text, limit));
}

export function figure(amount: number): string {
  return amount.toLocaleString("en-US");
}

/** One of the symbols of icons.svg. A word always stands beside it. */
export function icon(name: string): Html {
  return html`<svg class="icon" aria-hidden="true"><use href="#i-${name}"/></svg>`;
}

/** The first `limit` items as list entries, and one more entry that counts the others. */
export function entries<T>(items: readonly T[], limit: number, entry: (item: T) => Part): Html {
  const rest = items.length - limit;
  const listed = items.slice(0, limit).map((item) => html`<li>${entry(item)}</li>`);
  return html`${listed}${rest > 0 && html`<li class="quiet">…and ${figure(rest)} more.</li>`}`;
}
