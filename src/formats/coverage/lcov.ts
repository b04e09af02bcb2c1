import type { FileCoverage, FunctionHits } from "../../model/coverage.ts";
import { UserError } from "../../model/errors.ts";
import type { Format, Reader } from "../../model/format.ts";
import { BranchHits, LineHits, RowBuilder } from "../../model/hits.ts";
import { clip } from "../../model/text.ts";

const MAX_LINE_CHARACTERS = 16 * 1024 * 1024;
const [NEWLINE, RETURN, SPACE, COMMA, ZERO, COLON] = [10, 13, 32, 44, 48, 58];
const [A, B, D, F, S, LOWER_E] = [65, 66, 68, 70, 83, 101];
const MOST_BYTES_A_CHARACTER = 3;
const END_MARK = "end_of_record";

export const lcov: Format<FileCoverage> = {
  id: "lcov",
  sniff: (head) => /^[ \t]*SF:/m.test(head) || /^\s*TN:/.test(head),
  open: async (emit) => new LcovReader(emit),
};

/** A loop over bytes: nearly every line is `DA` or `BRDA`, and those make no string or object. */
class LcovReader implements Reader {
  private readonly emit: (file: FileCoverage) => void;
  private readonly lines = new RowBuilder(LineHits.WIDTH);
  private readonly branches = new RowBuilder(BranchHits.WIDTH);
  private readonly namedArms = new Map<string, number>();
  private functionText = "";
  /** Where the current run of function lines starts, or -1. */
  private functionsFrom = -1;
  private path: string | undefined;
  /** The start of a line that the last chunk ended in. */
  private rest = "";
  /** Whole lines, so that a line break stops every scan. */
  private bytes = Buffer.alloc(0);
  private at = 0;
  private lineNumber = 1;

  constructor(emit: (file: FileCoverage) => void) {
    this.emit = emit;
  }

  write(chunk: string): void {
    const whole = (chunk.includes("\n") ? chunk.lastIndexOf("\n") : chunk.lastIndexOf("\r")) + 1;
    if (whole > 0) this.readLines(this.encode(this.rest, chunk.slice(0, whole)));
    this.rest = whole > 0 ? chunk.slice(whole) : this.rest + chunk;
    if (this.rest.length > MAX_LINE_CHARACTERS) {
      throw new UserError(`Line ${this.lineNumber} of the LCOV report is longer than the limit of 16 MB.`);
    }
  }

  end(): void {
    // A last line with no line break may be cut, so only the mark of a record's end or a line with its count is read.
    if (/^\s*(?:end_of_record|DA:\d+,\d)/.test(this.rest)) this.readLines(this.encode(this.rest, "\n"));
    this.closeRecord(true);
  }

  /** Puts both texts in `bytes`, and gives their length. A new buffer for each chunk would keep the collector busy. */
  private encode(first: string, second: string): number {
    const room = MOST_BYTES_A_CHARACTER * (first.length + second.length);
    if (room > this.bytes.length) this.bytes = Buffer.allocUnsafe(2 * room);
    const middle = this.bytes.write(first);
    return middle + this.bytes.write(second, middle);
  }

  private readLines(length: number): void {
    const { bytes } = this;
    for (let start = 0; start < length; ) {
      const first = bytes[start] as number;
      if (first <= SPACE) {
        if (first === NEWLINE) this.lineNumber++;
        start++;
        continue;
      }
      if (first !== F) this.keepFunctions(start);
      else if (this.functionsFrom < 0) this.functionsFrom = start;
      this.at = start;
      if (first === D && bytes[start + 1] === A && bytes[start + 2] === COLON) this.lineHits(start);
      else if (first === B && bytes[start + 2] === D && bytes[start + 4] === COLON) this.branchHits(start);
      else if (first === S || first === LOWER_E) this.mark(start);
      start = this.lineEnd();
    }
    this.keepFunctions(length);
  }

  private lineEnd(): number {
    const { bytes } = this;
    let at = this.at;
    while (bytes[at] !== NEWLINE && bytes[at] !== RETURN) at++;
    return at;
  }

  private textFrom(start: number): string {
    return this.bytes.toString("utf8", start, this.lineEnd()).trim();
  }

  private keepFunctions(end: number): void {
    if (this.functionsFrom < 0) return;
    this.functionText += this.bytes.toString("utf8", this.functionsFrom, end);
    this.functionsFrom = -1;
  }

