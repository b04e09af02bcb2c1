import { z } from "zod";
import { UserError } from "../model/errors.ts";
import { count } from "../model/text.ts";
import { recordedSchema, recordedText } from "./record-results.ts";
import { defineTool, type Tool } from "./tool.ts";

const repository = z.string().describe("The repository");

const pruneHistory = defineTool({
  name: "prune-history",
  title: "Delete old runs from the history",
  description: "Deletes runs that are both older than a time and not among the latest.",
  input: () =>
    z.object({
      repo_path: repository,
      before: z.string().optional().describe("Delete runs older than this date, or an age such as 90d"),
      keep: z.number().int().min(0).optional().describe("Keep this many of the latest runs, however old"),
    }),
  output: z.object({ pruned: z.number() }),
  effect: "runs-code",
  paths: ["repo_path"],
  cli: {
    command: "prune-history",
    summary: "Delete old runs from the history",
    positional: [],
    defaults: { repo_path: "." },
    examples: ["testloop prune-history --before 90d", "testloop prune-history --keep 500"],
  },
  async run({ repo_path, before, keep }, context) {
    if (before === undefined && keep === undefined)
      throw new UserError("Nothing says which runs to delete.", "Give --before or --keep.");
    const { historyMode, readHistory, writeHistory } = await import("../history/open.ts");
    const { pruneRuns } = await import("../history/prune.ts");
    const { timeOf } = await import("./history-views.ts");
    const time = before === undefined ? Number.POSITIVE_INFINITY : timeOf(before, "--before");
    if (historyMode() !== "on") throw new UserError(`Nothing was deleted, as TESTLOOP_HISTORY is ${historyMode()}.`);
    if (!(await readHistory(repo_path, context, async () => true))) return { pruned: 0 };
    return { pruned: (await writeHistory(repo_path, context, (history) => pruneRuns(history, time, keep))) ?? 0 };
  },
  text: ({ pruned }) => `Deleted ${count(pruned, "run")}.`,
});

const importHistory = defineTool({
  name: "import-history",
  title: "Import the flakiness server's history",
  description: "Copies the table test_runs of flakiness-knowledge-graph-mcp's SQLite file into the history.",
  input: () => z.object({ file: z.string().describe("The flakiness server's SQLite file"), repo_path: repository }),
  output: recordedSchema,
  effect: "adds-files",
  paths: ["file", "repo_path"],
  cli: {
    command: "import-history",
    summary: "Import the flakiness server's SQLite file",
    positional: ["file"],
    defaults: { repo_path: "." },
    examples: ["testloop import-history flakiness.db"],
  },
  async run({ file, repo_path }, context) {
    const { readFlakinessFile } = await import("../history/import.ts");
    const { recordRun, writeHistory } = await import("../history/index.ts");
    const { signatureOf } = await import("../verdict/signature.ts");
    const { notRecorded } = await import("./recording.ts");
    const runs = await readFlakinessFile(file, context);
    const stored = await writeHistory(repo_path, context, async (history) => {
      const total = { recorded: 0, duplicates: 0 };
      for (const { shard, facts } of runs) {
        const { recorded, duplicates } = await recordRun(history, [shard], facts, { sign: signatureOf });
        total.recorded += recorded;
        total.duplicates += duplicates;
      }
      return total;
    });
    return stored ?? notRecorded();
  },
  text: recordedText,
});

/** For people at a command line alone. No agent is offered a way to delete history. */
export const HISTORY_UPKEEP: readonly Tool[] = [pruneHistory, importHistory];
