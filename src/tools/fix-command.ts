// `testloop fix`: fix_suggestions, with the one thing that only a person may ask for.
import { z } from "zod";
import { suggestionOf, verifyFixes } from "./fix-suggestion.ts";
import { fixInput, type fixOutput, fixSuggestions, readRequest } from "./fix-suggestions.ts";
import { defineTool } from "./tool.ts";

const input = fixInput.extend({
  apply: z.boolean().optional().describe("Verify, and write the patch unless its file has changed since"),
});
const APPLIED = "Applied.";

export const fixCommand = defineTool<typeof input, typeof fixOutput>({
  ...(fixSuggestions as object as Parameters<typeof defineTool<typeof input, typeof fixOutput>>[0]),
  input: () => input,
  async run(args, context) {
    if (!args.apply) return (await fixSuggestions.run(args, context)) as z.output<typeof fixOutput>;
    const { failures, where } = await readRequest(args);
    const advice = await verifyFixes(failures, where, context);
    const { applyPatch } = await import("../repair/index.ts");
    for (const { patch, isOutdated, evidence } of advice) {
      if (patch && !isOutdated) await applyPatch(patch);
      if (patch)
        evidence?.push(isOutdated ? "Not applied, since it would take back a change that looks meant." : APPLIED);
    }
    return { suggestions: advice.map(suggestionOf) };
  },
  failed: ({ suggestions }, { apply }) =>
    apply === true && suggestions.some(({ evidence }) => evidence?.at(-1) !== APPLIED),
});
