import { oneLine } from "./printable.ts";

/** Breaks up what GitHub and Slack would turn into a mention, a link or an emoji, and shows as nothing. */
const ZERO_WIDTH = "\u200b";
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "|": "&#124;" };

const entity = (character: string): string => ENTITIES[character] ?? character;

/** A user's text as one line of GitHub's Markdown, safe in a table's cell, that shows as it was written. */
export function markdownText(text: string): string {
  return oneLine(text)
    .replace(/@|#(?=\d)|:(?=[\w/+-])|\bwww(?=\.)|\bGH(?=-\d)/gi, `$&${ZERO_WIDTH}`)
    .replace(/[\\`*_~[\]$]/g, "\\$&")
    .replace(/[&<>|]/g, entity);
}

/** A user's text as one line of Slack's markup. That has no escape for its own marks, so they are set apart. */
export function slackText(text: string): string {
  return oneLine(text)
    .replace(/[&<>]/g, entity)
    .replaceAll("`", "'")
    .replace(/[*~]|(?<![a-z\d])_|_(?![a-z\d])/gi, `${ZERO_WIDTH}$&${ZERO_WIDTH}`)
    .replace(/@|:(?=[\w/+-])|#(?=\w)/g, `$&${ZERO_WIDTH}`);
}
