import { appendFileSync, readFileSync, realpathSync } from "node:fs";
import { sep } from "node:path";
import { inspect } from "node:util";
import type { Problem, RunEvent } from "../../../../model/run.ts";
import { type ReporterSettings, SETTINGS_VARIABLE } from "./settings.ts";

export const settings: ReporterSettings = JSON.parse(readFileSync(process.env[SETTINGS_VARIABLE] ?? "", "utf8"));

// Tests that share our process may replace these.
const append = appendFileSync;
const { stringify } = JSON;
const namePattern = settings.namePattern === undefined ? undefined : new RegExp(settings.namePattern, "i");

/** Written at once, so that a run which hangs or exits still leaves what it saw. */
export function emit(event: RunEvent): void {
  append(settings.events, `${stringify(event)}\n`);
}

export function isSelectedFile(file: string): boolean {
  if (settings.paths.length === 0) return true;
  // As the selected paths were resolved. The other form keeps Windows' short names and a typed letter case.
  const real = realpathSync.native(file);
  return settings.paths.some((path) => real === path || real.startsWith(path + sep));
}

/** Runners report the tests that a name filter leaves out as skipped. They are not counted at all. */
export function isDeselected(titles: readonly string[]): boolean {
  return namePattern !== undefined && !namePattern.test(titles.join(" "));
}

export function focusNote(file: string): RunEvent {
  return { type: "note", note: `A .only in ${file} kept other tests from running. Remove it for a full run.` };
}

/** For a file with skipped tests, under a runner that does not say why they were skipped. */
export function noteFocus(file: string): void {
  const focus = /^[ \t]*(?:(?:describe|it|test|suite)(?:\.\w+)?\.only|fit|fdescribe)[(.]/m;
  if (focus.test(readFileSync(file, "utf8"))) emit(focusNote(file));
}

/** A thrown value, with the two sides of an assertion where it has them. They may have been made text already. */
export function problemOf(thrown: unknown, areShown = false): Problem {
  if (typeof thrown !== "object" || thrown === null) return { message: String(thrown) };
  const { message, stack, expected, actual, showDiff, operator } = thrown as Record<string, unknown>;
  if (typeof message !== "string") return { message: inspect(thrown) };
  const trace = typeof stack === "string" ? stack : "";
  const text = trace.includes(message) ? trace : `${message}\n${trace}`;
  const compares = showDiff !== false && operator !== "fail" && (expected !== undefined || actual !== undefined);
  const show = (value: unknown): string =>
    areShown && typeof value === "string" ? value : inspect(value, { depth: 6, breakLength: 100 });
  return compares ? { message: text, expected: show(expected), received: show(actual) } : { message: text };
}
