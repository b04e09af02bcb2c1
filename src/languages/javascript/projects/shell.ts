export interface Word {
  text: string;
  /** It has a wildcard outside quotes, which a shell would expand. */
  glob: boolean;
}

const PART = String.raw`'[^']*'|"(?:[^"\\]|\\.)*"|\$\([^)]*\)|\x60[^\x60]*\x60|\\.|[^\s'"\\&|;()<>]`;
const TOKEN = new RegExp(String.raw`(\d?[<>]+&?\s*[^\s&|;]*)|(&&|\|\||[;&|\n])|((?:${PART})+)`, "g");
const QUOTING = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^'"\\]+)/g;

/**
 * The simple commands of a package script, as words. Redirections, commands after `||` and words that need another
 * command's output are left out.
 */
export function splitScript(script: string, variables: Readonly<Record<string, string | undefined>>): Word[][] {
  const commands: Word[][] = [[]];
  let fallback = false;
  for (const [, , operator, word] of script.matchAll(TOKEN)) {
    if (operator) {
      fallback = operator === "||";
      commands.push([]);
    } else if (word && !fallback && !/\$\(|`/.test(word)) {
      const read = readWord(word, variables);
      if (read.text !== "" || /['"]/.test(word)) commands.at(-1)?.push(read);
    }
  }
  return commands.filter((words) => words.length > 0);
}

function readWord(word: string, variables: Readonly<Record<string, string | undefined>>): Word {
  const expand = (text: string): string =>
    text.replace(
      /\\(["$\\])|\$(\w+)|\$\{(\w+)(?::?[-=]([^}]*))?\}/g,
      (_, escaped?: string, bare?: string, braced?: string, otherwise?: string) =>
        escaped ?? (variables[bare ?? braced ?? ""] || otherwise || ""),
    );
  const parts = [...word.matchAll(QUOTING)];
  return {
    text: parts.map(([, single, double, escaped, bare]) => single ?? escaped ?? expand(double ?? bare ?? "")).join(""),
    glob: parts.some(([, , , , bare]) => bare?.includes("*")),
  };
}
