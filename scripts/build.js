// Builds dist/: the three programs, the helpers that run inside users' projects, and the grammars.
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { globSync } from "tinyglobby";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const GRAMMAR_PACKAGE = "node_modules/@vscode/tree-sitter-wasm";
const GRAMMARS = ["javascript", "typescript", "tsx", "python", "go", "rust", "java"];

// Libraries under `dependencies` are loaded from node_modules. All others are bundled, which halves start-up.
const common = {
  bundle: true,
  platform: "node",
  target: "node20",
  external: Object.keys(manifest.dependencies),
  // Its main file hides its `require` calls from a bundler.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  metafile: true,
  logLevel: "warning",
};

rmSync("dist", { recursive: true, force: true });

// Node scans a CommonJS package for its exports when it is imported, which takes half a second for the compiler.
const requireCompiler = {
  name: "require-compiler",
  setup(builder) {
    builder.onResolve({ filter: /^typescript$/ }, ({ path, namespace }) =>
      namespace === "required" ? { path, external: true } : { path, namespace: "required" },
    );
    builder.onLoad({ filter: /./, namespace: "required" }, () => ({
      contents: 'export default require("typescript");',
    }));
  },
};

// Every start would parse these and never use them: zod's other languages, and Ajv, which the SDK wants only for
// elicitation. The SDK's own small validator takes its place.
const lightLibraries = {
  name: "light-libraries",
  setup(builder) {
    builder.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
    builder.onLoad({ filter: /@modelcontextprotocol[\\/]server[\\/]dist[\\/]shimsNode\.mjs$/ }, () => ({
      contents: `export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "./validators/cfWorker.mjs";
        export const { process } = globalThis;`,
    }));
  },
};

// The SDK's entry file also holds its HTTP transport, and chunks are split by file. So the HTTP server gets its own
// copy of that one file, and a stdio start loads none of the transport.
const httpApart = {
  name: "http-apart",
  setup(builder) {
    builder.onResolve({ filter: /^@modelcontextprotocol\/server$/ }, async ({ path, importer, kind, resolveDir }) => {
      if (!/[\\/]src[\\/]mcp[\\/]http[\\/][^\\/]+$/.test(importer)) return undefined;
      return { ...(await builder.resolve(path, { kind, resolveDir })), suffix: "?http" };
    });
  },
};

const asModules = {
  ...common,
  plugins: [requireCompiler, httpApart, lightLibraries],
  format: "esm",
  splitting: true,
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
};

const programs = await build({
  ...asModules,
  entryPoints: Object.keys(manifest.bin).map((name) => `src/bin/${name}.ts`),
  outdir: "dist",
  entryNames: "bin/[name]",
  chunkNames: "chunks/[name]-[hash]",
});
for (const program of Object.values(manifest.bin)) chmodSync(program, 0o755);

// `NAME.entry.ts` is a program of its own, built to dist/assets/<its folder>/NAME.cjs.
const helpers = await build({
  ...common,
  entryPoints: globSync("src/**/*.entry.ts").map((file) => ({
    in: file,
    out: relative("src", file).replace(/\.entry\.ts$/, ""),
  })),
  outdir: "dist/assets",
  outExtension: { ".js": ".cjs" },
  format: "cjs",
  // Runners want a reporter to be the module itself, not its `default`.
  footer: { js: "if (module.exports.default) module.exports = module.exports.default;" },
});

// Sources in other languages are shipped as they are.
for (const file of globSync("src/**/*", { ignore: ["**/*.ts"] })) {
  const target = join("dist/assets", relative("src", file));
  mkdirSync(dirname(target), { recursive: true });
  cpSync(file, target);
}

// The server lists its tools from this file, so it loads them only when one is called.
await build({
  ...asModules,
  entryPoints: { describe: "src/mcp/describe.ts", tools: "src/tools/index.ts", plugins: "src/bin/plugins.ts" },
  outdir: "dist/listing",
});
const [{ describeTool }, { TOOLS }, { PLUGINS }] = await Promise.all(
  ["describe", "tools", "plugins"].map((name) => import(pathToFileURL(`dist/listing/${name}.js`))),
);
mkdirSync("dist/assets/mcp", { recursive: true });
writeFileSync("dist/assets/mcp/tools.json", JSON.stringify(TOOLS.map((tool) => describeTool(tool, PLUGINS))));
rmSync("dist/listing", { recursive: true });

for (const grammar of GRAMMARS) {
  cpSync(`${GRAMMAR_PACKAGE}/wasm/tree-sitter-${grammar}.wasm`, `dist/assets/grammars/${grammar}.wasm`);
}

const bundled = [programs, helpers]
  .flatMap((result) => Object.keys(result.metafile.inputs))
  .flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const notices = [...new Set([...bundled, GRAMMAR_PACKAGE])].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
});
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join(`\n${"-".repeat(80)}\n`));
