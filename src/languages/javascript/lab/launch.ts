// The project's own test command, with the lab's agent put into it.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../model/context.ts";
import { UserError } from "../../../model/errors.ts";
import type { Command } from "../../../model/project.ts";
import type { Workshop } from "../../../model/repair.ts";
import { assetPath } from "../../../system/assets.ts";

const MAX_HEAP_MB = 1536;

export interface Launcher {
  /** Each test file needs a start of its own. */
  isPerFile: boolean;
  /** One process loads all test files before it runs any. */
  loadsAll: boolean;
  /** For test files of the copy, or with none for the whole project. */
  commands(files: readonly string[], context: Context): Promise<Command[]>;
}

type Adapt = (command: Command) => Command;

function asset(name: string): string {
  return assetPath(`languages/javascript/lab/${name}`);
}

function without(args: readonly string[], pattern: RegExp): string[] {
  return args.filter((arg) => !pattern.test(arg));
}

async function forJest(): Promise<Adapt> {
  const ours = [`--testRunner=${asset("jest.cjs")}`, `--testSequencer=${asset("jest-order.cjs")}`, "--runInBand"];
  return (command) => {
    const args = command.args.filter(
      (arg, at, all) => ![arg, all[at - 1]].some((one) => /^(?:-w|--max-?workers)$/i.test(one ?? "")),
    );
    const kept = without(args, /^(?:-i|--runInBand|--max-?workers=.*|--detectOpenHandles|--(?:bail|silent)(?:=.*)?)$/i);
    kept.splice(kept.lastIndexOf("--ci"), 0, ...ours, "--silent", "--bail=0", "--forceExit");
    return { ...command, args: kept };
  };
}

async function forVitest({ scratch, project }: Workshop): Promise<Adapt> {
  // Vite reads no file outside the project, unless it is in a node_modules.
  const folder = join(scratch, "node_modules");
  const [setup, runner] = [join(folder, "setup.mjs"), join(project.root, "testloop-lab-runner.mjs")];
  await mkdir(folder, { recursive: true });
  await writeFile(setup, await readFile(asset("vitest-setup.mjs")));
  await writeFile(runner, await readFile(asset("vitest-runner.mjs")));
  const env = {
    TESTLOOP_LAB_SETUP: asset("vitest-setup.cjs"),
    TESTLOOP_LAB_RUNNER: runner,
    TESTLOOP_LAB_AGENT: asset("vitest.cjs"),
  };
  return (command) => ({ ...command, args: [...command.args, `--reporter=${setup}`], env: { ...command.env, ...env } });
}

async function forMocha(): Promise<Adapt> {
  return (command) => ({ ...command, args: [...command.args, `--require=${asset("mocha.cjs")}`, "--no-parallel"] });
}

/** The file runs as a plain script, as it does in the process that `node --test` starts for it. */
async function forNode(): Promise<Adapt> {
  return (command) => {
    const args = without(command.args, /^--test(?:$|-[\w-]+=)|node-test-exit\.cjs$/);
    args.splice(-1, 0, `--require=${asset("node-test.cjs")}`);
    return { ...command, args };
  };
}

const ADAPTERS: Record<string, (workshop: Workshop) => Promise<Adapt>> = {
  jest: forJest,
  vitest: forVitest,
  mocha: forMocha,
  "node-test": forNode,
};

export async function openLauncher(workshop: Workshop): Promise<Launcher> {
  const { framework } = workshop.project;
  const adapt = await ADAPTERS[framework]?.(workshop);
  if (!adapt) throw new UserError(`Tests under ${framework} cannot be run under many candidates at once.`);
  return {
    isPerFile: framework === "node-test",
    loadsAll: framework === "mocha",
    async commands(paths, context) {
      const { commands } = await workshop.plan({ paths }, context);
      return commands.map(adapt).map((command) => {
        const options = `${command.env?.NODE_OPTIONS ?? process.env.NODE_OPTIONS ?? ""} --max-old-space-size=${MAX_HEAP_MB}`;
        const env = {
          NODE_OPTIONS: options.trim(),
          TS_NODE_TRANSPILE_ONLY: "true",
          NODE_V8_COVERAGE: undefined,
        };
        return { ...command, env: { ...command.env, ...env } };
      });
    },
  };
}
