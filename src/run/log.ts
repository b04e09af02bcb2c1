import { closeSync, openSync, writeFileSync, writeSync } from "node:fs";
import { Excerpt } from "../read/excerpt.ts";

/** A test that prints in a loop must not fill the disk. */
const MAX_FILE_BYTES = 256 * 1024 * 1024;

/** What a run's commands print: all of it in a file, and its two ends in memory. */
export class Log {
  readonly excerpt = new Excerpt();
  lastOutputAt = Date.now();
  private readonly file: number;
  private written = 0;

  constructor(path: string) {
    this.file = openSync(path, "w");
  }

  readonly add = (text: string): void => {
    this.excerpt.add(text);
    this.lastOutputAt = Date.now();
    if (this.written >= MAX_FILE_BYTES) return;
    try {
      // Unlike one write, this does not stop short in silence.
      writeFileSync(this.file, text);
      this.written += Buffer.byteLength(text);
      if (this.written >= MAX_FILE_BYTES) writeSync(this.file, "\n[The log passed 256 MB; the rest was not kept.]\n");
    } catch {
      // On a full disk the excerpt is still worth having.
      this.written = MAX_FILE_BYTES;
    }
  };

  /** The file lacks the end. */
  get isCut(): boolean {
    return this.written >= MAX_FILE_BYTES;
  }

  close(): void {
    closeSync(this.file);
  }
}
