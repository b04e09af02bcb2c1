import { join, relative } from "node:path";
import { UserError } from "../model/errors.ts";
import { forwardSlashes } from "../model/text.ts";
import { ancestors, statOrNothing } from "../system/files.ts";
import { requireInRoots } from "../system/roots.ts";
import { withScratch } from "../system/scratch.ts";
import { withZip, type Zip } from "../system/zip.ts";
import { place } from "./event-shapes.ts";
import { readEvents } from "./events.ts";
import { Recording } from "./recording.ts";
import { hasFailed } from "./requests.ts";
import type { Secrets } from "./secrets.ts";
import { learnTyped, stepsOf } from "./steps.ts";
import type { Message, Request, Trace } from "./trace.ts";

const RUNNER_FILE = "test.trace";
const MAX_EVENT_BYTES = 500 * 1024 ** 2;
const MAX_INNER_BYTES = 4 * 1024 ** 3;
const BODY_CHARACTERS = 64 * 1024;
/** The latest bodies that are read: of requests that sent one, and again of those that failed. */
const MAX_BODIES = 200;

/** Runs `work` on a trace: a zip archive, or one inside a blob report, named as `report.zip/resources/NAME.zip`. */
export async function withTrace<T>(path: string, signal: AbortSignal, work: (trace: Trace) => Promise<T>): Promise<T> {
  const use = async (zip: Zip): Promise<T> => work(await readTrace(zip, signal));
  await requireInRoots(path);
  const outer = await archiveAround(path);
  if (!outer) return withZip(path, use);
  return withScratch(async (folder) => {
    const copy = join(folder, "trace.zip");
    await withZip(outer, async (zip) => {
      const name = forwardSlashes(relative(outer, path));
      const size = zip.size(name);
      if (size === undefined) throw new UserError(`${outer} holds no ${name}.`, "parse_results names its traces.");
      if (size > MAX_INNER_BYTES) throw new UserError(`${path} is larger than the limit of 4 GB.`, "Unpack it first.");
      await zip.extract(name, copy);
    });
    return withZip(copy, use, path);
  });
}

async function archiveAround(path: string): Promise<string | undefined> {
  for (const outer of ancestors(path)) {
    const facts = await statOrNothing(outer);
    if (facts) return outer !== path && facts.isFile() ? outer : undefined;
  }
  return undefined;
}

/** The names, without their endings, under which the runner and each browser context wrote their files. */
function partsOf(zip: Zip): string[] {
  const logs = zip.names.filter((name) => name.endsWith(".trace") && !name.startsWith("__MACOSX/"));
  if (logs.length === 0) {
    const isBlob = zip.size("report.jsonl") !== undefined;
    throw isBlob
      ? new UserError(`${zip.label} is a blob report.`, "Give it to parse_results, which names each failure's trace.")
      : new UserError(
          `${zip.label} is not a Playwright trace.`,
          "Name a trace.zip; unpack an archive that holds some.",
        );
  }
  const events = zip.names.filter((name) => /\.(?:trace|network|stacks)$/.test(name));
  if (events.reduce((sum, name) => sum + (zip.size(name) ?? 0), 0) > MAX_EVENT_BYTES) {
    throw new UserError(
      `${zip.label} holds more than the limit of 500 MB of events, unpacked.`,
      "Record a shorter test, or one without snapshots.",
    );
  }
  logs.sort((a, b) => Number(b === RUNNER_FILE) - Number(a === RUNNER_FILE));
  return logs.map((name) => name.slice(0, -".trace".length));
}

async function readTrace(zip: Zip, signal: AbortSignal): Promise<Trace> {
  const recording = new Recording();
  for (const part of partsOf(zip)) {
    recording.beginFile(`${part}.trace` === RUNNER_FILE);
    await readEvents(zip, `${part}.trace`, signal, recording.take);
    await readEvents(zip, `${part}.network`, signal, recording.take);
    await readPlaces(zip, `${part}.stacks`, recording);
  }
  const { secrets } = recording;
  const { mask } = secrets;
  const calls = [...recording.calls.values()].sort((a, b) => a.start - b.start);
  if (calls.length === 0 && recording.errors.length === 0) {
    throw new UserError(`${zip.label} records no steps.`, "Start tracing before the page is used.");
  }
  const requests = recording.requests.sort((a, b) => a.start - b.start);
  learnTyped(calls, secrets);
  await readBodies(zip, requests, secrets);
  const byTime = (a: { time: number }, b: { time: number }): number => a.time - b.time;
  return {
    title: recording.title && mask(recording.title),
    browser: recording.browser || undefined,
    hasRunner: zip.size(RUNNER_FILE) !== undefined,
    duration: recording.last,
    steps: stepsOf(calls, secrets),
    errors: recording.errors.map((error) => ({ ...error, message: mask(error.message) })),
    requests: requests.map((request) => masked(request, secrets)),
    console: recording.console
      .map((entry) => ({ ...entry, text: mask(entry.text), source: entry.source && mask(entry.source) }))
      .sort(byTime),
    snapshots: recording.snapshots.sort(byTime),
    pictures: recording.pictures.sort(byTime),
    attachments: recording.attachments,
    secrets,
    zip,
  };
}

async function readPlaces(zip: Zip, name: string, recording: Recording): Promise<void> {
  const text = await zip.head(name, MAX_EVENT_BYTES);
  try {
    const { files, stacks }: { files: string[]; stacks: [string | number, [number, number][]][] } = JSON.parse(text);
    for (const [id, [top]] of stacks) {
      if (top)
        recording.place(typeof id === "number" ? `call@${id}` : id, place.parse({ file: files[top[0]], line: top[1] }));
    }
  } catch {
    // The file is optional, and without it steps only lack their places.
  }
}

/** What a request sent is read for its secrets, which the page may show or log. */
async function readBodies(zip: Zip, requests: readonly Request[], secrets: Secrets): Promise<void> {
  const sent = requests.map((request) => request.sent).filter(({ bodyFile }) => bodyFile);
  const failed = requests.filter(hasFailed).slice(-MAX_BODIES);
  for (const message of new Set([...sent.slice(-MAX_BODIES), ...failed.flatMap((one) => [one.sent, one.received])])) {
    const body = message.bodyFile ? await zip.head(message.bodyFile, BODY_CHARACTERS) : "";
    if (body === "" || body.includes("\0")) continue;
    secrets.learn(body);
    message.body = body;
  }
}

function masked(request: Request, secrets: Secrets): Request {
  const isShown = hasFailed(request);
  const half = ({ headers, body, bodyFile }: Message): Message => ({
    headers: isShown ? headers.map((header) => secrets.maskHeader(header)) : [],
    body: isShown && body ? secrets.mask(body) : undefined,
    bodyFile,
  });
  return {
    ...request,
    url: secrets.mask(request.url),
    failure: request.failure && secrets.mask(request.failure),
    sent: half(request.sent),
    received: half(request.received),
  };
}
