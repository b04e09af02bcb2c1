import { basename, resolve } from "node:path";
import picomatch from "picomatch";
import { type Manifest, readManifest } from "./manifest.ts";
import { splitScript, type Word } from "./shell.ts";

/** One command of the test script, with other scripts followed and launchers such as `npx` taken off. */
export interface Step {
  cwd: string;
  env: Record<string, string>;
  /** A program that loads variables and then starts the rest, with its arguments. */
  wrapper: string[];
  /** `c8` or `nyc`, with its flags. */
  coverageTool: string[];
  /** Flags for the Node.js process that runs `program`. */
  nodeFlags: string[];
  program: string;
  args: Word[];
  /** Set where the step starts a runner of ours. */
  framework?: string;
  builds?: boolean;
}

const PROGRAMS: Record<string, string> = {
  jest: "jest",
  vitest: "vitest",
  mocha: "mocha",
  _mocha: "mocha",
  "ts-mocha": "mocha",
};
const JEST_FRONTS = ["react-scripts", "craco", "react-app-rewired"];
const BUILD_SCRIPT = /^(?:build|compile|bundle|generate|codegen)(?:$|[:_-])/;
const BUILDERS = /^(?:tsc|tsup|tsdown|tshy|rollup|babel|swc|esbuild|webpack|unbuild)$/;
const VITEST_VALUED = /^(?:-[crt]|--(?:config|root|dir|mode|project|workspace|exclude|testNamePattern))$/;
const END_TO_END = /e2e|browser|playwright|cypress/;
const SPARE_SCRIPTS = ["test:unit", "unit", "tests", "test:ci"];
const END_TO_END_SCRIPTS = ["test:e2e", "e2e", "test:playwright", "playwright"];
const MAX_DEPTH = 8;

/** What `npm test` would do in `root`. For Playwright, the script that is named for its tests. */
export async function testSteps(root: string, framework?: string): Promise<Step[]> {
  const manifest = (await readManifest(root)) ?? {};
  const stepsOf = (name: string): Step[] => scriptSteps(name, [], { cwd: root, env: {} }, manifest, 0);
  const main = stepsOf("test");
  if (framework === "playwright") {
    const scripts = [main, ...END_TO_END_SCRIPTS.map(stepsOf)];
    return scripts.find((steps) => steps.some((step) => step.framework === framework)) ?? [];
  }
  return (
    [main, ...SPARE_SCRIPTS.map(stepsOf)].find((steps) =>
      steps.some((step) => step.framework && step.framework !== "playwright"),
    ) ?? main
  );
}

export function bareStep(cwd: string, program: string): Step {
  return { cwd, env: {}, wrapper: [], coverageTool: [], nodeFlags: [], program, args: [] };
}

type Setting = Pick<Step, "cwd" | "env"> & Partial<Pick<Step, "wrapper" | "coverageTool">>;

function scriptSteps(name: string, extra: Word[], outer: Setting, manifest: Manifest, depth: number): Step[] {
  const script = manifest.scripts?.[name];
  if (typeof script !== "string" || depth > MAX_DEPTH) return [];
  const steps = scriptSteps(`pre${name}`, [], outer, manifest, depth + 1);
  const setting = { ...outer };
  const commands = splitScript(script, {
    ...process.env,
    TESTLOOP_DATABASE_URL: undefined,
    PWD: outer.cwd,
    ...outer.env,
  });
  commands.at(-1)?.push(...extra);
  for (const words of commands) {
    const step = readStep(words, setting);
    if (step.program === "cd") setting.cwd = resolve(setting.cwd, step.args[0]?.text ?? ".");
    else if (step.program === "") setting.env = step.env;
    else steps.push(...follow(step, manifest, depth));
  }
  return steps;
}

function follow(step: Step, manifest: Manifest, depth: number): Step[] {
  const called = calledScripts(step, Object.keys(manifest.scripts ?? {}));
  if (called.names.length === 0) return [step];
  return called.names.flatMap((name) => {
    const whole = { ...step, program: "npm", args: ["run", name].map((text) => ({ text, glob: false })) };
    if (BUILD_SCRIPT.test(name)) return [{ ...whole, builds: true }];
    const inner = END_TO_END.test(name) ? [] : scriptSteps(name, called.extra, step, manifest, depth + 1);
    return inner.some(({ framework, builds }) => framework || builds) || name.startsWith("test:unit") ? inner : [whole];
  });
}

