import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { must, replaceIn, write } from "../shell.js";

const PYTHON = ".venv/bin/python";
let installing;

/** One environment with pytest serves all the scenarios. */
async function installTools(scratch) {
  const tools = join(scratch, "python-tools");
  await must(["python3", "-m", "venv", tools], scratch);
  await must([join(tools, "bin/pip"), "install", "--quiet", "pytest>=8", "setuptools>=70.1"], scratch);
  return tools;
}

/** A real `pip install -e`, as a path in a .pth file or, where the package's folder is mapped, as an import hook. */
async function installEditable(root, tools, how) {
  const mapped = '\n[tool.setuptools]\npackages = ["shop"]\npackage-dir = { shop = "src/shop" }\n';
  replaceIn(join(root, "pyproject.toml"), 'pythonpath = ["src"]\n', how === "finder" ? mapped : "");
  const shared = join(tools, "bin/python");
  await must([shared, "-m", "venv", "--without-pip", ".venv"], root);
  const packagesOf = (python) => must([python, "-c", "import site; print(site.getsitepackages()[0])"], root);
  write(join(await packagesOf(PYTHON), "tools.pth"), `${await packagesOf(shared)}\n`);
  await must([PYTHON, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--editable", "."], root);
}

export async function python(root, { choose, install }, scratch) {
  installing ??= installTools(scratch);
  const tools = await installing;
  if (install) await installEditable(root, tools, install);
  else symlinkSync(tools, join(root, ".venv"));
  const file = choose("report", ["xml", "xml", undefined]);
  const testOf = (module) => `tests/test_${module}.py`;
  return {
    runner: "pytest",
    ignored: [".venv", "__pycache__", ".pytest_cache", "*.egg-info"],
    sourceOf: (module) => `src/shop/${module}.py`,
    testOf,
    file,
    // Python would not notice an edit of the same length within the same second.
    env: { PYTHONDONTWRITEBYTECODE: "1" },
    command: (to, shard) => [
      PYTHON,
      "-m",
      "pytest",
      file ? `--junitxml=${to}` : "-v",
      ...(shard ? [testOf(shard)] : []),
    ],
  };
}
