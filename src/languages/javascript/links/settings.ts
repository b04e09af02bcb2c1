import { parse } from "jsonc-parser";
import { BUILD_SCRIPTS } from "../naming.ts";
import type { ModuleScan } from "./scan.ts";

/** A pattern with at most one `*`, and what it may stand for. */
export type Mapping = [pattern: string, targets: string[]];

export interface PackageScan {
  name?: string;
  /** `exports` and the older entry fields, under every condition. */
  exports: Mapping[];
  imports: Mapping[];
  dependencies: string[];
  hasBuild: boolean;
}

export interface CompilerScan {
  extends: string[];
  baseUrl?: string;
  paths: Mapping[];
}

/** The files that a runner's or a bundler's settings may name. */
export interface ToolScan {
  /** Loaded before every test. */
  setUp: string[];
  others: string[];
  hasAliases: boolean;
}

export interface Scan extends ModuleScan {
  package?: PackageScan;
  compiler?: CompilerScan;
  tool?: ToolScan;
}

type Fields = Record<string, unknown>;

const SET_UP_KEY = /^(?:\w*[sS]etup\w*|globalTeardown|-r|(?:--)?(?:require|import|file|loader|preload))$/;
const LISTING_KEY = /^(?:entry\w*|input|include|exclude|ignore\w*|\w*[cC]overage\w*|test(?:Match|Regex)|spec)$/;
const OTHER_KEY =
  /^(?:alias|moduleNameMapper|transform|preset|resolver|\w*[eE]nvironment|snapshotSerializers|plugins)$/;
const ALIASES = /alias|moduleNameMapper|modulePaths|moduleDirectories|module-resolver|NODE_PATH/i;

function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function textsIn(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(fieldsOf(value)).flatMap(textsIn);
}

function mappings(value: unknown): Mapping[] {
  return Object.entries(fieldsOf(value)).map(([pattern, targets]) => [pattern, textsIn(targets)]);
}

export function scanPackage(text: string): Scan {
  const manifest = fieldsOf(parse(text));
  const { exports, source, main, module, browser, jest, mocha, ava, _moduleAliases } = manifest;
  const subpaths = mappings(exports).filter(([pattern]) => pattern.startsWith("."));
  const entries = textsIn([subpaths.length > 0 ? [] : exports, source, main, module, browser]);
  const lists = [manifest.dependencies, manifest.devDependencies, manifest.peerDependencies];
  const scripts = Object.entries(fieldsOf(manifest.scripts)).filter(([name]) => /^(?:pre)?test/.test(name));
  return {
    package: {
      name: textOf(manifest.name),
      exports: [[".", entries], ...subpaths],
      imports: mappings(manifest.imports),
      dependencies: lists.flatMap((list) => Object.keys(fieldsOf(list))),
      hasBuild: BUILD_SCRIPTS.some((name) => name in fieldsOf(manifest.scripts)),
    },
    tool: scanTool(JSON.stringify([scripts, jest, mocha, ava, _moduleAliases && "alias"])),
  };
}

export function scanCompiler(text: string): CompilerScan {
  const settings = fieldsOf(parse(text));
  const { baseUrl, paths } = fieldsOf(settings.compilerOptions);
  return { extends: textsIn(settings.extends), baseUrl: textOf(baseUrl), paths: mappings(paths) };
}

/** Settings come as JSON, YAML, code or a command line. The last key before a word says what it is for. */
export function scanTool(text: string): ToolScan {
  const scan: ToolScan = { setUp: [], others: [], hasAliases: ALIASES.test(text) };
  let list: string[] | undefined = scan.others;
  for (const [word] of text.replaceAll("<rootDir>", ".").matchAll(/[\w@./*-]+/g)) {
    if (/[./]/.test(word)) list?.push(word);
    else if (SET_UP_KEY.test(word)) list = scan.setUp;
    else if (LISTING_KEY.test(word)) list = undefined;
    else if (OTHER_KEY.test(word)) list = scan.others;
  }
  return scan;
}
