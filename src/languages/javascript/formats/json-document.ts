import type { LogFormat } from "../../../model/format.ts";
import { type JsonReading, JsonReport } from "../../../model/json-report.ts";
import type { Emit, RunEvent } from "../../../model/run.ts";

const PROOF_ROOM = 16_000;

export interface JsonDocument<Item, Rest> {
  framework: string;
  /** Matches the start of the report on one line, or the line of its first key. */
  start: RegExp;
  /** Matches the first part of this report and of no other JSON, however early it was cut. */
  proof: RegExp;
  /** The members that hold its bulk. */
  lists: readonly string[];
  read(emit: Emit): JsonReading<Item, Rest>;
}

/** A runner's JSON goes to standard output, so it comes among npm's banner, tests' output and CI's timestamps. */
export function jsonDocument<Item, Rest>(document: JsonDocument<Item, Rest>): LogFormat<RunEvent> {
  const { framework, start, proof, lists, read } = document;
  return {
    id: `${framework}-json`,
    cues: [/^\s*["{]/, /\{ ?"/],
    recognise: (line) => (start.test(line) ? "sure" : undefined),
    open(emit) {
      let head = "";
      let isProven: boolean | undefined;
      const emitIfProven: Emit = (event) => {
        if (isProven === undefined && proof.test(head)) emit({ type: "start", framework });
        isProven ??= proof.test(head);
        if (isProven) emit(event);
      };
      const report = new JsonReport(lists, read(emitIfProven), emitIfProven);
      const more = (text: string): void => {
        if (head.length < PROOF_ROOM) head += text;
        report.write(text);
      };
      return {
        line(line) {
          if (report.isOver || (head !== "" && /^[^\s}]/.test(line))) return false;
          more(head !== "" ? line : /^\s*"/.test(line) ? `{${line}` : line.slice(line.search(start)));
          return true;
        },
        more,
        end: () => report.end(),
      };
    },
  };
}
