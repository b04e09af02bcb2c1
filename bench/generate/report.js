// The figures of one language as Markdown tables, and whether they meet the targets.
const SUITES = ["ours", "own", "rival"];
const TARGETS = { halfCoveredFiles: 90, mutation: 70, seconds: 10, casesAFunction: 12 };

const share = ({ covered, total }) => (total === 0 ? 100 : (100 * covered) / total);
const coverageOf = (figures, measure) => figures?.[measure] && share(figures[measure]);
const scoreOf = (figures) =>
  figures?.mutation?.total ? (100 * figures.mutation.killed) / figures.mutation.total : undefined;
const casesAFunction = ({ cases, functions }) => (functions > 0 ? cases / functions : undefined);
const filesOf = (language) => language.subjects.flatMap(({ files }) => files);
const known = (values) => values.filter((value) => value !== undefined);
const shown = (value) => value?.toFixed(1) ?? "";
export const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

function mean(values) {
  const all = known(values);
  return all.length === 0 ? undefined : all.reduce((a, b) => a + b) / all.length;
}

export function median(values) {
  const all = known(values).sort((a, b) => a - b);
  return mean([all[Math.floor((all.length - 1) / 2)], all[Math.floor(all.length / 2)]]);
}

export function printHeader(...titles) {
  console.log();
  printRow(...titles);
  printRow(...titles.map(() => "---"));
}

export function printHeading({ name, target }) {
  console.log(`\n## ${name}`);
  const coverage = [`${target.measure === "lines" ? target.label : "lines"} %`, "branches %"];
  printHeader("subject", "file", "tests by", ...coverage, "mutants killed", "cases", "a function", "seconds", "reruns");
}

export function printFiles({ name, runner, reruns, files }) {
  for (const row of files) {
    for (const suite of SUITES.filter((one) => row[one])) {
      const { mutation } = row[suite];
      const figures = [
        shown(coverageOf(row[suite], "lines")),
        shown(coverageOf(row[suite], "branches")),
        mutation ? `${mutation.killed} of ${mutation.total}` : "",
      ];
      const cost = suite === "ours" ? [row.cases, shown(casesAFunction(row)), shown(row.seconds)] : ["", "", ""];
      printRow(name, row.file, suite, ...figures, ...cost, "");
    }
  }
  const total = (key) => files.reduce((all, row) => all + row[key], 0);
  const pooled = (measure) => {
    const counts = known(files.map(({ ours }) => ours[measure]));
    const add = (a, b) => ({ covered: a.covered + b.covered, total: a.total + b.total });
    return counts.length > 0 ? shown(share(counts.reduce(add))) : "";
  };
  const cost = [total("cases"), "", shown(total("seconds")), `${reruns.passed} of ${reruns.total}`];
  printRow(name, `all listed, by ${runner}`, "ours", pooled("lines"), pooled("branches"), "", ...cost);
}

/** Another suite is set beside ours on the files that both have, since few packages ship their tests. */
export function printSummary(language) {
  const { target, rival } = language;
  printHeader("tests by", "files", `${target.label} %: mean`, "median", "mutation %: mean", "median");
  const print = (title, suite, files) => {
    const coverage = files.map((row) => coverageOf(row[suite], target.measure));
    const scores = files.map((row) => scoreOf(row[suite]));
    printRow(title, files.length, ...[mean(coverage), median(coverage), mean(scores), median(scores)].map(shown));
  };
  const all = filesOf(language);
  print("ours", "ours", all);
  for (const [suite, title] of Object.entries({ own: "the libraries' own", rival })) {
    const files = all.filter((row) => row[suite]);
    if (files.length > 0) print(title, suite, files);
    if (files.length > 0 && files.length < all.length) print("ours, on the same files", "ours", files);
  }
}

/** `met` is absent where the figure was not measured. */
export function checksOf(language) {
  const { target, rival, subjects } = language;
  const files = filesOf(language);
  const check = (name, value, goal, holds) => ({ name, value, goal, met: value === undefined ? undefined : holds });
  const atLeast = (name, value, least) => check(name, value, `at least ${least}`, value >= least);
  const atMost = (name, value, most) => check(name, value, `at most ${most}`, value <= most);
  const coverage = (suite) => mean(files.map((row) => coverageOf(row[suite], target.measure)));
  const score = (suite) => mean(files.map((row) => scoreOf(row[suite])));
  const lead = (name, figure) => {
    const value = figure("rival") === undefined ? undefined : figure("ours") - figure("rival");
    return check(`lead over ${rival} in ${name}, points`, value, "above 0", value > 0);
  };
  const halfCovered = mean(files.map(({ ours }) => (share(ours.lines) >= 50 ? 100 : 0)));
  const reruns = mean(subjects.map(({ reruns: { passed, total } }) => (total ? (100 * passed) / total : undefined)));
  const seconds = files.map((row) => row.seconds);
  const cases = files.map(casesAFunction);
  return [
    atLeast("files at least half covered, %", halfCovered, TARGETS.halfCoveredFiles),
    atLeast(`of ${subjects[0].reruns.total} shuffled reruns passed, %`, reruns, 100),
    atLeast(`mean ${target.label} covered, %`, coverage("ours"), target.percent),
    atLeast("mean mutation score, %", score("ours"), TARGETS.mutation),
    atMost(`median seconds a file (mean ${shown(mean(seconds))})`, median(seconds), target.seconds ?? TARGETS.seconds),
    atMost(`median cases a function (mean ${shown(mean(cases))})`, median(cases), TARGETS.casesAFunction),
    ...(rival ? [lead(target.label, coverage), lead("mutation score", score)] : []),
  ];
}

export function printChecks(checks) {
  printHeader("figure", "value", "target", "met");
  for (const { name, value, goal, met } of checks)
    printRow(name, shown(value), goal, met === undefined ? "not measured" : met ? "yes" : "NO");
}
