import { UserError } from "./errors.ts";

/** A JSON report can be one line. */
const MAX_LINE = 256 * 1024 * 1024;

/** Cuts chunks that may end anywhere into lines. */
export class LineSplitter {
  /** What has come since the last line end. */
  rest = "";

  split(chunk: string): string[] {
    const lines = chunk.split("\n");
    lines[0] = this.rest + lines[0];
    this.rest = lines.pop() ?? "";
    if (this.rest.length > MAX_LINE) throw new UserError("The text has a line longer than the limit of 256 MB.");
    return lines;
  }
}
