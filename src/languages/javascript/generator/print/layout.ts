/** Code that fits on one line where it can. An array is its parts in a row. */
export type Doc = string | Doc[] | { open: string; items: Doc[]; close: string };

export interface Style {
  quote: '"' | "'";
  semicolon: ";" | "";
  indent: string;
  newline: string;
}

const WIDTH = 100;

/** The habits that a file of the project shows. */
export function styleOf(sample: string): Style {
  const code = sample.replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*/gm, "");
  const amount = (pattern: RegExp): number => code.match(pattern)?.length ?? 0;
  return {
    quote: amount(/'[^'"\n]*'/g) > amount(/"[^'"\n]*"/g) ? "'" : '"',
    semicolon: amount(/;\r?$/gm) === 0 && amount(/[)\w'"]\r?$/gm) > 1 ? "" : ";",
    indent: /^(\t| {2}| {4})(?=\S)/m.exec(code)?.[1] ?? "  ",
    newline: sample.includes("\r\n") ? "\r\n" : "\n",
  };
}

export function flat(doc: Doc): string {
  if (typeof doc === "string") return doc;
  if (Array.isArray(doc)) return doc.map(flat).join("");
  const pad = doc.open === "{" && doc.items.length > 0 ? " " : "";
  return `${doc.open}${pad}${doc.items.map(flat).join(", ")}${pad}${doc.close}`;
}

/** The lines of a doc that starts at `margin`. Brackets that do not fit get an item a line, outermost first. */
export function layOut(doc: Doc, margin: string, style: Style): string[] {
  const lines = [margin];
  const add = (text: string): void => {
    lines[lines.length - 1] += text;
  };
  const place = (part: Doc, indent: string, following: number): void => {
    if (Array.isArray(part)) {
      for (const [index, inner] of part.entries()) {
        const next = part.slice(index + 1);
        place(inner, indent, next.every((rest) => typeof rest === "string") ? flat(next).length + following : 12);
      }
    } else if (typeof part === "string" || part.items.length === 0 || fitsAfter(lines.at(-1), part, following)) {
      add(flat(part));
    } else {
      add(part.open);
      const isRow = part.open === "[" && part.items.every((item) => /^-?[\d.e]+$/.test(flat(item)));
      for (const [index, item] of part.items.entries()) {
        if (isRow && index > 0 && fitsAfter(lines.at(-1), item, 2)) add(" ");
        else lines.push(indent + style.indent);
        place(item, indent + style.indent, 1);
        add(",");
      }
      lines.push(indent + part.close);
    }
  };
  place(doc, margin, 0);
  return lines;
}

function fitsAfter(line: string | undefined, doc: Doc, following: number): boolean {
  return (line?.length ?? 0) + flat(doc).length + following <= WIDTH;
}

export function joined(docs: readonly Doc[]): Doc {
  return docs.flatMap((doc, index) => (index === 0 ? [doc] : [", ", doc]));
}
