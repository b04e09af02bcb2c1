import type { Place } from "../model/run.ts";
import type { Before, Exchange, FrameSnapshot, Thrown, TraceEvent } from "./event-shapes.ts";
import { fileOf } from "./events.ts";
import { passwordsIn } from "./markup.ts";
import { Secrets } from "./secrets.ts";
import type { Call } from "./steps.ts";
import type { ConsoleEntry, Picture, Request, Snapshot, TestError, Trace } from "./trace.ts";

type EventOf<Type> = Extract<TraceEvent, { type: Type }>;

/** The lines of a step's log that are kept: its first ones and its latest. */
const LOG_LINES = 60;
const LOADED_WHOLE = /^(?:document|script|fetch|xhr)$/;

/** Gathers the events of an archive's files, the runner's first, on one clock. Nothing is masked yet. */
export class Recording {
  title?: string;
  browser?: string;
  /** The latest time seen. */
  last = 0;
  readonly secrets = new Secrets();
  readonly calls = new Map<string, Call>();
  readonly errors: TestError[] = [];
  readonly requests: Request[] = [];
  readonly console: ConsoleEntry[] = [];
  readonly snapshots: Snapshot[] = [];
  readonly pictures: Picture[] = [];
  readonly attachments: Trace["attachments"] = [];
  private isRunner = false;
  /** The wall time of the trace's start. */
  private epoch?: number;
  /** What turns a time in the current file into one from the trace's start. */
  private shift?: number;
  private readonly aliases = new Map<string, string>();

  beginFile(isRunner: boolean): void {
    this.isRunner = isRunner;
    this.shift = undefined;
  }

  readonly take = (event: TraceEvent, json: string): void => {
    if (event.type === "context-options") this.context(event);
    else if (event.type === "before") this.before(event);
    else if (event.type === "after") this.after(event);
    else if (event.type === "log") this.log(event);
    else if (event.type === "error") this.error(event);
    else if (event.type === "console") this.logged(event);
    else if (event.type === "event" && event.method === "pageError") this.uncaught(event);
    else if (event.type === "resource-snapshot") this.exchange(event.snapshot);
    else if (event.type === "frame-snapshot") this.snapshot(event.snapshot, json);
    else if (event.type === "screencast-frame" || event.type === "screenshot") {
      const file = fileOf(event);
      if (file) this.pictures.push({ file, pageId: event.pageId, time: this.at(event.timestamp) });
    }
  };

  /** Without the runner, the places of calls are in a file of their own. */
  place(callId: string, place: Place): void {
    const call = this.callOf(callId);
    if (call && !call.runner) call.place = place;
  }

  /** A remote browser has a clock of its own, so each file's is tied to the wall's. */
  private setClock(wallTime: number | undefined, monotonicTime: number | undefined): void {
    if (this.shift !== undefined || !wallTime || monotonicTime === undefined) return;
    this.epoch ??= wallTime;
    this.shift = wallTime - this.epoch - monotonicTime;
  }

  private at(time: number): number {
    const at = Math.max(0, Math.round(time + (this.shift ?? 0)));
    this.last = Math.max(this.last, at);
    return at;
  }

  private callOf(callId: string): Call | undefined {
    return this.calls.get(this.aliases.get(callId) ?? callId);
  }

  private context({ title, browserName, wallTime, monotonicTime }: EventOf<"context-options">): void {
    this.title ||= title;
    this.browser ||= browserName;
    this.setClock(wallTime, monotonicTime);
  }

