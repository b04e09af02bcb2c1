import { detached } from "../../../model/text.ts";
import { type Skeleton, skeletonOf } from "./lexer.ts";

/** What one source file says of others. Empty lists are left out, to keep the cache small. */
export interface ModuleScan {
  imports?: string[];
  typeImports?: string[];
  /** Strings that may name a file: a worker, a script to start, a module given to a loader. */
  mentions?: string[];
  /** The known starts of computed specifiers. "" where nothing is known. */
  computed?: string[];
  declaresTests?: boolean;
  /** One of them has a title and a function, which hardly any other call of that name has. */
  hasTitledTest?: boolean;
  /** Vitest's tests inside a source file. */
  testsItself?: boolean;
  /** It makes requests to an address on this machine or from the environment, and starts no server itself. */
  callsServer?: boolean;
}

const FROM = /\bfrom\s*"(\d+)"/g;
const BARE_IMPORT = /\bimport\s*"(\d+)"/g;
const LOAD = /(?<![\w$.#])(?<!function )(?:import|require(?:\.resolve)?)\s*\(\s*(?:"(\d+)"\s*([,)])?|[^\s)])/g;
const MOCK =
  /\b(?:(?:require|import)(?:Actual|Mock)|(?:jest|vi)\s*\.\s*(?:mock|doMock|unstable_mockModule|createMockFromModule)|mock\.module|proxyquire|esmock|rewire)\s*(?:<[^<>]{0,200}>)?\(\s*"(\d+)"/g;
const GLOB = /\b(?:import\.meta\.glob\w*|require\.context)\s*(?:<[^()]{0,200}>)?\(\s*(?:"(\d+)")?/g;
const TEST_CALL = /(?<![\w$.])(?:describe|it|test|suite|specify|(?:t|tap|Deno|QUnit)\.test)(?:\.\w+){0,4}\s*[("]/;
const TITLED_TEST = /(?<![\w$.])(?:describe|it|test)\(\s*"\d+",\s*(?:async\b|function\b|\()/;
const REFERENCE = /^\/\/\/ ?<reference path=["']([^"'\n]{1,300})/gm;
const SCRIPT = /<script\b([^<>]{0,500})>|<\/script>/g;
const FILE_NAME = /^\.\.?(?:\/[^\s*]*)?$|^[^\s*]+\.(?:[cm]?[jt]sx?|vue|svelte|md)$/;
const LOCAL_ADDRESS = /^(?:https?|wss?):\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0)/;
const ADDRESS_VARIABLE = /\benv\.\w{0,40}(?:BASE|API|APP|SERVER)_?URL\b/;
const REQUEST = /(?<![\w$.])(?:fetch|axios|got|ky|request|supertest|WebSocket)(?:\.\w+)?\(|\bhttps?\.(?:get|request)\(/;
const OWN_SERVER = /\.listen\(|\b(?:nock|setupServer)\(/;
const LONGEST_SPECIFIER = 300;

export function scanModule(path: string, text: string): ModuleScan {
  const skeleton = skeletonOf(/\.(?:vue|svelte)$/.test(path) ? scriptsOf(text) : text);
  const { code, strings } = skeleton;
  const named = (pattern: RegExp): string[] => [...code.matchAll(pattern)].map(([, at]) => strings[Number(at)] ?? "");
  const { values, types } = declaredImports(skeleton);
  values.push(...named(BARE_IMPORT), ...named(MOCK));
  const computed = named(GLOB).map((glob) => (/[*{]/.test(glob) ? glob.replace(/[*{].*/s, "") : glob && `${glob}/`));
  for (const [, at, end] of code.matchAll(LOAD)) (end ? values : computed).push(strings[Number(at)] ?? "");
  for (const [, name = ""] of text.matchAll(REFERENCE)) types.push(`./${name}`);
  const known = new Set([...values, ...types]);
  const mentions = strings.filter((one) => one.length < LONGEST_SPECIFIER && FILE_NAME.test(one) && !known.has(one));
  const declaresTests = TEST_CALL.test(code);
  const hasAddress = strings.some((one) => LOCAL_ADDRESS.test(one)) || ADDRESS_VARIABLE.test(code);
  return {
    imports: listed(values),
    typeImports: listed(types),
    mentions: listed(mentions),
    computed: listed(computed),
    declaresTests: declaresTests || undefined,
    hasTitledTest: (declaresTests && TITLED_TEST.test(code)) || undefined,
    testsItself: (declaresTests && code.includes("import.meta.vitest")) || undefined,
    callsServer: (hasAddress && REQUEST.test(code) && !OWN_SERVER.test(code)) || undefined,
  };
}

function listed(names: string[]): string[] | undefined {
  return names.length > 0 ? [...new Set(names)].map(detached) : undefined;
}

/** `import { type A } from` still loads its module under verbatimModuleSyntax and in Node.js, so it is a value. */
function declaredImports({ code, strings }: Skeleton): { values: string[]; types: string[] } {
  const values: string[] = [];
  const types: string[] = [];
  let start = 0;
  for (const { 1: at, index } of code.matchAll(FROM)) {
    const before = code.slice(start, index);
    const clause = before.slice(Math.max(before.lastIndexOf("import "), before.lastIndexOf("export "), 0));
    const isType = /^(?:im|ex)port +type\b\s*(?:\{[^{}]*\}|\*(?: as [\w$]+)?|[\w$]+)\s*$/.test(clause);
    (isType ? types : values).push(strings[Number(at)] ?? "");
    start = index;
  }
  return { values, types };
}

/** The script blocks of a single-file component, with an import for each that has a `src`. */
function scriptsOf(text: string): string {
  let code = "";
  let start: number | undefined;
  for (const { 0: tag, 1: attributes, index } of text.matchAll(SCRIPT)) {
    if (attributes === undefined) {
      code += `${text.slice(start ?? index, index)}\n`;
      start = undefined;
    } else {
      start ??= index + tag.length;
      const source = /\bsrc=("[^"]+"|'[^']+')/.exec(attributes)?.[1];
      if (source) code += `import ${source};\n`;
    }
  }
  return start === undefined && code !== "" ? code : text;
}
