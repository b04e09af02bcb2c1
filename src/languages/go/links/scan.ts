import { captures, fileNamesAmong, lex } from "../../../model/linking.ts";

export interface ModuleScan {
  module: string;
  /** Import paths that `replace` points at folders. */
  replaced: [path: string, folder: string][];
}

export interface SourceScan {
  imports: string[];
  embeds: string[];
  fileNames: string[];
  hasTests: boolean;
  namesTestdata: boolean;
  /** A string in it leads out of its folder. */
  climbs: boolean;
  namesGoTool: boolean;
}

export type Scan = ModuleScan | SourceScan;

const PIECES =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|`[^`]*`?|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'(?:\\.[^'\n]{0,9}|[^'\\\n]{1,2})'/g;
const IMPORTS = /\bimport\b\s*(\([^()]*\)|[^\s"(]{0,200}\s?"\d+")/g;

export function scanModule(text: string): ModuleScan {
  const replaced = text.split("\n").flatMap((line): ModuleScan["replaced"] => {
    const [, path, folder] = /^\s*(?:replace\s+)?"?([^\s"]+)"?(?: v\S+)?\s+=>\s+"?(\.[^\s"]*)/.exec(line) ?? [];
    return path && folder ? [[path, folder]] : [];
  });
  return { module: /^[ \t]*module[\s("]+([^\s")]+)/m.exec(text)?.[1] ?? "", replaced };
}

export function scanSource(text: string): SourceScan {
  const { code, strings } = lex(text, PIECES, (piece) => (/^["`]/.test(piece) ? piece.slice(1, -1) : undefined));
  const imports = captures(code, IMPORTS)
    .flatMap((declaration) => captures(declaration, /"(\d+)"/g))
    .map((index) => strings[Number(index)] ?? "");
  const embeds = captures(text, /^[ \t]*\/\/go:embed[ \t](.*)/gm)
    .flatMap((line) => line.match(/"[^"]*"|`[^`]*`|\S+/g) ?? [])
    .map((pattern) => pattern.replace(/^["`]?(?:all:)?|["`]$/g, ""));
  return {
    imports,
    embeds,
    fileNames: fileNamesAmong(strings),
    // Suites of testify and gocheck have methods for tests, and Ginkgo has calls.
    hasTests: /^func (?:\([^()\n]*\) )?(?:Test(?!Main\()|Fuzz|Example)|^var _ = (?:\w+\.)?Describe/m.test(code),
    namesTestdata: strings.some((one) => one.includes("testdata")),
    climbs: strings.some((one) => one === ".." || one.includes("../")),
    namesGoTool: strings.includes("go"),
  };
}
