import { clip } from "../model/text.ts";
import type { Request } from "./trace.ts";

/** The browser gave the request up, as it does with all that is under way when a page is left or closed. */
const CANCELLED = /ERR_ABORTED|NS_BINDING_ABORTED|cancel+ed|has been closed/i;
const DECORATION = /^(?:image|font|media|stylesheet|manifest|texttrack|ping|beacon|cspreport|websocket|eventsource)$/;
const DECORATION_FILE = /\.(?:ico|png|jpe?g|gif|svg|webp|avif|woff2?|ttf|css|map|mp[34]|webm)$/i;
const TELEMETRY =
  /google-?analytics|googletagmanager|doubleclick|sentry\.io|segment\.(?:io|com)|hotjar|mixpanel|datadoghq|\/(?:telemetry|beacon|collect|__webpack_hmr|socket\.io)\b/i;

export function hasFailed({ status = 0, failure }: Request): boolean {
  return status >= 400 || (failure !== undefined && !CANCELLED.test(failure));
}

/** Whether it had been sent and had no whole answer at that time. */
export function isPendingAt({ start, end, type }: Request, time: number): boolean {
  return type !== "websocket" && start <= time && (end === undefined || end > time);
}

/** Whether a test is likely to depend on it: pages, scripts and data, but not pictures or usage figures. */
export function matters({ type = "", url }: Request): boolean {
  return !DECORATION.test(type) && !DECORATION_FILE.test(pathOf(url)) && !TELEMETRY.test(url);
}

export function pathOf(url: string): string {
  return URL.canParse(url) ? new URL(url).pathname : url;
}

/** The same for one call in two runs, whose hosts, ports and ids may differ. */
export function routeOf({ method, url }: Request): string {
  return `${method} ${withoutIds(pathOf(url))}`;
}

export function withoutIds(text: string): string {
  return text.replace(/[\da-f-]{8,}|\d+/gi, (part) => (/\d/.test(part) ? "#" : part));
}

export function nameOf({ method, url }: Request): string {
  return `${method} ${clip(url.split("?", 1).join(), 120)}`;
}

/** What came of it, as the rest of a sentence. */
export function outcomeOf(request: Request): string {
  const { status, failure, isMocked } = request;
  if (status !== undefined && (status >= 400 || !hasFailed(request))) {
    return `answered ${status}${isMocked ? " (mocked)" : ""}`;
  }
  return hasFailed(request) ? `failed with ${clip(failure ?? "", 80)}` : "got no answer";
}