  private mark(start: number): void {
    let line = this.textFrom(start);
    if (line.startsWith(END_MARK)) {
      this.closeRecord(false);
      // Reports joined with `cat` may lack the line break after a record.
      line = line.slice(END_MARK.length);
    }
    if (!line.startsWith("SF:")) return;
    if (this.path !== undefined) this.closeRecord(false);
    this.path = line.slice(3).trim();
  }

  /** The digits at `start`, or -1. */
  private integer(start: number): number {
    const { bytes } = this;
    let value = 0;
    let at = start;
    for (let digit = (bytes[at] as number) - ZERO; digit >= 0 && digit <= 9; digit = (bytes[++at] as number) - ZERO) {
      value = value * 10 + digit;
    }
    this.at = at;
    return at === start ? -1 : value;
  }

  /** The digits after the comma that `integer` stopped at, or -1. */
  private nextInteger(): number {
    return this.bytes[this.at] === COMMA ? this.integer(this.at + 1) : -1;
  }

  private atEnd(): boolean {
    return (this.bytes[this.at] as number) <= SPACE;
  }

  private lineHits(start: number): void {
    let line = this.integer(start + 3);
    let hits = this.nextInteger();
    if (line < 0 || hits < 0 || !this.atEnd()) {
      const [lineField, hitsField] = this.textFrom(start + 3).split(",");
      line = numberIn(lineField);
      hits = countIn(hitsField);
      if (!(line >= 0 && hits >= 0)) throw this.damaged(this.textFrom(start));
    }
    this.lines.push(line);
    this.lines.push(hits);
  }

  private branchHits(start: number): void {
    let line = this.integer(start + 5);
    let decision = this.nextInteger();
    let arm = this.nextInteger();
    let hits = this.nextInteger();
    if (line < 0 || decision < 0 || arm < 0 || hits < 0 || !this.atEnd()) {
      // LCOV 2 marks a block with a letter, and may name an arm by an expression that holds commas.
      const [lineField, block = "", ...others] = this.textFrom(start + 5).split(",");
      const taken = others.pop()?.trim();
      line = numberIn(lineField);
      decision = numberIn(block.replace(/^[a-z]+/i, ""));
      arm = this.armNumber(others.join(","));
      hits = taken === "-" ? 0 : countIn(taken);
      // Branches change no percentage, and Node's own reporter writes `undefined` for a line that it cannot map.
      if (!(line >= 0 && hits >= 0)) return;
    }
    this.branches.push(line);
    this.branches.push(decision);
    this.branches.push(arm);
    this.branches.push(hits);
  }

  private armNumber(name: string): number {
    if (/^\d+$/.test(name)) return Number(name);
    if (!this.namedArms.has(name)) this.namedArms.set(name, this.namedArms.size);
    return this.namedArms.get(name) as number;
  }

  private damaged(line: string): UserError {
    return new UserError(
      `Line ${this.lineNumber} of the LCOV report is damaged: ${JSON.stringify(clip(line, 60))}.`,
      "It should read DA:<line>,<hits>. Write the report again.",
    );
  }

  private closeRecord(cutShort: boolean): void {
    const lines = new LineHits(this.lines.take());
    const branches = new BranchHits(this.branches.take());
    const functions = new LcovFunctions(this.functionText);
    if (this.path) this.emit({ path: this.path, lines, branches, functions, cutShort });
    this.path = undefined;
    this.functionText = "";
    if (this.namedArms.size > 0) this.namedArms.clear();
  }
}

function numberIn(field: string | undefined): number {
  return field?.trim() ? Number(field) : Number.NaN;
}

/** A negative count is a counter that overflowed or raced, which LCOV's own tools read as 0. */
function countIn(field: string | undefined): number {
  return Math.max(0, Math.ceil(numberIn(field)));
}

/** A record's function lines, which are parsed only for the few files whose gaps are looked into. */
class LcovFunctions implements Iterable<FunctionHits> {
  private readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  *[Symbol.iterator](): Iterator<FunctionHits> {
    // Names repeat (two classes, one method name), and then counts come in the order of the places.
    const places = new Map<string, { line: number; endLine?: number }[]>();
    for (const [, line, endLine, name = ""] of this.text.matchAll(/^FN:(\d+),(?:(\d+),)?(.*)/gm)) {
      if (!places.has(name)) places.set(name, []);
      places.get(name)?.push({ line: Number(line), endLine: endLine ? Number(endLine) : undefined });
    }
    for (const [, hits, name = ""] of this.text.matchAll(/^FNDA:(\d+),(.*)/gm)) {
      const place = places.get(name)?.shift();
      if (place) yield { name: name.trim(), ...place, hits: Number(hits) };
    }
  }
}
