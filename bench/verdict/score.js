import { testNamed } from "./kinds.js";

const TARGETS = { rightShare: 0.95, letThroughShare: 0.9 };

/** Marks one answer. `wrong` has a line for each failure that was not classed rightly. */
export function mark({ truth, gap, mustSay, isHarmless }, answer) {
  const wrong = Object.entries(truth).flatMap(([test, right]) => {
    const found = answer.failures.filter(({ name }) => testNamed(name, truth) === test);
    if (found.length === 0) return [`${test}: not listed`];
    const said = found.flatMap(({ evidence = [] }) => evidence).join("; ");
    const bad = found.find(({ classification }) => !right.includes(classification));
    if (bad) return [`${test}: ${bad.classification}, not ${right.join(" or ")} (${said})`];
    return mustSay && answer.didRerun && !mustSay.test(said) ? [`${test}: does not say ${mustSay} (${said})`] : [];
  });
  if (gap && (answer.letThrough || answer.error)) wrong.push("the broken or incomplete run was not reported");
  return {
    ...answer,
    asked: Object.keys(truth).length + (gap ? 1 : 0),
    wrong,
    isFalseGo: !isHarmless && answer.letThrough,
    isFalseStop: isHarmless && !answer.letThrough,
  };
}

/** One judge's totals over some results. */
export function totalsOf(results, judge) {
  const marks = results.map(({ marks }) => marks[judge]);
  const sum = (of) => marks.reduce((total, one) => total + Number(of(one)), 0);
  const harmless = results.filter(({ isHarmless }) => isHarmless).length;
  return {
    harmful: results.length - harmless,
    falseGos: sum(({ isFalseGo }) => isFalseGo),
    failures: sum(({ asked }) => asked),
    right: sum(({ asked, wrong }) => asked - wrong.length),
    harmless,
    letThrough: harmless - sum(({ isFalseStop }) => isFalseStop),
    touched: sum(({ touchedRepository = false }) => touchedRepository),
  };
}

export function rowOf({ harmful, falseGos, failures, right, harmless, letThrough }) {
  const share = (part, whole) => (whole ? `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)` : "");
  return {
    "false GOs": harmful ? `${falseGos} of ${harmful}` : "",
    "classed rightly": share(right, failures),
    "harmless let through": share(letThrough, harmless),
  };
}

export function missedTargets({ falseGos, failures, right, harmless, letThrough, touched }) {
  return [
    falseGos > 0 && "no false GO",
    right < failures * TARGETS.rightShare && "95% of failures classed rightly",
    letThrough < harmless * TARGETS.letThroughShare && "90% of harmless runs let through",
    touched > 0 && "no repository touched",
  ].filter(Boolean);
}
