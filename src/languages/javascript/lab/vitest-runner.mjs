// Copied into the project, so that it imports the project's own Vitest.
import { createRequire } from "node:module";
import * as vitest from "vitest";

const older = (name) => import(/* @vite-ignore */ `vitest/${name}`);
const Base = vitest.TestRunner ?? (await older("runners")).VitestTestRunner;
const { getFn, getHooks } = vitest.TestRunner
  ? { getFn: Base.getTestFn, getHooks: Base.getSuiteHooks }
  : await older("suite");
if (!getHooks) throw new Error("This version of Vitest does not give out its hooks.");
const extend = createRequire(import.meta.url)(process.env.TESTLOOP_LAB_AGENT);

export default extend(Base, { getFn, getHooks, vi: vitest.vi }, globalThis);
