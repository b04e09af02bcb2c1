import type { Context } from "../../model/context.ts";
import { UserError } from "../../model/errors.ts";
import type { Proof } from "../../verdict/proof.ts";
import type { Trial } from "./trial.ts";

export async function verify(_trial: Trial, _context: Context): Promise<{ proofs: Proof[]; notes: string[] }> {
  throw new UserError("This build cannot run failures again.", "Leave out verify and bisect.");
}
