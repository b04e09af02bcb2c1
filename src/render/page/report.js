// Runs in the HTML report. It draws the failures from the page's data, always as text and never as markup.

/** How many causes, and how many failures of a cause, are drawn at first and with each "Show more". */
const CAUSES = { first: 25, more: 100 };
const FAILURES = { first: 5, more: 200 };
const OUTCOMES = { p: "passed", f: "failed", r: "passed on a retry" };

const byId = (id) => document.getElementById(id);
const figure = (amount) => amount.toLocaleString("en-US");
const count = (amount, noun) => `${figure(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** `element("p.quiet", "text", child)`. Children that are empty or false are left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length > 0) node.classList.add(...classes);
  node.append(...children.filter(Boolean));
  return node;
}

function icon(name) {
  const svg = document.querySelector(".icon").cloneNode(true);
  svg.firstChild.setAttribute("href", `#i-${name}`);
  return svg;
}

function button(label, onClick) {
  const node = element("button.action-button", label);
  node.type = "button";
  node.addEventListener("click", onClick);
  return node;
}

/** Draws the first items into `parent`, and a button for the next ones, which hands the focus to the first of them. */
function drawInSteps(parent, items, { first, more }, noun, draw) {
  const drawFrom = (start, amount) => {
    const nodes = items.slice(start, start + amount).map((item, at) => draw(item, start + at));
    parent.append(...nodes);
    const left = items.length - start - amount;
    if (left <= 0) return nodes;
    const label = left > more ? `Show ${more} more of ${count(left, noun)}` : `Show ${count(left, `more ${noun}`)}`;
    const next = button(label, () => {
      next.remove();
      drawFrom(start + amount, more)[0]
        .querySelector("summary")
        .focus();
    });
    parent.append(next);
    return nodes;
  };
  drawFrom(0, first);
}

function recordOf({ outcomes }) {
  const times = (letter) => outcomes.split(letter).length - 1;
  const parts = Object.keys(OUTCOMES).flatMap((letter) =>
    times(letter) ? `${times(letter)} ${OUTCOMES[letter]}` : [],
  );
  return `${count(outcomes.length, "earlier run")}: ${parts.join(", ")}`;
}

/** A mark for each recent run, and a last one for this run. Height and fill tell outcomes apart, as colour does. */
function strip(failure, runs) {
  if (!failure.outcomes) return element("span.no-runs", "No earlier runs");
  const mark = (selector, title) => Object.assign(element(selector), { title });
  const marks = [...failure.outcomes].map((letter, at) =>
    mark(`i.${letter}`, `${runs[failure.runs[at]]}: ${OUTCOMES[letter]}`),
  );
  const node = element("span.strip", ...marks, mark("i.f.now", "This run: failed"));
  node.setAttribute("role", "img");
  node.setAttribute("aria-label", recordOf(failure));
  return node;
}

function difference(rows) {
  const lines = rows.map(([sign, ...pieces]) =>
    element(
      `div.line.${{ "-": "expected", "+": "received", " ": "same" }[sign]}`,
      element("span", sign.replace("-", "−")),
      element("code", ...pieces.map((piece, at) => piece && (at % 2 ? element("mark", piece) : piece))),
    ),
  );
  const legend = element("p.legend", element("span.expected", "− Expected"), element("span.received", "+ Received"));
  return element("div.lines.difference", legend, ...lines);
}

function pastRuns(failure, runs) {
  const items = [...failure.outcomes].map((letter, at) =>
    element("li", `${runs[failure.runs[at]]}: ${OUTCOMES[letter]}`),
  );
  return element("details.more", element("summary", recordOf(failure)), element("ul.runs", ...items.reverse()));
}

function detailsOf(failure, runs) {
  const { evidence, culprit, message } = failure;
  const hasDifference = failure.difference.length > 0;
  const said = element("details.more", element("summary", "Message"), element("pre", message));
  said.open = !hasDifference;
  return element(
    "div.details",
    evidence.length > 0 && element("ul.evidence", ...evidence.map((sentence) => element("li", sentence))),
    culprit && element("p.culprit", "Culprit commit ", element("code", culprit)),
    hasDifference && difference(failure.difference),
    message && said,
    failure.outcomes && pastRuns(failure, runs),
  );
}

