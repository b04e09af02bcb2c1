const WIDTH = 120;
const TOKENS = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|, |\)\.(?=\w+\()|[({})]/g;

/** A line whose leading tabs count its depth, indented, and broken where it is too long. */
export function wrapped(line: string, indent: string): string[] {
  const code = line.trimStart();
  if (!code) return [""];
  const margin = indent.repeat(line.length - code.length);
  const lines: string[] = [];
  let [rest, start] = [code, margin];
  while (!code.startsWith("//") && start.length + rest.length > WIDTH) {
    const cut = breakIn(rest, WIDTH - start.length);
    if (cut === undefined) break;
    lines.push(start + rest.slice(0, cut).trimEnd());
    [rest, start] = [rest.slice(cut), margin + indent + indent];
  }
  return [...lines, start + rest];
}

/** The last of the outermost places to break at that leave the line well filled. Failing that, the first. */
function breakIn(code: string, room: number): number | undefined {
  const places: { at: number; depth: number }[] = [];
  let depth = 0;
  for (const { 0: token, index } of code.matchAll(TOKENS)) {
    if (token === "(" || token === "{") depth++;
    if (token.startsWith(")") || token === "}") depth--;
    if (token === ", " || token === ").") places.push({ at: index + (token === ", " ? 2 : 1), depth });
  }
  const fitting = places.filter(({ at }) => at <= room && at > room / 4);
  return (fitting.sort((a, b) => a.depth - b.depth || b.at - a.at)[0] ?? places[0])?.at;
}
