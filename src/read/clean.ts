/** Colours and cursor moves, links and other strings for the terminal, and character set switches. */
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z])/g;

export function withoutEscapes(text: string): string {
  return text.includes("\x1b") ? text.replace(ESCAPES, "") : text;
}

const TIME = String.raw`\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?`;
const MOMENT = String.raw`(?:\d{4}-\d\d-\d\d[T ])?${TIME}`;
/** What CI systems put before every line. Each takes one space with it, since indentation carries meaning. */
const STAMPS = [
  // `gh run view --log` names the job and the step first, and GitLab adds a stream number.
  new RegExp(String.raw`^(?:[^\t]{1,200}\t[^\t]{1,200}\t)?\ufeff?(?:${MOMENT}|\[${MOMENT}\])(?: \d\d[OE][ +]| |$)`),
  // docker build
  /^#\d+ \d+\.\d+(?: |$)/,
  /^(?:##\[(?:group|error|warning)\]|::group::)/,
];
const MAY_BE_STAMPED = /^(?:#|::)|\d\d:\d\d:\d\d/;
/** What tools that run several commands put before each one's lines. */
const PREFIXES = [
  // docker compose, foreman
  /^[\w.-]{1,80} +\|(?: |$)/,
  // concurrently, yarn workspaces, kubectl
  /^\[[^\]]{1,120}\]:?(?: |$)/,
  // turbo, lerna, nx, pnpm
  /^[\w@./-]{1,120}(?:[: ][\w:.-]{1,60})?:(?: |$)/,
];

/** A line as its program wrote it: no line end, no colours, no timestamp, and only the last of its overwrites. */
export function cleanLine(raw: string): string {
  let line = withoutEscapes(raw).trimEnd();
  if (MAY_BE_STAMPED.test(line)) for (const stamp of STAMPS) line = line.replace(stamp, "");
  if (!line.includes("\r") && !line.includes("\xa0")) return line;
  // Text copied from a web page is indented with no-break spaces.
  return line.slice(line.lastIndexOf("\r") + 1).replace(/^[ \xa0]+/, (indent) => " ".repeat(indent.length));
}

/** What may be a prefix. Only a run found behind it proves that it is one. */
export function splitPrefix(line: string): { prefix: string; rest: string } | undefined {
  for (const pattern of PREFIXES) {
    const found = pattern.exec(line)?.[0];
    if (found) return { prefix: found.trimEnd(), rest: cleanLine(line.slice(found.length)) };
  }
  return undefined;
}
