import { z } from "zod";
import { oneLine } from "../render/printable.ts";
import { defineTool } from "./tool.ts";

const findings = z.array(z.object({ file: z.string(), line: z.number(), operation: z.string(), reason: z.string() }));

export const rollbackReadiness = z.object({
  summary: z.string(),
  rollback_eligible: z.boolean().describe("No blocker was found; unconfirmed while unparsed > 0"),
  deployment_strategy: z.enum(["standard", "forward_fix_only"]),
  migrations_scanned: z.number(),
  unparsed: z.number(),
  blocking_migrations: findings,
  warnings: findings,
  migrations: z.array(z.object({ file: z.string(), kind: z.enum(["additive", "destructive", "unread"]) })),
});

export const analyzeRollbackReadiness = defineTool({
  name: "analyze_rollback_readiness",
  title: "Say whether migrations allow a rollback",
  description:
    "Reads database migrations, without running them, for drops, renames, type changes and deletes that the previous " +
    "release would not survive. Each finding gives the safe steps. Check UNPARSED warnings by hand.",
  input: () =>
    z.object({
      repo_path: z.string().describe("The repository, or a folder of it"),
      base: z.string().optional().describe("The deployed git revision; only migrations since then count"),
    }),
  output: rollbackReadiness,
  effect: "read-only",
  paths: ["repo_path"],
  minor: ["migrations", "warnings", "blocking_migrations"],
  cli: {
    command: "rollback",
    summary: "Say whether migrations allow a rollback",
    positional: ["repo_path"],
    defaults: { repo_path: "." },
    examples: ["testloop rollback --base origin/main", "testloop rollback services/api --base v2.3.0 --json"],
  },
  async run({ repo_path, base }, context) {
    const { analyzeMigrations } = await import("../migrations/analyze.ts");
    const { rollbackResult } = await import("./rollback-result.ts");
    return rollbackResult(await analyzeMigrations(repo_path, base, context), base);
  },
  text(result, paint) {
    const list = (entries: z.output<typeof findings>, colour: "bad" | "warn"): string[] =>
      entries.map(
        ({ file, line, operation, reason }) =>
          `${paint[colour](operation)}  ${oneLine(file)}:${line}\n  ${oneLine(reason)}`,
      );
    const entries = [...list(result.blocking_migrations, "bad"), ...list(result.warnings, "warn")];
    return [paint.strong(result.summary), ...entries].join("\n\n");
  },
  failed: (result) => !result.rollback_eligible || result.unparsed > 0,
});
