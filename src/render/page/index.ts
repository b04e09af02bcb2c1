// The HTML report: one file that holds its style, script and data, and may load nothing else.
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { PAGE_START } from "../../model/own-page.ts";
import { assetPath } from "../../system/assets.ts";
import { failuresSection } from "./failures.ts";
import { figure, Html, html, icon, shown } from "./html.ts";
import type { Page } from "./model.ts";
import { coverageSection, notesSection, rollbackSection } from "./panels.ts";
import { trendSection } from "./trend.ts";

const STYLES = ["base.css", "layout.css", "failures.css"];

const VERDICTS = {
  GO: { label: "Go", tone: "pass" },
  CONDITIONAL_GO: { label: "Conditional go", tone: "caution" },
  INVESTIGATE: { label: "Investigate", tone: "unknown" },
  NO_GO: { label: "No go", tone: "regression" },
};

export async function renderPage(page: Page): Promise<string> {
  const [style, script, icons] = await Promise.all([asset(...STYLES), asset("report.js"), asset("icons.svg")]);
  const policy = `default-src 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'`;
  const document = html`<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${VERDICTS[page.verdict].label} · ${shown(page.project)} · testloop</title>
<style>${style}</style>
</head>
<body>
${icons}
${banner(page)}
<main>
${verdictSection(page)}
<div class="columns">
<div class="column">${failuresSection(page.causes)}${coverageSection(page.coverage)}</div>
<div class="column">${rollbackSection(page.rollback)}${trendSection(page.trend)}${notesSection(page.notes)}</div>
</div>
</main>
<script type="module">${script}</script>
</body>
</html>
`;
  return PAGE_START + document.source;
}

/** A browser turns CRLF into LF before it checks a hash. */
async function asset(...names: string[]): Promise<Html> {
  const texts = await Promise.all(names.map((name) => readFile(assetPath(`render/page/${name}`), "utf8")));
  return new Html(texts.join("").replaceAll("\r\n", "\n"));
}

function hashOf({ source }: Html): string {
  return `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
}

function banner({ project, notes }: Page): Html {
  const sections = ["Failures", "Coverage", "Rollback", "Trend", ...(notes.length > 0 ? ["Notes"] : [])];
  return html`<header>
<p class="brand">${icon("loop")}<b>testloop</b><span class="quiet">/</span><bdi>${shown(project)}</bdi></p>
<nav aria-label="Sections">${sections.map((title) => html`<a href="#${title.toLowerCase()}">${title}</a>`)}</nav>
<button type="button" id="theme" class="chip" aria-pressed="false" hidden>${icon("theme")}Dark</button>
</header>`;
}

function verdictSection({ verdict, confidence, action, summary, counts, facts }: Page): Html {
  const { label, tone } = VERDICTS[verdict];
  const tally = { Failed: counts.failed, Passed: counts.passed, Skipped: counts.skipped };
  const pair = (term: string, value: string): Html => html`<div><dt>${term}</dt><dd>${shown(value)}</dd></div>`;
  return html`<section class="card verdict ${tone}" aria-label="Verdict">
<div class="ruling">${icon(tone)}<div>
<div class="heading"><h1>${label}</h1><span class="quiet">${confidence}% confidence</span></div>
<p class="action">${action.split(/`(\w+)`/).map((piece, at) => (at % 2 ? html`<code>${piece}</code>` : piece))}</p>
<p class="quiet">${summary}</p>
</div></div>
<dl class="tally">${Object.entries(tally).map(([term, amount]) => pair(term, figure(amount)))}</dl>
<dl class="facts">${facts.map((fact) => pair(fact.label, fact.value))}</dl>
</section>`;
}
