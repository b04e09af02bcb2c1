import MagicString from "magic-string";
import ts from "typescript";
import type { Point } from "../../../model/generator.ts";
import { RUNTIME } from "../probe/manifest.ts";
import { wordingsOf } from "./conditions.ts";
import { callablesOf } from "./functions.ts";
import { lineOf } from "./program.ts";

const K = ts.SyntaxKind;
const OPERATOR = /^([<>]=?|[=!]==?|[-+*/%])$/;

/** `probe` reports everything and holds the mutants. `trace` reports statements and branches alone, under the same indexes. */
export type Mode = "probe" | "trace";

export function instrument(file: ts.SourceFile, mode: Mode): { code: MagicString; points: Point[] } {
  const instrumenter = new Instrumenter(file, mode);
  instrumenter.visit(file, undefined);
  return instrumenter;
}

export function hollowed(file: ts.SourceFile): string {
  const code = new MagicString(file.text);
  const visit = (node: ts.Node): void => {
    const body =
      ts.isFunctionLike(node) && !ts.isConstructorDeclaration(node) && "body" in node ? node.body : undefined;
    if (body) code.update(body.getStart(), body.end, "{ return eval('undefined'); }");
    else node.forEachChild(visit);
  };
  visit(file);
  return `// @ts-nocheck\n${code.toString().replace(/^#!.*/, "")}`;
}

/** Splices calls into the text, so that the code keeps its lines and whatever compiles it still can. */
class Instrumenter {
  readonly code: MagicString;
  readonly points: Point[] = [];
  readonly #mode: Mode;
  readonly #targets: Map<ts.Node, number>;

  constructor(file: ts.SourceFile, mode: Mode) {
    this.code = new MagicString(file.text);
    this.#mode = mode;
    this.#targets = new Map(callablesOf(file).map((node, index) => [node, index]));
  }

  /** `target` is that of the function which the node runs in; undefined at the top level, which runs on loading. */
  visit(node: ts.Node, outer: number | undefined): void {
    if (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) return;
    if (ts.isEnumDeclaration(node) || ts.isDecorator(node) || isAmbient(node)) return;
    // An outer splice is made before those inside it, so that they nest.
    if (isCounted(node)) this.#statement(node, outer);
    else if (isIdleLoopBody(node) && this.#mode === "probe") this.#wrap(node, `{${this.#call("burn")});`, "}");
    if (ts.isArrowFunction(node.parent ?? node) && (node.parent as ts.ArrowFunction).body === node && !ts.isBlock(node))
      this.#arrowBody(node, outer);
    if (ts.isExpression(node)) this.#expression(node, outer);
    const own = this.#targets.get(node);
    if (own !== undefined) this.#mark(node, own);
    node.forEachChild((child) => this.visit(child, own ?? outer));
  }

  #point(node: ts.Node, target: number | undefined, point: Omit<Point, "line" | "target">): number {
    return (
      this.points.push({ ...point, line: lineOf(node), target, mutable: point.mutable && target !== undefined }) - 1
    );
  }

  #call(method: string): string {
    return this.#mode === "probe" ? ` ${RUNTIME}.${method}(` : ` ${RUNTIME}_${method}(`;
  }

  #wrap(node: ts.Node, before: string, after: string): void {
    this.code.appendRight(node.getStart(), before).prependLeft(node.end, after);
  }

  #mark(node: ts.Node, target: number): void {
    if (this.#mode !== "probe") return;
    if (ts.isClassLike(node)) {
      // A field would not do: the bundler moves those of a decorated class out of its text.
      this.code.appendLeft(node.members.pos, ` static ${RUNTIME}Class${target}() {}`);
      return;
    }
    const { body } = node as ts.FunctionLikeDeclaration;
    if (body && ts.isBlock(body)) {
      this.code.appendLeft(
        body.statements.findLast(isDirective)?.end ?? body.statements.pos,
        `;${this.#call("enter")}${target});`,
      );
    }
  }

  #arrowBody(body: ts.Node, target: number | undefined): void {
    const point = this.#point(body, target, { kind: "statement", mutable: false });
    const enter = this.#mode === "probe" ? `${this.#call("enter")}${target}),` : "";
    this.#wrap(body, `(${enter}${this.#call("run")}${point}),`, ")");
  }

  #statement(node: ts.Statement, target: number | undefined): void {
    const mutable = isSkippable(node);
    const run = `${this.#call("run")}${this.#point(node, target, { kind: "statement", mutable })})`;
    const [before, after] = mutable && this.#mode === "probe" ? [` if (${run}) {`, "}"] : [`;${run};`, ""];
    const standsAlone = !("statements" in node.parent);
    this.#wrap(node, standsAlone ? `{${before}` : before, standsAlone ? `${after}}` : after);
  }

  #expression(node: ts.Expression, target: number | undefined): void {
    const { parent } = node;
    if ((ts.isParameter(parent) || ts.isBindingElement(parent)) && parent.initializer === node)
      this.#defaultValue(node, parent.name, target);
    if (isCondition(node)) this.#decision(node, target, "test");
    else if (
      ts.isBinaryExpression(parent) &&
      parent.left === node &&
      parent.operatorToken.kind === K.QuestionQuestionToken
    ) {
      this.#decision(node, target, "isSet");
    }
    if (ts.isSwitchStatement(parent)) this.#probe(node, "switchOn", "(", ")");
    if (ts.isCaseClause(parent)) this.#probe(node, "label", "(", ")");
    if (
      ts.isElementAccessExpression(parent) &&
      parent.argumentExpression === node &&
      ts.isIdentifier(parent.expression)
    ) {
      this.#probe(node, "key", `${parent.expression.text}, (`, ")");
    }
    if (target === undefined) return;
    if (ts.isBinaryExpression(node) && OPERATOR.test(node.operatorToken.getText())) this.#operation(node, target);
    else if (isMutableLiteral(node))
      this.#probe(node, "literal", `${this.#point(node, target, { kind: "difference", mutable: true })}, `);
  }

  /** A branch with one way only, since nothing runs when the value is given. */
  #defaultValue(node: ts.Expression, name: ts.BindingName, target: number | undefined): void {
    // A function takes its name from the parameter only while it stands there bare.
    if (ts.isFunctionLike(node) || ts.isClassExpression(node)) return;
    const when = ts.isIdentifier(name) ? `${name.text} is left out` : undefined;
    const point = this.#point(node, target, { kind: "branch", mutable: false, when, isDefault: true });
    this.#wrap(node, `(${this.#call("run")}${point}), `, ")");
  }

  #decision(node: ts.Expression, target: number | undefined, method: "test" | "isSet"): void {
    const [yes, no] = wordingsOf(node);
    const point = this.points.length;
    this.#point(node, target, { kind: "branch", mutable: method === "test", when: yes, opposite: point + 1 });
    this.#point(node, target, { kind: "branch", mutable: method === "test", when: no, opposite: point });
    this.#wrap(node, `${this.#call(method)}${point}, (`, "))");
  }

  #operation(node: ts.BinaryExpression, target: number): void {
    const operator = node.operatorToken;
    const text = operator.getText();
    const when =
      /^[<>]/.test(text) && wordingsOf(node).length > 0
        ? `${node.left.getText()} is exactly ${node.right.getText()}`.replaceAll("this.", "")
        : undefined;
    const point = this.#point(node, target, { kind: "difference", mutable: !/^[=!]/.test(text), when });
    this.#probe(node, "operate", `${point}, "${text}", `);
    if (this.#mode === "probe") this.code.update(operator.getStart(), operator.end, ",");
  }

  #probe(node: ts.Node, method: string, before: string, after = ""): void {
    if (this.#mode === "probe") this.#wrap(node, this.#call(method) + before, `${after})`);
  }
}