function failureRow(failure, runs, isOpen) {
  const { name, suite, place } = failure;
  const where = element("span.where", suite && element("bdi", suite), place && element("code", place));
  const summary = element("summary", element("span.test", element("b", name), where), strip(failure, runs));
  const row = element("details.failure", summary);
  const fill = () => row.children.length === 1 && row.append(detailsOf(failure, runs));
  row.addEventListener("toggle", fill);
  row.open = isOpen;
  if (isOpen) fill();
  return row;
}

function causeCard({ kind, title, total, failures }, { kinds, runs }, isFirst) {
  const size =
    failures.length < total ? `${figure(failures.length)} of ${count(total, "failure")}` : count(total, "failure");
  const badge = element("span.badge", icon(kind), kinds[kind].label);
  const head = element("div.cause-head", badge, element("h3", title), element("span.quiet", size));
  const card = element(`article.card.cause.${kind}`, head);
  drawInSteps(card, failures, FAILURES, "failure", (failure, at) => failureRow(failure, runs, isFirst && at === 0));
  return card;
}

/** The causes with only those failures that are of a chosen kind and hold every word. */
function matching(causes, kinds, words) {
  const holdsWords = (failure, title) => {
    const { name, suite, place, message, evidence, culprit, difference } = failure;
    failure.text ??= [
      title,
      suite,
      name,
      place,
      message,
      culprit,
      ...evidence,
      ...difference.map((row) => row.join("")),
    ]
      .join("\n")
      .toLowerCase();
    return words.every((word) => failure.text.includes(word));
  };
  return causes
    .filter(({ kind }) => kinds.length === 0 || kinds.includes(kind))
    .map((cause) => ({
      ...cause,
      failures: cause.failures.filter((one) => !words.length || holdsWords(one, cause.title)),
    }))
    .filter(({ failures }) => failures.length > 0);
}

function setUpFailures(data) {
  const search = byId("search");
  const filters = [...document.querySelectorAll("[data-kind]")];
  const isOn = (filter) => filter.getAttribute("aria-pressed") === "true";
  const sizeOf = (causes) => causes.reduce((sum, { failures }) => sum + failures.length, 0);
  const clear = () => {
    search.value = "";
    for (const filter of filters) filter.setAttribute("aria-pressed", false);
    draw();
    search.focus();
  };
  const draw = () => {
    const kinds = filters.filter(isOn).map((filter) => filter.dataset.kind);
    const causes = matching(data.causes, kinds, search.value.toLowerCase().split(/\s+/).filter(Boolean));
    const [found, all] = [sizeOf(causes), sizeOf(data.causes)];
    const part = found < all ? `${figure(found)} of ` : "";
    byId("status").textContent = `${part}${count(all, "failure")}, ${count(causes.length, "cause")}`;
    const list = byId("causes");
    list.replaceChildren();
    if (found === 0)
      list.append(element("p.card.empty", "No failure matches.", button("Clear search and filters", clear)));
    drawInSteps(list, causes, CAUSES, "cause", (cause, at) => causeCard(cause, data, at === 0));
  };
  search.addEventListener("input", draw);
  for (const filter of filters) {
    filter.addEventListener("click", () => {
      filter.setAttribute("aria-pressed", !isOn(filter));
      draw();
    });
  }
  document.addEventListener("keydown", (event) => onKey(event, search, clear));
  document.querySelector(".toolbar").hidden = false;
  draw();
}

function onKey(event, search, clear) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === search) {
    if (event.key === "Escape") clear();
  } else if (event.key === "/") {
    event.preventDefault();
    search.select();
    search.focus();
  } else if (event.key === "j" || event.key === "k") {
    const rows = [...document.querySelectorAll(".failure")];
    const at = rows.indexOf(event.target.closest(".failure"));
    rows[at < 0 ? 0 : at + (event.key === "j" ? 1 : -1)]?.firstChild.focus();
  }
}

/** The page follows the system until the button is pressed. */
function setUpTheme() {
  const toggle = byId("theme");
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const reflect = () => toggle.setAttribute("aria-pressed", isDark());
  toggle.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    reflect();
  });
  system.addEventListener("change", reflect);
  reflect();
  toggle.hidden = false;
}

setUpTheme();
if (byId("data")) setUpFailures(JSON.parse(byId("data").textContent));
