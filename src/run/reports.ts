import { createReadStream } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import type { Context } from "../model/context.ts";
import type { AnyFormat, Reader } from "../model/format.ts";
import type { ResultSource, RunEvent } from "../model/run.ts";
import { Fold } from "../read/fold.ts";
import { openInput } from "../read/input.ts";
import { openLog } from "../read/log.ts";
import type { Placing } from "../read/problem.ts";
import { resultFormats } from "../read/results.ts";
import { exists } from "../system/files.ts";
import type { OutputListener } from "../system/process.ts";
import { watchFiles } from "./fresh-files.ts";

/** Results that a plan's commands will leave, and the fold of what has been read of them. */
export interface Report {
  fold: Fold;
  /** Takes what the test commands print. */
  hear?: OutputListener;
  /** Reads what a live report has gained. Calls must not overlap. */
  catchUp?(): Promise<void>;
  readToEnd(): Promise<void>;
}

/** To be called before the commands start, so that files which were there already are known. */
export async function expectReport(source: ResultSource, placing: Placing, context: Context): Promise<Report> {
  const fold = new Fold(placing);
  const format = await formatOf(source.format, context);
  const open = async (): Promise<Reader> =>
    "sniff" in format ? format.open(fold.emit) : openLog([format], () => fold.emit);
  if ("output" in source) {
    const reader = await open();
    const hear: OutputListener = (text, stream) => {
      if (source.output === "both" || source.output === stream) reader.write(text);
    };
    return { fold, hear, readToEnd: async () => reader.end() };
  }
  if (source.live) return { fold, ...follow(source.path, await open()) };
  const written = await watchFiles(source);
  const readToEnd = async (): Promise<void> => {
    for (const path of await written()) {
      const reader = await open();
      for await (const chunk of (await openInput({ path }, context.signal)).chunks()) reader.write(chunk);
      reader.end();
    }
  };
  return { fold, readToEnd };
}

async function formatOf(named: ResultSource["format"], context: Context): Promise<AnyFormat<RunEvent>> {
  if (typeof named !== "string") return named;
  const isNamed = ({ id }: { id: string }): boolean => id === named;
  const format = context.plugins.resultFormats.find(isNamed) ?? (await resultFormats(context.plugins)).find(isNamed);
  if (!format) throw new Error(`A plan names the format ${named}, which does not exist.`);
  return format;
}

function follow(path: string, reader: Reader): Omit<Report, "fold"> {
  const decoder = new StringDecoder("utf8");
  let offset = 0;
  const catchUp = async (): Promise<void> => {
    if (!(await exists(path))) return;
    for await (const bytes of createReadStream(path, { start: offset })) {
      offset += bytes.length;
      reader.write(decoder.write(bytes));
    }
  };
  return { catchUp, readToEnd: () => catchUp().then(() => reader.end()) };
}
