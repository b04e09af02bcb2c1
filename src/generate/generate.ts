import type { Obstacle } from "../model/case.ts";
import { type Context, timeLeftMs, within } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { count } from "../model/text.ts";
import { Lanes } from "../search/lanes.ts";
import { Probe, type World } from "../search/probe.ts";
import { type Findings, search } from "../search/search.ts";
import type { Goals } from "../search/select.ts";
import { writeUserFile } from "../system/user-file.ts";
import { goalsOf } from "./aim.ts";
import { type Baseline, measureBaseline } from "./baseline.ts";
import { type Briefing, briefingOf } from "./briefing.ts";
import type { Passed } from "./gate.ts";
import { type Handover, handoverOf } from "./handover.ts";
import { insertedLines } from "./insertion.ts";
import { planTests } from "./naming.ts";
import { consult, providerCommand } from "./provider.ts";
import {
  type Coverage,
  coverageOf,
  type Miss,
  missesOf,
  type Outcome,
  type SuspectedBug,
  suspectedBugsOf,
} from "./report.ts";
import { type Request, type Session, withSession } from "./session.ts";
import { type Verdict, verify } from "./verify.ts";
import { type Containment, containmentOf, type Workbench } from "./workbench.ts";

/** The shares of the time limit after which the existing tests, and the search, are cut off. The rest is for verifying. */
export const BASELINE_SHARE = 0.3;
const SEARCH_SHARE = 0.55;
const SEARCH_SHARE_BEFORE_SLOW_RUNS = 0.35;
/** A model needs most of the time, and its code must still be checked. */
const SEARCH_SHARE_BEFORE_PROVIDER = 0.25;

export interface Generation {
  briefing: Briefing;
  testFile: string;
  cases: number;
  provider: "static" | "llm" | "caller";
  /** What was added to the test file. */
  added: string;
  before: Coverage;
  after: Coverage;
  /** The points that the old and the new tests reach. */
  reached: ReadonlySet<number>;
  missed: Miss[];
  /** Present where a target was missed. */
  handover?: Handover;
  suspectedBugs: SuspectedBug[];
  containment: Containment;
  notes: string[];
}

/** What a caller that works on many files does differently. */
export interface Habits {
  baseline(session: Session, context: Context): Promise<Baseline>;
  write(session: Session, text: string, context: Context): Promise<void>;
}

const ALONE: Habits = {
  baseline: measureBaseline,
  write: ({ file }, text) => writeUserFile(file.path, text, file.bytes),
};

/** Writes tests for one source file. Nothing reaches the user's tree but a test file that has passed. */
export function generateTests(request: Request, context: Context, habits = ALONE): Promise<Generation> {
  return withSession(request, context, (session) => generateIn(session, context, habits));
}

export async function generateIn(session: Session, context: Context, habits = ALONE): Promise<Generation> {
  const { request, bench, aim, file } = session;
  const { subject } = bench;
  const provider = providerCommand(request.provider);
  const usual = subject.isSlowToRun ? SEARCH_SHARE_BEFORE_SLOW_RUNS : SEARCH_SHARE;
  const share = provider ? SEARCH_SHARE_BEFORE_PROVIDER : usual;
  const { findings, baseline } = await findCases(session, share, habits, context);
  const planned = planTests(findings.chosen, subject, file.existing ?? "", request.task);
  const verdict = await verify(bench, planned, file, baseline.run, context);
  const notes = [...baseline.notes, ...searchNotes(findings, verdict)];
  const draft =
    verdict.text === undefined ? undefined : { ...verdict, text: verdict.text, cases: verdict.tests.length };
  const outcomeOf = (tests: Passed | undefined): Outcome => ({
    findings,
    written: tests === draft ? verdict.tests : [],
    dropped: verdict.dropped,
    before: baseline.reached,
    after: new Set([...baseline.reached, ...(tests?.reached ?? [])]),
  });

  const provided =
    provider &&
    (await consult(provider, session, draft, outcomeOf(draft), context).catch((error: unknown) => {
      if (request.provider === "llm" || !(error instanceof UserError)) throw error;
      notes.push(`${error.message} The built-in engine's tests were used.`);
    }));
  const written = provided || draft;
  if (written) await habits.write(session, written.text, context);
  const inAim = ({ line }: SuspectedBug): boolean =>
    !request.task ||
    subject.api.targets.some((one, at) => aim.targets.includes(at) && one.startLine <= line && line <= one.endLine);
  const missed = missesOf(subject, aim.targets, outcomeOf(written));
  return {
    ...generationOf(session, { ...baseline, notes }, written),
    provider: provided ? "llm" : "static",
    missed,
    handover: missed.length > 0 ? await handoverOf(session) : undefined,
    suspectedBugs: suspectedBugsOf(subject, findings).filter(inAim),
  };
}

