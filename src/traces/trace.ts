import type { Place } from "../model/run.ts";
import type { Zip } from "../system/zip.ts";
import type { Secrets } from "./secrets.ts";

/** An action, an assertion, or a group of them. All times are milliseconds from the trace's start. */
export interface Step extends Place {
  id: string;
  title: string;
  /** The browser call behind it, such as `click`, `goto` or `expect`. */
  method?: string;
  depth: number;
  isGroup: boolean;
  start: number;
  /** Absent where the trace ends first. */
  end?: number;
  error?: string;
  /** What Playwright did and waited for. */
  log: string[];
}

export interface Header {
  name: string;
  value: string;
}

/** Half of an exchange. `bodyFile` is in the archive. */
export interface Message {
  headers: Header[];
  bodyFile?: string;
  /** The start of the body, for failed requests. */
  body?: string;
}

export interface Request {
  method: string;
  url: string;
  /** Playwright's resource type, such as `fetch` or `image`, where it is known. */
  type?: string;
  mimeType: string;
  status?: number;
  /** The browser's reason, where the exchange broke off. */
  failure?: string;
  isMocked: boolean;
  start: number;
  /** Absent where the trace ends first. */
  end?: number;
  sent: Message;
  received: Message;
}

export interface ConsoleEntry {
  /** The console's own level, or `uncaught` for an exception. */
  level: string;
  text: string;
  source?: string;
  /** How often it came, where repeats are folded into one. */
  count?: number;
  time: number;
}

/** One frame's document at one moment. */
export interface Snapshot {
  stepId: string;
  pageId: string;
  frameId: string;
  isMainFrame: boolean;
  url: string;
  time: number;
  /** The event's JSON. Few snapshots are ever looked at, and text takes far less memory than a tree. */
  json: string;
}

export interface Picture {
  file: string;
  pageId?: string;
  time: number;
}

export interface TestError extends Place {
  message: string;
  time: number;
}

/** All texts but those inside snapshots have their secrets masked. */
export interface Trace {
  title?: string;
  browser?: string;
  /** Only the test runner records how the test ended. */
  hasRunner: boolean;
  duration: number;
  /** Each list is in order of time. */
  steps: Step[];
  errors: TestError[];
  requests: Request[];
  console: ConsoleEntry[];
  snapshots: Snapshot[];
  pictures: Picture[];
  attachments: { name: string; file: string }[];
  secrets: Secrets;
  zip: Zip;
}
