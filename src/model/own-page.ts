export const PAGE_START = "<!doctype html>\n<!-- A testloop report. The next one may replace it. -->\n";

/** Tells one of our HTML reports from a user's file, by its start. */
export function isOwnPage(text: string): boolean {
  return text
    .slice(0, 2 * PAGE_START.length)
    .replaceAll("\r", "")
    .startsWith(PAGE_START);
}
