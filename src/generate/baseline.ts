import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { hasFailed, type Run } from "../model/run.ts";
import type { Session } from "./session.ts";
import type { Workbench } from "./workbench.ts";

export interface Baseline {
  run?: Run;
  reached: Set<number>;
  notes: string[];
}

const note = (what: string): string => `The existing tests ${what}, so the coverage before may be too low.`;

/** What is reached already by the file that we add to, and by those that are named after the source or import it. */
export async function measureBaseline({ bench, language, file }: Session, context: Context): Promise<Baseline> {
  const related = await (await language.projects()).testsOf(bench.project, bench.source);
  const holdsTests = file.path === bench.source ? related.includes(file.path) : file.existing?.trim();
  const own = holdsTests ? [file.path] : [];
  const others = related.filter((path) => path !== file.path);
  const measure = async (paths: string[]): Promise<Baseline> =>
    paths.length === 0 ? { reached: new Set(), notes: [] } : traceTests(bench, paths, context);
  try {
    return await measure([...own, ...others]);
  } catch (error) {
    if (!(error instanceof UserError) || others.length === 0) throw error;
    return { ...(await measure(own)), notes: [note("belong to another runner")] };
  }
}

/** No paths means the whole suite. */
export async function traceTests(bench: Workbench, paths: readonly string[], context: Context): Promise<Baseline> {
  const { run, reached } = await bench.trace(paths, context);
  return { run, reached, notes: doubtsAbout(run) };
}

export function doubtsAbout(run: Run & { timedOut: boolean }): string[] {
  return hasFailed(run) ? [note(run.timedOut ? "did not finish in time" : "did not all pass in the sandbox")] : [];
}
