import type { Point } from "../../../model/generator.ts";
import type { Node } from "../../../model/outline.ts";

/** A `guard` ends loops or refuses an effect, a `count` is all that tracing needs, and a `search` hints or mutates. */
export type Purpose = "guard" | "count" | "search";

/** Insertions that stand or fall together. */
export interface Splice {
  purpose: Purpose;
  line: number;
  endLine: number;
  /** The function that holds it. */
  home: Node;
}

/** It holds no line break, so that lines keep their numbers. `@` stands for the path of the runtime. */
export interface Insertion {
  at: number;
  text: string;
  splice: Splice;
}

export type Insert = (at: number, text: string) => void;

/** The points and splices of one file. Insertions at one offset apply in the order in which they were made. */
export class Plan {
  readonly points: Point[] = [];
  readonly splices: Splice[] = [];
  readonly insertions: Insertion[] = [];
  #sites = 0;

  point({ line }: Node, kind: Point["kind"], mutable: boolean, when?: string): number {
    return this.points.push({ line, kind, mutable, ...(when && { when }) }) - 1;
  }

  /** The two ways out of a decision. The second has the next index. */
  pair(node: Node, mutable: boolean, wordings: readonly string[]): number {
    const yes = this.point(node, "branch", mutable, wordings[0]);
    const no = this.point(node, "branch", mutable, wordings[1]);
    Object.assign(this.points[yes] ?? {}, { opposite: no });
    Object.assign(this.points[no] ?? {}, { opposite: yes });
    return yes;
  }

  /** A number by which the runtime pairs the operands of one operator. */
  site(): number {
    return this.#sites++;
  }

  splice(purpose: Purpose, { line, endLine }: Pick<Node, "line" | "endLine">, home: Node): Insert {
    const splice = { purpose, line, endLine, home };
    this.splices.push(splice);
    return (at, text) => void this.insertions.push({ at, text, splice });
  }
}

export function inserted(text: string, insertions: readonly Pick<Insertion, "at" | "text">[]): string {
  let [result, from] = ["", 0];
  for (const { at, text: addition } of insertions.toSorted((a, b) => a.at - b.at)) {
    // A keyword may stand right before it, as in `return(x)`.
    result += `${text.slice(from, at)} ${addition}`;
    from = at;
  }
  return result + text.slice(from);
}
