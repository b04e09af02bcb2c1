import { UserError } from "../model/errors.ts";
import { LineSplitter } from "../model/lines.ts";
import type { Zip } from "../system/zip.ts";
import { type Stored, type TraceEvent, traceEvent, USED_TYPES } from "./event-shapes.ts";

const OLDEST_VERSION = 6;
const NEWEST_VERSION = 10;

export function fileOf(stored: Stored | undefined): string | undefined {
  const name = stored?.sha1 ?? stored?._sha1;
  return stored?.file ?? stored?._file ?? (name && `resources/${name}`);
}

/** Gives each event of one of the archive's files to `take`. */
export async function readEvents(
  zip: Zip,
  name: string,
  signal: AbortSignal,
  take: (event: TraceEvent, json: string) => void,
): Promise<void> {
  const lines = new LineSplitter();
  let number = 0;
  const read = (json: string): void => {
    number++;
    if (json.trim() === "") return;
    try {
      const given: { type?: unknown } = JSON.parse(json);
      if (!USED_TYPES.has(given.type)) return;
      const event = traceEvent.parse(given);
      if (event.type === "context-options") checkVersion(event.version, zip.label);
      take(event, json);
    } catch (error) {
      if (error instanceof UserError) throw error;
      throw new UserError(`${zip.label} is damaged: line ${number} of ${name} is no trace event.`, "Record it again.");
    }
  };
  for await (const text of zip.text(name)) {
    signal.throwIfAborted();
    for (const line of lines.split(text)) read(line);
  }
  for (const line of lines.split("\n")) read(line);
}

function checkVersion(version: number, label: string): void {
  if (version >= OLDEST_VERSION && version <= NEWEST_VERSION) return;
  throw new UserError(
    `${label} is in version ${version} of the trace format, and testloop reads ${OLDEST_VERSION} to ${NEWEST_VERSION}.`,
    version > NEWEST_VERSION
      ? "Update testloop, or open it with `playwright show-trace`."
      : "Record it with Playwright 1.42 or later.",
  );
}
