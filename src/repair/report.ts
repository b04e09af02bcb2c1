// An inquiry as suggestions. The rule for confidence is in docs/repair.md.
import { basename } from "node:path";
import { quote } from "../gaps/sources.ts";
import { fullName } from "../model/run.ts";
import { clip, count } from "../model/text.ts";
import type { Suggestion } from "./explain/index.ts";
import type { Inquiry } from "./inquiry.ts";
import { outdatedBy } from "./locate/change.ts";
import type { Suspect } from "./locate/index.ts";
import type { Patch } from "./patch.ts";
import type { Outcome } from "./search/index.ts";
import { applied, type Option } from "./search/options.ts";

export interface Advice extends Suggestion {
  /** Present only where the real runner has accepted it. */
  patch?: Patch;
  /** The change looks meant, and the test out of date. */
  isOutdated?: boolean;
  evidence?: string[];
  suspects?: { file: string; line: number; reason: string }[];
}

const MOST_SUSPECTS = 5;
const MOST_RIVALS = 2;
const CONFIDENCE = { alone: 0.95, likeliest: 0.8, doubtful: 0.6, located: 0.4 } as const;
/** An edit whose rank is within this of the patch's is a real rival. */
const CLOSE_RANK = 2;
/** Among the thousands of edits that rank better than this, one may well pass by chance. */
const LONG_SHOT = 8;
/** An explanation that is no surer than this gives way to the top suspect. */
const VAGUE = 0.5;
const NOTE_CHARACTERS = 400;
const ENOUGH_PASSING = 2;
/** What a line gains when an edit there passes all of its failing tests, though it breaks others. */
const HELPFUL = 0.25;

export function adviceFrom(inquiry: Inquiry): Advice[] {
  const { outcome, explanations, suspects } = inquiry;
  const [first = unexplained(inquiry), ...others] = explanations;
  if (outcome?.isFlaky) return [flaky(first, explanations)];
  const ranked = reranked(suspects, outcome);
  const outdated = outdatedNote(inquiry);
  const evidence = [
    ...(outdated ? [outdated] : []),
    ...(outcome?.flaky.map(
      (test) => `${fullName(test)} also passed with no change: it is flaky, and was not counted.`,
    ) ?? []),
    ...[inquiry.judge.baseline?.doubts ?? [], inquiry.notes, outcome?.notes ?? []]
      .flat()
      .map((note) => clip(note, NOTE_CHARACTERS)),
  ];
  const common = { evidence, isOutdated: outdated !== undefined, suspects: ranked.slice(0, MOST_SUSPECTS).map(shown) };
  if (outcome?.patch) return [mended(inquiry, outcome, { ...first, ...common })];
  const [top] = ranked;
  const isVague = top && inquiry.spectrum && first.confidence <= VAGUE;
  const look = top && `Look first at ${quote(top.file.lines[top.line - 1] ?? "")}: ${top.reasons.join("; ")}.`;
  const placed =
    isVague && look ? { file: top.file.path, line: top.line, fix: look, confidence: CONFIDENCE.located } : {};
  return [
    {
      ...first,
      ...placed,
      ...common,
      ...(outdated && { fix: outdated }),
      evidence: [...shortfall(inquiry), ...evidence.filter((one) => one !== outdated)],
    },
    ...others,
  ];
}

function unexplained({ subject }: Inquiry): Suggestion {
  const issue = "The tests did not finish in time.";
  return {
    file: subject.project.root,
    line: 0,
    category: "timeout",
    issue,
    fix: "Raise time_limit_s.",
    confidence: 0.1,
    tests: [],
  };
}

function flaky(first: Suggestion, all: readonly Suggestion[]): Advice {
  const fix =
    "It is flaky: it also passed on the same code, so no patch can be verified. Look for time, randomness, order or shared state.";
  return { ...first, fix, tests: all.flatMap(({ tests }) => tests) };
}

function mended(inquiry: Inquiry, outcome: Outcome, base: Advice): Advice {
  const { subject, originals, explanations, spectrum, diff } = inquiry;
  const { options, ran } = outcome.patch as NonNullable<Outcome["patch"]>;
  const main = options[0] as Option;
  const { refused } = outcome;
  const rivals = outcome.menders
    .filter(
      ({ option, mends }) =>
        !options.includes(option) && mends.length + outcome.flaky.length === spectrum?.failing.length,
    )
    .map(({ option }) => option)
    .sort((a, b) => a.rank - b.rank);
  const smell = options.find((option) => option.smell)?.smell;
  const guards = spectrum?.reachedFrom(main.path, main.from).passing.length ?? 0;
  const isChecked = guards + (spectrum?.failing.length ?? 0) > ENOUGH_PASSING;
  const close = rivals.filter(({ rank }) => rank < main.rank + CLOSE_RANK).length;
  const isAlone = isChecked && close === 0;
  const isDoubtful = smell || options.length > 1 || close > MOST_RIVALS || main.rank > LONG_SHOT || base.isOutdated;
  const testsChanged = inquiry.judge.goal.tests.some(({ testFile = "" }) => diff.files.includes(testFile));
  const mayBeMeant = main.undoes && !base.isOutdated && !testsChanged && base.category === "expectation_mismatch";
  const { issue, category } = explanations.find(({ file, line }) => file === main.path && line === main.line) ?? base;
  return {
    ...base,
    issue,
    category,
    file: main.path,
    line: main.line,
    fix: options.length === 1 ? main.says : options.map((option) => `${placeOf(option)}: ${option.says}`).join(" "),
    confidence: isDoubtful ? CONFIDENCE.doubtful : isAlone ? CONFIDENCE.alone : CONFIDENCE.likeliest,
    tests: explanations.flatMap(({ tests }) => tests),
    patch: originals.patchOf(applied(options), subject.top),
    evidence: [
      ...(base.evidence ?? []),
      ...ran,
      ...(refused && refused.option.rank < main.rank
        ? [
            `A likelier edit passed the quick trials, but not a real run (${clip(refused.why, NOTE_CHARACTERS / 2)}), at ${placeOf(refused.option)}: ${refused.option.says}`,
          ]
        : []),
      ...(smell ? [`The patch ${smell}, so read it with care.`] : []),
      ...(mayBeMeant
        ? ["It takes back a part of the current diff. If that was meant, update the test's expectation instead."]
        : []),
      ...rivals
        .slice(0, MOST_RIVALS)
        .map((one) => `A less likely edit passed the quick trials too, at ${placeOf(one)}: ${one.says}`),
      `Tried ${count(outcome.tried, "edit")}. The patch's paths start from ${subject.top}.`,
    ],
  };
}

