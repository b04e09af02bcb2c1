import ts from "typescript";
import type { Param, Target } from "../../../model/generator.ts";
import { clip, escapeRegex } from "../../../model/text.ts";
import { float, type Shape, str } from "../../../model/value.ts";
import { DeclaredShapes, withoutUnit } from "./declared.ts";
import { type Callable, codeOf, isCallable, isPrivate, nameOf, returnedExpressions, walkOwn } from "./functions.ts";
import { Guess } from "./guess.ts";
import { type Analysis, isTypeScript, lineOf } from "./program.ts";
import { Usage } from "./usage.ts";
import { union, type Vocabulary } from "./vocabulary.ts";

/** Describes callables: their names, and what their parameters take. */
export class Describer {
  readonly #analysis: Analysis;
  readonly #declared: DeclaredShapes;
  readonly usage: Usage;

  constructor(analysis: Analysis, vocabulary: Vocabulary) {
    this.#analysis = analysis;
    this.#declared = new DeclaredShapes(analysis.checker, vocabulary);
    this.usage = new Usage(analysis.checker, vocabulary, this.#declared);
  }

  describe(node: Callable): Target {
    const code = codeOf(node);
    const { name, owner } = nameOf(node);
    const isClass = ts.isClassLike(node);
    const role = this.#roleOf(node);
    let hasErrorPath = false;
    walkOwn(code, (inner) => {
      hasErrorPath ||= ts.isThrowStatement(inner);
    });
    return {
      name: isClass ? "constructor" : name,
      kind: isClass ? "constructor" : owner ? "method" : "function",
      className: isClass ? name : owner,
      params: this.#params(node),
      chunk: this.#chunk(node),
      async: (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Async) !== 0,
      returnType: code?.type?.getText(),
      returnExpressions: returnedExpressions(code).map((expression) =>
        clip(expression.getText().replace(/\s+/g, " "), 80),
      ),
      hasErrorPath,
      startLine: lineOf(code ?? node),
      endLine: lineOf(node, (code ?? node).end),
      role,
      blocker: blockerOf(node),
    };
  }

  /** What a call is declared to give, once awaited. */
  resultOf(call: ts.Node): Shape {
    const { checker } = this.#analysis;
    const type = checker.getTypeAtLocation(call);
    const result = checker.getAwaitedType(type) ?? type;
    if (checker.isArrayType(result)) return { k: "list", of: { k: "any" } };
    const isScalar = result.flags & (ts.TypeFlags.Boolean | ts.TypeFlags.String | ts.TypeFlags.Number);
    return isScalar ? this.#declared.of(result, "text") : { k: "any" };
  }

  #roleOf(node: Callable): Target["role"] {
    if (node.getSourceFile() !== this.#analysis.file) return "helper";
    const outer = ts.findAncestor(node.parent, (inner) => ts.isFunctionLike(inner));
    // A module wrapped in a function that is called at once is still the top level.
    const isWrapper =
      outer &&
      !ts.findAncestor(outer.parent, ts.isFunctionLike) &&
      isCallable(outer) &&
      nameOf(outer).name === "(anonymous)";
    return (outer && !isWrapper) || nameOf(node).name === "(anonymous)" ? "nested" : "subject";
  }

  /** The signature that callers see: a class may inherit its constructor, and overloads hide their implementation. */
  #signatureOf(node: Callable): ts.SignatureDeclaration | undefined {
    const { checker } = this.#analysis;
    const isOverloadable = ts.isClassLike(node) || ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node);
    if (!isOverloadable) return node;
    const symbol = node.name ? checker.getSymbolAtLocation(node.name) : checker.getTypeAtLocation(node).symbol;
    const type = symbol && checker.getTypeOfSymbol(symbol);
    const signatures = (ts.isClassLike(node) ? type?.getConstructSignatures() : type?.getCallSignatures()) ?? [];
    const widest = signatures.toSorted((a, b) => b.parameters.length - a.parameters.length)[0]?.declaration;
    return widest && !ts.isJSDocSignature(widest) ? widest : codeOf(node);
  }

  #params(node: Callable): Param[] {
    const signature = this.#signatureOf(node);
    const isLenient = !isTypeScript(node.getSourceFile().fileName);
    let countsArguments = false;
    walkOwn(codeOf(node), (inner) => {
      countsArguments ||= ts.isIdentifier(inner) && inner.text === "arguments";
    });
    const params = (signature?.parameters ?? [])
      .filter((param) => param.name.getText() !== "this")
      .map((param) => this.#param(param, isLenient));
    if (!isLenient) params.push(...this.#unusedParams(node));
    if (!isLenient || !countsArguments) return params;
    const rest: Param = { name: "arguments", shape: { k: "any" }, optional: true, rest: true };
    return params.length === 0 ? [rest] : params.map((param) => ({ ...param, optional: true }));
  }

  /** Those that the declared type of a function makes callers pass, though its code leaves them out. */
  #unusedParams(node: Callable): Param[] {
    const { checker } = this.#analysis;
    if (!ts.isFunctionLike(node) || node.parameters.some((param) => param.dotDotDotToken)) return [];
    const holder = ts.isObjectLiteralExpression(node.parent) || ts.isPropertyAssignment(node.parent);
    const object = holder ? ts.findAncestor(node, ts.isObjectLiteralExpression) : undefined;
    const { parent } = object ?? node;
    if (!ts.isVariableDeclaration(parent) || !parent.type) return [];
    const declared = checker.getTypeFromTypeNode(parent.type);
    const member = object && declared.getProperty(nameOf(node).name);
    const type = object ? member && checker.getTypeOfSymbol(member) : declared;
    const written = node.parameters.filter((param) => param.name.getText() !== "this").length;
    return (type?.getCallSignatures()[0]?.parameters ?? []).slice(written).flatMap((symbol) => {
      const param = symbol.valueDeclaration;
      if (!param || !ts.isParameter(param) || param.dotDotDotToken || checker.isOptionalParameter(param)) return [];
      const shape = this.#declared.of(checker.getTypeOfSymbol(symbol), symbol.name);
      return { name: symbol.name, shape, optional: false };
    });
  }

  #param(param: ts.ParameterDeclaration, isLenient: boolean): Param {
    const { checker } = this.#analysis;
    const name = ts.isIdentifier(param.name) ? param.name.text : "options";
    const rest = param.dotDotDotToken !== undefined || undefined;
    const optional = Boolean(rest || param.initializer || checker.isOptionalParameter(param));
    const type = checker.getTypeAtLocation(param);
    const single = (shape: Shape): Shape => (rest ? (shape.k === "list" ? shape.of : { k: "any" }) : shape);
    const declared =
      !isLenient || ts.getJSDocType(param) ? withoutUnit(this.#declared.of(type, name), optional) : undefined;
    // `Object` and `Array` in a doc comment say less than the code does.
    const isVague =
      !declared ||
      single(declared).k === "any" ||
      (isLenient && (declared.k === "callback" || /"k":"any"/.test(JSON.stringify(declared))));
    if (!isVague)
      return {
        name,
        shape: this.#withSpecials(single(declared), param, isLenient),
        optional,
        rest,
        type: clip(checker.typeToString(type), 80),
      };
    const guess = new Guess(ts.isIdentifier(param.name) ? name : "");
    if (rest || declared?.k === "list") guess.vote("list", 100);
    this.usage.study(param, guess);
    return {
      name,
      shape: single(guess.toShape()),
      optional: optional || (isLenient && (guess.optional || guess.isOptions())),
      rest,
    };
  }

  /** A declared type, with the values outside it that the code checks for and that a test could pass. */
  #withSpecials(declared: Shape, param: ts.ParameterDeclaration, isLenient: boolean): Shape {
    const code = param.parent.getText();
    const shape: Shape =
      declared.k === "float" && /isNaN|isFinite/.test(code) ? { k: "float", special: true } : declared;
    const isGuarded = new RegExp(`(typeof |isArray\\()${escapeRegex(param.name.getText())}\\b(?!\\.)`).test(code);
    if (!isLenient || !isGuarded) return shape;
    const odd: Shape = { k: "const", value: shape.k === "float" ? str("abc") : float(42), odd: true };
    return union([
      { shape, weight: 10 },
      { shape: odd, weight: 1 },
    ]);
  }

  /** What a stream that the callable makes takes in. */
  #chunk(node: Callable): Shape | undefined {
    if (!isTypeScript(node.getSourceFile().fileName) || !node.getText().includes("TransformStream")) return undefined;
    const { checker } = this.#analysis;
    const made = ts.isClassLike(node)
      ? checker.getTypeAtLocation(node)
      : checker.getSignatureFromDeclaration(node)?.getReturnType();
    const writable = made?.getProperty("writable");
    const [chunk] = writable ? checker.getTypeArguments(checker.getTypeOfSymbol(writable) as ts.TypeReference) : [];
    return chunk && this.#declared.of(chunk, "chunk");
  }
}

function blockerOf(node: Callable): string | undefined {
  if (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Abstract) return "it is abstract";
  const member = ts.isPropertyDeclaration(node.parent) ? node.parent : codeOf(node);
  return member && isPrivate(member) ? "it is private" : undefined;
}
