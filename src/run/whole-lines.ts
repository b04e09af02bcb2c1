import type { OutputListener } from "../system/process.ts";

/** A line that has grown past this is passed on as far as it has come. */
const LONGEST_HELD = 1024 * 1024;

/**
 * Runs `work` with a listener that hands on whole lines only. A command's two streams arrive in pieces that end
 * anywhere, and joined as they come, one's text would land in the middle of the other's line.
 */
export async function inWholeLines<T>(
  listener: OutputListener,
  work: (hear: OutputListener) => Promise<T>,
): Promise<T> {
  const held = { stdout: "", stderr: "" };
  try {
    return await work((text, stream) => {
      const isLong = held[stream].length + text.length > LONGEST_HELD;
      const end = text.lastIndexOf("\n") + 1 || (isLong ? text.length : 0);
      if (end > 0) listener(held[stream] + text.slice(0, end), stream);
      held[stream] = end > 0 ? text.slice(end) : held[stream] + text;
    });
  } finally {
    for (const stream of ["stdout", "stderr"] as const) if (held[stream]) listener(`${held[stream]}\n`, stream);
  }
}
