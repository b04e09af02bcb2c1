/** Takes decoded text in chunks that may end anywhere. */
export interface Reader {
  write(chunk: string): void;
  end(): void;
}

/** One way to write down test results (`RunEvent`) or coverage (`FileCoverage`). It emits items and never totals. */
export interface Format<T> {
  id: string;
  /** For a report that comes as a zip archive, the name of its text there. */
  entry?: string;
  /** Whether text that starts with `head` is in this format. */
  sniff(head: string): boolean;
  /** Async, so that a heavy parser loads on first use. */
  open(emit: (item: T) => void): Promise<Reader>;
}

/** Takes the lines of one run, without colours, line ends, timestamps or prefixes. */
export interface LineReader {
  /** False for a line that lies past the end of the run. The reader then gets `end` and no more lines. */
  line(text: string): boolean;
  /** Takes the rest of a line of megabytes, in pieces. Without it, the rest is dropped. */
  more?(text: string): void;
  end(): void;
}

/**
 * What a runner prints, alone or among other text. From the line that it is sure of until its run ends, a format has
 * the log to itself, so that what a test prints is never taken for another run.
 */
export interface LogFormat<T> {
  id: string;
  /**
   * Every line that `recognise` is sure of matches one of these, and a line that matches no format's is offered to none.
   * They have no flags, and one that starts with `^` is anchored in all its alternatives.
   */
  cues: readonly RegExp[];
  /** `sure` opens a reader, whose first line this is. The last `hint` does, if nothing surer follows it. */
  recognise(line: string, previous?: string): "sure" | "hint" | undefined;
  /** For a runner that shows who it is only at its end: whether these lines hold a run of its that never got there. */
  holdsCutRun?(lines: readonly string[]): boolean;
  /** `earlier` holds the latest lines that no run claimed, for runners that show who they are only late. */
  open(emit: (item: T) => void, earlier: readonly string[]): LineReader;
}

/** A whole file in one format, or a part of a log. */
export type AnyFormat<T> = Format<T> | LogFormat<T>;
