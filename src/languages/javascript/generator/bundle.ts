import { dirname, extname } from "node:path";
import { pathToFileURL } from "node:url";
import { type BuildFailure, build, type Loader, type Plugin, stop } from "esbuild";
import MagicString from "magic-string";
import ts from "typescript";
import { UserError } from "../../../model/errors.ts";
import { readSetupOrNothing, readText } from "../../../system/files.ts";
import { type Manifest, RUNTIME, type Stubbing } from "../probe/manifest.ts";
import { assetPlugin } from "./component/assets.ts";
import { decoratorsOf, metadataOf } from "./decorators.ts";
import { hasModuleSyntax, isModuleByName } from "./module-kind.ts";
import { isTypeScript, parse, walk } from "./program.ts";
import { aliased, type Setup } from "./services/setup.ts";
import { stubPlugin } from "./services/stub-plugin.ts";

const CODE = /\.[cm]?[jt]sx?$/;
/** What Vitest gives as `import.meta.env`. */
const VITE_ENV = '{ ...process.env, MODE: "test", BASE_URL: "/", DEV: true, PROD: false }';

let building = 0;

export interface Bundling {
  /** The source file first, then the files of its helpers. */
  modules: readonly string[];
  instrumented: string;
  outfile: string;
  /** With the paths of the copy. */
  stubbing: Stubbing;
  aliases: Setup["paths"];
  /** The project compiles with `emitDecoratorMetadata`. */
  hasMetadata: boolean;
  /** Turns a path of the copy into the user's own, for messages. */
  original(text: string): string;
}

/**
 * Joins the instrumented file and the project's own code that it imports into one script. That settles TypeScript,
 * path aliases and both module systems at once, and lets the probe load it all afresh between cases.
 */
export async function bundle(bundling: Bundling): Promise<Manifest["format"]> {
  building++;
  try {
    return await buildEitherWay(bundling);
  } finally {
    // The bundler is a process of its own, which would otherwise stay for as long as the server does.
    if (--building === 0) await stop();
  }
}

async function buildEitherWay(bundling: Bundling): Promise<Manifest["format"]> {
  const attempt = (format: Manifest["format"]): Promise<BuildFailure | undefined> =>
    buildAs(format, bundling).then(
      () => undefined,
      (failure: BuildFailure) => failure,
    );
  const asScript = await attempt("cjs");
  if (!asScript) return "cjs";
  const failure = asScript.errors?.some(({ text }) => /top-level await/i.test(text)) ? await attempt("esm") : asScript;
  if (failure) throw explain(failure, bundling);
  return "esm";
}

async function buildAs(format: Manifest["format"], bundling: Bundling): Promise<void> {
  const { modules, outfile, stubbing } = bundling;
  const source = modules[0] ?? "";
  const lines = await Promise.all(
    modules.map(async (path, index) => {
      // A CommonJS module's exports are what `require` returns, which may be a function.
      return hasModuleSyntax(parse(path, await readText(path)))
        ? `import * as m${index} from ${JSON.stringify(path)};`
        : `const m${index} = require(${JSON.stringify(path)});`;
    }),
  );
  const spied = stubbing.modules.map(({ file, specifier, isRequired }, index) => {
    if (!stubbing.stubs.some((stub) => stub.module === index && stub.how === "spy")) return "undefined";
    const from = JSON.stringify(file ?? specifier);
    lines.push(isRequired ? `const s${index} = require(${from});` : `import * as s${index} from ${from};`);
    return `s${index}`;
  });
  lines.push(`export const spied = [${spied}];`);
  const requireLine = `import { createRequire as ${RUNTIME}Require } from "node:module"; const require = ${RUNTIME}Require(${JSON.stringify(source)});`;
  await build({
    stdin: {
      contents: `${lines.join("\n")}\nexport const modules = [${modules.map((_, index) => `m${index}`)}];`,
      resolveDir: dirname(source),
    },
    absWorkingDir: dirname(source),
    outfile,
    format,
    bundle: true,
    platform: "node",
    keepNames: true,
    jsx: "automatic",
    target: `node${process.versions.node}`,
    logLevel: "silent",
    banner: format === "esm" ? { js: requireLine } : {},
    plugins: [stubPlugin(stubbing, source), aliasPlugin(bundling.aliases), projectPlugin(bundling, format)],
  });
}

