import { type Node, ownNodes } from "../../../model/outline.ts";
import type { Edit, Patient } from "../../../model/repair.ts";
import type { Change } from "./server.ts";

/** Turns edits of one file into whole lines, which need no agreement with Python on what an offset counts. */
export class Editable {
  /** The lines that any traced test reached. */
  readonly reached = new Set<number>();
  readonly patient: Patient;
  readonly number: number;
  private starts?: number[];

  constructor(patient: Patient, number: number) {
    this.patient = patient;
    this.number = number;
  }

  changeFor(edit: Edit): Change {
    const { text } = this.patient;
    this.starts ??= [0, ...[...text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length)];
    const { starts } = this;
    const start = starts.findLastIndex((offset) => offset <= edit.start);
    const last = starts.findLastIndex((offset) => offset <= edit.end);
    const head = text.slice(starts[start], edit.start) + edit.text;
    const end = starts[last] === edit.end && (head === "" || head.endsWith("\n")) ? last : last + 1;
    return { patient: this.number, start, end, text: withoutMark(head + text.slice(edit.end, starts[end])) };
  }

  get whole(): string {
    return withoutMark(this.patient.text);
  }

  /** Whether a test ran the function that holds the edit. If none did, it can only act as a module loads. */
  isRunByTests(edit: Edit): boolean {
    // The plug-in judges what lies between functions, such as a statement added at the end of one.
    return !this.bodyAround(edit) || this.isInFunctionWith(edit, this.reached);
  }

  isInFunctionWith(edit: Edit, lines: ReadonlySet<number>): boolean {
    const body = lines.size > 0 ? this.bodyAround(edit) : undefined;
    return body !== undefined && ownNodes(body).some(({ line }) => lines.has(line));
  }

  private bodyAround(edit: Edit): Node | undefined {
    let holder: Node | undefined;
    for (let node: Node | undefined = this.patient.outline.root; node; ) {
      if (node.type === "function_definition") holder = node;
      node = node.children.find(({ start, end }) => start <= edit.start && edit.start <= end);
    }
    return holder?.parts.body;
  }
}

function withoutMark(text: string): string {
  return text.replace(/^\uFEFF/, "");
}
