import { basename, dirname, join } from "node:path";
import type { z } from "zod";
import type { Triaged } from "../investigate/triaged.ts";
import type { Context } from "../model/context.ts";
import { messageOf } from "../model/errors.ts";
import { real } from "../system/roots.ts";
import type { TriageResult, triageInput } from "./triage-run.ts";
import { gather, triageResult } from "./triage-run-result.ts";

/** Judges the run, and writes its page where one is asked for: to the file `html`, or else to a kept folder. */
export async function answer(
  args: z.output<typeof triageInput> & { full: boolean; html?: string },
  context: Context,
): Promise<{ triaged: Triaged; result: TriageResult }> {
  const { format = "text", full, html } = args;
  const page = html || format === "html" ? await import("./triage-page.ts") : undefined;
  // A refusal should come before the tests have run.
  if (html) await page?.replaceable(html);
  const outputs = html ? [join(await real(dirname(html)), basename(html))] : [];
  const triaged = await gather(args, context, { coverage: page !== undefined, outputs });
  const resultOf = (): TriageResult => triageResult(triaged, format === "html" ? "text" : format, full);
  const result = resultOf();
  try {
    return { triaged, result: { ...result, html_report: await page?.writePage(triaged, result, context, html) } };
  } catch (error) {
    context.signal.throwIfAborted();
    triaged.notes.push(`The HTML report was not written. ${messageOf(error)}`);
    return { triaged, result: resultOf() };
  }
}
