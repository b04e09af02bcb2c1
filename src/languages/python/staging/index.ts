import { basename, dirname } from "node:path";
import { parse } from "smol-toml";
import type { Project } from "../../../model/project.ts";
import type { Site, Staging } from "../../../model/staging.ts";
import { assetPath } from "../../../system/assets.ts";
import { isInside, readTextOrNothing } from "../../../system/files.ts";
import { linkEnvironment } from "../generator/environment.ts";
import { interpreterOf } from "../projects/interpreter.ts";

const DECLARES =
  /^(?:(?:uv|poetry|pdm|pixi|Pipfile)\.lock|Pipfile|pyproject\.toml|setup\.(?:py|cfg)|environment\.ya?ml)$/;
const REQUIREMENTS = /(?:requirements|constraints)[^\\/]{0,80}(?:[\\/][^\\/]{1,80})?\.(?:txt|in)$/;

export const staging: Staging = {
  isOutput: (name) => /^(?:__pycache__|\.(?:\w+_cache|tox|nox|hypothesis|coverage))$|\.pyc$/.test(name),
  installRecords: /\.(?:egg|dist)-info$/,
  installer: /^(?:\S*python[\d.]* -m |uv )?\S*pip3? install\b|^(?:uv|poetry|pdm|pipenv) (?:sync|install)\b/,
  async prepare(project, site) {
    const python = await interpreterOf(project);
    await linkEnvironment(python, project, site);
    return {
      env: {
        PYTHONPATH: assetPath("languages/python/staging/hook"),
        TESTLOOP_STAGE: JSON.stringify([site.top, site.locate(site.top)]),
        PYTHONDONTWRITEBYTECODE: "1",
        UV_NO_SYNC: "1",
      },
      // The environment is the user's own, which an install would point at the copy.
      setUpEnv: { PIP_DRY_RUN: "1", PIP_NO_DEPS: "1" },
      otherDependencies: await otherDependencies(project, site),
      doubts: python.installed.map(
        (name) => `${name} has compiled parts, so the run used the copy that is installed now.`,
      ),
    };
  },
};

async function otherDependencies({ root }: Project, site: Site): Promise<string[]> {
  const isOwn = (file: string): boolean =>
    REQUIREMENTS.test(file)
      ? isInside(file, root) || isInside(root, dirname(file)) || isInside(root, dirname(dirname(file)))
      : DECLARES.test(basename(file)) && isInside(root, dirname(file));
  const differing: string[] = [];
  for (const file of await site.changed(isOwn)) {
    const isAlike = file.endsWith(".toml") && (await declared(file)) === (await declared(site.locate(file)));
    if (!isAlike) differing.push(file);
  }
  return differing;
}

/** The parts of a pyproject.toml that name dependencies. */
async function declared(file: string): Promise<string> {
  const text = (await readTextOrNothing(file)) ?? "";
  const within = (value: unknown): unknown[] =>
    Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, inner]) =>
      /dependenc|^sources$/.test(key) ? [inner] : within(inner),
    );
  try {
    return JSON.stringify(within(parse(text)));
  } catch {
    return text;
  }
}
