import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";
import { instrument, runTests } from "../../generate/javascript.js";
import { offsetsIn, outcomeOf } from "./shared.js";

export { prepare, prepareOwn } from "../../generate/javascript.js";

export const TOOL = "StrykerJS";
export const ERASING = [
  "ArrayDeclaration",
  "ArrowFunction",
  "BlockStatement",
  "ConditionalExpression",
  "MethodExpression (call removed)",
  "ObjectLiteral",
  "StringLiteral",
];

export async function mutants({ root }, file) {
  const source = readFileSync(join(root, file), "utf8");
  const at = offsetsIn(source);
  const { mutants: listed } = await instrument(join(root, file), source, join(dirname(root), "stryker"));
  return listed.map(({ mutatorName, location, replacement }) => {
    const [start, end] = [location.start, location.end].map(({ line, column }) => at(line, column));
    const original = source.slice(start, end);
    const removesCall = mutatorName === "MethodExpression" && calls(replacement) < calls(original);
    const operator = removesCall ? "MethodExpression (call removed)" : mutatorName;
    const logical = mutatorName === "LogicalOperator";
    return { operator, start, end, text: logical ? keepingShape(source, start, end, replacement) : replacement };
  });
}

const calls = (text) => text.split(/\.\w+\(/).length;

/** Stryker changes a tree. As text, the `a || b` that it makes in `a && b && c` needs brackets to mean the same. */
function keepingShape(source, start, end, replacement) {
  const chained = /^\s*(?:&&|\?\?)/.test(source.slice(end, end + 200));
  return chained || /\?\?\s*$/.test(source.slice(Math.max(0, start - 200), start)) ? `(${replacement})` : replacement;
}

/** No suite here checks types, so a mutant only has to parse. */
export function trial(project, { file }, limitMs) {
  const options = { fileName: file, reportDiagnostics: true, compilerOptions: { allowJs: true } };
  const { diagnostics } = ts.transpileModule(readFileSync(join(project.root, file), "utf8"), options);
  return diagnostics.length === 0 ? suite(project, limitMs) : "unbuilt";
}

export function suite(project, limitMs) {
  return outcomeOf(runTests(project, { limitMs }), false);
}