function calledScripts({ program, args }: Step, scripts: string[]): { names: string[]; extra: Word[] } {
  const words = args.map(({ text }) => text);
  if (/^(?:run-[sp]|npm-run-all2?|concurrently)$/.test(program)) {
    const globs = words.filter((word) => /^[^-]/.test(word)).map((word) => word.replace(/^(?:npm|pnpm|yarn):/, ""));
    return { names: globs.flatMap((glob) => scripts.filter((name) => picomatch.isMatch(name, glob))), extra: [] };
  }
  const runs = /^(?:npm|pnpm|yarn|bun)$/.test(program) || (program === "node" && words[0] === "--run");
  const elsewhere = words.some((word) =>
    /^(?:-r|-ws?|-F|-C|--(?:recursive|workspaces?|filter|prefix))(?:=|$)/.test(word),
  );
  const at = words.findIndex((word) => !/^(?:-|run$|run-script$)/.test(word));
  const name = words[at] ?? "";
  if (!runs || elsewhere || !scripts.includes(name)) return { names: [], extra: [] };
  const rest = args.slice(at + 1);
  const dashes = rest.findIndex(({ text }) => text === "--");
  return { names: [name], extra: dashes < 0 && program === "npm" ? [] : rest.slice(dashes + 1) };
}

function programName(word: Word | undefined): string {
  return basename(word?.text ?? "").replace(/\.(?:[cm]?js|cmd)$/, "");
}

function readStep(command: Word[], setting: Setting): Step {
  const { cwd, wrapper = [], coverageTool = [] } = setting;
  const step = { ...bareStep(cwd, ""), env: { ...setting.env }, wrapper, coverageTool };
  const words = [...command];
  while (takeLauncher(words, step));
  step.program = programName(words.shift());
  step.args = words;
  const texts = words.map(({ text }) => text);
  if (isChore(step.program, texts)) return step;
  if (Object.hasOwn(PROGRAMS, step.program)) step.framework = PROGRAMS[step.program];
  else if (step.program === "playwright" && texts[0] === "test") step.framework = "playwright";
  else if (JEST_FRONTS.includes(step.program) && texts.includes("test")) step.framework = "jest";
  else if (/^(?:node|tsx)$/.test(step.program) && texts.includes("--test")) step.framework = "node-test";
  else step.builds = BUILDERS.test(step.program) && !texts.includes("--noEmit");
  return step;
}

/** A runner that is started for something else than to run the tests. */
function isChore(program: string, args: string[]): boolean {
  if (program === "jest") return args.some((arg) => /^--(?:clear-?cache|list-?tests|show-?config|version)$/i.test(arg));
  const command = args.find((arg, at) => !arg.startsWith("-") && !VITEST_VALUED.test(args[at - 1] ?? ""));
  return (
    program === "vitest" && (/^(?:typecheck|bench|list|init)$/.test(command ?? "") || args.includes("--clearCache"))
  );
}

/** Moves what stands before the real program from `words` to `step`. False when there is none left. */
function takeLauncher(words: Word[], step: Step): boolean {
  const take = (amount: number): string[] => words.splice(0, amount).map(({ text }) => text);
  const [, variable, value = ""] = /^(\w+)=(.*)$/s.exec(words[0]?.text ?? "") ?? [];
  const first = programName(words[0]);
  const inner = words.findIndex((word, at) => at > 0 && startsTests(word, words[at - 1]));
  if (variable) {
    step.env[variable] = value;
    take(1);
  } else if (/^(?:cross-env|env|export|set|npx|bunx)$/.test(first)) {
    do take(1);
    while (words[0]?.text.startsWith("-"));
  } else if (/^(?:npm|pnpm|yarn)$/.test(first) && words[1]?.text === "exec") {
    take(words[2]?.text === "--" ? 3 : 2);
  } else if (inner < 0) {
    return false;
  } else if (/^(?:pnpm|yarn)$/.test(first) && inner === 1) {
    take(1);
  } else if (/^(?:c8|nyc|istanbul)$/.test(first)) {
    step.coverageTool = [first, ...take(inner).slice(1)].filter((word) => word !== "--");
  } else if (/^(?:dotenvx?|env-cmd)$/.test(first)) {
    step.wrapper = take(inner);
  } else if (first === "node" && words[inner]?.text.includes("node_modules")) {
    step.nodeFlags = take(inner).slice(1);
  } else {
    return false;
  }
  return true;
}

function startsTests(word: Word, before: Word | undefined): boolean {
  const name = programName(word);
  if (/^(?:-r|--require|--import|--loader)$/.test(before?.text ?? "")) return false;
  return (
    Object.hasOwn(PROGRAMS, name) ||
    JEST_FRONTS.includes(name) ||
    /^(?:node|tsx|npm|yarn|pnpm|npx|playwright)$/.test(name)
  );
}
