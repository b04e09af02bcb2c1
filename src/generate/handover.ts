import { dirname, relative } from "node:path";
import { glob } from "tinyglobby";
import { commandFor } from "../model/command-line.ts";
import { forwardSlashes } from "../model/text.ts";
import type { Session } from "./session.ts";

const MOST_FIXTURES = 8;
const NOT_OWN = ["**/{node_modules,vendor,target,build,dist,venv,site-packages}/**"];
/** Files that serve tests and hold none. */
const SUPPORT = /(?:^|\/)(?:conftest|__init__|setup\w*|\w*(?:utils?|helpers?|fixtures?|mocks?))\.\w+$/i;

/** What someone needs who goes on by hand where the engine stopped. */
export interface Handover {
  /** The existing test to take as a model. */
  nearestTest?: string;
  fixtures: string[];
  testFile: string;
  command: string;
}

export async function handoverOf(session: Session): Promise<Handover> {
  const { bench, language, file } = session;
  return {
    nearestTest: await nearestTest(session),
    fixtures: (bench.subject.api.fixtures ?? []).slice(0, MOST_FIXTURES),
    testFile: file.path,
    command: await commandFor(bench.project, file.path, language),
  };
}

/** One of the source's own, else the one whose path shares most with that of the file to write. */
async function nearestTest({ bench: { project, source }, language, file }: Session): Promise<string | undefined> {
  const [own] = (await (await language.projects()).testsOf(project, source)).filter((path) => path !== file.path);
  if (own) return own;
  const patterns = language.extensions.map((extension) => `**/*${extension}`);
  const paths = await glob(patterns, {
    cwd: project.root,
    ignore: NOT_OWN,
    followSymbolicLinks: false,
    absolute: true,
  });
  const foldersOf = (path: string): string[] => forwardSlashes(relative(project.root, dirname(path))).split("/");
  const wanted = new Set([...foldersOf(file.path), ...foldersOf(source)]);
  const likeness = (path: string): number =>
    foldersOf(path).reduce((sum, folder) => sum + (wanted.has(folder) ? 1 : -0.25), 0);
  return paths
    .filter((path) => language.isTestFile(forwardSlashes(relative(project.root, path))) && !SUPPORT.test(path))
    .sort((a, b) => likeness(b) - likeness(a) || a.localeCompare(b, "en"))[0];
}
