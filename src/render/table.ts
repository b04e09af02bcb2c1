import { clip } from "../model/text.ts";
import type { Paint } from "./paint.ts";
import { oneLine } from "./printable.ts";

const WIDEST_CELL = 80;

/** Records as aligned columns under their fields' names. A column with nothing in it is left out. */
export function table(rows: readonly Record<string, unknown>[], paint: Paint): string {
  const columns = [...new Set(rows.flatMap(Object.keys))]
    .map((name) => [name, ...rows.map((row) => cell(row[name]))])
    .filter((column) => column.slice(1).some(Boolean))
    .map((column) => {
      const width = column.reduce((widest, text) => Math.max(widest, text.length), 0);
      return column.map((text) => text.padEnd(width));
    });
  const lines = (columns[0] ?? []).map((_, at) =>
    columns
      .map((column) => column[at])
      .join("  ")
      .trimEnd(),
  );
  return lines.map((line, at) => (at === 0 ? paint.faint(line) : line)).join("\n");
}

function cell(value: unknown): string {
  const text = oneLine(Array.isArray(value) ? value.join("; ") : String(value ?? ""));
  return /^[\da-f]{40,64}$/.test(text) ? text.slice(0, 10) : clip(text, WIDEST_CELL);
}
