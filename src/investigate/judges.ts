import type { Judges, Reach } from "../history/index.ts";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { failedTestOf } from "../verdict/failed-test.ts";
import { signatureOf } from "../verdict/signature.ts";

/** What recording a run of the checked-out code needs to know of other folders. */
export function judgesFor(root: string, context: Context): Judges {
  return { sign: signatureOf, reachSince: (commit) => reachSince(commit, root, context) };
}

async function reachSince(base: string, folder: string, context: Context): Promise<Reach | undefined> {
  const [{ affectedTests }, { graphRelater }] = await Promise.all([import("../impact/index.ts"), import("./reach.ts")]);
  try {
    const affected = await affectedTests({ folder, base }, context);
    // After a rebase, or on another branch, the graph would describe some other change.
    if (affected.change?.base?.commit !== base) return undefined;
    const relate = graphRelater(affected, context);
    return (test) => relate(failedTestOf(test, folder)) !== undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
