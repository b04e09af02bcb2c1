import type { Command } from "../../model/project.ts";
import type { Toolchain } from "../../model/toolchain.ts";
import { environmentOf, interpreterOf } from "./projects/interpreter.ts";

export const toolchain: Toolchain = {
  variables: ["VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "PYTHONPATH", "PYENV_ROOT", "PYENV_VERSION"],
  async needs(project) {
    const python = await interpreterOf(project);
    const { root: cwd } = project;
    const run = (...args: string[]): Command => ({ program: python.program, args, cwd, env: environmentOf(python) });
    const get = (name: string): string => `Run \`${python.install(name)}\` in ${cwd}.`;
    const lacks = ["pytest", "coverage"].filter((name) => !python.has.includes(name));
    return [
      { name: `${python.program}, Python`, trials: [run("--version")] },
      // The plan tells of a missing pytest, and then stops before it comes to coverage.
      ...(lacks.length === 2 ? [{ name: "Coverage", trials: [], doubt: `it is missing. ${get("coverage")}` }] : []),
      ...(lacks.includes("pytest")
        ? []
        : [{ name: "pytest", trials: [run("-m", "pytest", "--version")], wayOut: get("pytest") }]),
      { name: "coverage.py", forCoverage: true, trials: [run("-m", "coverage", "--version")], wayOut: get("coverage") },
    ];
  },
};
