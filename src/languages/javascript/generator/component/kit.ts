import { createRequire } from "node:module";
import { join } from "node:path";
import { glob } from "tinyglobby";
import type { Project } from "../../../../model/project.ts";
import { readSetupOrNothing } from "../../../../system/files.ts";
import { BROWSER_APIS, type Rendering } from "../../probe/component/model.ts";
import { findInstalled } from "../../projects/manifest.ts";
import { type Store, storeIn } from "./providers.ts";

export const LIBRARY = "@testing-library/react";

/** What the project has for testing components. */
export interface Kit {
  dom: Rendering["dom"];
  /** The runner's settings give every test file a DOM. */
  hasDomByDefault: boolean;
  hasMatchers: boolean;
  supplied: Rendering["supplied"];
  /** Testing Library unmounts after each test only where `afterEach` is a global. */
  cleansUp: boolean;
  /** The project's own `render`. */
  helper?: { path: string; exported: string; text: string };
  store?: Store;
}

const CODE = "{js,jsx,ts,tsx,mjs,cjs,mts,cts}";
const SETTINGS = ["package.json", `{vite,vitest,jest}.config.{json,${CODE.slice(1)}`];
const HELPER = /export (?:const|function) (\w*[rR]ender(?!Hook)\w*)\b(?! = async)|export \{[^}]*\bas (render)\b/;

/** The kit, or what the project lacks. */
export async function kitOf(project: Project): Promise<Kit | string> {
  const { root, framework } = project;
  if (framework !== "vitest" && framework !== "jest")
    return "it needs rendering, which is done under Vitest and Jest only";
  if (!(await findInstalled(LIBRARY, root))) return `it needs rendering, and ${LIBRARY} is not installed`;
  const read = async (patterns: string[]): Promise<{ path: string; text: string }[]> => {
    const ignore = ["**/{node_modules,dist,build,coverage}/**"];
    const paths = await glob(patterns, { cwd: root, ignore, absolute: true, deep: 5 });
    return Promise.all(paths.sort().map(async (path) => ({ path, text: (await readSetupOrNothing(path)) ?? "" })));
  };
  const [settings, setups, helpers, stores] = await Promise.all([
    read(SETTINGS),
    read([`**/*{setup,Setup}*.${CODE}`]),
    read([
      `**/{test,testing}{-,_,.,}{u,U,h,H}*.${CODE}`,
      `**/{test,tests,testing,test-utils}/{index,util,render,helper}*.${CODE}`,
    ]),
    read([`**/*{store,Store}.${CODE}`, `**/{store,redux}/index.${CODE}`]),
  ]);
  const setting = settings.map(({ text }) => text).join("\n");
  const setup = setups.map(({ text }) => text).join("\n");
  const chosen = /[eE]nvironment["']?\s*:\s*["'][^"']*(jsdom|happy-dom)/.exec(setting)?.[1];
  const dom = await domOf(project, chosen);
  if (!dom)
    return `it needs a DOM, and ${framework === "jest" ? "jest-environment-jsdom is not" : "neither jsdom nor happy-dom is"} installed`;
  return {
    dom,
    hasDomByDefault: chosen !== undefined || /react-scripts test/.test(setting),
    hasMatchers: /@testing-library\/jest-dom/.test(setup) || /setupFiles[^\]]{0,200}jest-dom/.test(setting),
    supplied: BROWSER_APIS.filter((name) => setup.includes(name)),
    cleansUp: framework === "jest" || /globals\s*:\s*true|--globals/.test(setting) || /\bcleanup\b/.test(setup),
    helper: helpers.flatMap(({ path, text }) => {
      const [, declared, renamed] = HELPER.exec(text) ?? [];
      const exported = declared ?? renamed;
      // One that drives the runner or a mock server cannot be loaded without them.
      const standsAlone = text.includes(LIBRARY) && !/\b(vi|jest)\.|["'](vitest|msw)/.test(text);
      return exported && standsAlone ? [{ path, exported, text }] : [];
    })[0],
    store: stores.flatMap(({ path, text }) => storeIn(path, text) ?? [])[0],
  };
}

async function domOf({ root, framework }: Project, chosen: string | undefined): Promise<Kit["dom"] | undefined> {
  const environment = framework === "jest" ? await findInstalled("jest-environment-jsdom", root) : undefined;
  const names = chosen === "happy-dom" ? (["happy-dom"] as const) : (["jsdom", "happy-dom"] as const);
  for (const name of framework === "jest" && !environment && !chosen ? [] : names) {
    try {
      const from = createRequire(join(root, "package.json"));
      const near = environment ? createRequire(from.resolve("jest-environment-jsdom")) : from;
      return { name, path: near.resolve(name) };
    } catch {
      // Not installed: the next may be.
    }
  }
  return undefined;
}
