import { resolve } from "node:path";
import type { Captured } from "../../../model/project.ts";
import type { Fault, Location } from "../../../system/lab/toolkit.ts";
import { messagesIn, type Span } from "../generator/diagnostics.ts";

const MOVED = /\bmoved (?:here|due to|into)/;
/** Each iterator, range and closure has a type of its own, though the code that follows may take any. */
const INTERCHANGEABLE =
  /^expected (?:closure|`(?!Option<|Result<|Vec<)\w+<).*found (?:a different closure|closure|`(?!Option<|Result<)\w+<)/;

/** The errors of a build that failed. Paths start at `top`. */
export function faultsOf({ stdout, stderr }: Captured, top: string): Fault[] {
  const locate = (given: Span): Location => {
    let span = given;
    while (span.expansion) span = span.expansion.span;
    return { file: resolve(top, span.file_name), line: span.line_start };
  };
  const faults = messagesIn(stdout).flatMap(({ message }) => {
    if (!message?.level.startsWith("error") || message.spans.length === 0) return [];
    const spans = message.spans.toSorted((a, b) => Number(b.is_primary) - Number(a.is_primary));
    const isUneven = message.message.includes("arms have incompatible types");
    return {
      message: `${message.code?.code ?? "error"}: ${message.message}`,
      // Of uneven arms, the others are only the ones that came before.
      places: (isUneven ? spans.slice(0, 1) : spans).map(locate),
      causes: spans.filter(({ label }) => MOVED.test(label ?? "")).map(locate),
      wantsRoom: INTERCHANGEABLE.test(spans[0]?.label ?? ""),
    };
  });
  return faults.length > 0 ? faults : [{ message: stderr.slice(Math.max(0, stderr.search(/^error/m))), places: [] }];
}
