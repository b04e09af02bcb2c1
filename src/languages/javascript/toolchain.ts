import type { Command, Project } from "../../model/project.ts";
import type { Plan } from "../../model/run.ts";
import { shellLine } from "../../model/text.ts";
import type { Need, Toolchain } from "../../model/toolchain.ts";
import { findInstalled, howToInstall, packageManager, readManifest } from "./projects/manifest.ts";

export const toolchain: Toolchain = {
  variables: ["NODE_OPTIONS", "NODE_EXTRA_CA_CERTS", "PLAYWRIGHT_BROWSERS_PATH"],
  async needs(project, plan) {
    const { framework } = project;
    const runner = framework === "playwright" ? "@playwright/test" : framework;
    return [
      { name: "Node.js", trials: [node(project, "--version")] },
      ...(framework === "node-test" ? [] : await installed(project, runner)),
      ...(framework === "playwright" && plan ? [await browsers(project)] : []),
      { ...(await coverageTool(project, plan)), forCoverage: true },
    ];
  },
};

function node({ root }: Project, ...args: string[]): Command {
  return { program: process.execPath, args, cwd: root };
}

/** The plan tells of a package that is missing. This finds one that is there and does not start. */
async function installed(project: Project, name: string): Promise<Need[]> {
  const found = await findInstalled(name, project.root);
  if (!found) return [];
  return [{ name, trials: [node(project, found.bin, "--version")], wayOut: await howToInstall(project, name) }];
}

async function browsers(project: Project): Promise<Need> {
  const line = shellLine([...(await packageManager(project)).exec, "playwright", "install"]);
  return { name: "Browsers", trials: [], doubt: `not tried. \`${line}\` fetches those that are missing.` };
}

async function coverageTool(project: Project, plan: Plan | undefined): Promise<Need> {
  if (project.framework === "jest") return { name: "Jest itself", trials: [] };
  if (project.framework === "vitest") return vitestProvider(project);
  const words = plan?.commands[0]?.args ?? [];
  for (const name of ["c8", "nyc"]) {
    const [need] = await installed(project, name);
    if (need && words.includes(need.trials[0]?.args[0] ?? "")) return need;
  }
  return { name: "Node.js itself", trials: [] };
}

async function vitestProvider(project: Project): Promise<Need> {
  const versionOf = async (name: string): Promise<string | undefined> => {
    const found = await findInstalled(name, project.root);
    return found && (await readManifest(found.folder))?.version;
  };
  const name = (await versionOf("@vitest/coverage-v8")) ? "@vitest/coverage-v8" : "@vitest/coverage-istanbul";
  const [own, wanted] = await Promise.all([versionOf(name), versionOf("vitest")]);
  const { add } = await packageManager(project);
  const wayOut = `Run \`${add} ${name}@${wanted}\` in ${project.root}.`;
  const fits = own?.split(".")[0] === wanted?.split(".")[0];
  const doubt = fits ? undefined : `version ${own} does not fit Vitest ${wanted}. ${wayOut}`;
  return { name, trials: [node(project, "--import", name, "--eval", "0")], wayOut, doubt };
}
