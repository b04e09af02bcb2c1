// Which projects' tests are meant, and which of their files may be at fault.
import { dirname, relative } from "node:path";
import { openSource, type SourceFile } from "../gaps/sources.ts";
import { isOutput, type Reach, reachIn } from "../impact/index.ts";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { isFixture } from "../model/fixtures.ts";
import { type Language, languageOf } from "../model/language.ts";
import type { Project } from "../model/project.ts";
import { forwardSlashes } from "../model/text.ts";
import { exclusionOf, settingsOf } from "../run/configured.ts";
import { atRealPlace, locateConfigured } from "../run/locate.ts";
import { exists, isInside } from "../system/files.ts";
import { isInRoots, real } from "../system/roots.ts";
import { loadSettings } from "../system/settings.ts";
import { type Failure, sceneReader, type Whereabouts } from "./explain/scene.ts";

export interface Subject {
  project: Project;
  /** The same, or the stand-in for the project file's own command. */
  runs: Project;
  language: Language;
  /** The highest folder of its workspace that may be read. Patches name files from there. */
  top: string;
  reach: Reach;
  /** The failures that the caller named. Absent means whatever fails. */
  asked?: Failure[];
  /** The test files that those are known to lie in. */
  testFiles: string[];
}

const MOST_PATIENTS = 150;
const GRACE_MS = 30_000;
/** Folders and files that serve tests, by their names. */
const SUPPORT = [
  /(?:^|\/)(?:__)?(?:specs?|mocks?|e2e|cypress|(?:\w+[-_])?tests?|testcases|\w+_testcases)(?:__)?\//i,
  /(?:^|\/)_*(?:test(?:ing)?[-_.]?(?:helpers?|utils?|support|setup|data)|setup[-_.]?tests?|\w+\.setup)(?:\/|\.\w+$)/i,
];

/** For asking git, which fails at a deadline, and would take the answer with it. */
export function withGrace(context: Context): Context {
  return { ...context, deadline: context.deadline + GRACE_MS };
}

export async function subjectsOf(
  asked: readonly Failure[] | undefined,
  where: Whereabouts,
  context: Context,
): Promise<Subject[]> {
  const sceneOf = sceneReader(where, context);
  const named = where.testCode ?? where.sourceCode;
  const subjects = new Map<string, Subject>();
  const add = async (project: Project, failure?: Failure, testFile?: string): Promise<void> => {
    const key = `${project.framework} ${project.root}`;
    const subject = subjects.get(key) ?? (await subjectFor(project, context));
    subjects.set(key, subject);
    if (failure) subject.asked = [...(subject.asked ?? []), failure];
    if (testFile) subject.testFiles = [...new Set([...subject.testFiles, await real(testFile)])];
  };
  const found = new Map<string, Project[]>();
  for (const failure of asked ?? [undefined]) {
    const scene = failure && (await sceneOf(failure));
    const testFile =
      scene?.test?.file.path ?? scene?.sites.findLast(({ inTest }) => inTest)?.file.path ?? where.testCode;
    const placed = scene?.place.file && languageOf(scene.place.file, context.plugins.languages) && scene.place.file;
    if (placed && !testFile && !named && !where.root && !(await exists(placed))) {
      throw new UserError(
        `${placed} does not exist.`,
        "Give source_code: the project's folder, or the file under test.",
      );
    }
    const anchor = testFile ?? scene?.sites[0]?.file.path ?? named ?? where.root ?? context.cwd;
    if (!found.has(anchor)) found.set(anchor, await projectsAt(anchor, context));
    for (const project of found.get(anchor) ?? []) await add(project, failure, testFile);
  }
  return [...subjects.values()];
}

async function projectsAt(path: string, context: Context): Promise<Project[]> {
  const { languages } = context.plugins;
  const inLanguages = async (some: readonly Language[], at: string): Promise<Project[]> =>
    (await Promise.all(some.map(async (language) => (await language.projects()).find(at)))).flat();
  const language = languageOf(path, languages);
  const projects = language ? (await inLanguages([language], path)).slice(0, 1) : [];
  for (const { project, own, refusal } of language ? [] : await locateConfigured({ path }, context)) {
    if (own) projects.push(...(await inLanguages(languages, project.root)).slice(0, 1));
    else if (!refusal) projects.push(project);
  }
  if (projects.length > 0) {
    return Promise.all(projects.map(async (project) => (await atRealPlace({ project, paths: [] })).project));
  }
  throw new UserError(`No project with tests was found for ${path}.`, "Give test_code: the path of the failing test.");
}

async function subjectFor(project: Project, context: Context): Promise<Subject> {
  const language = context.plugins.languages.find(({ id }) => id === project.language) as Language;
  const runs = (await settingsOf(project))?.command ? { ...project, language: "", framework: "command" } : project;
  const top = (await isInRoots(project.workspaceRoot)) ? project.workspaceRoot : project.root;
  const reach = await reachIn(top, language.id, withGrace(context));
  const tests = reach.tests.filter((path) => isInside(path, project.root));
  return { project, runs, language, top, reach: { ...reach, tests }, testFiles: [] };
}

/** Whether a file holds tests, or serves them alone. Such a file is never edited. */
export function isTestSide({ project, language }: Subject, path: string): boolean {
  const top = isInside(path, project.root) ? project.root : project.workspaceRoot;
  const inner = forwardSlashes(relative(top, path));
  // A build's main source set is shipped, whatever its packages are called.
  const isShipped = /(?:^|\/)src\/main\//.test(inner);
  return language.isTestFile(inner) || (!isShipped && (isFixture(inner) || SUPPORT.some((name) => name.test(inner))));
}

/** The files in which the fault may lie: the `favoured` ones, then those nearest the tests. */
export async function patientsOf(
  subject: Subject,
  tests: readonly string[],
  favoured: readonly string[],
  context: Context,
): Promise<SourceFile[]> {
  const used = subject.reach.usedBy(tests);
  return openPatients(subject, [...new Set([...favoured.filter((path) => used.includes(path)), ...used])], context);
}

/** Those of some files that are the project's own code. */
export async function openPatients(subject: Subject, all: readonly string[], context: Context): Promise<SourceFile[]> {
  const { project, language, reach, top } = subject;
  const isExcluded = await exclusionOf((await loadSettings(project.root)).projects);
  const isOwn = (path: string): boolean =>
    isInside(path, top) && !reach.isBuilt(path) && !isOutput(forwardSlashes(relative(top, path)));
  const paths = all.filter(
    (path) => languageOf(path, [language]) && isOwn(path) && !isTestSide(subject, path) && !isExcluded(path),
  );
  const files: SourceFile[] = [];
  for (const path of paths.slice(0, MOST_PATIENTS)) {
    context.signal.throwIfAborted();
    // A link may lead to an installed package, which is not the user's to mend.
    const file = (await real(path)) === path ? await openSource(path, context) : undefined;
    if (file && (file.source.isTestCode || reach.isImported(path) || !reach.tests.includes(path))) files.push(file);
  }
  return files;
}

/** The failing tests' files, and as many of their neighbours as are worth tracing. */
export function testsNear({ reach }: Subject, failing: readonly string[], most: number): string[] {
  const distance = (path: string): number =>
    Math.min(...failing.map((file) => relative(dirname(file), dirname(path)).split(/[\\/]/).filter(Boolean).length));
  const others = reach.tests.filter((path) => !failing.includes(path)).sort((a, b) => distance(a) - distance(b));
  return [...failing, ...others.slice(0, Math.max(0, most - failing.length))];
}
