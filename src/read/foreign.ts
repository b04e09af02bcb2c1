import type { Place } from "../model/run.ts";

/** Shared formats also come from languages that testloop has no plug-in for. Their frames look like these. */
const FRAMES = [
  // .NET
  / in (.+\.\w{1,6}):line (\d+)$/,
  // PHP, Ruby, Elixir, C, Swift and Dart
  /^(?:# |at |from |\(.*\) )?((?:[A-Za-z]:)?[^\s:]+\.[a-z]{1,6})[: ](\d+)(?:$|:)/,
];
const LIBRARY = /(?:^|[\\/])(?:vendor|gems|deps|node_modules|site-packages)[\\/]|^\/(?:_|usr\/(?:lib|include))\//;
const MAX_FRAME_LENGTH = 1000;

/** The first place in a failure's text that is not a library's. */
export function foreignPlace(text: string): Place | undefined {
  for (const line of text.split("\n")) {
    if (line.length > MAX_FRAME_LENGTH || !line.includes(":")) continue;
    const [, file, row] = FRAMES.map((frame) => frame.exec(line.trim())).find(Boolean) ?? [];
    if (file && /[\\/]|\.(?:c|cc|cpp|cs|php|rb|swift)$/.test(file) && !LIBRARY.test(file))
      return { file, line: Number(row) };
  }
  return undefined;
}
