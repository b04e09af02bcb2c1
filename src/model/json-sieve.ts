import { UserError } from "./errors.ts";

const MAX_PIECE = 400 * 1024 * 1024;
const MAX_DEPTH = 10_000;
/** The lists that are sifted out lie no deeper than this. */
const KEYED_DEPTH = 2;
const KEY_ROOM = 80;
const [QUOTE, COMMA, OPEN_LIST, BACKSLASH, CLOSE_LIST, OPEN, CLOSE] = [34, 44, 91, 92, 93, 123, 125];

/**
 * Reads one JSON object whose bulk lies in a few lists, named by their keys (`results.tests`). Each of their items is
 * parsed and handed over alone, so memory never holds the report. A named member that is an object is dropped.
 * Text that is not JSON throws a `SyntaxError`.
 */
export class JsonSieve {
  /** The object with those members empty, once it has closed. */
  rest?: unknown;
  private readonly lists: readonly string[];
  private readonly take: (list: string, item: unknown) => void;
  private readonly keys: string[] = [];
  private list?: { name: string; depth: number; isDropped: boolean };
  private frame = "";
  private item = "";
  private tail = "";
  private depth = 0;
  private inString = false;
  private escaped = false;
  /** Where the text starts, in the current chunk, that is not yet in `frame` or `item`. */
  private start = 0;

  constructor(lists: readonly string[], take: (list: string, item: unknown) => void) {
    this.lists = lists;
    this.take = take;
  }

  /** Gives what follows the object's end. */
  write(chunk: string): string {
    this.start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const code = chunk.charCodeAt(at);
      if (this.inString) {
        this.inString = this.escaped || code !== QUOTE;
        this.escaped = !this.escaped && code === BACKSLASH;
      } else if (code === QUOTE) this.inString = true;
      else if (code === OPEN || code === OPEN_LIST) this.enter(chunk, at);
      else if (code === COMMA && this.depth === this.list?.depth) this.endItem(chunk, at, at + 1);
      else if ((code === CLOSE || code === CLOSE_LIST) && this.leave(chunk, at)) return chunk.slice(at + 1);
    }
    this.keep(chunk, chunk.length);
    if (!this.list) this.tail = (this.tail + chunk.slice(-KEY_ROOM)).slice(-KEY_ROOM);
    return "";
  }

  private keep(chunk: string, end: number): void {
    if (!this.list) this.frame += chunk.slice(this.start, end);
    else if (!this.list.isDropped) this.item += chunk.slice(this.start, end);
    this.start = end;
    if (this.frame.length + this.item.length > MAX_PIECE) {
      throw new UserError("The JSON report has a record larger than the limit of 400 MB.");
    }
  }

  private enter(chunk: string, at: number): void {
    if (++this.depth > MAX_DEPTH) {
      throw new UserError(`The JSON report is nested deeper than the limit of ${MAX_DEPTH} levels.`);
    }
    if (this.list || this.depth === 1 || this.depth > KEYED_DEPTH + 1) return;
    const before = (at < KEY_ROOM ? this.tail : "") + chunk.slice(Math.max(0, at - KEY_ROOM), at);
    this.keys.splice(this.depth - 2, KEYED_DEPTH, /"(\w+)"\s*:\s*$/.exec(before)?.[1] ?? "");
    const name = this.keys.join(".");
    if (!this.lists.includes(name)) return;
    this.keep(chunk, at + 1);
    this.list = { name, depth: this.depth, isDropped: chunk.charCodeAt(at) === OPEN };
  }

  /** True at the end of the whole object. */
  private leave(chunk: string, at: number): boolean {
    if (this.depth === this.list?.depth) {
      this.endItem(chunk, at, at);
      this.list = undefined;
    }
    if (--this.depth > 0) return false;
    this.keep(chunk, at + 1);
    this.rest = JSON.parse(this.frame);
    return true;
  }

  private endItem(chunk: string, end: number, next: number): void {
    this.keep(chunk, end);
    const { item, list } = this;
    this.item = "";
    this.start = next;
    if (list && /\S/.test(item)) this.take(list.name, JSON.parse(item));
  }
}
