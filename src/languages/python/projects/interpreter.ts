import { delimiter, join, resolve } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Command, Project } from "../../../model/project.ts";
import { shellLine } from "../../../model/text.ts";
import { assetPath } from "../../../system/assets.ts";
import { exists, foldersUp, readTextOrNothing } from "../../../system/files.ts";
import { captureCommand } from "../../../system/process.ts";
import { findProgram } from "../../../system/programs.ts";
import { activeFolders, interpretersIn } from "./environments.ts";
import { sourceFolderOf } from "./files.ts";

/** The Python that a project's tests run on, as it describes itself. */
export interface Interpreter {
  /** Absolute, and not a version manager's shim. */
  program: string;
  /** 12 for Python 3.12. */
  minor: number;
  /** Which of `pytest`, `coverage`, `pytest_cov` and `pytest_django` it can import. */
  has: string[];
  /** What the project's code needs on PYTHONPATH, beside the project's root. */
  importPath: string[];
  /** The project's packages that it imports from an installed copy, since that has compiled parts. */
  installed: string[];
  /** The project's coverage settings say which code to measure. Known only where coverage was asked about. */
  namesSources?: boolean;
  /** Those settings also measure the processes that `multiprocessing` starts. */
  followsProcesses?: boolean;
  /** The line that would make the project's own environment, where it has none and is run on another. */
  sync?: string;
  /** The line that would add a package to its environment. */
  install(name: string): string;
}

interface Manager {
  lock: string;
  program: string;
  /** The arguments that make it print its environment's folder. uv's is always in the project. */
  locate?: string[];
  add: string;
  sync: string;
}

const MANAGERS: readonly Manager[] = [
  { lock: "uv.lock", program: "uv", add: "uv add --dev", sync: "uv sync" },
  {
    lock: "poetry.lock",
    program: "poetry",
    locate: ["env", "info", "--path"],
    add: "poetry add --group dev",
    sync: "poetry install",
  },
  { lock: "Pipfile", program: "pipenv", locate: ["--venv"], add: "pipenv install --dev", sync: "pipenv install --dev" },
];
const ENVIRONMENTS = [".venv", "venv", "env", ".env", ".pixi/envs/default"];
const ON_PATH = process.platform === "win32" ? ["python", "py"] : ["python3", "python"];
const ASKING_LIMIT_MS = 30_000;

/** One call of a tool works on one `Project`, and may run its tests many times. */
const known = new WeakMap<Project, Promise<Interpreter>>();

/**
 * Finds the project's interpreter and asks it what it has. Nothing is installed and none of the project's code runs.
 * The order: an environment in the project or above it, Poetry's or Pipenv's, the active one, the one on the path.
 */
export function interpreterOf(project: Project, coverage = false): Promise<Interpreter> {
  const found = (!coverage && known.get(project)) || findInterpreter(project, coverage);
  known.set(project, found);
  return found;
}

async function findInterpreter(project: Project, coverage: boolean): Promise<Interpreter> {
  const manager = await managerOf(project);
  const own = (await localPython(project)) ?? (await managedPython(project, manager));
  const source = await sourceFolderOf(project.root);
  const script = assetPath("languages/python/runners/helpers/describe_interpreter.py");
  const args = ["-B", script, source ?? "", ...(coverage ? ["coverage"] : [])];
  const chosen = own ?? (await activePython());
  for (const program of chosen ? [chosen] : ON_PATH) {
    const said = await ask({ program, args, cwd: project.root });
    if (!said?.startsWith("{")) continue;
    const facts: Omit<Interpreter, "install"> = JSON.parse(said);
    const pip = shellLine([facts.program, "-m", "pip", "install"]);
    const manifest = (await readTextOrNothing(join(project.workspaceRoot, "pyproject.toml"))) ?? "";
    const install = (name: string): string => {
      if (!manager) return `${pip} ${name}`;
      const isDeclared = new RegExp(`^${name} ?=|["']${name}["'<>=~[ ]`, "m").test(manifest);
      return isDeclared && !own ? manager.sync : `${manager.add} ${name}`;
    };
    return { ...facts, install, sync: chosen ? undefined : manager?.sync };
  }
  throw chosen
    ? new UserError(`The project's interpreter, ${chosen}, does not start.`, "Create its environment again.")
    : new UserError(`No Python 3 was found for ${project.root}.`, "Install Python, or create a .venv in the project.");
}

/** The variables that make commands see an interpreter's environment as active, and import `more` too. */
export function environmentOf({ program, importPath }: Interpreter, more: readonly string[] = []): Command["env"] {
  const list = (...entries: (string | undefined)[]): string => entries.filter(Boolean).join(delimiter);
  return {
    PATH: list(...activeFolders(program), process.env.PATH),
    PYTHONPATH: list(...importPath, process.env.PYTHONPATH, ...more),
    PYTHONDONTWRITEBYTECODE: "1",
  };
}

/** What a person would type to start the project's Python. It is told from files alone. */
export async function typedPython(project: Project): Promise<string[]> {
  const manager = await managerOf(project);
  const local = await localPython(project);
  if (manager && !local) return [manager.program, "run", "python"];
  const path = !manager && (await sourceFolderOf(project.root)) ? ["env", "PYTHONPATH=src"] : [];
  return [...path, local ?? (await activePython()) ?? (ON_PATH[0] as string)];
}

async function managerOf({ root, workspaceRoot }: Project): Promise<Manager | undefined> {
  for (const folder of [root, workspaceRoot]) {
    for (const manager of MANAGERS) if (await exists(join(folder, manager.lock))) return manager;
    // A library often keeps no lock file.
    const manifest = (await readTextOrNothing(join(folder, "pyproject.toml"))) ?? "";
    const named = MANAGERS.find(({ program }) => manifest.includes(`[tool.${program}`));
    if (named && (await findProgram(named.program))) return named;
  }
  return undefined;
}

async function pythonIn(environments: readonly (string | undefined)[]): Promise<string | undefined> {
  for (const folder of environments) {
    for (const program of folder ? interpretersIn(folder) : []) {
      if (await exists(program)) return program;
    }
  }
  return undefined;
}

async function localPython({ root, workspaceRoot }: Project): Promise<string | undefined> {
  const moved = process.env.UV_PROJECT_ENVIRONMENT;
  const isUv = moved && (await exists(join(workspaceRoot, "uv.lock")));
  const near = (await foldersUp(root)).flatMap((folder) => ENVIRONMENTS.map((name) => join(folder, name)));
  return pythonIn([isUv ? resolve(workspaceRoot, moved) : undefined, ...near]);
}

function activePython(): Promise<string | undefined> {
  return pythonIn([process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX]);
}

async function managedPython({ root }: Project, manager: Manager | undefined): Promise<string | undefined> {
  return manager?.locate && pythonIn([await ask({ program: manager.program, args: manager.locate, cwd: root })]);
}

/** The last line that a command prints, where it succeeds. */
async function ask(command: Command): Promise<string | undefined> {
  const limits = { signal: new AbortController().signal, deadline: Date.now() + ASKING_LIMIT_MS };
  const { code, stdout } = await captureCommand(command, limits);
  return code === 0 ? stdout.trim().split("\n").at(-1) : undefined;
}