function isAmbient(node: ts.Node): boolean {
  return ts.canHaveModifiers(node) && (ts.getModifiers(node)?.some(({ kind }) => kind === K.DeclareKeyword) ?? false);
}

function isDirective(node: ts.Node): boolean {
  return ts.isExpressionStatement(node) && ts.isStringLiteral(node.expression);
}

/** The statements that coverage tools count: those that do something when control reaches them. */
function isCounted(node: ts.Node): node is ts.Statement {
  if (node.kind < K.FirstStatement || node.kind > K.LastStatement || isDirective(node)) return false;
  return !ts.isLabeledStatement(node.parent);
}

function isIdleLoopBody(node: ts.Node): boolean {
  const isEmpty = ts.isEmptyStatement(node) || (ts.isBlock(node) && node.statements.length === 0);
  return isEmpty && ts.isIterationStatement(node.parent, false);
}

function isSkippable(node: ts.Statement): boolean {
  if (ts.isExpressionStatement(node))
    return !(ts.isCallExpression(node.expression) && node.expression.expression.kind === K.SuperKeyword);
  return ts.isReturnStatement(node) || ts.isThrowStatement(node) || ts.isBreakOrContinueStatement(node);
}

function isLogical(node: ts.Node): node is ts.BinaryExpression {
  return (
    ts.isBinaryExpression(node) &&
    (node.operatorToken.kind === K.AmpersandAmpersandToken || node.operatorToken.kind === K.BarBarToken)
  );
}

function isNegation(node: ts.Node): boolean {
  return ts.isPrefixUnaryExpression(node) && node.operator === K.ExclamationToken;
}

/** The smallest parts of an expression whose truth decides where control goes. */
function isCondition(node: ts.Expression): boolean {
  if (isLogical(node) || isNegation(node) || ts.isParenthesizedExpression(node) || node.kind === K.TrueKeyword)
    return false;
  return decides(node);
}

function decides(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isParenthesizedExpression(parent) || isNegation(parent)) return decides(parent);
  if (isLogical(parent)) return parent.left === node || decides(parent);
  if (ts.isIfStatement(parent) || ts.isWhileStatement(parent) || ts.isDoStatement(parent))
    return parent.expression === node;
  return (ts.isConditionalExpression(parent) || ts.isForStatement(parent)) && parent.condition === node;
}

function isMutableLiteral(node: ts.Expression): boolean {
  if (
    !(
      ts.isStringLiteral(node) ||
      ts.isNumericLiteral(node) ||
      node.kind === K.TrueKeyword ||
      node.kind === K.FalseKeyword
    )
  )
    return false;
  const { parent } = node;
  if (ts.isCallExpression(parent) && /^(require|import)$/.test(parent.expression.getText())) return false;
  if (ts.isBinaryExpression(parent) && ts.isTypeOfExpression(parent.left)) return false;
  const isName =
    ("name" in parent && parent.name === node) || ("propertyName" in parent && parent.propertyName === node);
  return !isName && !ts.isJsxAttribute(parent) && !ts.isCaseClause(parent) && !ts.isExpressionStatement(parent);
}
