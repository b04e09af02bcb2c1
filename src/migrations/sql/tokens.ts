import type { Dialect } from "./dialect.ts";

export interface Token {
  /** A `name` is quoted, so never a keyword. A `batch` ends any statement. `broken` is a quote that never closes. */
  kind: "word" | "name" | "string" | "symbol" | "batch" | "broken";
  /** Without quotes and escapes. */
  text: string;
  /** A word in upper case, or a symbol. Empty for all that is quoted. */
  key: string;
  line: number;
}

const SPACE = /[\s\0\x1a]+/y;
const LINE_REST = /[^\r\n]*/y;
const WORD = /(?:[\p{L}\p{N}\p{M}_@]|\$\{[^}\n]{0,200}\}|\$\(\w{1,200}\)|\{\{[^}\n]{0,200}\}\}|[$#])/uy;
const PLAIN_WORD = /\w+/y;
const DOLLAR_TAG = /\$(?:[\p{L}_][\p{L}\p{N}_]{0,200})?\$/uy;
const QUOTE_PREFIX = /(?:n?q|[enxb]|u&|_utf8(?:mb4)?)?'/iy;
const VERSIONED = /\/\*M?!\d*/y;
const SYMBOL = /:=|::|\|\||\+=|=>|<<|>>|[\s\S]/y;
const BATCH_LINE = /(?:go(?:[ \t]+\d+)?;?|\/)[ \t]*(?=--|\/\*|[\r\n]|$)/iy;
const DELIMITER_LINE = /delimiter[ \t]+(\S+)/iy;
const REMARK_LINE = /(?:prompt|rem|remark)(?=\s)/iy;
const CLIENT_LINE = /\\[a-z!]+|:(?:r|setvar|on|connect)\b|@@?(?=[\w./]{1,200}\.sql)/iy;
const BATCH_COMMENT = /^--(?:> statement-breakpoint|\s*\+(?:goose|migrate) statement(?:begin|end))/i;
const COPY_END = /^\\\.[ \t]*$/gm;
const CLOSERS: Readonly<Record<string, string>> = { "[": "]", "(": ")", "{": "}", "<": ">" };
const ESCAPED: Readonly<Record<string, string>> = { n: " ", r: " ", t: " " };

/** Cuts SQL into tokens, without its comments. `delimiter` ends statements as well as the semicolon. */
export function tokenize(text: string, dialect: Dialect, firstLine = 1, delimiter?: string): Token[] {
  return new Tokenizer(text, dialect, firstLine, delimiter).run();
}

class Tokenizer {
  private readonly tokens: Token[] = [];
  private readonly text: string;
  private readonly dialect: Dialect;
  private position = 0;
  private line: number;
  private delimiter: string | undefined;
  private lineIsBlank = true;
  private inVersioned = false;
  private statementStart = 0;

  constructor(text: string, dialect: Dialect, line: number, delimiter: string | undefined) {
    this.text = text;
    this.dialect = dialect;
    this.line = line;
    this.delimiter = delimiter;
  }

  run(): Token[] {
    while (this.position < this.text.length) {
      if (this.skip(SPACE) || this.clientCommand() || this.customEnd() || this.comment() || this.quoted()) continue;
      if (!this.word()) this.symbol();
    }
    return this.tokens;
  }

  private match(pattern: RegExp, from = this.position): RegExpExecArray | null {
    pattern.lastIndex = from;
    return pattern.exec(this.text);
  }

  private sees(text: string, from = this.position): boolean {
    return this.text.startsWith(text, from);
  }

  private moveTo(end: number): true {
    for (; this.position < end; this.position++) {
      const character = this.text[this.position];
      if (character === "\n" || (character === "\r" && this.text[this.position + 1] !== "\n")) {
        this.line++;
        this.lineIsBlank = true;
      }
    }
    return true;
  }

  private skip(pattern: RegExp): boolean {
    return this.match(pattern) !== null && this.moveTo(pattern.lastIndex);
  }

  private emit(kind: Token["kind"], text: string, end: number): true {
    const key = kind === "word" ? text.toUpperCase() : kind === "symbol" ? text : "";
    this.tokens.push({ kind, text, key, line: this.line });
    if (kind === "batch" || key === ";") this.statementStart = this.tokens.length;
    this.moveTo(end);
    this.lineIsBlank = false;
    return true;
  }

  private unclosed(what: string): true {
    return this.emit("broken", what, this.text.length);
  }

  /** Lines that the database's client reads itself. */
  private clientCommand(): boolean {
    if (!this.lineIsBlank) return false;
    if (this.match(BATCH_LINE)) return this.emit("batch", "", BATCH_LINE.lastIndex);
    if (this.statementStart !== this.tokens.length) return false;
    const delimiter = this.match(DELIMITER_LINE)?.[1];
    if (delimiter) {
      this.delimiter = delimiter === ";" ? undefined : delimiter;
      return this.emit("batch", "", DELIMITER_LINE.lastIndex);
    }
    if (this.match(REMARK_LINE)) return this.skip(LINE_REST);
    const command = this.match(CLIENT_LINE)?.[0];
    if (!command) return false;
    this.emit("word", command, this.position);
    this.skip(LINE_REST);
    return this.emit("symbol", ";", this.position);
  }

  private customEnd(): boolean {
    if (!this.delimiter || !this.sees(this.delimiter)) return false;
    return this.emit("batch", "", this.position + this.delimiter.length);
  }

  private comment(): boolean {
    if (this.sees("--") || (this.dialect.mysql && this.sees("#"))) {
      const comment = this.match(LINE_REST)?.[0] ?? "";
      const end = this.position + comment.length;
      return BATCH_COMMENT.test(comment) ? this.emit("batch", "", end) : this.moveTo(end);
    }
    if (this.inVersioned && this.sees("*/")) {
      this.inVersioned = false;
      return this.moveTo(this.position + 2);
    }
    if (!this.sees("/*")) return false;
    if (this.dialect.mysql && this.skip(VERSIONED)) {
      this.inVersioned = true;
      return true;
    }
    let depth = 1;
    for (let index = this.position + 2; index < this.text.length; index++) {
      const step = this.sees("*/", index) ? -1 : this.dialect.nestedComments && this.sees("/*", index) ? 1 : 0;
      depth += step;
      if (depth === 0) return this.moveTo(index + 2);
      if (step !== 0) index++;
    }
    return this.unclosed("comment");
  }

  private quoted(): boolean {
    const first = this.text[this.position];
    if (first === '"') return this.closedBy('"', "name", this.position + 1, this.dialect.mysql);
    if (first === "`") return this.closedBy("`", "name", this.position + 1, false);
    if (first === "[" && this.dialect.bracketNames) return this.closedBy("]", "name", this.position + 1, false);
    const tag = first === "$" && this.match(DOLLAR_TAG)?.[0];
    if (tag) return this.verbatim(tag, this.position + tag.length);
    const prefix = this.match(QUOTE_PREFIX)?.[0].toLowerCase();
    if (!prefix) return false;
    const start = this.position + prefix.length;
    if (!prefix.endsWith("q'")) return this.closedBy("'", "string", start, this.dialect.mysql || prefix === "e'");
    const opener = this.text[start] ?? "";
    return this.verbatim(`${CLOSERS[opener] ?? opener}'`, start + 1);
  }

  private verbatim(closer: string, start: number): true {
    const end = this.text.indexOf(closer, start);
    return end < 0 ? this.unclosed("string") : this.emit("string", this.text.slice(start, end), end + closer.length);
  }

  private closedBy(quote: string, kind: "name" | "string", start: number, backslashes: boolean): true {
    let value = "";
    let from = start;
    for (let index = start; index < this.text.length; index++) {
      const character = this.text[index];
      if (character !== quote && !(backslashes && character === "\\")) continue;
      value += this.text.slice(from, index);
      const next = this.text[index + 1] ?? "";
      if (character === quote && next !== quote) return this.emit(kind, value, index + 1);
      value += ESCAPED[next] ?? next;
      from = ++index + 1;
    }
    return this.unclosed(kind === "name" ? "quoted name" : "string");
  }

  private word(): boolean {
    let end = this.position;
    while (!(this.delimiter && this.sees(this.delimiter, end)) && !(this.dialect.mysql && this.sees("#", end))) {
      const part = this.match(PLAIN_WORD, end) ?? this.match(WORD, end);
      if (!part) break;
      end += part[0].length;
    }
    return end > this.position && this.emit("word", this.text.slice(this.position, end), end);
  }

  private symbol(): void {
    const symbol = this.match(SYMBOL)?.[0] ?? "";
    const hasRows =
      symbol === ";" &&
      this.tokens[this.statementStart]?.key === "COPY" &&
      this.tokens.slice(this.statementStart).some(({ key }) => key === "STDIN");
    this.emit("symbol", symbol, this.position + symbol.length);
    if (!hasRows) return;
    if (this.match(COPY_END)) this.moveTo(COPY_END.lastIndex);
    else this.unclosed("block of COPY rows");
  }
}
