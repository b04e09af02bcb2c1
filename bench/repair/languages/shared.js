import { run } from "../../generate/command.js";

const MEMORY_KB = 4_000_000;

/** For runtimes with no limit of their own, since a fault may allocate in an endless loop. */
export function runBounded(program, args, cwd, options) {
  return run("sh", ["-c", `ulimit -d ${MEMORY_KB}; exec "$@"`, "sh", program, ...args], cwd, options);
}

/** How a run of a suite ended. */
export function outcomeOf({ status, error }, unbuilt) {
  if (error?.code === "ETIMEDOUT") return "hangs";
  if (error) throw error;
  if (status === 0) return "passes";
  return unbuilt ? "unbuilt" : "fails";
}

/** Turns a line and a column, both counted from 0, into an offset. */
export function offsetsIn(source) {
  const starts = [0, ...[...source.matchAll(/\n/g)].map(({ index }) => index + 1)];
  return (line, column) => starts[line] + column;
}

/** The one edit that makes a text of another, which begins at `offset` in its file. */
export function editBetween(source, changed, offset = 0) {
  const most = Math.min(source.length, changed.length);
  let start = 0;
  while (start < most && source[start] === changed[start]) start++;
  let tail = 0;
  while (tail < most - start && source.at(-1 - tail) === changed.at(-1 - tail)) tail++;
  return {
    start: offset + start,
    end: offset + source.length - tail,
    text: changed.slice(start, changed.length - tail),
  };
}