  private before(event: Before): void {
    this.setClock(event.wallTime, event.startTime);
    // In version 6, the two records of a call share only their name and wall time.
    const twinKey = event.wallTime ? `${event.apiName}@${event.wallTime}` : undefined;
    const start = this.at(event.startTime);
    if (this.isRunner) {
      this.calls.set(event.callId, { id: event.callId, runner: event, place: event.stack?.[0], start, log: [] });
      if (twinKey) this.aliases.set(twinKey, event.callId);
      return;
    }
    const twin = this.callOf(event.stepId ?? twinKey ?? event.callId);
    const call = twin ?? { id: event.callId, place: event.stack?.[0], start, log: [] };
    call.browser ??= event;
    this.calls.set(call.id, call);
    this.aliases.set(event.callId, call.id);
  }

  private after({ callId, endTime, error, attachments }: EventOf<"after">): void {
    for (const attachment of attachments ?? []) {
      const file = fileOf(attachment);
      if (file) this.attachments.push({ name: attachment.name, file });
    }
    const call = this.callOf(callId);
    // The runner's account is the fuller one.
    if (!call || (!this.isRunner && call.runner && call.end !== undefined)) return;
    call.end = this.at(endTime);
    call.error = error ? (error.message ?? "It failed.") : undefined;
  }

  private log({ callId, message }: EventOf<"log">): void {
    const log = this.callOf(callId)?.log;
    if (log && log.push(message.trim()) > LOG_LINES) log.splice(LOG_LINES / 2, 1);
  }

  private error({ message, stack }: EventOf<"error">): void {
    const place = stack?.find(({ file }) => !file?.includes("node_modules"));
    this.errors.push({ message, file: place?.file, line: place?.line, time: this.last });
  }

  private logged({ messageType, text, time, location }: EventOf<"console">): void {
    const source = location?.url
      ? `${location.url}${location.lineNumber ? `:${location.lineNumber + 1}` : ""}`
      : undefined;
    this.console.push({ level: messageType, text, source, time: this.at(time) });
  }

  private uncaught({ params, time }: EventOf<"event">): void {
    const { name, message, stack }: Thrown = params?.error?.error ?? { message: JSON.stringify(params?.error?.value) };
    const frame = stack?.split("\n").find((line) => line.startsWith("    at "));
    const source = frame?.slice(Math.max(frame.lastIndexOf("(") + 1, "    at ".length)).replace(/\)$/, "");
    this.console.push({
      level: "uncaught",
      text: [name, message].filter(Boolean).join(": "),
      source,
      time: this.at(time),
    });
  }

  private exchange({ request, response, time, ...entry }: Exchange): void {
    const start = this.at(entry._monotonicTime);
    const failure = response._failureText ?? (entry._wasAborted ? "aborted by the test" : undefined);
    // The headers came, and the body never ended.
    const isStalled =
      response.status === 200 &&
      entry.timings?.receive === -1 &&
      LOADED_WHOLE.test(entry._resourceType ?? "") &&
      !response.content?.mimeType?.includes("event-stream");
    const hasEnded = failure !== undefined || ((time >= 0 || response.status > 0) && !isStalled);
    this.secrets.learn(request.url);
    this.secrets.learnHeaders([...request.headers, ...response.headers]);
    this.requests.push({
      method: request.method,
      url: request.url,
      type: entry._resourceType,
      mimeType: response.content?.mimeType ?? "",
      status: response.status > 0 ? response.status : undefined,
      failure,
      isMocked: entry._wasFulfilled || entry._wasAborted,
      start,
      end: hasEnded ? start + Math.max(0, Math.round(time)) : undefined,
      sent: { headers: request.headers, bodyFile: fileOf(request.postData) },
      received: { headers: response.headers, bodyFile: fileOf(response.content) },
    });
  }

  private snapshot(
    { callId, pageId, frameId, frameUrl, isMainFrame, timestamp, html }: FrameSnapshot,
    json: string,
  ): void {
    for (const password of passwordsIn(html)) this.secrets.add(password);
    const stepId = this.callOf(callId)?.id ?? callId;
    this.snapshots.push({
      stepId,
      pageId,
      frameId,
      isMainFrame,
      url: frameUrl,
      time: this.at(timestamp),
      json,
    });
  }
}
