// The events that we use, as Playwright writes them. A member that is missing or of another type reads as blank.
import { z } from "zod";

const maybe = <T extends z.ZodType>(shape: T): z.ZodCatch<z.ZodOptional<T>> => shape.optional().catch(undefined);
const text = z.string().catch("");
const someText = maybe(z.string());
const amount = z.number().min(-1e15).max(1e15);
const time = amount.catch(0);
const flag = z.boolean().catch(false);

export const place = z.object({ file: someText, line: maybe(z.int()), column: maybe(z.int()) });
const stack = maybe(z.array(place));
const headers = z.array(z.object({ name: text, value: text }).catch({ name: "", value: "" })).catch([]);
const thrown = z.object({ name: someText, message: someText, stack: someText });
/** Until version 9, a file went by its name under `resources/`. */
const stored = z.object({ file: someText, sha1: someText, _file: someText, _sha1: someText });

const before = z.object({
  type: z.literal("before"),
  callId: text,
  /** In versions 7 to 9, the runner's id for a browser call. */
  stepId: someText,
  parentId: someText,
  startTime: time,
  wallTime: maybe(amount),
  class: text,
  method: text,
  apiName: someText,
  title: someText,
  subtitle: someText,
  params: maybe(z.record(z.string(), z.unknown())),
  stack,
});

/** An entry of an HTTP archive, with Playwright's additions. */
const exchange = z.object({
  time: amount.catch(-1),
  timings: maybe(z.object({ receive: maybe(amount) })),
  _monotonicTime: time,
  _resourceType: someText,
  _wasFulfilled: flag,
  _wasAborted: flag,
  request: z.object({ method: text, url: text, headers, postData: maybe(stored) }),
  response: z.object({
    status: z.int().catch(-1),
    headers,
    content: maybe(stored.extend({ mimeType: someText })),
    _failureText: someText,
  }),
});

const frameSnapshot = z.object({
  callId: text,
  pageId: text,
  frameId: text,
  frameUrl: text,
  isMainFrame: flag,
  timestamp: time,
  html: z.unknown().optional(),
});

export const traceEvent = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("context-options"),
    version: z.number().catch(0),
    wallTime: maybe(amount),
    monotonicTime: maybe(amount),
    title: someText,
    browserName: someText,
  }),
  before,
  z.object({
    type: z.literal("after"),
    callId: text,
    endTime: time,
    // An error that cannot be read is still an error.
    error: thrown.nullish().catch({}),
    attachments: maybe(z.array(stored.extend({ name: text }))),
  }),
  z.object({ type: z.literal("log"), callId: text, message: text }),
  z.object({ type: z.literal("error"), message: text, stack }),
  z.object({
    type: z.literal("console"),
    messageType: text,
    text,
    time,
    location: maybe(z.object({ url: text, lineNumber: z.int().catch(0) })),
  }),
  z.object({
    type: z.literal("event"),
    method: text,
    time,
    params: maybe(z.object({ error: maybe(z.object({ error: maybe(thrown), value: z.unknown().optional() })) })),
  }),
  z.object({ type: z.literal("resource-snapshot"), snapshot: exchange }),
  z.object({ type: z.literal("frame-snapshot"), snapshot: frameSnapshot }),
  stored.extend({ type: z.literal(["screencast-frame", "screenshot"]), pageId: text, timestamp: time }),
]);

export const USED_TYPES: ReadonlySet<unknown> = new Set(
  traceEvent.options.flatMap(({ shape }) => [...shape.type.values]),
);

export type Stored = z.output<typeof stored>;
export type Thrown = z.output<typeof thrown>;
export type Before = z.output<typeof before>;
export type Exchange = z.output<typeof exchange>;
export type FrameSnapshot = z.output<typeof frameSnapshot>;
export type TraceEvent = z.output<typeof traceEvent>;
