import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../../model/errors.ts";
import { EVENT_LINES } from "../../../model/event-lines.ts";
import type { Project } from "../../../model/project.ts";
import type { Plan, PlanOptions, Runner, Selection } from "../../../model/run.ts";
import { assetPath } from "../../../system/assets.ts";
import { readTextOrNothing } from "../../../system/files.ts";
import { filesUnder, pathIn, pytestSettings, sourceFolderOf } from "../projects/files.ts";
import { environmentOf, type Interpreter, interpreterOf, typedPython } from "../projects/interpreter.ts";

const HELPERS = "languages/python/runners/helpers";

export const pytest: Runner = { framework: "pytest", plan, commandLine };

async function commandLine(project: Project, selection: Selection): Promise<string[]> {
  // -k takes words, so a name is cut to its function's.
  const words = (selection.testNames ?? []).flatMap((name) => /\w+$/.exec(name.split("[")[0] ?? "")?.[0] ?? []);
  const filter = words.length > 0 ? ["-k", words.join(" or ")] : [];
  return [...(await typedPython(project)), "-m", "pytest", ...targets(project, selection), ...filter];
}

function targets({ root }: Project, { paths }: Selection): string[] {
  return paths.map((path) => (pathIn(root, path) || ".").replace(/^[-@]/, "./$&"));
}

async function plan(project: Project, selection: Selection, options: PlanOptions): Promise<Plan> {
  const { root } = project;
  const { reportDir, verbose } = options;
  const [python, settings] = await Promise.all([interpreterOf(project, options.coverage), pytestSettings(root)]);
  if (!python.has.includes("pytest")) {
    throw new UserError(
      `pytest is not installed for ${python.program}.`,
      `Run \`${python.install("pytest")}\` in ${root}.`,
    );
  }
  const measures = options.coverage && python.has.includes("coverage");
  const byPlugin = python.has.includes("pytest_cov");
  const names = selection.testNames ?? [];
  const events = join(reportDir, "events.jsonl");
  await writeFile(events, "");
  const env = {
    ...environmentOf(python, [assetPath(HELPERS)]),
    TESTLOOP_PYTEST: JSON.stringify({ events, names, serial: names.length > 0 || (measures && !byPlugin) }),
    COVERAGE_FILE: join(reportDir, "coverage-data"),
  };
  const args = [
    ...(measures ? await measuredStart(project, python, settings) : ["-m", "pytest"]),
    ...["-p", "testloop_pytest", "--tb=short", "--color=no"],
    // A cache of its own leaves nothing in the project, and makes --last-failed run every test.
    ...(settings.includes("no:cacheprovider") ? [] : ["-o", `cache_dir=${join(reportDir, "cache")}`]),
    ...(verbose ? ["-v", "-rA"] : []),
    ...targets(project, selection),
  ];
  const command = { program: python.program, args, cwd: root, env };
  const coverageReport = join(reportDir, "coverage.json");
  const coverageCommand = { ...command, args: [assetPath(`${HELPERS}/write_coverage.py`), coverageReport] };
  return {
    commands: [command],
    results: [{ path: events, format: EVENT_LINES, live: true }],
    ...(measures ? { coverageCommand, coverageReport } : {}),
    notes: [...notesOn(project, python, options.coverage && !measures), ...(await djangoNotes(project, python))],
  };
}

/** The interpreter's arguments that start pytest under coverage. pytest-cov is preferred, since it follows workers. */
async function measuredStart({ root }: Project, python: Interpreter, settings: string): Promise<string[]> {
  const source = (await sourceFolderOf(root)) ? "src" : ".";
  // Other processes see only the settings file, and data with and without branches cannot be joined.
  const branches = (flag: string): string[] => (python.followsProcesses ? [] : [flag]);
  if (!python.has.includes("pytest_cov")) {
    const flags = [...branches("--branch"), ...(python.namesSources ? [] : [`--source=${source}`])];
    return ["-m", "coverage", "run", ...flags, "-m", "pytest"];
  }
  const own = /--cov(?![\w-])/.test(settings) ? [] : [python.namesSources ? "--cov" : `--cov=${source}`];
  // A part of the tests cannot be held to the whole suite's threshold.
  return ["-m", "pytest", ...own, ...branches("--cov-branch"), "--cov-report=", "--cov-fail-under=0"];
}

function notesOn({ root }: Project, python: Interpreter, lacksCoverage: boolean): string[] {
  const notes = python.installed.map(
    (name) => `${name} has compiled parts, so its installed copy was tested. Install it again after a change to src.`,
  );
  if (python.sync)
    notes.push(`${root} has no environment, so ${python.program} runs its tests. \`${python.sync}\` makes one.`);
  return lacksCoverage ? [`For coverage, run \`${python.install("coverage")}\` in ${root}.`, ...notes] : notes;
}

/** Plain pytest gives Django's tests no settings and no database, and does not collect their `tests.py`. */
async function djangoNotes({ root }: Project, python: Interpreter): Promise<string[]> {
  if (python.has.includes("pytest_django")) return [];
  const manager = (await readTextOrNothing(join(root, "manage.py"))) ?? "";
  if (!manager.includes("django")) return [];
  for (const file of await filesUnder(root, "{,*/}conftest.py"))
    if ((await readTextOrNothing(file))?.includes("django")) return [];
  return [
    `Django's tests need pytest-django: run \`${python.install("pytest-django")}\`, and set DJANGO_SETTINGS_MODULE in pytest's settings.`,
  ];
}
