// Finds the smallest piece of code that can be switched to give an edit's effect.
import ts from "typescript";
import type { Edit } from "../../../model/repair.ts";
import { fuelled, topLevelVariables } from "./instrument.ts";
import { isDirective, isSound, isSuperCall, parseSource, runnerOf, statementsIn, visitCode } from "./syntax.ts";

/**
 * What is switched: an expression, a statement or a block, the gap between two statements, a function's body, or the
 * value of a top-level variable.
 */
export interface Place {
  kind: "expression" | "statement" | "gap" | "body" | "variable";
  node: ts.Node;
  start: number;
  end: number;
}

export interface Variant {
  place: Place;
  /** What stands there under the edit, with fuel. */
  code: string;
}

export function variantOf(file: ts.SourceFile, given: Edit): Variant | "invalid" | "unswitchable" {
  const edit = trimmed(file.text, given);
  let hasTried = false;
  for (const place of placesAround(file, edit)) {
    const text = file.text.slice(place.start, edit.start) + edit.text + file.text.slice(edit.end, place.end);
    const code = codeFor(place, text, file.fileName);
    if (code !== undefined) return { place, code };
    hasTried ||= place.kind === "body";
  }
  const edited = (): string => file.text.slice(0, edit.start) + edit.text + file.text.slice(edit.end);
  return hasTried || !isSound(parseSource(file.fileName, edited())) ? "invalid" : "unswitchable";
}

/** Without the text that it leaves as it is. */
function trimmed(source: string, { start, end, text }: Edit): Edit {
  const old = source.slice(start, end);
  if (text.startsWith(old)) return { start: end, end, text: text.slice(old.length) };
  let [head, tail] = [0, 0];
  const most = Math.min(old.length, text.length);
  while (tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  while (head < most - tail && old[head] === text[head]) head++;
  return { start: start + head, end: end - tail, text: text.slice(head, text.length - tail) };
}

/** Innermost first. */
function* placesAround(file: ts.SourceFile, edit: Edit): Generator<Place> {
  const path: ts.Node[] = [];
  const holds = (node: ts.Node): ts.Node | undefined =>
    node.end >= edit.end && node.getStart() <= edit.start ? node : undefined;
  for (let node = file.forEachChild(holds); node; node = node.forEachChild(holds)) path.unshift(node);
  if (path.some((node) => ts.isEnumDeclaration(node) || ts.isDecorator(node))) return;
  for (const node of path) {
    if (runnerOf(node)) yield* placesAt(node, edit);
    else if (topLevelVariables(file).some(({ initializer }) => initializer === node) && !ts.isFunctionLike(node))
      yield placeOf("variable", node);
  }
}

function placeOf(kind: Place["kind"], node: ts.Node): Place {
  return { kind, node, start: node.getStart(), end: node.end };
}

function* placesAt(node: ts.Node, edit: Edit): Generator<Place> {
  if (isSlot(node)) yield placeOf("expression", node);
  const statements = statementsIn(node);
  if (statements && edit.start >= statements.pos) yield* placesAmong(node, statements, edit);
  if (ts.isBlock(node) && ts.isFunctionLike(node.parent)) {
    if (!node.statements.some(isSuperCall)) yield placeOf("body", node);
  } else if (isSwitchable(node)) yield placeOf("statement", node);
}

/** An edit in a list that only adds statements, or that touches one statement and the blanks and comments around it. */
function* placesAmong(list: ts.Node, statements: ts.NodeArray<ts.Statement>, edit: Edit): Generator<Place> {
  if (ts.isBlock(list) && edit.end >= list.end) return;
  const [touched, ...more] = statements.filter((one) => one.getStart() < edit.end && one.end > edit.start);
  if (!touched && !statements.some((one) => one.end > edit.start && isDirective(one))) {
    const at = statements.findLast(({ end }) => end <= edit.start)?.end ?? statements.pos;
    yield { kind: "gap", node: list, start: at, end: edit.end };
  } else if (touched && more.length === 0 && isSwitchable(touched)) {
    const [start, end] = [Math.min(touched.getStart(), edit.start), Math.max(touched.end, edit.end)];
    if (start !== touched.getStart() || end !== touched.end) yield { kind: "statement", node: touched, start, end };
  }
}

/** Whether any expression can stand in a node's place, with no parentheses. */
function isSlot(node: ts.Node): boolean {
  const { parent } = node;
  if (!ts.isExpression(node) || isSuperCall(node) || isDirective(parent) || isTarget(node)) return false;
  if (ts.isSpreadElement(node) || ts.isOmittedExpression(node) || ts.isJsxAttribute(parent)) return false;
  if (ts.isCallExpression(parent) || ts.isNewExpression(parent)) return parent.expression !== node;
  if (ts.isConditionalExpression(parent)) return parent.condition !== node;
  if (ts.isBinaryExpression(parent)) return isAssignment(parent) && parent.right === node;
  if (ts.isElementAccessExpression(parent)) return parent.argumentExpression === node;
  if (ts.isArrowFunction(parent)) return parent.body === node;
  if (ts.isForStatement(parent)) return true;
  if (ts.isArrayLiteralExpression(parent) || ts.isTemplateSpan(parent) || ts.isJsxExpression(parent)) return true;
  if (ts.isParenthesizedExpression(parent))
    return (parent.parent as ts.CallExpression).expression !== parent || !ts.isCallExpression(parent.parent);
  const { initializer, expression } = parent as { initializer?: ts.Node; expression?: ts.Node };
  if (ts.isStatement(parent) || ts.isCaseClause(parent)) return expression === node;
  return initializer === node;
}

function isAssignment({ operatorToken: { kind } }: ts.BinaryExpression): boolean {
  return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;
}

/** Whether it is assigned to, alone or in a pattern. */
function isTarget(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isBinaryExpression(parent)) return isAssignment(parent) && parent.left === node;
  if (ts.isForOfStatement(parent) || ts.isForInStatement(parent)) return parent.initializer === node;
  const K = ts.SyntaxKind;
  if ([K.PrefixUnaryExpression, K.PostfixUnaryExpression, K.DeleteExpression].includes(parent.kind))
    return !parent.getText().startsWith("!");
  const patterns = [
    K.ArrayLiteralExpression,
    K.ObjectLiteralExpression,
    K.PropertyAssignment,
    K.ParenthesizedExpression,
  ];
  return [...patterns, K.SpreadElement, K.SpreadAssignment].includes(parent.kind) && isTarget(parent);
}

