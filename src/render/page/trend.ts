import { count, percent } from "../../model/text.ts";
import { figure, type Html, html } from "./html.ts";
import type { TrendDay } from "./model.ts";

const MOST_DAYS = 30;
/** A few days keep narrow bars. */
const FEWEST_SLOTS = 7;
const CHART = { width: 300, height: 72 };

const resultsOf = ({ passed, flaky, failed }: TrendDay): number => passed + flaky + failed;
const shareOf = (part: number, day: TrendDay): number => part / (resultsOf(day) || 1);

export function trendSection(trend: readonly TrendDay[]): Html {
  const days = trend.slice(0, MOST_DAYS).reverse();
  const body = days.some(resultsOf)
    ? [headline(days), chart(days), table(days)]
    : html`<p class="quiet">No runs are recorded yet. The trend grows as testloop keeps their history.</p>`;
  return html`<section id="trend" class="card panel"><h2>Trend</h2>${body}</section>`;
}

function headline(days: readonly TrendDay[]): Html {
  const sum = (pick: (day: TrendDay) => number): number => days.reduce((total, day) => total + pick(day), 0);
  const passed = sum((day) => day.passed);
  return html`<p><b class="big">${percent(passed, sum(resultsOf))}%</b> <span class="quiet">passed at the first try</span></p>`;
}

function chart(days: readonly TrendDay[]): Html {
  const worst = Math.max(...days.map((day) => shareOf(day.failed + day.flaky, day)));
  const slot = CHART.width / Math.max(days.length, FEWEST_SLOTS);
  const heightOf = (part: number, day: TrendDay): number =>
    part === 0 ? 0 : Math.max(2, (shareOf(part, day) / worst) * (CHART.height - 2));
  const bars = days.map((day, at) => {
    const x = (at * slot + 1).toFixed(1);
    const bar = (style: string, top: number, height: number): Html =>
      html`<rect class="${style}" x="${x}" y="${(CHART.height - top).toFixed(1)}" width="${(slot - 2).toFixed(1)}" height="${height.toFixed(1)}" rx="1.5"/>`;
    const [failed, flaky] = [heightOf(day.failed, day), heightOf(day.flaky, day)];
    return html`<g><title>${day.date}: ${day.failed} failed and ${day.flaky} flaky of ${resultsOf(day)}</title>${bar("day", CHART.height, CHART.height)}${bar("failed", failed, failed)}${bar("retried", failed + flaky, flaky)}</g>`;
  });
  const span = [...new Set([days[0]?.date, days.at(-1)?.date])].join(" to ");
  const runs = days.reduce((total, day) => total + day.runs, 0);
  const top = worst > 0 ? `Tallest bar: ${percent(worst, 1)}%` : "None failed";
  return html`<svg class="chart" viewBox="0 0 ${CHART.width} ${CHART.height}" role="img" aria-label="The share of results that failed or were flaky each day. The table below has the figures.">${bars}</svg>
<p class="legend"><span><i class="swatch"></i>Failed <i class="swatch retried"></i>Flaky</span><span>${top}</span></p>
<p class="legend">${count(runs, "run")}, ${span}</p>`;
}

function table(days: readonly TrendDay[]): Html {
  const rows = days.toReversed().map(({ date, runs, passed, flaky, failed }) => {
    const cells = [runs, passed, flaky, failed].map((amount) => html`<td>${figure(amount)}</td>`);
    return html`<tr><th scope="row">${date}</th>${cells}</tr>`;
  });
  const head = ["Day", "Runs", "Passed", "Flaky", "Failed"].map((title) => html`<th scope="col">${title}</th>`);
  return html`<details class="more"><summary>Figures by day</summary><div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table></div></details>`;
}
