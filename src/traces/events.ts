import { UserError } from "../model/errors.ts";
import { LineSplitter } from "../model/lines.ts";
import type { Place } from "../model/run.ts";
import type { Zip } from "../system/zip.ts";
import type { Header } from "./trace.ts";

const OLDEST_VERSION = 6;
const NEWEST_VERSION = 10;

/** Until version 9, a file went by its name under `resources/`. */
export interface Stored {
  file?: string;
  sha1?: string;
  _file?: string;
  _sha1?: string;
}

export function fileOf(stored: Stored | undefined): string | undefined {
  const name = stored?.sha1 ?? stored?._sha1;
  return stored?.file ?? stored?._file ?? (name && `resources/${name}`);
}

export interface Thrown {
  name?: string;
  message?: string;
  stack?: string;
}

export interface Before {
  type: "before";
  callId: string;
  /** In versions 7 to 9, the runner's id for a browser call. */
  stepId?: string;
  parentId?: string;
  startTime: number;
  wallTime?: number;
  class: string;
  method: string;
  apiName?: string;
  title?: string;
  subtitle?: string;
  params?: Record<string, unknown>;
  stack?: Place[];
}

/** An entry of an HTTP archive, with Playwright's additions. */
export interface Exchange {
  time: number;
  timings?: { receive?: number };
  _monotonicTime?: number;
  _resourceType?: string;
  _wasFulfilled?: boolean;
  _wasAborted?: boolean;
  request: { method: string; url: string; headers: Header[]; postData?: Stored };
  response: { status: number; headers: Header[]; content?: Stored & { mimeType?: string }; _failureText?: string };
}

export interface FrameSnapshot {
  callId: string;
  pageId: string;
  frameId: string;
  frameUrl: string;
  isMainFrame: boolean;
  timestamp: number;
  html: unknown;
}

/** The events that we use, as Playwright writes them. */
export type TraceEvent =
  | {
      type: "context-options";
      version: number;
      wallTime?: number;
      monotonicTime?: number;
      title?: string;
      browserName?: string;
    }
  | Before
  | { type: "after"; callId: string; endTime: number; error?: Thrown; attachments?: (Stored & { name: string })[] }
  | { type: "log"; callId: string; message: string }
  | { type: "error"; message: string; stack?: Place[] }
  | { type: "console"; messageType: string; text: string; time: number; location?: { url: string; lineNumber: number } }
  | { type: "event"; method: string; time: number; params?: { error?: { error?: Thrown; value?: unknown } } }
  | { type: "resource-snapshot"; snapshot: Exchange }
  | { type: "frame-snapshot"; snapshot: FrameSnapshot }
  | ({ type: "screencast-frame" | "screenshot"; pageId: string; timestamp: number } & Stored);

/** Gives each event of one of the archive's files to `take`, which may throw on one of the wrong shape. */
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
      const event: TraceEvent = JSON.parse(json);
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
    `${label} is in version ${Number(version) || 0} of the trace format, and testloop reads ${OLDEST_VERSION} to ${NEWEST_VERSION}.`,
    version > NEWEST_VERSION
      ? "Update testloop, or open it with `playwright show-trace`."
      : "Record it with Playwright 1.42 or later.",
  );
}
