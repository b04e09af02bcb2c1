// The failures travel as data, and report.js draws those in view: ten thousand as HTML would stall a browser.
import { differenceOf, type Row } from "./difference.ts";
import { entries, figure, Html, html, icon, shown } from "./html.ts";
import { type Cause, type Failure, KINDS, type Kind, type PastRun } from "./model.ts";

const MOST_FAILURES = 10_000;
const MOST_IN_DETAIL = 1000;
const MOST_WITHOUT_SCRIPT = 100;
const MOST_EVIDENCE = 12;
/** Of a message, an expected value and a received one. */
const CHARACTERS = { detailed: 4000, brief: 400 };
const ORDER = Object.keys(KINDS) as Kind[];

interface PackedFailure extends Omit<Failure, "expected" | "received" | "recent"> {
  difference: Row[];
  /** A letter for each recent run's outcome, and that run's place in the list of runs. */
  outcomes: string;
  runs: number[];
}

interface PackedCause extends Omit<Cause, "failures"> {
  total: number;
  failures: PackedFailure[];
}

export function failuresSection(all: readonly Cause[]): Html {
  if (all.length === 0) {
    return html`<section id="failures"><h2>Failures</h2><p class="card empty pass">${icon("pass")} No test failed.</p></section>`;
  }
  const runs = new Map<string, number>();
  const causes = packed(all, runs);
  const total = sizeOf(all);
  const cut = total - sizeOf(causes);
  // No text can end the element or open a comment in it.
  const data = JSON.stringify({ kinds: KINDS, causes, runs: [...runs.keys()] }).replaceAll("<", "\\u003c");
  return html`<section id="failures" aria-labelledby="failures-title">
<div class="heading"><h2 id="failures-title">Failures by cause</h2><p id="status" class="quiet" role="status"></p></div>
${cut > 0 && html`<p class="card notice">This page holds the gravest ${figure(MOST_FAILURES)} of ${figure(total)} failures. The other ${figure(cut)} count in the totals, but cannot be searched here.</p>`}
${toolbar(all)}
<div id="causes"></div>
<noscript><p class="card notice">Evidence, differences and search need JavaScript.</p>${plainList(causes)}</noscript>
<script type="application/json" id="data">${new Html(data)}</script>
</section>`;
}

function sizeOf(causes: readonly { failures: readonly unknown[] }[]): number {
  return causes.reduce((sum, { failures }) => sum + failures.length, 0);
}

function toolbar(causes: readonly Cause[]): Html {
  const filters = ORDER.map((kind) => {
    const size = sizeOf(causes.filter((cause) => cause.kind === kind));
    return (
      size > 0 &&
      html`<button type="button" class="chip ${kind}" data-kind="${kind}" aria-pressed="false">${icon(kind)}${KINDS[kind].plural} <b>${figure(size)}</b></button>`
    );
  });
  return html`<div class="toolbar" hidden>
<label class="search">${icon("search")}<input id="search" type="search" placeholder="Search tests, files, messages" aria-label="Search the failures" aria-keyshortcuts="/" autocomplete="off" spellcheck="false"><kbd aria-hidden="true">/</kbd></label>
<div class="chips" role="group" aria-label="Show only">${filters}</div>
</div>`;
}

function plainList(causes: readonly PackedCause[]): Html {
  const all = causes.flatMap(({ kind, failures }) => failures.map((failure) => ({ kind, ...failure })));
  const items = entries(
    all,
    MOST_WITHOUT_SCRIPT,
    ({ kind, suite, name, message }) => html`<b>${KINDS[kind].label}:</b> ${suite} ${name}<pre>${message}</pre>`,
  );
  return html`<ul class="card list">${items}</ul>`;
}

/** Graver kinds are kept first. Within a kind causes take turns, so that a huge one does not crowd out the others. */
function packed(all: readonly Cause[], runs: Map<string, number>): PackedCause[] {
  const gravity = ({ kind, isCritical }: Cause): number => (isCritical ? -1 : ORDER.indexOf(kind));
  const causes = all.toSorted((a, b) => gravity(a) - gravity(b) || b.failures.length - a.failures.length);
  const kept = causes
    .flatMap((cause) => cause.failures.slice(0, MOST_FAILURES).map((failure, turn) => ({ cause, failure, turn })))
    .sort((a, b) => gravity(a.cause) - gravity(b.cause) || a.turn - b.turn)
    .slice(0, MOST_FAILURES);
  const byCause = new Map<Cause, PackedCause>();
  for (const [at, { cause, failure }] of kept.entries()) {
    const { kind, title, failures } = cause;
    const target = byCause.get(cause) ?? { kind, title: shown(title), total: failures.length, failures: [] };
    target.failures.push(packedFailure(failure, at < MOST_IN_DETAIL ? CHARACTERS.detailed : CHARACTERS.brief, runs));
    byCause.set(cause, target);
  }
  return [...byCause.values()];
}

function packedFailure(failure: Failure, limit: number, runs: Map<string, number>): PackedFailure {
  const { name, suite, place, message, evidence, culprit, recent } = failure;
  const placeOf = (run: PastRun): number => {
    const label = labelOf(run);
    if (!runs.has(label)) runs.set(label, runs.size);
    return runs.get(label) as number;
  };
  const rest = evidence.length - MOST_EVIDENCE;
  return {
    name: shown(name).trim() || "(no name)",
    suite: shown(suite),
    place: place && shown(place),
    message: shown(message, limit),
    evidence: [
      ...evidence.slice(0, MOST_EVIDENCE).map((one) => shown(one)),
      ...(rest > 0 ? [`…and ${rest} more`] : []),
    ],
    culprit: culprit && shown(culprit),
    difference: differenceOf(...excerpts(failure, limit)),
    outcomes: recent.map(({ outcome }) => ({ passed: "p", failed: "f", flaky: "r" })[outcome]).join(""),
    runs: recent.map(placeOf),
  };
}

/** Long values are cut around their first difference, or the page would show two texts that are the same. */
function excerpts({ expected, received }: Failure, limit: number): [string | undefined, string | undefined] {
  let same = 0;
  while (expected && same < expected.length && expected[same] === received?.[same]) same++;
  const isLong = Math.max(expected?.length ?? 0, received?.length ?? 0) > limit;
  const start = isLong && same > limit / 2 ? same - CHARACTERS.brief / 4 : 0;
  const excerpt = (value?: string): string | undefined =>
    value && shown((start ? "…" : "") + value.slice(start), limit);
  return [excerpt(expected), excerpt(received)];
}

function labelOf({ at, commit, branch }: PastRun): string {
  const time = `${new Date(at).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  return shown([time, commit.slice(0, 7), branch].filter(Boolean).join(" · "));
}
