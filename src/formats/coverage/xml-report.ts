import type { FileCoverage, FunctionHits } from "../../model/coverage.ts";
import { UserError } from "../../model/errors.ts";
import type { Reader } from "../../model/format.ts";
import { type Branch, BranchHits, LineHits } from "../../model/hits.ts";
import { clip } from "../../model/text.ts";
import { readXml, type Tag } from "../xml.ts";

/** A switch can have many arms, but a damaged count must not fill the memory. */
const MOST_ARMS = 1000;

/** One file's record, as it is gathered. A line that is listed again counts once. */
export class FileRecord {
  readonly functions: FunctionHits[] = [];
  private readonly path: string;
  private readonly lines = new Map<number, number>();
  private readonly arms = new Map<number, { taken: number; missed: number }>();

  constructor(path: string) {
    this.path = path;
  }

  line(line: number, hits: number): void {
    this.lines.set(line, Math.max(Math.ceil(hits), this.lines.get(line) ?? 0));
  }

  /** These formats count a line's arms, and do not say which is which. */
  branches(line: number, taken: number, missed: number): void {
    if (taken + missed > 0 && taken >= (this.arms.get(line)?.taken ?? 0)) this.arms.set(line, { taken, missed });
  }

  finish(): FileCoverage | undefined {
    if (this.lines.size === 0) return undefined;
    const branches = [...this.arms].flatMap(([line, { taken, missed }]) =>
      Array.from(
        { length: Math.min(MOST_ARMS, taken + missed) },
        (_, arm): Branch => ({ line, decision: 0, arm, hits: Number(arm < taken) }),
      ),
    );
    const { path, functions } = this;
    return { path, lines: LineHits.from(this.lines), branches: BranchHits.from(branches), functions };
  }
}

export interface XmlCoverage {
  /** For people. */
  title: string;
  /** The element that holds a file's lines. */
  fileElement: string;
  /** Sees every element but `line`. For `fileElement`, gives the file's path, or nothing to pass it over. */
  pathOf(tag: Tag): string | undefined;
  /** `number` gives an attribute that the line must have. */
  readLine(tag: Tag, record: FileRecord, number: (attribute: string) => number): void;
}

export function readXmlCoverage(dialect: XmlCoverage, emit: (file: FileCoverage) => void): Reader {
  const broken = (why: string): UserError =>
    new UserError(`The ${dialect.title} report ${why}.`, "Write the report again.");
  let record: FileRecord | undefined;
  return readXml({
    isLenient: true,
    open(tag) {
      if (tag.name !== "line") {
        const path = dialect.pathOf(tag);
        if (tag.name === dialect.fileElement) record = path ? new FileRecord(path) : undefined;
      } else if (record) {
        dialect.readLine(tag, record, (attribute) => {
          const text = tag.get(attribute) ?? "";
          const value = Number(text.replace(",", ".") || Number.NaN);
          if (Number.isNaN(value)) throw broken(`is damaged: a line has ${attribute}="${clip(text, 20)}"`);
          return value;
        });
      }
      return false;
    },
    close(name) {
      if (name !== dialect.fileElement) return;
      const file = record?.finish();
      record = undefined;
      if (file) emit(file);
    },
    end(fault) {
      if (fault) throw broken(fault);
    },
  });
}

/** An attribute that may be left out when it is 0. */
export function countOf(tag: Tag, attribute: string): number {
  return Number(tag.get(attribute)) || 0;
}
