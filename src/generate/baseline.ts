import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import type { TestFile } from "../model/generator.ts";
import type { Language } from "../model/language.ts";
import { hasFailed, type Run } from "../model/run.ts";
import type { Workbench } from "./workbench.ts";

export interface ExistingTests {
  /** The file that we are about to add to, where it exists. */
  own: readonly string[];
  /** The other test files that are named after the source or import it. */
  others: readonly string[];
}

export interface Baseline {
  run?: Run;
  reached: Set<number>;
  notes: string[];
}

export async function existingTests(
  { project, source }: Workbench,
  language: Language,
  file: TestFile,
): Promise<ExistingTests> {
  const related = await (await language.projects()).testsOf(project, source);
  return { own: file.existing?.trim() ? [file.path] : [], others: related.filter((path) => path !== file.path) };
}

/** What the source file's tests reach already. */
export async function measureBaseline(
  bench: Workbench,
  { own, others }: ExistingTests,
  context: Context,
): Promise<Baseline> {
  if (own.length + others.length === 0) return { reached: new Set(), notes: [] };
  const note = (what: string): string => `The file's existing tests ${what}, so the coverage before may be too low.`;
  try {
    const { run, reached } = await bench.trace([...own, ...others], context);
    const how = run.timedOut ? "did not finish in time" : "did not all pass in the sandbox";
    return { run, reached, notes: hasFailed(run) ? [note(how)] : [] };
  } catch (error) {
    if (!(error instanceof UserError) || others.length === 0) throw error;
    return {
      ...(await measureBaseline(bench, { own, others: [] }, context)),
      notes: [note("belong to another runner")],
    };
  }
}
