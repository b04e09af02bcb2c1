import type { Language } from "./language.ts";
import type { Project } from "./project.ts";
import { shellLine } from "./text.ts";

/** What a person would type, from anywhere, to run one test file. Empty where the project has no runner. */
export async function commandFor(project: Project, testFile: string, language: Language): Promise<string> {
  const runner = (await language.runners()).find(({ framework }) => framework === project.framework);
  const words = await runner?.commandLine(project, { paths: [testFile], skipsExamples: true });
  return words ? `${shellLine(["cd", project.root])} && ${shellLine(words)}` : "";
}
