import { readdir, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import type { Stage, TypeCheck } from "../../../model/generator.ts";
import type { Command, Project } from "../../../model/project.ts";
import { forwardSlashes } from "../../../model/text.ts";
import { findInstalled, readManifest } from "../projects/manifest.ts";
import { isTypeScript, readConfig } from "./program.ts";

const DIAGNOSTIC = /^(.+?)\((\d+),\d+\): error (TS\d+: .*)$/gm;

/** Biome, Oxfmt or Prettier, where the project has one installed and set up. */
export async function formatCommand(project: Project, stage: Stage, testFile: string): Promise<Command | undefined> {
  const folders = [project.root, project.workspaceRoot];
  const names = (await Promise.all(folders.map((folder) => readdir(folder)))).flat();
  const manifests = await Promise.all(folders.map(readManifest));
  const has = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  const usesPrettier =
    has(/^(\.prettierrc|prettier\.config\.)/) || manifests.some((manifest) => manifest && "prettier" in manifest);
  const [name, ...args] =
    [
      has(/^biome\.jsonc?$/) && ["@biomejs/biome", "format", "--write"],
      has(/^(\.oxfmtrc|oxfmt\.config)\./) && ["oxfmt"],
      usesPrettier && ["prettier", "--write"],
    ].find((words) => words !== false) ?? [];
  const formatter = name === undefined ? undefined : await findInstalled(name, project.root);
  return (
    formatter && {
      program: process.execPath,
      args: [formatter.bin, ...args, stage.locate(testFile)],
      cwd: stage.locate(project.root),
    }
  );
}

/** The project's own compiler and settings, on the test file and what it imports. */
export async function typeCheck(project: Project, stage: Stage, testFile: string): Promise<TypeCheck | undefined> {
  const config = readConfig(stage.locate(testFile), stage.locate(project.workspaceRoot));
  const checksScripts =
    config?.parsed.options.checkJs && config.parsed.fileNames.includes(forwardSlashes(stage.locate(testFile)));
  if (!isTypeScript(testFile) && !checksScripts) return undefined;
  const copy = stage.locate(testFile);
  const cwd = dirname(config?.path ?? copy);
  const settings = join(cwd, "tsconfig.testloop.json");
  // A set-up file may add matchers, and with them their types.
  const isAmbient = (file: string): boolean => /\.d\.[cm]?ts$/.test(file) || /setup/i.test(basename(file));
  const ambient = config?.parsed.fileNames.filter(isAmbient) ?? [];
  const forced = {
    noEmit: true,
    emitDeclarationOnly: false,
    composite: false,
    incremental: false,
    tsBuildInfoFile: null,
    skipLibCheck: true,
  };
  const bare = {
    strict: true,
    target: "es2022",
    module: "esnext",
    moduleResolution: "bundler",
    allowImportingTsExtensions: true,
    allowJs: true,
  };
  await writeFile(
    settings,
    JSON.stringify({
      extends: config && `./${basename(config.path)}`,
      compilerOptions: { ...(config ? {} : bare), ...forced, rootDir: stage.locate(project.workspaceRoot) },
      files: [copy, ...ambient],
      include: [],
    }),
  );
  const installed = await findInstalled("typescript", project.root);
  const compiler = installed?.bin ?? createRequire(import.meta.url).resolve("typescript/bin/tsc");
  return {
    command: { program: process.execPath, args: [compiler, "-p", settings, "--pretty", "false"], cwd },
    isRequired: config?.parsed.fileNames.includes(forwardSlashes(copy)) ?? false,
    isMissingTypes: (message) => /^TS(2304|2307|2580|2582|2591|2593|2882|7016):/.test(message),
    read: (output) =>
      [...output.matchAll(DIAGNOSTIC)]
        .filter(([, file = ""]) => resolve(cwd, file) === copy)
        .map(([, , line, message = ""]) => ({ line: Number(line), message })),
  };
}
