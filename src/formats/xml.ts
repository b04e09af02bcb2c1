// Reports are not always well-formed (control characters, a bare `&`) and may hold gigabytes of captured output, so
// this scanner is lenient where a parser is strict, and keeps no text that was not asked for. It reads no DTD: only
// XML's five entities and character references are decoded.
import { UserError } from "../model/errors.ts";
import type { Reader } from "../model/format.ts";
import { clip, detached } from "../model/text.ts";
import { Shapes } from "./xml-shapes.ts";

export interface Tag {
  /** Without its namespace prefix. */
  readonly name: string;
  get(attribute: string): string | undefined;
  /** `get` without its copy, for a value that will not be kept. */
  peek(attribute: string): string | undefined;
}

export interface XmlHandler {
  /** The tag is valid during the call alone. True asks for the element's text, and `instead` in place of an outer one's. */
  open(tag: Tag, parent: string | undefined): boolean | "instead";
  close(name: string, text: string): void;
  /** `fault` completes "The report ...", where it is not whole. Nothing after a fault is read. */
  end(fault: string | undefined): void;
  /** Whether tags may close out of order, which is otherwise damage. */
  isLenient?: boolean;
}

export const CUT_SHORT = "is cut short";
const MAX_DEPTH = 10_000;
const MAX_TAG = 256 * 1024 * 1024;
const MAX_TEXT = 256 * 1024;
const [SPACE, BANG, QUOTE, APOSTROPHE, SLASH, LESS, EQUALS, GREATER, QUESTION] = [32, 33, 34, 39, 47, 60, 61, 62, 63];
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
const CDATA_START = "<![CDATA[";
const CDATA_END = "]]>";
const INCOMPLETE = -1;

/** The name of the first element, in text that starts as XML does or with a package manager's banner. */
export function rootOf(head: string): string | undefined {
  const start = head.replace(/^(?:[>$] .*\s+|\s){0,200}/, "");
  if (!start.startsWith("<")) return undefined;
  let root: string | undefined;
  const open = (tag: Tag): boolean => {
    root ??= tag.name;
    return false;
  };
  const scanner = new Scanner({ open, close: () => {}, end: () => {} });
  for (let at = 0; root === undefined && at < start.length; at += 512) scanner.write(start.slice(at, at + 512));
  scanner.end();
  return root;
}

export function readXml(handler: XmlHandler): Reader {
  return new Scanner(handler);
}

function decoded(text: string): string {
  if (!text.includes("&")) return text;
  return text.replace(/&(?:(lt|gt|amp|quot|apos)|#(\d{1,8}|x[\da-fA-F]{1,8}));/g, (whole, name, digits) => {
    if (name) return ENTITIES[name] ?? whole;
    const code = Number(`0${digits}`);
    return code <= 0x10ffff ? String.fromCodePoint(code) : whole;
  });
}

class Scanner implements Reader, Tag {
  name = "";
  private readonly handler: XmlHandler;
  private readonly names: string[] = [];
  private readonly shapes = new Shapes();
  /** The current tag's attributes, and their values from index 1 on, as in a match. */
  private attributes: readonly string[] = [];
  private values: readonly string[] = [];
  private buffer = "";
  /** Unfinished markup is scanned again only once its text has doubled, which keeps a long tag linear. */
  private awaited = 0;
  /** What ends the comment, instruction or CDATA section that we are in. */
  private until = "";
  /** The depth of the element whose text is wanted, or 0. */
  private keeping = 0;
  private text = "";
  private undecoded = "";
  private fault?: string;

  constructor(handler: XmlHandler) {
    this.handler = handler;
  }

  get(attribute: string): string | undefined {
    const value = this.peek(attribute);
    return value && detached(value);
  }

  peek(attribute: string): string | undefined {
    const at = this.attributes.indexOf(attribute);
    return at < 0 ? undefined : decoded(this.values[at + 1] as string);
  }

  write(chunk: string): void {
    if (this.fault) return;
    const isDue = this.buffer.length + chunk.length >= this.awaited;
    // `join` gives a flat string, whose characters are quicker to reach than those of a sum.
    this.buffer = isDue ? [this.buffer, chunk].join("") : this.buffer + chunk;
    if (isDue) this.scan();
    if (this.buffer.length > MAX_TAG) throw new UserError("The XML report has a tag larger than the limit of 256 MB.");
  }

  end(): void {
    this.scan();
    const isOpen = this.names.length > 0 || this.buffer.startsWith("<");
    this.handler.end(this.fault ?? (isOpen ? CUT_SHORT : undefined));
  }

  /** One read past the end makes V8 throw away the compiled scanner. */
  private codeAt(at: number): number {
    return at < this.buffer.length ? this.buffer.charCodeAt(at) : -1;
  }

  private scan(): void {
    let at = 0;
    while (at < this.buffer.length && !this.fault) {
      const next = this.until
        ? this.section(at)
        : this.buffer.charCodeAt(at) === LESS
          ? this.markup(at)
          : this.chars(at);
      if (next <= at) break;
      at = next;
    }
    this.buffer = this.buffer.slice(at);
    this.awaited = 2 * this.buffer.length;
  }

  private chars(at: number): number {
    const found = this.buffer.indexOf("<", at);
    const end = found < 0 ? this.buffer.length : found;
    if (this.hasRoom()) this.undecoded += this.buffer.slice(at, end);
    return end;
  }