/** Why there is no patch, and what came nearest to one. */
function shortfall({ outcome, spectrum, judge, isUnconfined }: Inquiry): string[] {
  if (isUnconfined) {
    return [
      "No edit was tried: this system has no sandbox, and edited code could change files outside the copy. " +
        '`testloop doctor` says how to get one. Or the user can consent, with "allow_side_effects": true in testloop.config.json.',
    ];
  }
  if (!outcome)
    return [
      judge.baseline?.timedOut
        ? "The tests did not finish, so no edit was tried. Raise time_limit_s, or name one test file in test_code."
        : "No edit was tried.",
    ];
  const { tried, isCutShort, menders } = outcome;
  const left = isCutShort
    ? " The time ran out: call again to go on, or raise time_limit_s."
    : " The fault needs another kind of change.";
  const [best] = menders.toSorted((a, b) => b.mends.length - a.mends.length || a.option.rank - b.option.rank);
  if (!best && tried === 0)
    return [isCutShort ? `No edit could be tried.${left}` : "No line was found at which to try an edit."];
  if (!best) return [`None of ${count(tried, "small edit")} made the tests pass.${left}`];
  const share = `${best.mends.length} of ${count(spectrum?.failing.length ?? 0, "failing test")}`;
  const way =
    best.mends.length === spectrum?.failing.length
      ? "There was no time to verify it: raise time_limit_s."
      : "To have it verified, pass those failures alone.";
  return [
    `In quick trials, an edit at ${placeOf(best.option)} passed ${share}: ${best.option.says} ${way}`,
    `No patch was verified among ${count(tried, "small edit")}.${isCutShort ? left : ""}`,
  ];
}

function outdatedNote({ failures, hunks, diff, judge }: Inquiry): string | undefined {
  if (judge.goal.tests.some(({ testFile = "" }) => diff.files.includes(testFile))) return undefined;
  for (const failure of failures) {
    const hunk = outdatedBy(hunks, failure);
    if (!hunk) continue;
    const [was, is] = [quote(failure.expected ?? "", 60), quote(failure.received ?? "", 60)];
    const place = placeOf({ path: hunk.file.path, line: hunk.line });
    return `The expectation looks out of date: the diff at ${place} turns ${was} into ${is}. If that was meant, update the test.`;
  }
  return undefined;
}

/** A line at which an edit helps is likelier than its place in the spectrum says. */
function reranked(suspects: readonly Suspect[], outcome: Outcome | undefined): Suspect[] {
  if (!outcome) return [...suspects];
  const menders = outcome.menders.toSorted((a, b) => b.mends.length - a.mends.length || a.option.rank - b.option.rank);
  const most = menders[0]?.mends.length;
  const proven = [
    ...(outcome.patch?.options.map((option) => ({ option, reason: "an edit here makes the tests pass" })) ?? []),
    ...menders
      .filter(({ mends }) => mends.length === most)
      .map(({ option }) => ({ option, reason: "an edit here passes in quick trials" })),
  ];
  const isAt = ({ file, line }: Suspect, option: Option): boolean => option.file === file && option.from === line;
  const ranked = new Map<string, Suspect>();
  const add = (suspect: Suspect, line = suspect.line): void => {
    const key = `${suspect.file.path}:${suspect.line}`;
    if (!ranked.has(key)) ranked.set(key, { ...suspect, line });
  };
  for (const { option, reason } of proven) {
    const suspect = suspects.find((one) => isAt(one, option)) ?? {
      file: option.file,
      line: option.line,
      score: 0,
      reasons: [],
    };
    add({ ...suspect, reasons: [reason, ...suspect.reasons] }, option.line);
  }
  const helpful = [...outcome.helpful];
  const raised = suspects.map((suspect) => {
    const share = helpful.reduce((best, [option, part]) => (isAt(suspect, option) ? Math.max(best, part) : best), 0);
    const reasons = share > 0 ? [...suspect.reasons, "an edit here passes some of the tests"] : suspect.reasons;
    return { ...suspect, reasons, score: suspect.score * (1 + HELPFUL * share) };
  });
  for (const suspect of raised.sort((a, b) => b.score - a.score)) add(suspect);
  return [...ranked.values()];
}

function shown({ file, line, reasons }: Suspect): NonNullable<Advice["suspects"]>[number] {
  return { file: file.path, line, reason: reasons.join("; ") };
}

function placeOf({ path, line }: { path: string; line: number }): string {
  return `${basename(path)}:${line}`;
}
