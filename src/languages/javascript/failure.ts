import type { FailureReading } from "../../model/failure.ts";

const FRAME = /^\s*at (?:.*? \()?(?:file:\/\/)?(.+?):(\d+):(\d+)\)?$/gm;

export function readFailure(text: string): FailureReading {
  const frames = [...text.matchAll(FRAME)].map(([, file = "", line, column]) => ({
    file,
    line: Number(line),
    column: Number(column),
    library: /^node:|node_modules/.test(file),
  }));
  return { frames };
}
