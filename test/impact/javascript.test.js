import fc from "fast-check";
import { expect, test } from "vitest";
import { scanModule } from "../../src/languages/javascript/links/scan.ts";
import { makeProject } from "../support/project.js";
import { ask, filesOf, testOf } from "./support.js";

/** Each way of using a file: the test's first line, the file that it reaches, and what else that takes. */
const WAYS = {
  reexport: [
    'import { a } from "../src/barrel";',
    "src/deep.ts",
    { "src/barrel/index.ts": 'export * from "../deep.js";' },
  ],
  require: ['const a = require("../src/common");', "src/common.cjs"],
  dynamic: ["await import(/* lazy */ `../src/lazy.mjs`);", "src/lazy.mjs"],
  computed: [`await import(\`../src/locales/\${name}.js\`);`, "src/locales/nl.js"],
  glob: ['import.meta.glob("../src/pages/**/*.tsx");', "src/pages/a/home.tsx"],
  paths: ['import "@app/aliased";', "src/aliased.tsx"],
  baseUrl: ['import "src/based";', "src/based.ts"],
  subpath: ['import "#inner/thing";', "src/private/thing.js"],
  bundler: ['import "~/hidden/alias";', "src/hidden/alias.ts"],
  workspace: ['import "@shop/core";', "packages/core/src/index.ts"],
  exported: ['import "@shop/core/tools/pad";', "packages/core/src/utilities/pad.ts"],
  built: ['import "../dist/compiled.js";', "src/compiled.ts"],
  json: ['import rates from "../src/rates.json" with { type: "json" };', "src/rates.json"],
  worker: ['new Worker(new URL("../src/worker.js", import.meta.url));', "src/worker.js"],
  component: [
    'import "../src/Card.vue";',
    "src/price.ts",
    { "src/Card.vue": "<template>`it's</template>\n<script setup lang=\"ts\">import p from './price'</script>" },
  ],
  mock: ['jest.mock("@app/mailer");', "src/__mocks__/mailer.ts", { "src/mailer.ts": "" }],
  snapshot: ["", "test/__snapshots__/snapshot.test.ts.snap"],
  utf16: [
    'import "../src/wide";',
    "src/narrow.js",
    { "src/wide.js": Buffer.from('\ufeffimport "./narrow";\r\n', "utf16le") },
  ],
};

test("each way of using a file selects its test, and no other", async () => {
  const files = {
    "package.json": { name: "shop", workspaces: ["packages/*"], imports: { "#inner/*": "./src/private/*.js" } },
    "tsconfig.json": '{ /* shared */ "extends": "./config/tsconfig.base", }',
    "config/tsconfig.base.json": { compilerOptions: { baseUrl: "..", paths: { "@app/*": ["src/*"] } } },
    "packages/core/package.json": {
      name: "@shop/core",
      exports: { ".": { types: "./dist/index.d.ts", import: "./dist/index.js" }, "./tools/*": "./dist/utilities/*.js" },
    },
  };
  for (const [name, [line, target, more]] of Object.entries(WAYS)) {
    Object.assign(files, { [`test/${name}.test.ts`]: testOf(line), [target]: "" }, more);
  }
  const root = makeProject({ files });
  for (const [name, [, target]] of Object.entries(WAYS)) {
    const affected = await ask(root, { changedFiles: [target] });
    expect([affected.runAll, filesOf(affected)], name).toEqual([false, [`test/${name}.test.ts`]]);
    expect(affected.tests[0].chain.at(-1)).toBe(target);
  }
});

test("a runner's set-up, and what it imports, selects its package's tests", async () => {
  const root = makeProject({
    files: {
      "a/package.json": { name: "a", scripts: { test: "mocha --require ./boot.js" } },
      "a/boot.js": 'require("./env");',
      "a/env.js": "",
      "a/test/one.js": testOf(""),
      "b/package.json": { name: "b" },
      "b/vite.config.ts":
        'export default { build: { lib: { entry: "src/main.ts" } }, test: { setupFiles: ["prepare.ts"] } };',
      "b/prepare.ts": "",
      "c/package.json": { name: "c", jest: { preset: "@shop/preset" } },
      "c/three.test.js": testOf(""),
      "preset/package.json": { name: "@shop/preset" },
      "preset/jest-preset.js": "",
      "b/src/main.ts": "",
      "b/two.test.ts": testOf(""),
    },
  });
  const selected = async (file) => filesOf(await ask(root, { changedFiles: [file] }));
  expect(await selected("a/env.js")).toEqual(["a/test/one.js"]);
  expect(await selected("b/prepare.ts")).toEqual(["b/two.test.ts"]);
  expect(await selected("b/vite.config.ts")).toEqual(["b/two.test.ts"]);
  expect(await selected("preset/jest-preset.js")).toEqual(["c/three.test.js"]);
  expect(await selected("b/src/main.ts")).toEqual([]);
});

test("tests are told by what they hold, whatever their names", async () => {
  const root = makeProject({
    files: {
      "src/a.js": `if (import.meta.vitest) { ${testOf("")} }`,
      "src/user.js": 'import "./a.js";\nconst test = (text) => /a/.test(text);\ntest("a");',
      "checks/odd.js": testOf('import "../src/user.js";\nimport "../test/test-helper.js";'),
      "test/test-helper.js": 'import "../src/a.js";',
    },
  });
  expect(filesOf(await ask(root, { changedFiles: ["src/a.js"] }))).toEqual(["checks/odd.js", "src/a.js"]);
});

const NOISE = [
  '// import a from "./comment"',
  '/* require("./comment") */',
  "const text = \"import a from './string'\";",
  `const page = \`import "./template" \${{ a: \`\${1}\` }.a} '\`;`,
  "const quote = /[\"'`]|\\/\\*/g;",
  "const half = (a) / 2, rest = b / 3;",
  "const view = <p>It's <b>here</b></p>;",
  'const all = "src/**/*";',
];
const FORMS = [
  (name) => `import a, { type B } from '${name}'`,
  (name) => `import {\r\n  a, // it's first\r\n} from "${name}";`,
  (name) => `export*from"${name}";`,
  (name) => `import a = require("${name}");`,
  (name) => `const t = \`\${require("${name}")}\`;`,
];

test("the scan finds every import among comments, strings, regexes and JSX, and no more", () => {
  const piece = fc.tuple(fc.constantFrom(...NOISE), fc.constantFrom(...FORMS));
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1 }), (pieces) => {
      const text = pieces.map(([noise, form], at) => `${noise}\n${form(`./m${at}`)}`).join("\n");
      expect(scanModule("a.tsx", text).imports.toSorted()).toEqual(pieces.map((_, at) => `./m${at}`).sort());
    }),
    { seed: 9 },
  );
});

test("text that leads the scan astray hides no import", () => {
  for (const stray of ["<p>a ` b</p>", "<p>src/*</p>"]) {
    expect(scanModule("a.jsx", `const a = ${stray};\nimport("./late");`).imports).toEqual(["./late"]);
  }
});
