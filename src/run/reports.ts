import { createReadStream } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import type { Reader } from "../model/format.ts";
import type { Plan } from "../model/run.ts";
import { Fold } from "../read/fold.ts";
import { openInput } from "../read/input.ts";
import type { Placing } from "../read/problem.ts";
import { exists } from "../system/files.ts";

/** A report that a plan's commands will leave, and the fold of what has been read of it. */
export class Report {
  readonly fold: Fold;
  private readonly source: Plan["results"][number];
  private readonly decoder = new StringDecoder("utf8");
  private readonly reader: Promise<Reader>;
  private offset = 0;

  constructor(source: Plan["results"][number], placing: Placing) {
    this.source = source;
    this.fold = new Fold(placing);
    this.reader = source.format.open(this.fold.emit);
  }

  /** Reads what a live report has gained. Calls must not overlap. */
  async catchUp(): Promise<void> {
    if (!this.source.live || !(await exists(this.source.path))) return;
    const reader = await this.reader;
    for await (const bytes of createReadStream(this.source.path, { start: this.offset })) {
      this.offset += bytes.length;
      reader.write(this.decoder.write(bytes));
    }
  }

  async readToEnd(signal: AbortSignal): Promise<void> {
    const { live, path } = this.source;
    const reader = await this.reader;
    if (live) await this.catchUp();
    else if (!(await exists(path))) return;
    else for await (const chunk of (await openInput({ path }, signal)).chunks()) reader.write(chunk);
    reader.end();
  }
}
