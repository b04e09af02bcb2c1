import { builtinModules } from "node:module";
import { dirname, extname, relative } from "node:path";
import { type Adviser, addImport, type Correction, homesByName, type Page, wordsIn } from "../../model/advice.ts";
import { DEFAULT_EXPORT } from "../../model/outline.ts";
import { forwardSlashes } from "../../model/text.ts";

const HOMES = homesByName(`
  path basename dirname extname isAbsolute join normalize relative resolve sep
  fs createReadStream createWriteStream existsSync mkdirSync readFileSync readdirSync rmSync statSync writeFileSync
  fs/promises copyFile mkdir mkdtemp readFile readdir rename rm stat unlink writeFile
  os EOL homedir tmpdir
  url fileURLToPath pathToFileURL
  util inspect isDeepStrictEqual parseArgs promisify
  crypto createHash createHmac randomBytes randomUUID
  child_process exec execFile execFileSync execSync spawn spawnSync
  events EventEmitter once
  stream PassThrough Readable Transform Writable
  module createRequire`);

export const adviser: Adviser = {
  standardImports: (name, page) => [
    ...(builtinModules.includes(name) ? [add(page, name, `node:${name}`)] : []),
    ...(HOMES.get(name) ?? []).map((home) => add(page, `{ ${name} }`, `node:${home}`)),
  ],
  importFrom,
  globals: wordsIn(`Array BigInt Boolean Buffer Date Error Infinity JSON Map Math NaN Number Object Promise RangeError
    RegExp Set String Symbol TypeError URL clearTimeout console fetch isNaN parseFloat parseInt process setTimeout
    structuredClone undefined null true false`),
};

/** In the file's own kind of module, below its imports or its directives. */
function add(page: Page, names: string, from: string): Correction {
  const { children } = page.outline.root;
  const isModule =
    /\.(?:m[jt]s|tsx?)$/.test(page.path) || children.some(({ type }) => /^(?:im|ex)port_statement$/.test(type));
  const body = children.findIndex(
    ({ type, text }) => type !== "import_statement" && !/^(?:#!|["']use )|^\w+ [^=]{1,500}= require\(/.test(text),
  );
  const after = (body < 0 ? children : children.slice(0, body)).at(-1)?.endLine ?? 0;
  const quoted = JSON.stringify(from);
  return addImport(page, after, isModule ? `import ${names} from ${quoted};` : `const ${names} = require(${quoted});`);
}

async function importFrom(name: string, page: Page, module: Page): Promise<Correction | undefined> {
  const { exports } = module.outline;
  const names = exports.has(name) ? `{ ${name} }` : exports.get(DEFAULT_EXPORT) === name ? name : undefined;
  if (!names) return undefined;
  const own = extname(module.path);
  const path = forwardSlashes(relative(dirname(page.path), module.path)).slice(0, -own.length);
  // The files' other imports show how the project spells endings.
  const usual = [page, module].flatMap(({ outline }) => outline.imports).find(({ from }) => from.startsWith("."))?.from;
  const compiled = own.replace("ts", "js").replace("x", "");
  const ending = usual === undefined || /\.[cm]?jsx?$/.test(usual) ? compiled : /\.[cm]?tsx?$/.test(usual) ? own : "";
  return add(page, names, `${path.startsWith("../") ? "" : "./"}${path}${ending}`);
}
