import type { Context, Plugins } from "../model/context.ts";
import type { AnyFormat } from "../model/format.ts";
import type { Emit, Run, RunEvent } from "../model/run.ts";
import { Excerpt } from "./excerpt.ts";
import { Fold, type Folding, sumRuns } from "./fold.ts";
import { type Input, openInput } from "./input.ts";
import { openLog } from "./log.ts";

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
  const { head, chunks } = await openInput(input, context.signal);
  const whole = formats.filter((format) => "sniff" in format).find((format) => format.sniff(head));
  const logFormats = formats.filter((format) => "recognise" in format);
  const reader = whole ? await whole.open(newSource()) : openLog(logFormats, newSource);
  const excerpt = new Excerpt();
  for await (const chunk of chunks()) {
    context.signal.throwIfAborted();
    reader.write(chunk);
    excerpt.add(chunk);
  }
  reader.end();
  return { ...sumRuns(folds.map((fold) => fold.finish())), log: String(excerpt) };
}
