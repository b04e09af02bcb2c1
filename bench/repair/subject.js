// A library with a green suite, and copies of it to plant faults in.
//
// A language is a module under languages/. Its functions may be async.
//   TOOL                          the outside mutation tool's name
//   ERASING                       the names of its operators that erase code
//   prepare(subject, root)        the library without its tests, as for the benchmark of generated tests
//   prepareOwn(subject, root)     the same with its own tests, or undefined where the package ships none
//   mutants(project, file)        -> [{ operator, start, end, text }], each replacing a span of the file's text
//   suite(project, limitMs)       one run by the real runner -> "passes" | "fails" | "hangs" | "unbuilt"
//   trial?(project, fault, limitMs)   the same while faults are drawn, where that needs a quicker or stricter way
//   testsIn?(text)                the tests that a source file holds
//   withTestsOf?(other, text)     a source file's text, with the tests of another version in place of its own
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { outputOf } from "../generate/command.js";
import { generate, kept } from "../generate/measure.js";
import { folderNameOf } from "../generate/subjects.js";

const GREEN_LIMIT_MS = 300_000;

/** A project's `root` is where the subject's files are named from, which in Java lies inside the project's folder. */
export const folderOf = (project) => project.module ?? project.root;
export const pathIn = (project, file) => relative(folderOf(project), join(project.root, file));
export const readIn = (project, path) => readFileSync(join(folderOf(project), path), "utf8");
export const writeIn = (project, path, text) => writeFileSync(join(folderOf(project), path), text);
export const edited = (source, { start, end, text }) => source.slice(0, start) + text + source.slice(end);

/** Times are preserved, so that the copy's build is as warm as that of someone who has just run the tests. */
export function copyOf(project, folder) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(dirname(folder), { recursive: true });
  outputOf("cp", ["-a", folderOf(project), folder], dirname(folder));
  const root = join(folder, relative(folderOf(project), project.root));
  return { ...project, root, ...(project.module && { module: folder }) };
}

export async function prepareSubject(language, subject, scratch) {
  const id = folderNameOf(subject);
  const home = join(scratch, "subjects");
  mkdirSync(home, { recursive: true });
  const prepared = await kept(join(home, id), true, async (root) => {
    const own = await language.prepareOwn(subject, root);
    const project = own ?? (await withGeneratedTests(language, subject, root));
    // The first run builds, and the second is the one to measure against.
    greenMs(language, project);
    return { project, suite: own ? "own" : "generated", suiteMs: greenMs(language, project) };
  });
  const bare = () => kept(join(home, `${id}-bare`), true, async (root) => await language.prepare(subject, root));
  // Generous, since a suite that is merely slow on a busy machine must not pass for one that hangs.
  return { ...subject, ...prepared, id, bare, limitMs: Math.ceil(3 * prepared.suiteMs) + 15_000 };
}

async function withGeneratedTests(language, subject, root) {
  rmSync(root, { recursive: true });
  mkdirSync(root);
  const project = await language.prepare(subject, root);
  for (const file of subject.files)
    if (generate(project, file).cases === 0) throw new Error(`No test was generated for ${file}.`);
  return project;
}

function greenMs(language, project) {
  const started = performance.now();
  const outcome = language.suite(project, GREEN_LIMIT_MS);
  if (outcome !== "passes") throw new Error(`With no fault, the suite in ${folderOf(project)} ends as: ${outcome}.`);
  return performance.now() - started;
}
