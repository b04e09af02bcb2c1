/** Takes decoded text in chunks that may end anywhere. */
export interface Reader {
  write(chunk: string): void;
  end(): void;
}

/** One way to write down test results (`RunEvent`) or coverage (`FileCoverage`). It emits items and never totals. */
export interface Format<T> {
  id: string;
  /** Whether text that starts with `head` is in this format. */
  sniff(head: string): boolean;
  /** Async, so that a heavy parser loads on first use. */
  open(emit: (item: T) => void): Promise<Reader>;
}
