import { realpath } from "node:fs/promises";
import { extname, relative, resolve } from "node:path";
import { openSource, type SourceFile } from "../gaps/sources.ts";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { type Language, languageOf } from "../model/language.ts";
import type { Project } from "../model/project.ts";
import { forwardSlashes } from "../model/text.ts";
import { isInside, statNamed } from "../system/files.ts";
import { real, requireInRoots } from "../system/roots.ts";
import { withScratch } from "../system/scratch.ts";
import { type Aim, aimOf, type Task } from "./aim.ts";
import { type Destination, destinationOf } from "./destination.ts";
import type { ProviderChoice } from "./provider.ts";
import { type Job, Workbench } from "./workbench.ts";

export interface Request {
  source: string;
  framework?: string;
  testFile?: string;
  provider: ProviderChoice;
  task?: Task;
}

/** One source file made ready: analysed, in a copy of its project, with the test file to write. */
export interface Session {
  request: Request;
  language: Language;
  bench: Workbench;
  /** Absent for a file too large to outline. */
  outlined?: SourceFile;
  aim: Aim;
  file: Destination;
}

export async function withSession<T>(
  request: Request,
  context: Context,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { language, ...job } = await identify(request, context);
  const { task } = request;
  context.progress("Reading the source");
  return withScratch(async (scratch) => {
    const asked = request.testFile ?? (task?.testFile ? await placed(task.testFile, job.project, context) : undefined);
    if (asked !== undefined) await requireInRoots(asked);
    const testFile = asked === undefined ? undefined : await real(asked);
    const bench = await Workbench.open({ ...job, testFile }, task?.inputs ?? [], scratch, context);
    const outlined = await openSource(job.source, context);
    const aim = aimOf(bench.subject.api, job.source, outlined, task);
    const file = await destinationOf(bench, language, asked, task);
    await bench.requireRunner(file, context);
    return work({ request, language, bench, outlined, aim, file });
  });
}

/** A server's own folder may be anywhere, so a relative path that leads out of the project starts from the project. */
async function placed(path: string, { root }: Project, { cwd }: Context): Promise<string> {
  return isInside(await real(resolve(cwd, path)), root) ? resolve(cwd, path) : resolve(root, path);
}

async function identify(request: Request, context: Context): Promise<Job & { language: Language }> {
  if (!(await statNamed(request.source)).isFile())
    throw new UserError(`${request.source} is not a file.`, "Name one source file.");
  const source = await realpath(request.source);
  const { task } = request;
  if (task?.file) await requireInRoots(resolve(context.cwd, task.file));
  const meant = task?.file && (await realpath(resolve(context.cwd, task.file)).catch(() => undefined));
  if (meant && meant !== source)
    throw new UserError(`The task is for ${meant}, not for ${source}.`, "Give the task's file as file_path.");
  const able = context.plugins.languages.filter((candidate) => candidate.generator);
  const language = languageOf(source, able);
  // Where no project was found, a task's framework is the name of its report's format.
  const framework = request.framework ?? language?.frameworks.find((name) => name === task?.framework);
  const [project] = (await (await language?.projects())?.find(source, framework)) ?? [];
  if (!language?.generator || !project) {
    const kind = extname(source) ? `${extname(source)} files` : "files with no extension";
    throw new UserError(
      `Tests cannot be generated for ${kind}, such as ${source}.`,
      `Supported: ${able.flatMap(({ extensions }) => extensions).join(", ")}.`,
    );
  }
  if (framework !== undefined && !language.frameworks.includes(framework)) {
    throw new UserError(
      `${framework} does not run ${language.id} tests.`,
      `Use one of ${language.frameworks.join(", ")}, or leave framework out.`,
    );
  }
  if (language.isTestFile(forwardSlashes(relative(project.root, source))))
    throw new UserError(`${source} is a test file.`, "Name the source file that it tests.");
  return { language, generator: await language.generator(), project, source };
}
