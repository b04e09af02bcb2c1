import type { LineReader, LogFormat, Reader } from "../model/format.ts";
import { LineSplitter } from "../model/lines.ts";
import type { Emit, RunEvent } from "../model/run.ts";
import { cleanLine, splitPrefix } from "./clean.ts";

const MAX_TEXT_LINE = 10_000;
const MAX_EARLIER_LINES = 20_000;
const MAX_IDLE_PREFIXES = 200;

type Formats = readonly LogFormat<RunEvent>[];

/** The lines of one command: all of a plain log, or those behind one prefix. */
class Channel {
  private readonly formats: Formats;
  private readonly newSource: () => Emit;
  private reader?: LineReader;
  private earlier: string[] = [];

  constructor(formats: Formats, newSource: () => Emit) {
    this.formats = formats;
    this.newSource = newSource;
  }

  get isBusy(): boolean {
    return this.reader !== undefined;
  }

  /** Whether the line belongs to a run. */
  take(line: string): boolean {
    if (this.reader?.line(line)) return true;
    this.reader?.end();
    const format = this.formats.find((candidate) => candidate.recognise(line, this.earlier.at(-1)) === "sure");
    this.reader = format?.open(this.newSource(), this.earlier.splice(0));
    this.reader?.line(line);
    if (!format) this.earlier.push(line.slice(0, MAX_TEXT_LINE));
    if (this.earlier.length > 2 * MAX_EARLIER_LINES) this.earlier.splice(0, MAX_EARLIER_LINES);
    return format !== undefined;
  }

  end(): void {
    if (this.reader) this.reader.end();
    else this.followHint();
  }

  private followHint(): void {
    const { earlier } = this;
    for (const format of this.formats) {
      const at = earlier.findLastIndex((line, index) => format.recognise(line, earlier[index - 1]) === "hint");
      if (at < 0) continue;
      const reader = format.open(this.newSource(), earlier.slice(0, at));
      earlier.slice(at).every((line) => reader.line(line));
      reader.end();
      return;
    }
  }
}

/** Splits a log into clean lines and hands each run in it to its format. Every run gets a source of its own. */
export function openLog(formats: Formats, newSource: () => Emit): Reader {
  const plain = new Channel(formats, newSource);
  const prefixed = new Map<string, Channel>();
  const channelOf = (prefix: string): Channel => {
    const channel = prefixed.get(prefix) ?? new Channel(formats, newSource);
    // Set anew, so that the map stays in order of last use.
    prefixed.delete(prefix);
    prefixed.set(prefix, channel);
    if (prefixed.size > MAX_IDLE_PREFIXES) dropOldestIdle(prefixed);
    return channel;
  };
  const take = (raw: string): void => {
    const clean = cleanLine(raw);
    const line = clean.length > MAX_TEXT_LINE && !clean.includes('{"') ? clean.slice(0, MAX_TEXT_LINE) : clean;
    const split = splitPrefix(line);
    const isClaimed = split !== undefined && prefixed.get(split.prefix)?.isBusy;
    if (isClaimed && channelOf(split.prefix).take(split.rest)) return;
    if (!plain.take(line) && split && !isClaimed) channelOf(split.prefix).take(split.rest);
  };
  const lines = new LineSplitter();
  let endsLinesWithReturns: boolean | undefined;
  return {
    write(chunk) {
      // Among line feeds, a carriage return overwrites its line. With none, it ends the line.
      endsLinesWithReturns ??= chunk.includes("\r") && !chunk.includes("\n");
      for (const line of lines.split(endsLinesWithReturns ? chunk.replaceAll("\r", "\n") : chunk)) take(line);
    },
    end() {
      if (lines.rest) take(lines.rest);
      for (const channel of [plain, ...prefixed.values()]) channel.end();
    },
  };
}

function dropOldestIdle(channels: Map<string, Channel>): void {
  for (const [prefix, channel] of channels) {
    if (channel.isBusy) continue;
    channels.delete(prefix);
    return;
  }
}
