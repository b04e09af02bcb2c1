import { z } from "zod";
import { count, percent } from "../model/text.ts";
import { listing, testLine } from "../render/listing.ts";
import { oneLine } from "../render/printable.ts";
import { type CutNotice, defineTool } from "./tool.ts";
import { namedTest, notes, triageArguments } from "./triage-schemas.ts";

const TESTS_SHOWN = 3;

const output = z.object({
  summary: z.string(),
  totalFailures: z.number(),
  failureRate: z.number().describe("0 to 1"),
  groups: z.array(
    z.object({
      signature: z.string(),
      count: z.number(),
      category: z.enum(["assertion", "timeout", "network", "crash", "unknown"]),
      tests: z.array(namedTest),
    }),
  ),
  notes,
});

export const aggregateSuiteFailures = defineTool({
  name: "aggregate_suite_failures",
  title: "Group failures by cause",
  description: "Groups failures by cause, largest group first: assertion, timeout, network, crash or unknown.",
  input: () =>
    z.object({
      failures: triageArguments.failures,
      totalTests: z.number().min(0).describe("Tests in the run"),
      passedTests: z.number().min(0).optional(),
      branch: z.string().optional(),
      commitSha: z.string().optional(),
      runId: z.string().optional(),
      customInfraPatterns: triageArguments.customInfraPatterns.optional(),
      repo_path: triageArguments.repository,
    }),
  output,
  effect: "read-only",
  paths: ["repo_path"],
  minor: ["groups"],
  cli: {
    command: "group",
    summary: "Group a run's failures by cause",
    positional: ["failures"],
    aliases: { totalTests: "total", passedTests: "passed" },
    examples: ["testloop run --json | testloop group -", "testloop group failures.json --total-tests 200"],
  },
  async run(args, context) {
    const cwd = args.repo_path ?? context.cwd;
    const { loadSettings } = await import("../system/settings.ts");
    const { groupFailures } = await import("../verdict/groups.ts");
    const { messageReader } = await import("../investigate/findings.ts");
    const { failedTest } = await import("./triage-evidence.ts");
    const failures = args.failures.map((failure) => failedTest(failure, cwd));
    const patterns = [...(args.customInfraPatterns ?? []), ...(await loadSettings(cwd)).infraPatterns];
    const { read, notes } = messageReader(failures, patterns);
    const groups = groupFailures(failures, read);
    const total = Math.max(args.totalTests, failures.length);
    if (total > args.totalTests) notes.push(`totalTests is ${args.totalTests}, fewer than the failures given.`);
    const here = args.repo_path ? await (await import("../history/index.ts")).checkoutOf(cwd, context) : undefined;
    const run = [args.branch ?? here?.branch, args.commitSha ?? here?.commit?.slice(0, 7), args.runId]
      .filter(Boolean)
      .join(", ");
    const share = total > 0 ? ` (${percent(failures.length, total)}%)` : "";
    const passed = args.passedTests === undefined ? "" : ` and ${args.passedTests} passed`;
    const counts = `${failures.length} of ${count(total, "test")} failed${share}${passed}`;
    return {
      summary: `${counts}; ${count(groups.length, "group")} by cause.${run && ` Run: ${oneLine(run)}.`}`,
      totalFailures: failures.length,
      failureRate: total > 0 ? failures.length / total : 0,
      groups: groups.map(({ signature, category, failures: members }) => ({
        signature,
        count: members.length,
        category,
        tests: members.map(({ name, suite }) => ({ testName: name, suiteName: suite })),
      })),
      notes: notes.length > 0 ? notes : undefined,
    };
  },
  twin: describe,
  text: describe,
});

function describe({ summary, groups, notes = [], omitted, full_result }: z.output<typeof output> & CutNotice): string {
  const entries = groups.flatMap(({ category, count: size, signature, tests }) => {
    const shown = tests.slice(0, TESTS_SHOWN).map((test) => `  ${testLine(test)}`);
    const more = size > shown.length ? [`  …and ${size - shown.length} more`] : [];
    return [`[${category.toUpperCase()}] ${size}x ${oneLine(signature)}`, ...shown, ...more];
  });
  return listing([summary, ...notes.map(oneLine)].join("\n"), entries, omitted?.groups, full_result);
}
