import { clip } from "../model/text.ts";
import { oneLine } from "./printable.ts";

const NAME_CHARACTERS = 200;

/** A test on one line. */
export function testLine({ suiteName, testName }: { suiteName: string; testName: string }): string {
  return [suiteName, testName]
    .map((part) => clip(oneLine(part), NAME_CHARACTERS))
    .filter(Boolean)
    .join(" > ");
}

/** A summary and its entries, and where the answer was cut, how many more there are and where. */
export function listing(summary: string, entries: readonly string[], more = 0, whole?: string): string {
  const rest = more > 0 ? `…and ${more} more${whole ? `, listed in ${whole}` : ""}.` : "";
  return [summary, entries.join("\n"), rest].filter(Boolean).join("\n\n");
}
