/** Text around a span, or at a point. */
interface Wrap {
  start: number;
  end: number;
  open: string;
  close: string;
}

/** Adds text to a source. Wraps nest by their spans, and of two with one span the first is the outer. */
export class Splicer {
  readonly #wraps: Wrap[] = [];

  wrap(start: number, end: number, open: string, close: string): void {
    this.#wraps.push({ start, end, open, close });
  }

  insert(at: number, text: string): void {
    this.wrap(at, at, text, "");
  }

  /** The source from `from` to `to`, which must hold all that was added. */
  apply(source: string, from = 0, to = source.length): string {
    // At one offset: what ends there, innermost first; insertions; what begins there, outermost first.
    const marks = this.#wraps.flatMap(({ start, end, open, close }, order) =>
      start === end
        ? [{ at: start, phase: 1, reach: 0, order, text: open }]
        : [
            { at: start, phase: 2, reach: -end, order, text: open },
            { at: end, phase: 0, reach: -start, order: -order, text: close },
          ],
    );
    marks.sort((a, b) => a.at - b.at || a.phase - b.phase || a.reach - b.reach || a.order - b.order);
    let [result, done] = ["", from];
    for (const { at, text } of marks) {
      result += source.slice(done, at) + text;
      done = at;
    }
    return result + source.slice(done, to);
  }
}
