import type { FileCoverage, FunctionHits } from "../../model/coverage.ts";
import { UserError } from "../../model/errors.ts";
import type { Format, Reader } from "../../model/format.ts";
import { BranchHits, LineHits, RowBuilder } from "../../model/hits.ts";
import { clip } from "../../model/text.ts";

const MAX_LINE_CHARACTERS = 16 * 1024 * 1024;
const [SPACE, COMMA, ZERO, COLON, A, B, D, F, S, LOWER_E] = [32, 44, 48, 58, 65, 66, 68, 70, 83, 101];

export const lcov: Format<FileCoverage> = {
  id: "lcov",
  sniff: (head) => /^[ \t]*SF:/m.test(head) || /^\s*TN:/.test(head),
  open: async (emit) => new LcovReader(emit),
};

/** Reads numbers straight from the chunk: nearly every line is `DA` or `BRDA`, and those make no string or object. */
class LcovReader implements Reader {
  private readonly emit: (file: FileCoverage) => void;
  private readonly lines = new RowBuilder(LineHits.WIDTH);
  private readonly branches = new RowBuilder(BranchHits.WIDTH);
  private functionLines: string[] = [];
  private readonly namedArms = new Map<string, number>();
  private path: string | undefined;
  /** The start of a line that the last chunk ended in. */
  private rest = "";
  private lineNumber = 0;
  /** Where `integer` stopped. */
  private at = 0;

  constructor(emit: (file: FileCoverage) => void) {
    this.emit = emit;
  }

  write(given: string): void {
    const chunk = given.includes("\n") ? given : given.replace(/\r(?!$)/g, "\n");
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
      if (this.rest === "") this.line(chunk, start, end);
      else this.finishRest(chunk.slice(0, end));
      start = end + 1;
    }
    this.rest += chunk.slice(start);
    if (this.rest.length > MAX_LINE_CHARACTERS) {
      throw new UserError(`Line ${this.lineNumber + 1} of the LCOV report is longer than the limit of 16 MB.`);
    }
  }

  end(): void {
    // A last line with no line break may have lost digits, so only the mark of a record's end or a whole count is read.
    if (/^\s*(?:end_of_record|DA:\d+,\d)/.test(this.rest)) this.finishRest("");
    this.closeRecord(true);
  }

  private finishRest(tail: string): void {
    for (const line of (this.rest + tail).split(/\r(?!$)/)) this.line(line, 0, line.length);
    this.rest = "";
  }

  private line(text: string, from: number, end: number): void {
    this.lineNumber++;
    let start = from;
    while (start < end && text.charCodeAt(start) <= SPACE) start++;
    if (start === end) return;
    const first = text.charCodeAt(start);
    if (first === D && text.charCodeAt(start + 1) === A && text.charCodeAt(start + 2) === COLON) {
      this.lineHits(text, start, end);
    } else if (first === B) {
      if (text.charCodeAt(start + 2) === D && text.charCodeAt(start + 4) === COLON) this.branchHits(text, start, end);
    } else if (first === F) {
      const third = text.charCodeAt(start + 2);
      if (third === COLON || third === D) this.functionLines.push(text.slice(start, end));
    } else if (first === S || first === LOWER_E) {
      this.mark(text.slice(start, end).trim());
    }
  }

  private mark(line: string): void {
    // Reports joined with `cat` may lack the line break after a record.
    const next = line.startsWith("end_of_record") ? line.slice("end_of_record".length).trim() : line;
    if (next !== line || (this.path !== undefined && next.startsWith("SF:"))) this.closeRecord(false);
    if (next.startsWith("SF:")) this.path = detached(next.slice(3).trim());
  }

  /** The digits at `start`, or -1. */
  private integer(text: string, start: number): number {
    let value = 0;
    let at = start;
    for (let digit = text.charCodeAt(at) - ZERO; digit >= 0 && digit <= 9; digit = text.charCodeAt(++at) - ZERO) {
      value = value * 10 + digit;
    }
    this.at = at;
    return at === start ? -1 : value;
  }

  /** The digits after the comma that `integer` stopped at, or -1. */
  private nextInteger(text: string): number {
    return text.charCodeAt(this.at) === COMMA ? this.integer(text, this.at + 1) : -1;
  }

  private atEnd(text: string, end: number): boolean {
    return this.at === end || text.charCodeAt(this.at) <= SPACE;
  }

  private lineHits(text: string, start: number, end: number): void {
    let line = this.integer(text, start + 3);
    let hits = this.nextInteger(text);
    if (line < 0 || hits < 0 || !this.atEnd(text, end)) {
      const [lineField, hitsField] = text.slice(start + 3, end).split(",");
      line = numberIn(lineField);
      hits = countIn(hitsField);
      if (!(line >= 0 && hits >= 0)) throw this.damaged(text.slice(start, end));
    }
    this.lines.push(line);
    this.lines.push(hits);
  }

  private branchHits(text: string, start: number, end: number): void {
    let line = this.integer(text, start + 5);
    let decision = this.nextInteger(text);
    let arm = this.nextInteger(text);
    let hits = this.nextInteger(text);
    if (line < 0 || decision < 0 || arm < 0 || hits < 0 || !this.atEnd(text, end)) {
      // LCOV 2 marks a block with a letter, and may name an arm by an expression that holds commas.
      const [lineField, block = "", ...others] = text.slice(start + 5, end).split(",");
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
      `Line ${this.lineNumber} of the LCOV report is damaged: ${JSON.stringify(clip(line.trim(), 60))}.`,
      "It should read DA:<line>,<hits>. Write the report again.",
    );
  }

  private closeRecord(cutShort: boolean): void {
    const lines = new LineHits(this.lines.take());
    const branches = new BranchHits(this.branches.take());
    const functions = new LcovFunctions(this.functionLines.join("\n"));
    if (this.path) this.emit({ path: this.path, lines, branches, functions, cutShort });
    this.path = undefined;
    this.functionLines = [];
    if (this.namedArms.size > 0) this.namedArms.clear();
  }
}

/** A copy, since a slice would keep its whole chunk alive. */
function detached(text: string): string {
  return ` ${text}`.slice(1);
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
