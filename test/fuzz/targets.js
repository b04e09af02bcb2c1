// Each parser that we wrote, behind the tool that uses it. `takes` picks its samples, and `read` gets a damaged one.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PLUGINS } from "../../src/bin/plugins.ts";
import { json } from "../../src/cli/setup/json.ts";
import { toml } from "../../src/cli/setup/toml.ts";
import { languageOf } from "../../src/model/language.ts";
import { readCoverage } from "../../src/read/coverage.ts";
import { readResults } from "../../src/read/results.ts";
import { PLAIN } from "../../src/render/paint.ts";
import { TOOLS } from "../../src/tools/index.ts";
import { invoke } from "../../src/tools/invoke.ts";
import { makeContext } from "../support/context.js";
import { zipOf } from "../traces/archive.js";

const VIEWS = ["summary", "timeline", "network", "console", "dom", "performance"];
const holds = (promise) => promise.then(Boolean, () => false);

/** The result must fit the tool's schema, and be fit to print. */
async function call(name, args, folder) {
  const tool = TOOLS.find((one) => one.name === name);
  const { result } = await invoke(tool, { ...args, full: true }, makeContext({ cwd: folder }));
  tool.output.parse(result);
  tool.text(result, PLAIN);
  return result;
}

function saved(folder, name, content) {
  const path = join(folder, "tree", name);
  rmSync(join(folder, "tree"), { recursive: true, force: true });
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export const TARGETS = {
  results: {
    takes: ({ text }) => holds(readResults({ text }, makeContext()).then((run) => run.tests.length)),
    async read({ text }, folder) {
      const path = saved(folder, "report", text);
      const failures = (await call("parse_results", { path }, folder)).failures.slice(0, 20);
      if (failures.length === 0) return;
      await call("fix_suggestions", { failures }, folder);
      await call("generate_release_recommendation", { failures, changedFiles: ["src/cart.js"] }, folder);
    },
  },
  coverage: {
    takes: ({ text }) => holds(readCoverage({ text }, makeContext())),
    read: ({ text }, folder) => call("parse_coverage", { path: saved(folder, "report", text) }, folder),
  },
  migrations: {
    takes: ({ name }) => /migrat|changelog|alembic|drizzle|\.sql$/.test(name),
    read({ name, text }, folder) {
      saved(folder, name, text);
      return call("analyze_rollback_readiness", { repo_path: join(folder, "tree") }, folder);
    },
  },
  traces: {
    takes: ({ siblings }) => siblings !== undefined,
    async read({ name, text, siblings }, folder) {
      const path = saved(folder, "trace.zip", zipOf({ ...siblings, [name]: text }));
      for (const view of VIEWS) await call("analyze_trace", { trace_path: path, view }, folder);
    },
  },
  imports: {
    takes: async ({ name }) => (await linksFor(name)).length > 0,
    async read({ name, text }) {
      for (const links of await linksFor(name)) {
        const scans = new Map([[name, links.scan(name, text)]]);
        links.link({ files: new Set([name]), scans, deleted: new Set() }).widen(name, true);
      }
    },
  },
  outlines: {
    takes: ({ name }) => languageOf(name, PLUGINS.languages) !== undefined,
    read: async ({ name, text }) => (await languageOf(name, PLUGINS.languages).source()).outline(`/${name}`, text),
  },
  settings: {
    takes: ({ name }) => /(?:package|tsconfig)\.json$|\.toml$/.test(name),
    read({ name, text }) {
      const syntax = name.endsWith(".toml") ? toml : json;
      syntax.parse(text, name);
      syntax.parse(syntax.add(text, "servers", { entry: { command: "testloop-mcp" } }, name), name);
    },
  },
};

async function linksFor(name) {
  const all = await Promise.all(PLUGINS.languages.map((language) => language.links?.()));
  return all.filter((links) => links?.reads(name));
}
