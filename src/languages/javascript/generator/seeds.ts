import { join } from "node:path";
import { glob } from "tinyglobby";
import ts from "typescript";
import { HEADER, type Seeds } from "../../../model/generator.ts";
import { str } from "../../../model/value.ts";
import { readTextOrNothing } from "../../../system/files.ts";
import { literalValue, literalValues, propertyName } from "./literals.ts";
import { type Analysis, isOwn, parse, walk } from "./program.ts";

const MOST_FILES = 200;
const LARGEST_FILE = 200_000;
const MOST_CALLS = 200;

/** Literals from the source and the code that it imports, and from the docs, tests and call sites around it. */
export async function gatherSeeds(
  { program, file }: Analysis,
  root: string,
  names: readonly string[],
  hints: readonly string[],
): Promise<Seeds> {
  const seeds: Seeds = {
    examples: [],
    calls: [],
    constants: [],
    regexes: [],
    catches: /\b(catch|finally)\b\s*[({]/.test(file.text),
  };
  for (const hint of hints)
    walk(parse("hint.ts", hint), (node) => seeds.examples.push(...(literalValues([node]) ?? [])));
  readConstants(file, seeds);
  const imported = program.getSourceFiles().filter((other) => other !== file && isOwn(other));
  for (const other of imported.slice(-8)) readConstants(other, seeds);

  const comments = [...file.text.matchAll(/\/\*\*[\s\S]*?\*\//g)].map(([comment]) =>
    comment.replace(/^\s*\/?\*+\/?/gm, ""),
  );
  const examples = comments
    .flatMap((comment) => comment.split(/@example\b/).slice(1))
    .map((code) => code.replace(/```\w*/g, ""));
  for (const code of examples) readCalls(code, names, seeds, true);

  const ignore = ["**/node_modules/**", "**/{dist,build,coverage}/**", "**/*.{min.js,d.ts}", "**/CHANGELOG*"];
  const paths = await glob(["*.md", "docs/**/*.md", "**/*.{js,mjs,cjs,ts,mts,jsx,tsx}"], {
    cwd: root,
    ignore,
    deep: 5,
  });
  const nearness = (path: string): number =>
    path.endsWith(".md") ? 0 : names.some((name) => path.includes(name)) ? 1 : 2;
  for (const path of paths.sort((a, b) => nearness(a) - nearness(b) || (a < b ? -1 : 1)).slice(0, MOST_FILES)) {
    const text = (await readTextOrNothing(join(root, path))) ?? "";
    if (text.length > LARGEST_FILE || text.includes(HEADER)) continue;
    if (path.endsWith(".md")) {
      for (const code of text.split(/^```.*$/m).filter((_, index) => index % 2 === 1))
        readCalls(code, names, seeds, true);
    } else if (names.some((name) => text.includes(`${name}(`))) {
      readCalls(text, names, seeds, false);
    }
  }
  return seeds;
}

function readConstants(file: ts.SourceFile, seeds: Seeds): void {
  walk(file, (node) => {
    if (ts.isRegularExpressionLiteral(node)) {
      const end = node.text.lastIndexOf("/");
      seeds.regexes.push({ source: node.text.slice(1, end), flags: node.text.slice(end + 1) });
    } else if (ts.isPropertyAssignment(node) && !ts.findAncestor(node, ts.isFunctionLike)) {
      const key = propertyName(node.name);
      if (key !== undefined) seeds.constants.push(str(key));
    } else if (
      ts.isNumericLiteral(node) ||
      ts.isBigIntLiteral(node) ||
      (ts.isStringLiteralLike(node) && isData(node))
    ) {
      const value = literalValue(node);
      if (value) seeds.constants.push(value);
    }
  });
}

/** Whether a text is something that the code works with, as against a module's name, a type's or a message. */
function isData(node: ts.StringLiteralLike): boolean {
  const { parent } = node;
  if (ts.isImportDeclaration(parent) || ts.isExportDeclaration(parent) || ts.isExpressionStatement(parent))
    return false;
  if (ts.isBinaryExpression(parent) && (ts.isTypeOfExpression(parent.left) || ts.isTypeOfExpression(parent.right)))
    return false;
  const callee = ts.isCallExpression(parent) || ts.isNewExpression(parent) ? parent.expression.getText() : "";
  return (
    node.text.length <= 40 &&
    !/\\[sdwbS.]/.test(node.text) &&
    !/^(require|debug|log|console\.\w+|\w*Error)$/.test(callee) &&
    !/^(__proto__|constructor|prototype)$/.test(node.text)
  );
}

/** In docs, every call shows what the project's values look like. Elsewhere only calls of our targets do. */
function readCalls(code: string, names: readonly string[], seeds: Seeds, isDoc: boolean): void {
  const others: Seeds["examples"] = [];
  walk(parse("example.tsx", code), (node) => {
    if (!(ts.isCallExpression(node) || ts.isNewExpression(node)) || !node.arguments?.length) return;
    const name = ts.isPropertyAccessExpression(node.expression) ? node.expression.name.text : node.expression.getText();
    const literals = node.arguments.flatMap((arg) => literalValue(arg) ?? []);
    if (names.includes(name)) {
      seeds.examples.push(...literals);
      const args = literalValues(node.arguments);
      if (args && seeds.calls.length < MOST_CALLS) seeds.calls.push({ name, args });
    } else if (isDoc && !/^(require|import|log|error|warn|on)$/.test(name)) {
      others.push(...literals.filter((value) => value.t === "str"));
    }
  });
  seeds.examples.push(...others);
}