/** What can be said of a test file, whoever wrote it. */
export function generationOf({ bench, aim, file }: Session, baseline: Baseline, written?: Passed): Generation {
  const { api } = bench.subject;
  const reached = new Set([...baseline.reached, ...(written?.reached ?? [])]);
  const unmeasured =
    written?.reached.size === 0 ? ["The new tests pass, but their coverage could not be measured."] : [];
  return {
    briefing: briefingOf(api, bench.project, bench.source, aim.targets),
    testFile: file.path,
    cases: written?.cases ?? 0,
    provider: "caller",
    added: written ? (insertedLines(file.existing ?? "", written.text)?.join("\n") ?? "") : "",
    before: coverageOf(api, baseline.reached),
    after: coverageOf(api, reached),
    reached,
    missed: [],
    suspectedBugs: [],
    containment: containmentOf(bench.stage),
    notes: [...baseline.notes, ...unmeasured],
  };
}

function searchNotes({ hurried }: Findings, { dropped, text }: Verdict): string[] {
  const [reason] = dropped.values();
  return [
    ...(hurried ? ["The search was cut short by the time limit; a larger time_limit_s may find more."] : []),
    ...(reason && text ? [`Left out: ${count(dropped.size, "case")}, the first because ${reason}`] : []),
  ];
}

/** Searches for cases, while the file's existing tests run to show what is covered already. */
async function findCases(
  session: Session,
  share: number,
  habits: Habits,
  context: Context,
): Promise<{ findings: Findings; baseline: Baseline }> {
  const { bench, aim } = session;
  const { subject, source, project } = bench;
  const budget = timeLeftMs(context);
  const searching = within(context, budget * share);
  const command = bench.confine(await subject.probe());
  const probeIn = (world: World): Probe => new Probe(command, searching, world, subject.api.hasCostlyCases);
  const [probe, twin, ...others] = [probeIn(0), probeIn(0), probeIn(1), probeIn(2)];
  let baseline: Promise<Baseline> = Promise.resolve({ reached: new Set(), notes: [] });
  try {
    twin.warm();
    const greeting = await probe.start();
    if ("failed" in greeting && timeLeftMs(searching) === 0) throw lateStart(bench);
    if ("failed" in greeting) throw loadFailure(source, greeting.failed, bench);
    for (const other of others) other.warm();
    baseline = habits.baseline(session, within(context, budget * Math.min(share, BASELINE_SHARE)));
    const goals: Promise<Goals> = baseline.then(({ reached }) =>
      goalsOf(subject.api, aim, new Set([...reached, ...greeting.hits])),
    );
    goals.catch(() => {});
    const localTexts = [bench.stage.scratch, project.workspaceRoot];
    const findings = await search(
      { api: subject.api, entries: greeting.entries, probe: new Lanes(probe, twin), others, goals, localTexts },
      searching,
    );
    return { findings, baseline: await baseline };
  } finally {
    await Promise.allSettled([baseline, ...[probe, twin, ...others].map((one) => one.stop())]);
  }
}

function lateStart({ source, subject }: Workbench): UserError {
  return subject.keepsBuild
    ? new UserError(
        `No test was written, because building ${source} used up the time limit.`,
        "The build is kept, so a second call gets further. Call again, or raise time_limit_s.",
      )
    : new UserError(
        `No test was written, because time ran out before ${source} had loaded.`,
        "Raise time_limit_s, or see that importing it does not hang.",
      );
}

function loadFailure(source: string, { kind, detail }: Obstacle, bench: Workbench): UserError {
  const what = bench.stage.original(kind === "crash" ? `fails with ${detail}` : detail).replace(/\.$/, "");
  return new UserError(
    `No test was written, because loading ${source} ${what}.`,
    kind === "effect"
      ? 'Every test of it would do the same. Move that into a function, or consent with "allow_side_effects": true in testloop.config.json.'
      : "Make the file safe to import, and call again.",
  );
}
