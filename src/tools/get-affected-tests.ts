import { z } from "zod";
import { oneLine } from "../render/printable.ts";
import { defineTool } from "./tool.ts";

export const getAffectedTests = defineTool({
  name: "get_affected_tests",
  title: "Find the tests that a change affects",
  description:
    "Follows imports back from a change to the test files that it can break, and gives commands that run them. " +
    "The change comes from git unless listed. Next: run_tests with changed_only.",
  input: () =>
    z.object({
      repo_path: z.string().describe("The repository, or a folder of it"),
      changed_files: z.array(z.string()).optional().describe("From repo_path"),
      base: z.string().optional().describe("A git revision; default: the merge base with the default branch"),
    }),
  output: z.object({
    reason: z.string(),
    run_all: z.boolean().describe("The graph cannot rule out any test"),
    commands: z.array(z.string()),
    untested_files: z.array(z.string()),
    affected_tests: z.array(
      z.object({
        file: z.string(),
        chain: z.array(z.string()).describe("From the test to the change"),
        types_only: z.boolean().optional(),
        reason: z.string().optional(),
      }),
    ),
  }),
  effect: "read-only",
  paths: ["repo_path"],
  minor: ["affected_tests", "untested_files"],
  cli: {
    command: "affected",
    summary: "List the tests that a change affects",
    positional: ["repo_path"],
    defaults: { repo_path: "." },
    examples: ["testloop affected --base origin/main", "testloop affected --changed-files src/cart.js --json"],
  },
  async run({ repo_path: folder, changed_files: changedFiles, base }, context) {
    const { affectedTests, commandsFor } = await import("../impact/index.ts");
    const affected = await affectedTests({ folder, changedFiles, base }, context);
    const { commands, caveats } = await commandsFor(folder, affected, context);
    return {
      reason: [affected.reason, ...caveats].join(" "),
      run_all: affected.runAll,
      commands,
      untested_files: affected.untested,
      affected_tests: affected.tests.map(({ file, chain, typesOnly, reason }) => ({
        file,
        chain,
        types_only: typesOnly,
        reason,
      })),
    };
  },
  text(result, paint) {
    const tests = result.affected_tests.map(({ file, chain, types_only, reason }) => {
      const remarks = [types_only && "types only", reason].filter(Boolean).map((remark) => ` (${remark})`);
      const way = chain.slice(1).map((link) => ` → ${link}`);
      return oneLine(file) + paint.faint([...way, ...remarks].map((piece) => ` ${oneLine(piece).trim()}`).join(""));
    });
    const untested = result.untested_files.map((file) => `${paint.warn("No test reaches")} ${oneLine(file)}`);
    return [[paint.strong(result.reason)], result.run_all ? [] : tests, untested, result.commands]
      .flatMap((lines) => lines.join("\n") || [])
      .join("\n\n");
  },
});
