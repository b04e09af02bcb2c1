import type { FailureReading, Frame } from "../../model/failure.ts";

const PLACE = String.raw`(.{1,400}\.rs):(\d+):(\d+)`;
/** Before Rust 1.73 the message came first, in quotes, and the place last. */
const PANIC = [new RegExp(`panicked at ${PLACE}:$`), new RegExp(`', ${PLACE}$`)];
const DIAGNOSTIC = new RegExp(`^(?:-->|:::) ${PLACE}$`);
const CALL = new RegExp(`^at ${PLACE}$`);
const BACKTRACE = /^(?:stack backtrace:|\d+: +\S|at \S)/i;
const ADVICE = /^note: (?:run with `RUST_BACKTRACE|Some details are omitted)|^For more information about/;
const LIBRARY = /^\/rustc\/|^library\/|[\\/](?:\.cargo|\.rustup|registry[\\/]src|rustlib|rustdoctest\w*)[\\/]/;
const MAX_BRIEF_FRAMES = 4;
const MAX_PLACE_LINE = 2000;

export function readFailure(text: string): FailureReading {
  if (!text.includes(".rs:") && !text.includes("panicked")) return { frames: [] };
  const lines = text.split("\n");
  const framesBy = (...patterns: RegExp[]): Frame[] =>
    lines.flatMap((line) => patterns.flatMap((pattern) => frameOf(pattern, line)).slice(0, 1));
  const panics = framesBy(...PANIC);
  const calls = rebased(framesBy(CALL), panics[0]);
  let inBacktrace = false;
  const said = lines.filter((line) => {
    inBacktrace = /^stack backtrace:/i.test(line.trim()) || (inBacktrace && BACKTRACE.test(line.trim()));
    return !inBacktrace && !ADVICE.test(line.trim()) && frameOf(CALL, line).length === 0;
  });
  const stack = calls.filter(({ library }) => !library).slice(0, MAX_BRIEF_FRAMES);
  const brief = [said.join("\n").trim(), ...stack.map(({ file, line, column }) => `    at ${file}:${line}:${column}`)];
  return {
    frames: [...panics, ...calls, ...framesBy(DIAGNOSTIC)],
    brief: brief.join("\n").replace(/(thread '[^'\n]*') \(\d+\)/g, "$1"),
    ...compared(said),
  };
}

function frameOf(pattern: RegExp, text: string): Frame[] {
  const [, file, line, column] = (text.length < MAX_PLACE_LINE && pattern.exec(text.trim())) || [];
  return file ? [{ file, line: Number(line), column: Number(column), library: LIBRARY.test(file) }] : [];
}

/** A panic's path starts at the workspace, and a backtrace's at the member. */
function rebased(calls: Frame[], panic: Frame | undefined): Frame[] {
  const same = calls.find(({ file, line }) => line === panic?.line && `/${panic.file}`.endsWith(file.slice(1)));
  const member = same && panic ? panic.file.slice(0, panic.file.length - same.file.length + "./".length) : "";
  return calls.map((call) => (call.file.startsWith("./") ? { ...call, file: member + call.file.slice(2) } : call));
}

/** assert_eq! does not know which side is expected. By custom it is the right one. */
function compared(lines: readonly string[]): Pick<FailureReading, "expected" | "received"> {
  const at = lines.findIndex((line) => /assertion (?:`left [=!]= right`|failed: `\(left [=!]= right\))/.test(line));
  if (at < 0) return {};
  const side = (label: string): string | undefined => {
    const text = lines.slice(at).find((line) => line.trimStart().startsWith(label));
    const value = text?.trim().slice(label.length).trim();
    return value?.startsWith("`") ? value.slice(1, value.indexOf("`", 1)) : value;
  };
  const [received, right] = [side("left:"), side("right:")];
  return { received, expected: right && lines[at]?.includes("left != right") ? `not ${right}` : right };
}
