import { count, percent } from "../../model/text.ts";
import { entries, figure, type Html, html, icon, shown } from "./html.ts";
import type { ChangeCoverage, Rollback } from "./model.ts";

const MOST = { findings: 100, notes: 100, files: 100, linesInFile: 100 };
const OPEN_FILES = 3;
const CODE_CHARACTERS = 200;
const NOTE_CHARACTERS = 2000;

const ROLLBACK = {
  clear: { label: "Clear", tone: "pass" },
  blocked: { label: "Blocked", tone: "regression" },
  unchecked: { label: "No migrations", tone: "neutral" },
  unsure: { label: "Not confirmed", tone: "unknown" },
};

export function rollbackSection({ state, summary, findings }: Rollback): Html {
  const { label, tone } = ROLLBACK[state];
  const items = entries(
    findings,
    MOST.findings,
    ({ place, operation, reason, blocks }) =>
      html`<b>${blocks ? "Blocks" : "Warning"}: ${operation}</b><code>${shown(place)}</code><span class="quiet">${shown(reason)}</span>`,
  );
  return html`<section id="rollback" class="card panel">
<div class="heading"><h2>Rollback</h2><span class="badge ${tone}">${icon(tone)}${label}</span></div>
<p class="quiet">${shown(summary)}</p>${findings.length > 0 && html`<ul class="list">${items}</ul>`}
</section>`;
}

export function notesSection(notes: readonly string[]): Html | false {
  const items = entries(notes, MOST.notes, (note) => shown(note, NOTE_CHARACTERS));
  return (
    notes.length > 0 &&
    html`<section id="notes" class="card panel"><h2>Notes</h2><ul class="list">${items}</ul></section>`
  );
}

export function coverageSection({ summary, lines, files, unmeasured }: ChangeCoverage): Html {
  const share =
    lines &&
    html`<p class="share"><b class="big">${percent(lines.covered, lines.total)}%</b><progress value="${lines.covered}" max="${lines.total}" aria-label="Changed lines that tests ran"></progress></p>`;
  const listed = entries(files, MOST.files, (file) => uncoveredFile(file, files.indexOf(file) < OPEN_FILES));
  const others = entries(
    unmeasured,
    MOST.files,
    ({ path, why }) => html`<code>${shown(path)}</code><span class="quiet">${why}</span>`,
  );
  return html`<section id="coverage"><h2>Changed lines that no test covers</h2><div class="card panel">
${share}<p class="quiet">${shown(summary)}</p>
${files.length > 0 && html`<ul class="files">${listed}</ul>`}
${unmeasured.length > 0 && html`<details class="more"><summary>${count(unmeasured.length, "changed file")} not measured</summary><ul class="list">${others}</ul></details>`}
</div></section>`;
}

function uncoveredFile({ path, uncovered }: ChangeCoverage["files"][number], isOpen: boolean): Html {
  const rows = uncovered.slice(0, MOST.linesInFile).map(({ line, text }, at) => {
    const followsGap = at > 0 && uncovered[at - 1]?.line !== line - 1;
    return html`<div class="line${followsGap && " gap"}"><span>${line}</span><code>${shown(text, CODE_CHARACTERS)}</code></div>`;
  });
  const rest = uncovered.length - rows.length;
  return html`<details${isOpen && " open"}><summary><code>${shown(path)}</code><span class="quiet">${count(uncovered.length, "line")}</span></summary>
<div class="lines">${rows}${rest > 0 && html`<div class="line gap"><span></span>…and ${figure(rest)} more.</div>`}</div></details>`;
}
