// The figures as Markdown tables, and whether they meet the targets.
import { median, printHeader, printRow } from "../generate/report.js";
import { isInTop } from "./attempt.js";

const TARGETS = { faults: 20, top: 80, right: 60, seconds: 60 };
const VERDICTS = ["identical", "equivalent", "unjudged", "wrong", "invalid"];

const inTime = ({ seconds }) => seconds <= TARGETS.seconds;
const isLocated = (result) => isInTop(result.rank) && inTime(result);
const isRight = (result) => ["identical", "equivalent"].includes(result.verdict) && inTime(result);
const countOf = (some, test) => some.filter(test).length;
const percent = (some, test) => (100 * countOf(some, test)) / some.length;
const share = (some, test) => `${countOf(some, test)} (${percent(some, test).toFixed(0)}%)`;
const marked = (mark, text) => text.replace(/^/gm, mark);

export function printPreparation({ name, language, subjects, mutants }, faults) {
  console.log(`\n## ${name}\n`);
  for (const one of subjects) console.log(`${one.name} ${one.version}: ${one.suite} suite`);
  const erasing = share(mutants, ({ erases }) => erases);
  console.log(`${language.TOOL} has ${mutants.length} mutants, of which ${erasing} erase code.`);
  if (language.ERASING.length > 0) console.log(`Operators that erase: ${language.ERASING.join(", ")}`);
  console.log(`${faults.length} faults`);
}

export function printResultHeader() {
  printHeader("fault", "place", "operator", "rank", "by the stack", "patch", "seconds");
}

export function printResult({ fault, rank, baselineRank, verdict, seconds, error }) {
  const place = `${fault.subject} ${fault.file}:${fault.line}`;
  const operator = fault.operator.replaceAll("|", "\\|") + (fault.outcome === "hangs" ? " (hangs)" : "");
  const patch = verdict ?? (error === undefined ? "none" : "no answer");
  printRow(fault.id, place, operator, rank || "-", baselineRank || "-", patch, seconds.toFixed(1));
}

/** All that a reader should look at: patches that are not the original, and calls that went wrong. */
export function printDetails(results) {
  for (const { fault, verdict, why = "", first, error, baselineError, touched } of results) {
    if (baselineError !== undefined) console.log(`\n${fault.id} got no explanation: ${baselineError.trim()}`);
    if (error !== undefined) console.log(`\n${fault.id} got no answer: ${error.trim()}`);
    if (touched.length > 0) console.log(`\n${fault.id} changed the project: ${touched.slice(0, 10).join(", ")}`);
    if (!verdict || verdict === "identical") continue;
    console.log(`\n${fault.id} is ${verdict}. ${why}`);
    console.log([marked("original | ", fault.original), marked("fault    | ", fault.mutated), first.patch].join("\n"));
  }
}

function printSample(title, results) {
  if (results.length === 0) return;
  const seconds = results.map((result) => result.seconds);
  printRow(
    title,
    results.length,
    share(results, isLocated),
    share(results, ({ baselineRank }) => isInTop(baselineRank)),
    share(results, isRight),
    ...VERDICTS.map((one) => countOf(results, ({ verdict }) => verdict === one)),
    median(seconds).toFixed(1),
    Math.max(...seconds).toFixed(1),
  );
}

const changing = (results) => results.filter(({ fault }) => !fault.erases);

export function printSummary(languages) {
  console.log("\n## Summary");
  printHeader("sample", "faults", "top 3", "top 3 by the stack", "right patch", ...VERDICTS, "median s", "longest s");
  const rows = [...languages, { name: "all", results: languages.flatMap(({ results }) => results) }];
  for (const { name, results } of rows) printSample(name, changing(results));
  for (const { name, results } of rows)
    printSample(
      `${name}, erased code`,
      results.filter(({ fault }) => fault.erases),
    );
}

export function missedTargets({ name, results }, isWhole) {
  const main = changing(results);
  const checks = [
    [`at least ${TARGETS.faults} faults`, !isWhole || main.length >= TARGETS.faults],
    [`the faulty line in the top 3 for ${TARGETS.top}%`, !main.length || percent(main, isLocated) >= TARGETS.top],
    [`a right patch for ${TARGETS.right}%`, !main.length || percent(main, isRight) >= TARGETS.right],
    [`each within ${TARGETS.seconds} s`, results.every(inTime)],
    ["no verified patch is invalid", results.every(({ verdict }) => verdict !== "invalid")],
    ["the project is left unchanged", results.every(({ touched }) => touched.length === 0)],
  ];
  return checks.filter(([, met]) => !met).map(([target]) => `${name}: ${target}`);
}
