import { isTestFile } from "../naming.ts";
import type { ModuleScan } from "./scan.ts";

export const MODULE = /\.(?:[cm]?[jt]sx?|vue|svelte|astro|mdx)$/;
export const DECLARATIONS = /\.d\.[cm]?ts$/;
export const MANIFEST = /(?:^|\/)package\.json$/;
export const COMPILER_SETTINGS = /(?:^|\/)[jt]sconfig[^/]*\.json$/;
export const LOCK_FILE =
  /(?:^|\/)(?:package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-(?:lock|workspace)\.yaml|bun\.lockb?|\.npmrc|\.yarnrc\.yml)$/;
/** Of runners, compilers and bundlers. A linter's settings change no test's result. */
export const TOOL_SETTINGS =
  /(?:^|\/)(?:(?:jest|vitest|vite|playwright|cypress|karma|wdio|ava|babel|webpack|rollup|rolldown|esbuild|tsup|tsdown|next|nuxt|svelte|astro|metro|craco|postcss|tailwind)[.-](?:[\w.-]+\.)?(?:config|conf|workspace|preset)(?:\.[\w-]+)?\.(?:[cm]?[jt]s|json)|jest-e2e\.json|\.(?:mocha|babel|swc)rc(?:\.\w+)?|mocha\.opts)$/;
/** Those among them that build nothing for other packages. */
export const RUNNER_SETTINGS = /(?:^|\/)\.?(?:jest|vitest|mocha|playwright|cypress|karma|wdio|ava)[^/]*$/;

const RUNNER =
  /^(?:vitest|@jest\/globals|mocha|node:test|@playwright\/test|playwright\/test|bun:test|ava|tap|tape|uvu)$/;
const CHECKS = /^(?:(?:node:)?assert(?:\/strict)?|chai|should|tap|tape)$/;
const BROWSER = /^(?:playwright(?:-core)?|puppeteer(?:-core)?|selenium-webdriver|webdriverio|@wdio\/globals|testcafe)$/;
const WHOLE_APPLICATION = /^(?:@playwright\/test|playwright\/test|@nuxt\/test-utils(?:\/\w+)?)$/;
const PROCESSES = /^(?:(?:node:)?child_process|execa|cross-spawn|tinyexec|nano-spawn|zx|shelljs)$/;
const LOADERS = /^(?:@fastify\/autoload|fastify-autoload|require-(?:dir|all|directory)|consign|awilix)$/;
const MARKED = /[._-](?:test|spec|cy|e2e)\.[cm]?[jt]sx?$/;
const SUPPORT = /(?:^|\/)(?:__mocks__|e2e|cypress|test-utils)\//;
const FIXTURE = /(?:^|\/)(?:(?:__)?fixtures?(?:__)?|testdata|__mocks__)\//;
const SET_UP = /(?:^|[/._-])(?:setup|global-?setup|hooks|bootstrap)(?:[._-]?tests?)?\.[cm]?[jt]sx?$/i;

/** A file, with its path from its package's folder. */
export interface Candidate {
  inner: string;
  scan: ModuleScan;
  isImported: boolean;
}

function importsAny({ imports = [] }: ModuleScan, pattern: RegExp): boolean {
  return imports.some((name) => pattern.test(name));
}

export function importedRunner({ imports = [] }: ModuleScan): string | undefined {
  return imports.find((name) => RUNNER.test(name));
}

/** Tests, and the code that only they use. */
function isTestCode(inner: string): boolean {
  return isTestFile(inner) || MARKED.test(inner) || SUPPORT.test(inner);
}

export function holdsTests({ inner, scan, isImported }: Candidate): boolean {
  if (!/\.[cm]?[jt]sx?$/.test(inner) || DECLARATIONS.test(inner)) return false;
  if (FIXTURE.test(inner)) return false;
  if (MARKED.test(inner)) return Boolean(scan.declaresTests) || !isImported;
  if (scan.testsItself) return true;
  // A runner's settings may look for tests under any name.
  if (!isTestCode(inner))
    return !isImported && Boolean(scan.hasTitledTest || (scan.declaresTests && importedRunner(scan)));
  return Boolean(scan.declaresTests) || (!isImported && !SET_UP.test(inner) && importsAny(scan, CHECKS));
}

/** Runners load such a file by its name or its place. One that only lies among the tests matters once it changes. */
export function isImplicitSetUp({ inner, isImported }: Candidate, isChanged: boolean): boolean {
  if (isImported || FIXTURE.test(inner.replace("__mocks__/", ""))) return false;
  if (/(?:^|\/)(?:setupTests|(?:jest|vitest)[.-]setup)\.|(?:^|\/)__mocks__\//.test(inner)) return true;
  return isTestCode(inner) && (isChanged || SET_UP.test(inner));
}

/** Why a file depends on more than it imports, and whether on more than its package. */
export function breadthOf(inner: string, scan: ModuleScan): { reason: string; isEverything?: boolean } | undefined {
  if (importsAny(scan, LOADERS)) return { reason: "loads whole folders" };
  const drives = { reason: "drives the application in a browser", isEverything: true };
  if (importsAny(scan, WHOLE_APPLICATION)) return drives;
  if (!isTestCode(inner)) return undefined;
  if (importsAny(scan, BROWSER) || /\.cy\.\w+$|(?:^|\/)cypress\//.test(inner)) return drives;
  if (scan.callsServer) return { reason: "calls a running server", isEverything: true };
  return importsAny(scan, PROCESSES) ? { reason: "starts a process", isEverything: true } : undefined;
}
