import type { Context, Plugins } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import type { AnyFormat, Reader } from "../model/format.ts";
import type { Emit, Run, RunEvent } from "../model/run.ts";
import { isZip, withZip } from "../system/zip.ts";
import { Excerpt } from "./excerpt.ts";
import { Fold, type Folding, sumRuns } from "./fold.ts";
import { type Input, openInput, requireReportSize } from "./input.ts";
import { openLog } from "./log.ts";
import { placeTraces } from "./traces.ts";

export async function resultFormats(plugins: Plugins): Promise<AnyFormat<RunEvent>[]> {
  const own = await Promise.all(plugins.languages.map((language) => language.formats()));
  return [...own.flat(), ...plugins.resultFormats];
}

/** Reads a report or a log of any known format, as a stream. Text with no run in it gives a run with nothing in it. */
export async function readResults(
  input: Input,
  context: Pick<Context, "signal" | "plugins">,
  options: Omit<Folding, "languages"> = {},
): Promise<Run & { log: string }> {
  const { languages } = context.plugins;
  const formats = await resultFormats(context.plugins);
  const folds: Fold[] = [];
  const newSource = (): Emit => {
    const fold = new Fold({ languages, ...options });
    folds.push(fold);
    return fold.emit;
  };
  const excerpt = new Excerpt();
  const feed = async (reader: Reader, chunks: AsyncIterable<string>): Promise<void> => {
    for await (const chunk of chunks) {
      context.signal.throwIfAborted();
      reader.write(chunk);
      excerpt.add(chunk);
    }
    reader.end();
  };
  const wholes = formats.filter((format) => "sniff" in format);
  const path = "path" in input ? input.path : undefined;
  const isArchive = path !== undefined && (await isZip(path));
  if (isArchive) {
    await withZip(path, async (zip) => {
      const format = wholes.find(({ entry }) => entry && zip.size(entry) !== undefined);
      if (!format?.entry) throw noReportIn(path);
      requireReportSize(path, zip.size(format.entry) ?? 0);
      await feed(await format.open(newSource()), zip.text(format.entry));
    });
  } else {
    const { head, chunks } = await openInput(input, context.signal);
    const whole = wholes.find((format) => format.sniff(head));
    const logFormats = formats.filter((format) => "recognise" in format);
    await feed(whole ? await whole.open(newSource()) : openLog(logFormats, newSource), chunks());
  }
  const run = sumRuns(folds.map((fold) => fold.finish()));
  if (path) await placeTraces(run.tests, path, isArchive);
  return { ...run, log: isArchive ? "" : String(excerpt) };
}

function noReportIn(path: string): UserError {
  return new UserError(
    `${path} is a zip archive, but not a Playwright blob report.`,
    "Unpack it and name a report in it, or give a trace to analyze_trace.",
  );
}
