// A large report holds millions of counts. They are kept as rows of 32-bit cells, a tenth the size of objects.

/** Counts beyond this are kept as this. */
const MOST = 0xffff_ffff;
const NO_CELLS = new Uint32Array(0);

const SLAB_CELLS = 64 * 1024;

/** Gathers rows of `width` cells, of which the last is a count and the others are its key. */
export class RowBuilder {
  /** Many files' rows share one slab, since a buffer of its own costs a small file more than its parsing. */
  private slab = new Uint32Array(16);
  private start = 0;
  private end = 0;
  private readonly width: number;

  constructor(width: number) {
    this.width = width;
  }

  push(cell: number): void {
    if (this.end === this.slab.length) this.grow();
    this.slab[this.end++] = cell > 0 ? Math.min(MOST, cell) : 0;
  }

  /** The rows since the last call, in order and with each key once. */
  take(): Uint32Array {
    const cells = this.start === this.end ? NO_CELLS : this.slab.subarray(this.start, this.end);
    this.start = this.end;
    return ordered(cells, this.width);
  }

  private grow(): void {
    const open = this.slab.subarray(this.start);
    this.slab = new Uint32Array(Math.max(2 * open.length, Math.min(SLAB_CELLS, 2 * this.slab.length)));
    this.slab.set(open);
    this.start = 0;
    this.end = open.length;
  }
}

function joined(first: Uint32Array, second: Uint32Array): Uint32Array<ArrayBuffer> {
  const both = new Uint32Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

function compareRows(cells: Uint32Array, width: number, a: number, b: number): number {
  for (let cell = 0; cell < width - 1; cell++) {
    const difference = (cells[a + cell] as number) - (cells[b + cell] as number);
    if (difference !== 0) return difference;
  }
  return 0;
}

/** Most reports are in order already, and cost one pass. */
function ordered(cells: Uint32Array, width: number): Uint32Array {
  for (let next = width; next < cells.length; next += width) {
    if (compareRows(cells, width, next - width, next) >= 0) return sorted(cells, width);
  }
  return cells;
}

/** Sorts rows by key and sums the counts of equal keys. */
function sorted(cells: Uint32Array, width: number): Uint32Array {
  const compare = (a: number, b: number): number => compareRows(cells, width, a, b);
  const starts = Array.from({ length: cells.length / width }, (_, row) => row * width).sort(compare);
  const merged = new Uint32Array(cells.length);
  let length = 0;
  let previous = -1;
  for (const start of starts) {
    if (previous >= 0 && compare(previous, start) === 0) {
      merged[length - 1] = Math.min(MOST, (merged[length - 1] as number) + (cells[start + width - 1] as number));
    } else {
      for (let cell = 0; cell < width; cell++) merged[length++] = cells[start + cell] as number;
    }
    previous = start;
  }
  return merged.slice(0, length);
}

/** Hits by line, in line order. It reads like a `Map`. */
export class LineHits implements Iterable<[line: number, hits: number]> {
  /** Cells in a row: line, hits. */
  static readonly WIDTH = 2;
  private readonly cells: Uint32Array;

  constructor(cells: Uint32Array) {
    this.cells = cells;
  }

  static from(lines: Iterable<readonly [line: number, hits: number]>): LineHits {
    const rows = new RowBuilder(LineHits.WIDTH);
    for (const [line, hits] of lines) {
      rows.push(line);
      rows.push(hits);
    }
    return new LineHits(rows.take());
  }

  get size(): number {
    return this.cells.length / 2;
  }

  /** How many lines were hit. */
  get covered(): number {
    let covered = 0;
    for (let at = 1; at < this.cells.length; at += 2) if (this.cells[at] !== 0) covered++;
    return covered;
  }

  get(line: number): number | undefined {
    for (let low = 0, high = this.size; low < high; ) {
      const middle = (low + high) >>> 1;
      const found = this.cells[middle * 2] as number;
      if (found === line) return this.cells[middle * 2 + 1];
      if (found < line) low = middle + 1;
      else high = middle;
    }
    return undefined;
  }

  plus(other: LineHits): LineHits {
    return new LineHits(ordered(joined(this.cells, other.cells), LineHits.WIDTH));
  }

  *[Symbol.iterator](): Iterator<[number, number]> {
    for (let at = 0; at < this.cells.length; at += 2) yield [this.cells[at] as number, this.cells[at + 1] as number];
  }
}

/** One way out of a decision. */
export interface Branch {
  line: number;
  /** Tells decisions on one line apart, and rises in the order that they start. */
  decision: number;
  arm: number;
  hits: number;
}

/** Hits by branch, in order of line, decision and arm. */
export class BranchHits implements Iterable<Branch> {
  /** Cells in a row: line, decision, arm, hits. */
  static readonly WIDTH = 4;
  private readonly cells: Uint32Array;

  constructor(cells: Uint32Array) {
    this.cells = cells;
  }

  static from(branches: Iterable<Branch>): BranchHits {
    const rows = new RowBuilder(BranchHits.WIDTH);
    for (const { line, decision, arm, hits } of branches)
      for (const cell of [line, decision, arm, hits]) rows.push(cell);
    return new BranchHits(rows.take());
  }

  get allTaken(): boolean {
    for (let at = 3; at < this.cells.length; at += 4) if (this.cells[at] === 0) return false;
    return true;
  }

  plus(other: BranchHits): BranchHits {
    return new BranchHits(ordered(joined(this.cells, other.cells), BranchHits.WIDTH));
  }

  *[Symbol.iterator](): Iterator<Branch> {
    for (let at = 0; at < this.cells.length; at += 4) {
      const [line = 0, decision = 0, arm = 0, hits = 0] = this.cells.subarray(at, at + 4);
      yield { line, decision, arm, hits };
    }
  }
}
