import { UserError } from "../../../model/errors.ts";
import type { LogFormat } from "../../../model/format.ts";
import type { Emit, RunEvent } from "../../../model/run.ts";

const MAX_CHARACTERS = 256 * 1024 * 1024;

export interface JsonReport<T> {
  framework: string;
  /** Matches the start of the report on one line, or the line of its first key. */
  start: RegExp;
  /** Matches text that is this report and no other JSON, however early it was cut. */
  proof: RegExp;
  read(report: T, emit: Emit): void;
}

/** A runner's JSON goes to standard output, so it comes among npm's banner, tests' output and CI's timestamps. */
export function jsonDocument<T>({ framework, start, proof, read }: JsonReport<T>): LogFormat<RunEvent> {
  return {
    id: `${framework}-json`,
    recognise: (line) => (start.test(line) ? "sure" : undefined),
    open(emit) {
      let text = "";
      let isOver = false;
      return {
        line(line) {
          if (isOver || (text !== "" && /^[^\s}]/.test(line))) return false;
          const isWhole = text === "" && !/^\s*"/.test(line);
          text += isWhole
            ? line.slice(line.search(start))
            : `${text === "" ? "{" : ""}${line.startsWith("}") ? "}" : line}\n`;
          if (text.length > MAX_CHARACTERS) throw new UserError("The JSON report is larger than the limit of 256 MB.");
          isOver = isWhole || line.startsWith("}");
          return true;
        },
        end() {
          if (!proof.test(text)) return;
          emit({ type: "start", framework });
          try {
            read(JSON.parse(text.slice(0, text.lastIndexOf("}") + 1)), emit);
          } catch {
            emit({
              type: "error",
              problem: { message: `The JSON report is cut short or damaged, so results may be missing.` },
            });
            emit({ type: "end" });
          }
        },
      };
    },
  };
}
