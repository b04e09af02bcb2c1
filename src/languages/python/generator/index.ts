import { writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { PROBE_WORLD_VARIABLE } from "../../../model/case.ts";
import { UserError } from "../../../model/errors.ts";
import {
  type Api,
  type Generator,
  HEADER,
  qualifiedName,
  type Stage,
  type Subject,
  type Target,
} from "../../../model/generator.ts";
import type { Command, Project } from "../../../model/project.ts";
import { clip, forwardSlashes } from "../../../model/text.ts";
import { assetPath } from "../../../system/assets.ts";
import { isInside } from "../../../system/files.ts";
import { formatCommand, homeOf, isOnPath, linkEnvironment, needs } from "./environment.ts";
import type { Fixture } from "./fixtures.ts";
import type { Origins } from "./imports.ts";
import { printFile } from "./print.ts";
import { type Application, inBrief } from "./rig.ts";
import { quoted, spell } from "./spell.ts";

/** What `probe/analyse.py` prints. */
interface Analysis {
  syntaxError?: { place: string; message: string };
  api: Api;
  modules: string[];
  origins: Origins;
  fixtures: Fixture[];
  application?: Application;
  /** What only the probe reads. */
  probe: object;
  decorators: number[];
  traced: string;
  hollowed: string;
}

export const generator: Generator = { dependencyFolders: [], needs, open };

async function open(project: Project, source: string, stage: Stage, hints: readonly string[]): Promise<Subject> {
  const home = await homeOf(project, source, stage);
  await linkEnvironment(home, project, stage);
  const place = { source: stage.locate(source), importRoot: stage.locate(home.importRoot), module: home.module };
  const command = async (name: "analyse" | "serve", job: object): Promise<Command> => {
    const path = join(stage.scratch, `${name}.json`);
    await writeFile(path, JSON.stringify({ ...place, ...job }));
    return {
      program: home.program,
      args: [assetPath("languages/python/generator/launch.py"), name, path],
      cwd: stage.locate(project.root),
      env: { PYTHONHASHSEED: `$${PROBE_WORLD_VARIABLE}`, PYTHONUTF8: "1" },
    };
  };

  const analyser = await command("analyse", { root: stage.locate(project.root), hints, header: HEADER });
  const { code, stdout, stderr, timedOut } = await stage.capture({ ...analyser, env: { PYTHONHASHSEED: "0" } });
  if (timedOut) throw new UserError(`${source} could not be read within the time limit.`, "Raise time_limit_s.");
  if (code !== 0)
    throw new UserError(
      `${source} could not be analysed: ${clip(stage.original(stderr).trim().split("\n").at(-1) ?? "", 300)}`,
    );
  const analysis: Analysis = JSON.parse(stdout);
  const { syntaxError, api, modules, origins, probe, decorators, traced, hollowed, application } = analysis;
  if (syntaxError)
    throw new UserError(
      `${source}:${syntaxError.place} has a syntax error: ${syntaxError.message}.`,
      "Mend it and call again.",
    );

  const blocked = api.targets.map((target) => target.blocker !== undefined);
  return {
    api,
    probe: () =>
      command("serve", {
        ...probe,
        application,
        modules,
        decorators,
        blocked,
        allowEffectsOnLoad: stage.allowSideEffects,
      }),
    traced: async (hitsFile) => traced.replace("'HITS_FILE'", () => quoted(hitsFile)),
    hollowed: async () => hollowed,
    spell: (value) =>
      spell(value, {
        use: (qualified) => qualified.replace(/.*:/, ""),
        step: () => "…",
        recorder: () => undefined,
        standIn: (part) => application && inBrief(part, application),
      }),
    nameOf({ target, how }) {
      const described = outermost(api.targets[target] as Target, api.targets);
      return how === "new" ? (described.className ?? described.name) : qualifiedName(described);
    },
    async print(tests, file) {
      const way = forwardSlashes(relative(dirname(file.path), home.importRoot));
      const roots = (await isOnPath(home, project, file.path)) ? [undefined, way] : [way];
      const fixtures = analysis.fixtures.filter(({ folder }) => isInside(file.path, join(project.root, folder)));
      const printable = { source, targets: api.targets, modules, origins, decorators, application, fixtures };
      return roots.map((root) => printFile(printable, tests, file, root));
    },
    besideTestFile: (path) => path.replace(/(_test)?\.py$/, "_generated$&"),
    format: (testFile) => formatCommand(home, project, stage, testFile),
    typeCheck: async () => undefined,
  };
}

/** A test of a `decorator` or `wrapper` is named after the function that holds it, which is the one users know. */
function outermost(inner: Target, targets: readonly Target[]): Target {
  if (inner.role !== "nested" || inner.kind !== "function") return inner;
  const holds = ({ role, kind, startLine, endLine }: Target): boolean =>
    role === "subject" && kind === "function" && startLine <= inner.startLine && inner.endLine <= endLine;
  return targets.find(holds) ?? inner;
}