function aliasPlugin(aliases: Setup["paths"]): Plugin {
  return {
    name: "aliases",
    setup(builder) {
      if (Object.keys(aliases).length === 0) return;
      builder.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir }) => {
        const target = aliased(path, aliases);
        const resolved = target && (await builder.resolve(target, { kind, resolveDir, pluginData: true }));
        return resolved && resolved.errors.length === 0 ? { path: resolved.path } : undefined;
      });
    },
  };
}

function projectPlugin({ modules, instrumented, hasMetadata }: Bundling, format: Manifest["format"]): Plugin {
  return {
    name: "project",
    setup(builder) {
      void assetPlugin.setup(builder);
      // CommonJS packages are loaded as they are, and once. ES packages cannot be required, so they are bundled.
      builder.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, importer, pluginData }) => {
        if (pluginData) return undefined;
        const resolved = await builder.resolve(path, { kind, resolveDir, importer, pluginData: true });
        if (
          resolved.errors.length > 0 ||
          resolved.external ||
          !/[\\/]node_modules[\\/].*\.(c?js|node)$/.test(resolved.path)
        )
          return undefined;
        if (await isModuleByName(resolved.path)) return undefined;
        // `import` takes a URL, in which a drive letter would be a scheme.
        const staysImport = kind === "dynamic-import" || (kind === "import-statement" && format === "esm");
        return { path: staysImport ? pathToFileURL(resolved.path).href : resolved.path, external: true };
      });
      builder.onLoad({ filter: /./ }, async ({ path }) => {
        if (!CODE.test(path)) return extname(path) === ".json" ? undefined : { contents: "", loader: "empty" };
        const isPackage = /[\\/]node_modules[\\/]/.test(path);
        const text =
          path === modules[0]
            ? instrumented
            : (isPackage && (await readSetupOrNothing(path))) || (await readText(path));
        const loader: Loader = isTypeScript(path) ? (path.endsWith("x") ? "tsx" : "ts") : "jsx";
        const needsWork = !isPackage || /import\.meta|__dirname|__filename/.test(text);
        const adds = { fuel: !isPackage && path !== modules[0], metadata: hasMetadata && !isPackage };
        return { contents: needsWork ? relocate(path, text, adds) : text, loader };
      });
    },
  };
}

/** Keeps a bundled file's idea of where it is, makes its loops burn fuel, and tells its decorators the types. */
function relocate(path: string, text: string, adds: { fuel: boolean; metadata: boolean }): string {
  const code = new MagicString(text);
  const place = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
  const declaresItsPlace = /(const|let|var)\s+__(dir|file)name\b/.test(text);
  walk(parse(path, text), (node) => {
    if (ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword) {
      code.update(node.getStart(), node.end, `Object({ ...${JSON.stringify(place)}, env: ${VITE_ENV} })`);
    } else if (ts.isIdentifier(node) && /^__(dir|file)name$/.test(node.text) && !declaresItsPlace) {
      const isName = "name" in node.parent && node.parent.name === node;
      if (!isName)
        code.update(node.getStart(), node.end, JSON.stringify(node.text === "__dirname" ? place.dirname : path));
    } else if (adds.fuel && ts.isIterationStatement(node, false)) {
      code.appendRight(node.statement.getStart(), `{${RUNTIME}.burn();`).prependLeft(node.statement.end, "}");
    } else if (adds.metadata) {
      const last = decoratorsOf(node).at(-1);
      if (last) code.appendLeft(last.end, metadataOf(node));
    }
  });
  return code.toString();
}

function explain(failure: BuildFailure, { original, modules }: Bundling): unknown {
  const [first] = failure.errors ?? [];
  if (!first) return failure;
  const where = first.location ? ` (${first.location.file}, line ${first.location.line})` : "";
  const wayOut = first.text.startsWith("Could not resolve")
    ? "Install the project's dependencies, or mend the import."
    : "Mend it and call again.";
  return new UserError(original(`${modules[0]} cannot be loaded: ${first.text}${where}.`), wayOut);
}
