import { join } from "node:path";
import { keptFolder } from "../system/scratch.ts";
import type { Moment } from "./failure.ts";
import { documentOf, type Element, elementsOf } from "./markup.ts";
import { outlineOf } from "./outline.ts";
import { pathOf } from "./requests.ts";
import type { Snapshot, Trace } from "./trace.ts";
import { hiddenBy } from "./visibility.ts";

const MAX_TEXT = 4 * 1024 ** 2;
const MAX_SHEETS = 50;
/** Encoded, it stays under the 5 MB that models accept. */
const MAX_IMAGE_BYTES = 3.5 * 1024 ** 2;

/** The page as the step left it, or else as it last was by that time. */
export function snapshotAt({ snapshots }: Trace, { step, time }: Moment): Snapshot | undefined {
  const pages = snapshots.filter(({ isMainFrame }) => isMainFrame);
  return pages.findLast(({ stepId }) => stepId === step?.id) ?? pages.findLast((one) => one.time <= time);
}

/** The page's accessible structure. Without snapshots, the runner's own note of it at the failure serves. */
export async function structureAt(trace: Trace, moment: Moment): Promise<string[] | undefined> {
  const snapshot = snapshotAt(trace, moment);
  if (snapshot) return structureOf(trace, snapshot);
  const note = trace.attachments.find(({ name }) => name.endsWith("error-context"));
  const text = note && (await trace.zip.head(note.file, MAX_TEXT));
  const yaml = text?.split("```yaml\n")[1]?.split("\n```", 1)[0];
  return yaml ? trace.secrets.mask(yaml).split("\n") : undefined;
}

async function structureOf(trace: Trace, snapshot: Snapshot): Promise<string[]> {
  const root = documentOf(snapshot, trace.snapshots);
  if (!root) return [];
  return outlineOf(root, { isHidden: hiddenBy(await sheetsOf(trace, root, snapshot.url)), mask: trace.secrets.mask });
}

async function sheetsOf({ requests, zip }: Trace, root: Element, base: string): Promise<string[]> {
  const served = requests.filter(({ mimeType, received }) => mimeType.includes("css") && received.bodyFile);
  const sheets: string[] = [];
  let linked = 0;
  for (const { tag, attributes, children } of elementsOf(root)) {
    const { href, media = "" } = attributes;
    if (media === "print") continue;
    if (tag === "style") sheets.push(children.filter((child) => typeof child === "string").join(""));
    if (tag !== "link" || !href || !URL.canParse(href, base)) continue;
    const path = new URL(href, base).pathname;
    const file = served.findLast(({ url }) => pathOf(url) === path)?.received.bodyFile;
    if (file && linked++ < MAX_SHEETS) sheets.push(await zip.head(file, MAX_TEXT));
  }
  return sheets;
}

export interface PageChanges {
  /** The title of the step since which the page changed so. */
  since: string;
  lines: string[];
}

/** What changed from just before the last action that succeeded. */
export async function changesAt(trace: Trace, moment: Moment): Promise<PageChanges | undefined> {
  const now = snapshotAt(trace, moment);
  if (!now) return undefined;
  // A new tab is blank, and all of its first page is no change worth listing.
  const isLoaded = ({ url }: Snapshot): boolean => url !== "about:blank" || url === now.url;
  const earlier = trace.snapshots.filter((one) => one.frameId === now.frameId && one.time <= now.time && isLoaded(one));
  const seen = new Set(earlier.map(({ stepId }) => stepId));
  const acts = /click|fill|type|press|check|select|tap|hover|drag|goto|go[BF]|reload|set[CI]|dispatch|mouse/i;
  const action = trace.steps.findLast((step) => seen.has(step.id) && !step.error && acts.test(step.method ?? ""));
  const then = earlier.find(({ stepId }) => stepId === action?.id);
  if (!action || !then) return undefined;
  const moved = then.url === now.url ? [] : [`+ url: ${trace.secrets.mask(now.url)}`];
  const lines = differences(await structureOf(trace, then), await structureOf(trace, now));
  return { since: action.title, lines: [...moved, ...lines] };
}

/** The lines that only `after` has, with `+`, and those that only `before` has, with `-`. Alerts come first. */
export function differences(before: readonly string[], after: readonly string[]): string[] {
  const bare = (line: string): string => line.trimStart().replace(/^- |:$/g, "");
  const only = (own: readonly string[], other: readonly string[], sign: string): string[] => {
    const left = new Map<string, number>();
    for (const line of other.map(bare)) left.set(line, (left.get(line) ?? 0) + 1);
    const isNew = (line: string): boolean => {
      const amount = left.get(line) ?? 0;
      left.set(line, amount - 1);
      return amount <= 0;
    };
    return own
      .map(bare)
      .filter(isNew)
      .map((line) => `${sign} ${line}`);
  };
  const rank = (line: string): number =>
    [/^. (?:alert|status|dialog)/, /^. heading/, /[:"]/, /./].findIndex((kind) => kind.test(line));
  return [...only(after, before, "+"), ...only(before, after, "-")].sort((a, b) => rank(a) - rank(b));
}

/** Unpacks the picture of the page at that moment, and returns its path. */
export async function screenshotAt(trace: Trace, moment: Moment): Promise<string | undefined> {
  const { zip, pictures, attachments } = trace;
  const pageId = snapshotAt(trace, moment)?.pageId;
  const frames = pictures.filter((picture) => pageId === undefined || picture.pageId === pageId);
  const frame = frames.findLast(({ time }) => time <= moment.time) ?? frames[0];
  // The runner's own is sharper, but of several pages it does not say which one it shows.
  const attached = attachments.filter(({ name }) => name === "screenshot");
  const choices = attached.length === 1 ? [...attached, frame] : [frame, ...attached];
  const file = choices.find((one) => one && (zip.size(one.file) || Number.POSITIVE_INFINITY) <= MAX_IMAGE_BYTES)?.file;
  if (!file) return undefined;
  const head = await zip.head(file, 12);
  const kind = head.includes("PNG") ? "png" : head.includes("WEBP") ? "webp" : "jpeg";
  const path = join(await keptFolder(), `screenshot.${kind}`);
  await zip.extract(file, path);
  return path;
}