  private hasRoom(): boolean {
    return this.keeping > 0 && this.text.length + this.undecoded.length < MAX_TEXT;
  }

  private keptText(): string {
    this.text += decoded(this.undecoded);
    this.undecoded = "";
    return this.text;
  }

  private section(at: number): number {
    const { buffer, until } = this;
    const found = buffer.indexOf(until, at);
    const end = found < 0 ? Math.max(at, buffer.length - until.length + 1) : found;
    if (until === CDATA_END && this.hasRoom()) this.text = this.keptText() + buffer.slice(at, end);
    if (found < 0) return end;
    this.until = "";
    return end + until.length;
  }

  private markup(at: number): number {
    const { buffer } = this;
    const second = this.codeAt(at + 1);
    if (second === SLASH) return this.closingTag(at);
    if (second !== BANG && second !== QUESTION) return this.shapedTag(at) ?? this.openingTag(at);
    if (buffer.length - at < CDATA_START.length) return INCOMPLETE;
    const isData = buffer.startsWith(CDATA_START, at);
    // The declarations inside a DOCTYPE are passed over one by one, as it is.
    this.until = isData ? CDATA_END : buffer.startsWith("<!--", at) ? "-->" : ">";
    return at + (isData ? CDATA_START.length : 2);
  }

  private closingTag(at: number): number {
    const end = this.buffer.indexOf(">", at);
    if (end < 0) return INCOMPLETE;
    const name = localName(this.buffer.slice(at + 2, end).trimEnd());
    if (name !== this.names.at(-1) && !this.handler.isLenient) return this.damaged(at);
    const depth = this.names.lastIndexOf(name);
    while (depth >= 0 && this.names.length > depth) this.close();
    return end + 1;
  }

  private shapedTag(start: number): number | undefined {
    for (const { name, attributes, pattern } of this.shapes.known) {
      pattern.lastIndex = start;
      const values = pattern.exec(this.buffer);
      if (!values) continue;
      this.open(name, attributes, values);
      if (this.buffer.charCodeAt(pattern.lastIndex - 2) === SLASH) this.close();
      return pattern.lastIndex;
    }
    return undefined;
  }

  private openingTag(start: number): number {
    const { buffer } = this;
    let at = this.nameEnd(start + 1);
    const name = buffer.slice(start + 1, at);
    if (name === "" && at < buffer.length) return this.chars(at);
    const attributes: string[] = [];
    const values = [""];
    for (at = this.spaceEnd(at); at < buffer.length; at = this.spaceEnd(at)) {
      const code = buffer.charCodeAt(at);
      if (code === GREATER || (code === SLASH && this.codeAt(at + 1) === GREATER)) {
        this.shapes.learn(name, attributes);
        this.open(localName(name), attributes, values);
        if (code === SLASH) this.close();
        return at + (code === SLASH ? 2 : 1);
      }
      at = this.attribute(at, attributes, values);
      if (at === INCOMPLETE) break;
    }
    return INCOMPLETE;
  }

  private attribute(start: number, attributes: string[], values: string[]): number {
    const { buffer } = this;
    const nameEnd = this.nameEnd(start);
    const equals = this.spaceEnd(nameEnd);
    const opening = this.spaceEnd(equals + 1);
    if (opening >= buffer.length) return INCOMPLETE;
    const quote = buffer.charCodeAt(opening);
    if (buffer.charCodeAt(equals) !== EQUALS || (quote !== QUOTE && quote !== APOSTROPHE)) return this.damaged(start);
    const closing = buffer.indexOf(quote === QUOTE ? '"' : "'", opening + 1);
    if (closing < 0) return INCOMPLETE;
    attributes.push(buffer.slice(start, nameEnd));
    values.push(buffer.slice(opening + 1, closing));
    return closing + 1;
  }

  private nameEnd(start: number): number {
    const { buffer } = this;
    let at = start;
    for (; at < buffer.length; at++) {
      const code = buffer.charCodeAt(at);
      if (code <= SPACE || code === SLASH || (code >= LESS && code <= GREATER)) break;
    }
    return at;
  }

  private spaceEnd(start: number): number {
    let at = start;
    while (at < this.buffer.length && this.buffer.charCodeAt(at) <= SPACE) at++;
    return at;
  }

  private open(name: string, attributes: readonly string[], values: readonly string[]): void {
    const { names } = this;
    const parent = names.at(-1);
    if (names.push(name) > MAX_DEPTH) {
      throw new UserError(`The XML report is nested deeper than the limit of ${MAX_DEPTH} levels.`);
    }
    this.name = name;
    this.attributes = attributes;
    this.values = values;
    const wanted = this.handler.open(this, parent);
    if (wanted === "instead") [this.keeping, this.text, this.undecoded] = [0, "", ""];
    if (wanted && this.keeping === 0) this.keeping = names.length;
  }

  private close(): void {
    let text = "";
    if (this.keeping === this.names.length) {
      text = detached(this.keptText());
      this.text = "";
      this.keeping = 0;
    }
    this.handler.close(this.names.pop() ?? "", text);
  }

  private damaged(at: number): number {
    this.fault = `is damaged at ${JSON.stringify(clip(this.buffer.slice(at, at + 80), 60))}`;
    return INCOMPLETE;
  }
}

function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}
