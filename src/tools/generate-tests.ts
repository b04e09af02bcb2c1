import { resolve } from "node:path";
import { z } from "zod";
import { UserError } from "../model/errors.ts";
import { statOrNothing } from "../system/files.ts";
import { campaignResult, generationResult, generationSchema, generationText } from "./generation-result.ts";
import { frameworkArgument, providerArgument, taskArgument, taskOf } from "./task-argument.ts";
import { defineTool } from "./tool.ts";

const FILE_LIMIT_S = 50;
/** On the command line: for a file whose tests a model may write, and for a folder's first run of its suite. */
export const PATIENT_LIMIT_S = 300;
const DAY_S = 86_400;

const isFolder = async (path: string): Promise<boolean> => (await statOrNothing(path))?.isDirectory() ?? false;

export const generateTestsTool = defineTool({
  name: "generate_tests",
  title: "Generate tests",
  description:
    "Writes tests for a source file, or for a folder's gaps by priority, by running the code in a sandbox and " +
    "asserting what it does. Only tests that pass are written; existing ones never change. Returns coverage before " +
    "and after, what got no test and why, and suspected bugs. Next: run_tests.",
  input: (plugins) =>
    z.object({
      file_path: z.string().describe("A source file or a folder"),
      framework: frameworkArgument(plugins),
      provider: providerArgument,
      coverage_task: taskArgument.optional(),
      test_file: z.string().optional().describe("Default: by the project's layout"),
    }),
  output: generationSchema,
  effect: "adds-files",
  paths: ["file_path", "test_file"],
  timeLimitS: FILE_LIMIT_S,
  minor: ["preview", "context"],
  cli: {
    command: "generate",
    summary: "Write passing tests for a source file, or for the gaps of a folder",
    positional: ["file_path"],
    async timeLimitS({ file_path = "", provider = "static" }, context) {
      const path = resolve(context.cwd, file_path);
      const each = provider === "static" ? FILE_LIMIT_S : PATIENT_LIMIT_S;
      if (!(await isFolder(path))) return each;
      const { sourcesIn } = await import("../generate/inventory.ts");
      return Math.min(DAY_S, PATIENT_LIMIT_S + each * (await sourcesIn(path, context)).length);
    },
    examples: [
      "testloop generate src/cart.js",
      "testloop generate src",
      "testloop generate src/cart.ts --test-file test/cart.test.ts --json",
    ],
  },

  async run({ file_path: source, framework, provider = "static", coverage_task: task, test_file: testFile }, context) {
    if (await isFolder(source)) {
      if (task || testFile)
        throw new UserError(
          `${source} is a folder, but ${task ? "coverage_task" : "test_file"} is for one source file.`,
          "Name that file.",
        );
      const { generateForFolder } = await import("../generate/folder.ts");
      return campaignResult(source, await generateForFolder({ source, framework, provider }, context));
    }
    const { generateTests } = await import("../generate/generate.ts");
    const request = { source, framework, testFile, provider, task: task && taskOf(task) };
    return generationResult(await generateTests(request, context), task);
  },

  text: generationText,
  failed: (result) => result.status === "none",
});
