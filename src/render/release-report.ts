import { clip } from "../model/text.ts";
import { markdownText, slackText } from "./markup.ts";
import { oneLine, withoutColour } from "./printable.ts";

export type ReportFormat = "text" | "markdown" | "slack";

export interface ReportedFailure {
  suite: string;
  name: string;
  message: string;
  reason: string;
  /** More evidence, as sentences without a full stop. */
  details?: readonly string[];
}

export interface ReportedRegression extends ReportedFailure {
  domain: string;
  severity: string;
  risk: number;
}

export interface ReleaseReport {
  verdict: string;
  confidence: number;
  risk: number;
  action: string;
  summary: string;
  notes: readonly string[];
  regressions: readonly ReportedRegression[];
  unexplained: readonly ReportedFailure[];
  preExisting: readonly ReportedFailure[];
  flaky: readonly ReportedFailure[];
  infrastructure: readonly ReportedFailure[];
}

/** How one format spells the parts of a report. `entry` and `head` get text that `escape` has been through. */
interface Style {
  escape(text: string): string;
  head(verdict: string, action: string): string;
  heading(title: string): string;
  entry(test: string, reason: string, message: string): string;
  tables?(report: ReleaseReport, rows: number): string[];
}

const MOST_ENTRIES = 50;
const MOST_NOTES = 5;
const MOST_DETAILS = 3;
const CHARACTERS = { test: 160, reason: 260, message: 200 };

const STYLES: Record<ReportFormat, Style> = {
  text: {
    escape: oneLine,
    head: (verdict, action) => `${verdict}\n${action}`,
    heading: (title) => title,
    entry: (test, reason, message) => `- ${test}\n  ${reason}${message && `\n  > ${message}`}`,
  },
  markdown: {
    escape: markdownText,
    head: (verdict, action) => `## ${verdict}\n\n**${action}**\n`,
    heading: (title) => `### ${title}\n`,
    entry: (test, reason, message) => `- **${test}**: ${reason}${message && `\n  > “${message}”`}`,
    tables: markdownTables,
  },
  slack: {
    escape: slackText,
    head: (verdict, action) => `*${verdict}*\n${action}`,
    heading: (title) => `*${title}*`,
    entry: (test, reason, message) => `• \`${test}\` ${reason}${message && `\n> ${message}`}`,
  },
};

/** The report, with as many entries in each list as fit `maxBytes`, and one at least. It counts the others. */
export function renderReleaseReport(report: ReleaseReport, format: ReportFormat, maxBytes: number): string {
  const style = STYLES[format];
  const sections = [
    sectionOf("Blockers", report.regressions, style),
    sectionOf("To investigate", report.unexplained, style),
    sectionOf("Failing before the change too", report.preExisting, style),
    sectionOf("Safe to ignore", [...report.flaky, ...report.infrastructure], style),
  ];
  for (let entries = MOST_ENTRIES; ; entries = Math.floor(entries * 0.8)) {
    const tables = style.tables?.(report, entries) ?? [];
    const text = [...opening(report, style), ...tables, ...sections.flatMap((first) => first(entries))].join("\n\n");
    if (entries === 1 || Buffer.byteLength(text) <= maxBytes) return text;
  }
}

/** Words a list's entries once, and gives its section for any number of them. An empty list has none. */
function sectionOf(title: string, failures: readonly ReportedFailure[], style: Style): (entries: number) => string[] {
  if (failures.length === 0) return () => [];
  const heading = style.heading(`${title} (${failures.length})`);
  const shown = failures.slice(0, MOST_ENTRIES);
  const reasons = shown.map(reasonOf);
  const lines = shown.map((failure, at) => {
    const why = at > 0 && reasons[at] === reasons[at - 1] ? "As above." : reasons[at];
    const [test = "", reason = "", message = ""] = [nameOf(failure), why ?? "", gistOf(failure.message)].map(
      style.escape,
    );
    return style.entry(test, reason, message);
  });
  return (entries) => [[heading, ...lines.slice(0, entries), ...rest(failures, entries)].join("\n")];
}

function reasonOf({ reason, details = [] }: ReportedFailure): string {
  const sentences = details.slice(0, MOST_DETAILS).map((line) => `${line.charAt(0).toUpperCase()}${line.slice(1)}.`);
  return [reason, ...sentences].map((line) => clip(line, CHARACTERS.reason)).join(" ");
}

function opening(report: ReleaseReport, style: Style): string[] {
  // Only regressions have a risk, and "risk 0" beside an unexplained failure would mislead.
  const risk = report.regressions.length > 0 ? ` Aggregate risk score: ${report.risk.toFixed(2)}.` : "";
  // Clients of release-readiness-triage-mcp find the verdict by this form.
  const verdict = `Release Recommendation: ${report.verdict} (${report.confidence}% confidence)`;
  return [
    `${style.head(verdict, style.escape(report.action))}\n${report.summary}${risk}`,
    ...report.notes.slice(0, MOST_NOTES).map(style.escape),
  ];
}

function markdownTables(report: ReleaseReport, rows: number): string[] {
  const { regressions, unexplained, flaky, infrastructure } = report;
  const older = report.preExisting.length > 0 ? { "Pre-existing": report.preExisting } : {};
  const lists = {
    Regressions: regressions,
    Unexplained: unexplained,
    ...older,
    Flaky: flaky,
    Infrastructure: infrastructure,
  };
  const counts = table(Object.keys(lists), [Object.values(lists).map(({ length }) => String(length))]);
  if (regressions.length === 0) return [counts];
  const risks = table(
    ["Regression", "Domain", "Severity", "Risk"],
    regressions.slice(0, rows).map((one) => [nameOf(one), one.domain, one.severity, one.risk.toFixed(2)]),
  );
  return [counts, ["### Risk\n", risks, ...rest(regressions, rows)].join("\n")];
}

function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const lines = [head, head.map(() => "---"), ...rows.map((row) => row.map(markdownText))];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function rest(all: readonly unknown[], shown: number): string[] {
  return all.length > shown ? [`\n…and ${all.length - shown} more.`] : [];
}

/** A long suite gives way to the test's own name. */
function nameOf({ suite, name }: ReportedFailure): string {
  const own = clip(name.trim(), CHARACTERS.test - 40) || "(no name)";
  return suite.trim() ? `${clip(suite, CHARACTERS.test - own.length)} › ${own}` : own;
}

/** The start of a message, which is where runners put the expected and received values. */
function gistOf(message: string): string {
  const [said = ""] = withoutColour(message.slice(0, 4000)).split(/\n[ \t]{1,8}at /);
  return clip(said.replace(/\s+/g, " ").trim(), CHARACTERS.message);
}
