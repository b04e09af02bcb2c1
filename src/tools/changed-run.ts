import { affectedTests, batchesOf, someOf, untestedNotes } from "../impact/index.ts";
import type { Context } from "../model/context.ts";
import { NoTestsError, UserError } from "../model/errors.ts";
import { locateConfigured } from "../run/locate.ts";
import { narrow } from "../run/narrow.ts";
import { type PathRun, type Request, runPath } from "../run/run-path.ts";
import { statNamed } from "../system/files.ts";

const NO_PASS = "Nothing ran, which is no pass. Run the whole suite, or give another `base`.";

/** Runs the tests under a folder that git's change affects. Throws where there are none: that is never a pass. */
export async function runChanged(request: Request, base: string | undefined, context: Context): Promise<PathRun> {
  const folder = request.path;
  if (!(await statNamed(folder)).isDirectory()) {
    throw new UserError(`${folder} is a file, and the affected tests are chosen from a folder.`, "Name its project.");
  }
  const affected = await affectedTests({ folder, base }, context);
  const { reason, runAll, untested } = affected;
  const notes = [reason, ...untestedNotes(untested)];
  const chosen = runAll
    ? undefined
    : narrow(await locateConfigured(request, context), await batchesOf(folder, affected, context));
  if (chosen?.leftOut.length) {
    notes.push(`Affected but not run: ${someOf(folder, chosen.leftOut)}. Name their folder, or their framework.`);
  }
  if (chosen?.targets.length === 0) throw new NoTestsError(notes.join(" "), NO_PASS);
  const run = await runPath({ ...request, targets: chosen?.targets }, context);
  return { ...run, notes: [...notes, ...run.notes] };
}
