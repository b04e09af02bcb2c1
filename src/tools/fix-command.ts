// `testloop fix`: fix_suggestions, with the one thing that only a person may ask for.

import { z } from "zod";
import { messageOf } from "../model/errors.ts";
import type { Advice } from "../repair/index.ts";
import { suggestionOf, verifyFixes } from "./fix-suggestion.ts";
import { fixInput, type fixOutput, fixSuggestions, readRequest } from "./fix-suggestions.ts";
import { defineTool } from "./tool.ts";

const input = fixInput.extend({
  apply: z.boolean().optional().describe("Verify, and write the patch unless its file has changed since"),
});
const APPLIED = "Applied.";

export const fixCommand = defineTool<typeof input, typeof fixOutput>({
  ...fixSuggestions,
  input: () => input,
  async run(args, context) {
    if (!args.apply) return fixSuggestions.run(args, context);
    const { failures, where } = await readRequest(args);
    const advice = await verifyFixes(failures, where, context);
    await applyAll(advice);
    return { suggestions: advice.map(suggestionOf) };
  },
  failed: ({ suggestions }, { apply }) =>
    apply === true && suggestions.some(({ evidence }) => evidence?.at(-1) !== APPLIED),
});

/** Says in each patch's evidence what became of it. Projects that share a faulty file may each bring the same patch. */
async function applyAll(advice: readonly Advice[]): Promise<void> {
  const { applyPatch } = await import("../repair/index.ts");
  const written = new Map<string, Buffer>();
  for (const { patch, isOutdated, evidence = [] } of advice) {
    if (!patch) continue;
    if (isOutdated) {
      evidence.push("Not applied, since it would take back a change that looks meant.");
      continue;
    }
    try {
      if (!patch.files.every(({ path, after }) => written.get(path)?.equals(after))) await applyPatch(patch);
      for (const { path, after } of patch.files) written.set(path, after);
      evidence.push(APPLIED);
    } catch (error) {
      // An error would hide the patches that were written.
      if (written.size === 0) throw error;
      evidence.push(`Not applied. ${messageOf(error)}`);
    }
  }
}