/** In a block of its own, such a name would be out of the following statements' sight. */
function declaresInBlock(node: ts.Node): boolean {
  if (ts.isVariableStatement(node)) return (node.declarationList.flags & ts.NodeFlags.BlockScoped) !== 0;
  return ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node) || ts.isEnumDeclaration(node);
}

function isSwitchable(node: ts.Node): boolean {
  const isStatement = ts.isBlock(node) || ts.isStatement(node);
  return (
    isStatement &&
    !declaresInBlock(node) &&
    !isSuperCall(node) &&
    !isDirective(node) &&
    !ts.isLabeledStatement(node.parent)
  );
}

/** The text as code for the place, if it parses as that. */
function codeFor({ kind, node }: Place, text: string, path: string): string | undefined {
  const isValue = kind === "expression" || kind === "variable";
  const scope = ts.findAncestor(node.parent, ts.isFunctionLike) as ts.FunctionLikeDeclaration | undefined;
  const isAsync = scope && ts.getCombinedModifierFlags(scope) & ts.ModifierFlags.Async;
  const head = `${isAsync ? "async " : ""}function${scope?.asteriskToken ? "*" : ""} f()`;
  const file = parseSource(path, isValue ? `${head}{(${text}\n)}` : `${head}{${text}\n}`);
  const [wrapper] = file.statements;
  if (!isSound(file) || file.statements.length > 1 || !wrapper || !ts.isFunctionDeclaration(wrapper)) return undefined;
  const body = wrapper.body as ts.Block;
  const [first, ...rest] = body.statements;
  if (!hasSoundPatterns(body)) return undefined;
  if (isValue) {
    const value = first && ts.isExpressionStatement(first) && rest.length === 0 ? first.expression : undefined;
    if (!value || !ts.isParenthesizedExpression(value)) return undefined;
    // In a list, a comma adds an element.
    const isList =
      ts.isBinaryExpression(value.expression) && value.expression.operatorToken.kind === ts.SyntaxKind.CommaToken;
    return isList && !ts.isStatement(node.parent) ? undefined : fuelled(value);
  }
  const isInList = kind === "gap" || statementsIn(node.parent) !== undefined;
  const mustBeBlock = kind === "body" || ts.isTryStatement(node.parent) || ts.isCatchClause(node.parent);
  if (!isInList && (!first || rest.length > 0 || (mustBeBlock && !ts.isBlock(first)))) return undefined;
  return body.statements.some(declaresInBlock) ? undefined : fuelled(body);
}

/** A regex that does not compile is an error of its whole file. */
function hasSoundPatterns(root: ts.Node): boolean {
  try {
    visitCode(root, (node) => {
      if (!ts.isRegularExpressionLiteral(node)) return;
      const end = node.text.lastIndexOf("/");
      RegExp(node.text.slice(1, end), node.text.slice(end + 1));
    });
    return true;
  } catch {
    return false;
  }
}
