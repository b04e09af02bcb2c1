import { withoutEscapes } from "./clean.ts";

const KEPT_AT_EACH_END = 32_000;

/** The two ends of a text of any length. */
export class Excerpt {
  private head = "";
  private tail = "";
  private length = 0;

  add(text: string): void {
    const room = KEPT_AT_EACH_END - this.head.length;
    this.head += text.slice(0, room);
    this.tail = (text.length - room < KEPT_AT_EACH_END ? this.tail : "") + text.slice(room);
    if (this.tail.length > 4 * KEPT_AT_EACH_END) this.tail = this.tail.slice(-KEPT_AT_EACH_END);
    this.length += text.length;
  }

  toString(): string {
    const tail = this.tail.slice(-KEPT_AT_EACH_END);
    const lost = this.length - this.head.length - tail.length;
    const gap = lost > 0 ? `\n[${lost} characters left out]\n` : "";
    return withoutEscapes(`${this.head}${gap}${tail}`).replaceAll("\r\n", "\n").trim();
  }
}

/** The last whole lines that fit `limit` characters. */
export function lastLines(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const tail = text.slice(-limit);
  return tail.slice(tail.indexOf("\n") + 1).replace(/^[\udc00-\udfff]/, "");
}
