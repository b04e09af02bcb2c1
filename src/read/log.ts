import type { LineReader, LogFormat, Reader } from "../model/format.ts";
import { LineSplitter } from "../model/lines.ts";
import type { Emit, RunEvent } from "../model/run.ts";
import { cleanLine, splitPrefix } from "./clean.ts";

const MAX_TEXT_LINE = 10_000;
/** A longer line is handed on in pieces. A JSON report of any size can be one line. */
const MAX_WHOLE_LINE = 8 * 1024 * 1024;
const MAX_EARLIER_LINES = 20_000;
const MAX_IDLE_PREFIXES = 200;

type Formats = readonly LogFormat<RunEvent>[];
type IsCued = (line: string) => boolean;

/** Most lines of a CI log belong to no run. All cues as two patterns tell that far sooner than each format can. */
export function cueTest(formats: Formats): IsCued {
  const sources = formats.flatMap(({ cues }) => cues.map(({ source }) => source));
  const anyOf = (some: string[]): string => some.join("|") || "(?!)";
  const atStart = new RegExp(`^(?:${anyOf(sources.filter((source) => source.startsWith("^")))})`);
  const anywhere = new RegExp(anyOf(sources.filter((source) => !source.startsWith("^"))));
  return (line) => atStart.test(line) || anywhere.test(line);
}

/** The lines of one command: all of a plain log, or those behind one prefix. */
class Channel {
  private readonly formats: Formats;
  private readonly isCued: IsCued;
  private readonly newSource: () => Emit;
  private reader?: LineReader;
  private earlier: string[] = [];

  constructor(formats: Formats, isCued: IsCued, newSource: () => Emit) {
    this.formats = formats;
    this.isCued = isCued;
    this.newSource = newSource;
  }

  get isBusy(): boolean {
    return this.reader !== undefined;
  }

  /** Whether the line belongs to a run. */
  take(line: string): boolean {
    if (this.reader?.line(line)) return true;
    this.reader?.end();
    const format = this.isCued(line)
      ? this.formats.find((one) => one.recognise(line, this.earlier.at(-1)) === "sure")
      : undefined;
    if (format) this.followCutRun(format);
    this.reader = format?.open(this.newSource(), this.earlier.splice(0));
    this.reader?.line(line);
    if (!format) this.earlier.push(line.slice(0, MAX_TEXT_LINE));
    if (this.earlier.length > 2 * MAX_EARLIER_LINES) this.earlier.splice(0, MAX_EARLIER_LINES);
    return format !== undefined;
  }

  more(text: string): void {
    this.reader?.more?.(text);
  }

  end(): void {
    if (this.reader) this.reader.end();
    else this.followHint(this.formats);
  }

  private followCutRun(next: LogFormat<RunEvent>): void {
    this.followHint(this.formats.filter((format) => format !== next && format.holdsCutRun?.(this.earlier)));
  }

  private followHint(formats: Formats): void {
    const { earlier } = this;
    for (const format of formats) {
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
  const isCued = cueTest(formats);
  const plain = new Channel(formats, isCued, newSource);
  const prefixed = new Map<string, Channel>();
  const channelOf = (prefix: string): Channel => {
    const channel = prefixed.get(prefix) ?? new Channel(formats, isCued, newSource);
    // Set anew, so that the map stays in order of last use.
    prefixed.delete(prefix);
    prefixed.set(prefix, channel);
    if (prefixed.size > MAX_IDLE_PREFIXES) dropOldestIdle(prefixed);
    return channel;
  };
  /** Gives the channel that took the line. */
  const take = (raw: string): Channel => {
    const clean = cleanLine(raw);
    const line = clean.length > MAX_TEXT_LINE && !/^\s*"|\{ ?"/.test(clean) ? clean.slice(0, MAX_TEXT_LINE) : clean;
    const split = splitPrefix(line);
    const claimant = split && prefixed.get(split.prefix)?.isBusy ? channelOf(split.prefix) : undefined;
    if (split && claimant?.take(split.rest)) return claimant;
    if (plain.take(line) || !split || claimant) return plain;
    const channel = channelOf(split.prefix);
    channel.take(split.rest);
    return channel;
  };
  const lines = new LineSplitter();
  let endsLinesWithReturns: boolean | undefined;
  /** The channel whose line is too long to hold, until that line ends. */
  let overflowing: Channel | undefined;
  return {
    write(chunk) {
      // Among line feeds, a carriage return overwrites its line. With none, it ends the line.
      endsLinesWithReturns ??= chunk.includes("\r") && !chunk.includes("\n");
      for (const line of lines.split(endsLinesWithReturns ? chunk.replaceAll("\r", "\n") : chunk)) {
        if (overflowing) overflowing.more(line);
        else take(line);
        overflowing = undefined;
      }
      if (!overflowing && lines.rest.length > MAX_WHOLE_LINE) {
        overflowing = take(lines.rest);
        lines.rest = lines.rest.slice(lines.rest.trimEnd().length);
      }
      overflowing?.more(lines.rest);
      if (overflowing) lines.rest = "";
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
