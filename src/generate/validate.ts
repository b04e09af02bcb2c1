import { type Context, timeLeftMs, within } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { type PathRun, runPath } from "../run/run-path.ts";
import { writeUserFile } from "../system/user-file.ts";
import { isMet } from "./aim.ts";
import { measureBaseline } from "./baseline.ts";
import { Gate, type Refused } from "./gate.ts";
import { BASELINE_SHARE, type Generation, generateIn, generationOf } from "./generate.ts";
import { wholeFile } from "./insertion.ts";
import { type Challenge, challenge } from "./mutants.ts";
import { type Request, type Session, withSession } from "./session.ts";

/** The rest of the time limit is for the run in the user's own tree. */
const WRITING_SHARE = 0.8;

export interface Validation {
  generation: Generation;
  /** Why the caller's test was not written. */
  refusal?: string;
  mutants?: Challenge;
  hitLines: number[];
  missedLines: number[];
  missedBranches: string[];
  /** Whether our instrumentation can see all that the task asks for. */
  measurable: boolean;
  /** In the user's tree; for a refused test, in the copy. */
  run?: PathRun;
  runError?: string;
}

export interface Wishes {
  /** The caller's own test, in place of ours. */
  testSource?: string;
  coverage?: boolean;
}

type Writing = Pick<Validation, "generation" | "refusal" | "mutants" | "run">;

/** Writes a test for a task, sees whether it closes the gap, and runs it where it now lives. */
export async function validateTask(request: Request, wishes: Wishes, context: Context): Promise<Validation> {
  const { testSource, coverage } = wishes;
  const writing = within(context, timeLeftMs(context) * WRITING_SHARE);
  const validation = await withSession(request, writing, async (session) => {
    const written: Writing =
      testSource === undefined
        ? { generation: await generateIn(session, writing) }
        : await admit(session, testSource, writing);
    return { ...written, ...progressOf(session, written.generation.reached) };
  });
  const { generation, refusal, missedLines, missedBranches, measurable } = validation;
  const isClosed = measurable && missedLines.length + missedBranches.length === 0;
  if (refusal || (generation.cases === 0 && !isClosed)) return validation;
  // A source file stands for its tests, which close the gap where none had to be written.
  const path = generation.cases > 0 ? generation.testFile : request.source;
  try {
    return { ...validation, run: await runPath({ path, framework: generation.briefing.framework, coverage }, context) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...validation, runError: error.message };
  }
}

function progressOf({ aim: { demands } }: Session, reached: ReadonlySet<number>): Omit<Validation, keyof Writing> {
  const open = demands.filter((demand) => demand.points.length > 0 && !isMet(demand, reached));
  const lines = (some: typeof demands): number[] => [...new Set(some.map(({ line }) => line))].sort((a, b) => a - b);
  const seen = demands.filter(({ points }) => points.length > 0);
  return {
    hitLines: lines(seen).filter((line) => !open.some((demand) => demand.line === line)),
    missedLines: lines(open),
    missedBranches: [...new Set(open.flatMap(({ branch }) => branch ?? []))],
    measurable: demands.length > 0 && seen.length === demands.length,
  };
}

async function admit(session: Session, testSource: string, context: Context): Promise<Writing> {
  const { file, language, aim } = session;
  const baseline = await measureBaseline(session, within(context, timeLeftMs(context) * BASELINE_SHARE));
  const text = await wholeFile(file.path, file.existing ?? "", testSource, await language.source());
  const gate = await Gate.open(session, context);
  const tried = await gate.pass(text, context);
  if ("fault" in tried)
    return { generation: generationOf(session, baseline), refusal: tried.fault, run: asInUsersTree(tried, session) };
  await writeUserFile(file.path, tried.text, file.bytes);
  const lines = new Set(aim.demands.filter((demand) => isMet(demand, tried.reached)).map(({ line }) => line));
  const mutants = await challenge(session, lines, gate.notices, context);
  return { generation: generationOf(session, baseline, tried), mutants };
}

/** The copy is about to be removed, so its paths would lead nowhere. */
function asInUsersTree({ run }: Refused, { bench }: Session): PathRun | undefined {
  const restored = (_: string, value: unknown): unknown =>
    typeof value === "string" ? bench.stage.original(value) : value;
  return run && JSON.parse(JSON.stringify({ ...run, logFile: undefined }), restored);
}
