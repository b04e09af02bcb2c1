import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const PACKAGES = 20;
const FOLDER_SIZE = 10;
const FUNCTIONS = 12;

const moduleAt = (at) => `part${Math.floor(at / FOLDER_SIZE)}/module${at}`;

function body(at) {
  const one = (_, n) => `
/** Step ${n} of module ${at}: it's rounded, then labelled. */
export function step${at}x${n}(amount: number, label = "none"): string {
  const share = Math.round(amount / ${n + 2}); // whole units
  return /^[a-z]+$/.test(label) ? \`\${label}: \${share}\` : 'unnamed';
}
`;
  return Array.from({ length: FUNCTIONS }, one).join("");
}

function source(owner, at) {
  const lines = ['import { join } from "node:path";'];
  if (at > 0) {
    lines.push(
      `import * as half from "../${moduleAt(at >> 1)}.js";`,
      `export * from "@/${moduleAt(Math.floor(at / 3))}";`,
    );
    lines.push(`import type * as near from "../${moduleAt(at - 1)}";`);
  }
  if (owner > 0 && at % 5 === 0) lines.push(`import * as shared from "@shop/p${owner >> 1}";`);
  return `${lines.join("\n")}\n${body(at)}`;
}

/** A workspace in which a fifth of the files are tests. `edit` changes a file that several packages use. */
export function writeRepository(root, size) {
  const write = (path, content) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), typeof content === "string" ? content : JSON.stringify(content));
    return path;
  };
  const paths = [];
  const sources = Math.ceil((size * 0.8) / PACKAGES);
  write("package.json", { name: "shop", workspaces: ["packages/*"], devDependencies: { vitest: "*" } });
  for (let owner = 0; owner < PACKAGES; owner++) {
    const folder = `packages/p${owner}`;
    const main = `dist/${moduleAt(sources - 1)}.js`;
    write(`${folder}/package.json`, { name: `@shop/p${owner}`, main, scripts: { test: "vitest run" } });
    write(`${folder}/tsconfig.json`, { compilerOptions: { paths: { "@/*": ["./src/*"] } } });
    for (let at = 0; at < sources; at++) {
      paths.push(write(`${folder}/src/${moduleAt(at)}.ts`, source(owner, at)));
      if (at % 4 !== 0) continue;
      const head = `import { test } from "vitest";\nimport * as subject from "./module${at}";\ntest("loads", () => {});`;
      paths.push(write(`${folder}/src/${moduleAt(at)}.test.ts`, head + body(at)));
    }
  }
  const edit = () => {
    const path = `packages/p2/src/${moduleAt(1)}.ts`;
    appendFileSync(join(root, path), "console.log(1);\n");
    return path;
  };
  return { paths, edit };
}
