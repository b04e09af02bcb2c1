import { UserError } from "../../../model/errors.ts";
import type { Project } from "../../../model/project.ts";
import { findInstalled, howToInstall } from "../projects/manifest.ts";

/** The flags with which Node.js loads `files`, where some are TypeScript and the project does not say how. */
export async function typeScriptFlags(
  project: Project,
  files: readonly string[],
  required: boolean,
): Promise<string[]> {
  if (!files.some((file) => /\.[cm]?tsx?$/.test(file))) return [];
  if (await findInstalled("tsx", project.root)) return ["--import", "tsx"];
  if (!required || (process.features as { typescript?: unknown }).typescript) return [];
  if (process.allowedNodeEnvironmentFlags.has("--experimental-strip-types")) return ["--experimental-strip-types"];
  throw new UserError(
    `Node.js ${process.versions.node} cannot load TypeScript tests by itself.`,
    await howToInstall(project, "tsx"),
  );
}
