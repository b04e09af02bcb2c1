/** A source with its comments and regexes removed, and each string replaced by its number in quotes. */
export interface Skeleton {
  code: string;
  strings: string[];
}

const OUTSIDE = /["'`/]/g;
const IN_SUBSTITUTION = /["'`/{}]/g;
const STRING_END = { '"': /\\[\s\S]|["\n]/g, "'": /\\[\s\S]|['\n]/g };
const TEMPLATE_END = /\\[\s\S]|`|\$\{/g;
const LINE_END = /[\r\n]/g;
const REGEX = /\/(?:[^\\/[\r\n]|\\.|\[(?:[^\\\]\r\n]|\\.){0,200}\]){1,500}\//y;
const BEFORE_REGEX = /(?:[(,=:[!&|?{;+*%~^]|=>|\b(?:return|typeof|case|yield|await|else))\s*$/;
const ANY_STRING = /"([^"\n]{0,300})"|'([^'\n]{0,300})'|`([^`\n$]{0,300})`/g;

/**
 * Loading a parser would take longer than this takes for thousands of files. A template becomes a sum, so that
 * `./a/${b}` reads like "./a/" + b. Where the reading goes astray, as JSX text can make it, comments count as code.
 */
export function skeletonOf(text: string): Skeleton {
  return new Lexer(text).read() ?? roughly(text);
}

function roughly(text: string): Skeleton {
  const strings: string[] = [];
  const code = text.replace(ANY_STRING, (whole) => `"${strings.push(whole.slice(1, -1)) - 1}"`);
  return { code, strings };
}

class Lexer {
  private readonly text: string;
  private readonly strings: string[] = [];
  /** For each open substitution, how many braces are open inside it. */
  private readonly depths: number[] = [];
  private code = "";
  private at = 0;

  constructor(text: string) {
    this.text = text;
  }

  /** Nothing where a comment or a template never ends. */
  read(): Skeleton | undefined {
    for (;;) {
      const found = this.seek(this.depths.length > 0 ? IN_SUBSTITUTION : OUTSIDE, this.at);
      this.code += this.text.slice(this.at, found?.index);
      if (!found) return this.depths.length > 0 ? undefined : { code: this.code, strings: this.strings };
      this.at = found.index + 1;
      if (!this.take(found[0])) return undefined;
    }
  }

  private take(mark: string): boolean {
    if (mark === "/") return this.slash();
    if (mark === "`") return this.template();
    if (mark === '"' || mark === "'") return this.string(mark);
    const depth = (this.depths.pop() ?? 0) + (mark === "{" ? 1 : -1);
    this.code += depth < 0 ? ")+" : mark;
    if (depth < 0) return this.template();
    this.depths.push(depth);
    return true;
  }

  private seek(pattern: RegExp, from: number): RegExpExecArray | null {
    pattern.lastIndex = from;
    return pattern.exec(this.text);
  }

  private unescaped(pattern: RegExp): RegExpExecArray | null {
    let found = this.seek(pattern, this.at);
    while (found?.[0].startsWith("\\")) found = pattern.exec(this.text);
    return found;
  }

  private keep(end: RegExpExecArray): void {
    this.code += `"${this.strings.push(this.text.slice(this.at, end.index)) - 1}"`;
    this.at = end.index + end[0].length;
  }

  /** A quote with no partner on its line is an apostrophe in JSX. */
  private string(quote: '"' | "'"): boolean {
    const end = this.unescaped(STRING_END[quote]);
    if (end?.[0] === quote) this.keep(end);
    return end !== null;
  }

  private template(): boolean {
    const end = this.unescaped(TEMPLATE_END);
    if (!end) return false;
    this.keep(end);
    if (end[0] === "`") return true;
    this.code += "+(";
    this.depths.push(0);
    return true;
  }

  private slash(): boolean {
    const { text, at } = this;
    if (text[at] === "*") {
      this.at = text.indexOf("*/", at + 1) + 2;
      this.code += " ";
      return this.at > at + 1;
    }
    if (text[at] === "/") this.at = this.seek(LINE_END, at)?.index ?? text.length;
    else if (BEFORE_REGEX.test(text.slice(Math.max(0, at - 60), at - 1)) && this.seek(REGEX, at - 1)) {
      this.at = REGEX.lastIndex;
    }
    this.code += " ";
    return true;
  }
}
