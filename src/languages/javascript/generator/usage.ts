import ts from "typescript";
import type { DeclaredShapes } from "./declared.ts";
import { codeOf, isCallable } from "./functions.ts";
import { type Guess, type Kind, LIKELY, POSSIBLE, SURE } from "./guess.ts";
import { literalValue, propertyName } from "./literals.ts";
import { classWith, GIVES_ITEM, KEEPS_ITEMS, kindTakenBy, TAKES_ANYTHING, votesFor } from "./members.ts";
import { isOwn, walk } from "./program.ts";
import type { Vocabulary } from "./vocabulary.ts";

const K = ts.SyntaxKind;
const DEEPEST_FIELD = 3;
/** How many uses are looked at for one parameter, through all the variables and calls that it flows into. */
const MOST_USES = 600;
const TYPEOF: Partial<Record<string, Kind>> = {
  number: "number",
  string: "string",
  boolean: "boolean",
  bigint: "bigint",
  function: "callback",
};
const EQUALITY = [
  K.EqualsEqualsToken,
  K.EqualsEqualsEqualsToken,
  K.ExclamationEqualsToken,
  K.ExclamationEqualsEqualsToken,
];
const ORDER = [K.LessThanToken, K.LessThanEqualsToken, K.GreaterThanToken, K.GreaterThanEqualsToken];
const FALLBACK = [K.BarBarToken, K.QuestionQuestionToken, K.BarBarEqualsToken, K.QuestionQuestionEqualsToken];
const ARITHMETIC = /^(-|\*\*?|\/|%|&|\||\^|<<|>>>?)=?$/;

/** Follows an untyped parameter through the code, across calls and files, and notes what each use says of it. */
export class Usage {
  readonly #checker: ts.TypeChecker;
  readonly #vocabulary: Vocabulary;
  readonly #declared: DeclaredShapes;
  readonly #references = new Map<ts.Node, ts.Node[]>();
  #visited = new Map<Guess, Set<ts.Node>>();
  #budget = 0;
  /** A row or a request is followed further than a parameter: through `any`, promises and spreads. */
  #isData = false;

  constructor(checker: ts.TypeChecker, vocabulary: Vocabulary, declared: DeclaredShapes) {
    this.#checker = checker;
    this.#vocabulary = vocabulary;
    this.#declared = declared;
  }

  /** Follows what a call gives. */
  studyValue(node: ts.Node, guess: Guess): void {
    this.#begin(true);
    this.#follow(node, guess);
  }

  study(param: ts.ParameterDeclaration, guess: Guess, isData = false): void {
    this.#begin(isData);
    this.#bind(param, guess);
  }

  #begin(isData: boolean): void {
    this.#isData = isData;
    this.#visited = new Map();
    this.#budget = MOST_USES;
  }

  #bind(declaration: ts.ParameterDeclaration | ts.BindingElement | ts.VariableDeclaration, guess: Guess): void {
    const { name, initializer } = declaration;
    if (initializer && !ts.isVariableDeclaration(declaration)) this.#fallback(initializer, guess);
    if (this.#isData && ts.isParameter(declaration) && declaration.type?.kind === K.StringKeyword)
      guess.vote("string", SURE);
    if (ts.isIdentifier(name)) {
      for (const use of this.#usesOf(name)) this.#follow(use, guess);
      return;
    }
    if (ts.isArrayBindingPattern(name)) guess.vote("list", SURE);
    for (const element of name.elements) {
      if (!ts.isBindingElement(element)) continue;
      if (element.dotDotDotToken) {
        if (this.#isData) this.#bind(element, guess);
        continue;
      }
      const field = ts.isObjectBindingPattern(name) ? propertyName(element.propertyName ?? element.name) : undefined;
      this.#bind(element, field === undefined ? guess.itemGuess() : guess.field(field));
    }
  }

  /** Every mention of a variable, or of a field of `this`. */
  #usesOf(name: ts.Identifier | ts.PropertyAccessExpression): ts.Node[] {
    const symbol = this.#checker.getSymbolAtLocation(name);
    const home = ts.isIdentifier(name) ? symbol?.valueDeclaration : name;
    if (!home) return [];
    const known = this.#references.get(home);
    if (known) return known;
    const isScope = ts.isIdentifier(name) ? ts.isFunctionLike : ts.isClassLike;
    const text = name.getText();
    const found: ts.Node[] = [];
    walk(ts.findAncestor(home, isScope) ?? home.getSourceFile(), (node) => {
      if (node.kind !== name.kind || node.getText() !== text) return;
      if (!ts.isIdentifier(name) || this.#checker.getSymbolAtLocation(node) === symbol) found.push(node);
    });
    this.#references.set(home, found);
    return found;
  }

  #fallback(other: ts.Expression, guess: Guess): void {
    guess.optional = true;
    const value = literalValue(other);
    if (value) guess.resembles(value, SURE);
    else this.#likeType(this.#checker.getTypeAtLocation(other), guess, LIKELY);
  }

  #likeType(type: ts.Type, guess: Guess, weight: number): void {
    for (const member of type.isUnion() ? type.types : [type]) {
      if (member.flags & ts.TypeFlags.NumberLike) guess.vote("number", weight);
      else if (member.flags & ts.TypeFlags.StringLike) guess.vote("string", weight);
      else if (member.getCallSignatures().length > 0) guess.vote("callback", weight);
      else if (/^(Array|ArrayLike|Iterable|ReadonlyArray)$/.test(member.symbol?.name ?? "")) guess.vote("list", weight);
    }
  }

  /** `node` evaluates to the value that is being guessed. */
  #follow(node: ts.Node, guess: Guess): void {
    const visited = this.#visited.get(guess) ?? new Set();
    if (visited.has(node) || guess.depth > DEEPEST_FIELD || this.#budget-- <= 0) return;
    this.#visited.set(guess, visited.add(node));
    const { parent } = node;
    if (
      ts.isParenthesizedExpression(parent) ||
      ts.isNonNullExpression(parent) ||
      ts.isAwaitExpression(parent) ||
      ts.isAsExpression(parent)
    ) {
      this.#follow(parent, guess);
    } else if (ts.isPropertyAccessExpression(parent)) {
      if (this.#isData && /^(then|catch|finally)$/.test(parent.name.text)) this.#promised(parent, guess);
      else if (parent.expression === node) this.#member(parent, parent.name.text, guess);
    } else if (ts.isElementAccessExpression(parent)) {
      this.#subscript(parent, node, guess);
    } else if (ts.isCallExpression(parent) || ts.isNewExpression(parent)) {
      if (parent.expression === node) this.#called(parent, guess);
      else this.#passed(parent, parent.arguments?.indexOf(node as ts.Expression) ?? 0, guess);
    } else if (ts.isBinaryExpression(parent)) {
      this.#operand(parent, node, guess);
    } else if (ts.isVariableDeclaration(parent)) {
      if (parent.initializer === node) this.#bind(parent, guess);
    } else if (ts.isConditionalExpression(parent) && parent.condition !== node) {
      this.#follow(parent, guess);
    } else {
      this.#statement(parent, node, guess);
    }
  }

  #promised({ name, parent: call }: ts.PropertyAccessExpression, guess: Guess): void {
    const [receiver] = ts.isCallExpression(call) ? call.arguments : [];
    if (name.text !== "then") this.#follow(call, guess);
    else if (receiver && ts.isFunctionLike(receiver) && receiver.parameters[0])
      this.#bind(receiver.parameters[0], guess);
    else if (receiver) this.#stored(receiver, guess);
  }

  /** What is given to the setter of `const [state, setState] = useState()` is used as that state is. */
  #stored(setter: ts.Node, guess: Guess): void {
    const pair = this.#checker.getSymbolAtLocation(setter)?.valueDeclaration?.parent;
    if (!pair || !ts.isArrayBindingPattern(pair) || !/\buseState\b/.test(pair.parent.initializer?.getText() ?? ""))
      return;
    const [state] = pair.elements;
    if (state && ts.isBindingElement(state)) this.#bind(state, guess);
  }

  #statement(parent: ts.Node, node: ts.Node, guess: Guess): void {
    if (
      ts.isIfStatement(parent) ||
      ts.isConditionalExpression(parent) ||
      (ts.isPrefixUnaryExpression(parent) && parent.operator === K.ExclamationToken)
    ) {
      guess.optional = true;
    } else if (ts.isPrefixUnaryExpression(parent) || ts.isPostfixUnaryExpression(parent)) {
      guess.vote("number", SURE);
      if (ts.isPrefixUnaryExpression(parent) && parent.operator === K.PlusToken) this.#follow(parent, guess);
    } else if (ts.isTypeOfExpression(parent)) {
      guess.guarded = true;
      for (const value of this.#comparedWith(parent)) {
        const kind = TYPEOF[value];
        if (kind) guess.vote(kind, SURE);
        if (value === "object") guess.vote("dict", guess.fields.size > 0 ? 0 : SURE / 2);
        if (value === "undefined") guess.optional = true;
      }
    } else if (ts.isForOfStatement(parent) && parent.expression === node) {
      guess.vote("list", SURE / 2);
      const [variable] = ts.isVariableDeclarationList(parent.initializer) ? parent.initializer.declarations : [];
      if (variable) this.#bind(variable, guess.itemGuess());
    } else if (ts.isForInStatement(parent) || ts.isSpreadAssignment(parent)) {
      if (!this.#isData) guess.vote("dict", SURE);
      else if (ts.isSpreadAssignment(parent)) this.#follow(parent.parent, guess);
    } else if (ts.isSpreadElement(parent)) {
      guess.vote("list", SURE / 2);
      if (ts.isArrayLiteralExpression(parent.parent)) this.#follow(parent.parent, guess);
    } else if (ts.isTemplateSpan(parent)) {
      guess.vote("string", POSSIBLE);
    } else if (ts.isSwitchStatement(parent)) {
      for (const label of labelsOf(parent)) this.#equals(label, guess);
    }
  }

  #comparedWith({ parent }: ts.Node): string[] {
    const others = ts.isSwitchStatement(parent)
      ? labelsOf(parent)
      : ts.isBinaryExpression(parent)
        ? [parent.left, parent.right]
        : [];
    return others.filter(ts.isStringLiteralLike).map((literal) => literal.text);
  }

  #equals(other: ts.Expression, guess: Guess): void {
    const type = this.#checker.getTypeAtLocation(other);
    const value = literalValue(other) ?? (type.isStringLiteral() ? ({ t: "str", v: type.value } as const) : undefined);
    if (value) guess.resembles(value, value.t === "bool" || value.t === "str" ? SURE / 2 : LIKELY);
    else if (this.#isData) this.#likeType(type, guess, SURE);
    guess.compared ||= !value;
  }

  #member(access: ts.PropertyAccessExpression | ts.ElementAccessExpression, name: string, guess: Guess): void {
    if (access.questionDotToken) guess.optional = true;
    const call = ts.isCallExpression(access.parent) && access.parent.expression === access ? access.parent : undefined;
    const votes =
      call || name === "length" || name === "constructor" || name === "__proto__" ? votesFor(name) : undefined;
    const builtIn = call && this.#vocabulary.builtIn(classWith(name) ?? "");
    if (builtIn) guess.named.push(builtIn);
    else if (!votes && !isAssigned(access)) this.#follow(access, guess.field(name));
    for (const [kind, weight] of votes ?? []) guess.vote(kind, weight);
    if (!call || !votes) return;
    if (name === "call" || name === "apply") this.#called(call, guess);
    if (KEEPS_ITEMS.includes(name)) this.#follow(call, guess);
    if (GIVES_ITEM.includes(name)) this.#follow(call, guess.itemGuess());
    const [visitor] = call.arguments;
    const item =
      visitor && ts.isFunctionLike(visitor) ? visitor.parameters[name.startsWith("reduce") ? 1 : 0] : undefined;
    if (item) this.#bind(item, guess.itemGuess());
  }

  #subscript(access: ts.ElementAccessExpression, node: ts.Node, guess: Guess): void {
    const { expression: owner, argumentExpression: key } = access;
    if (node === key) {
      const table = this.#checker.getTypeAtLocation(owner);
      const isList = this.#checker.isArrayLikeType(table) && !(table.flags & ts.TypeFlags.Any);
      guess.vote(isList ? "number" : "string", LIKELY);
      if (table.symbol?.flags & ts.SymbolFlags.ObjectLiteral) {
        for (const { name } of table.getProperties().slice(0, 30)) guess.resembles({ t: "str", v: name }, SURE);
      }
    } else if (ts.isStringLiteralLike(key)) {
      this.#member(access, key.text, guess);
    } else {
      const isKeyed =
        this.#checker.getTypeAtLocation(key).flags & ts.TypeFlags.StringLike ||
        /key|name|prop|^k$/i.test(key.getText());
      guess.vote(isKeyed ? "dict" : "list", SURE / 2);
      if (!isKeyed) guess.vote("string", POSSIBLE);
      this.#follow(access, guess.itemGuess());
    }
  }

  #called(call: ts.CallExpression | ts.NewExpression, guess: Guess): void {
    guess.vote("callback", SURE);
    guess.arity = Math.max(guess.arity, 1 + (call.arguments?.length ?? 0));
    if (ts.isCallExpression(call) && call.questionDotToken) guess.optional = true;
    const use = ts.isAwaitExpression(call.parent) ? call.parent.parent : call.parent;
    if (!ts.isExpressionStatement(use)) this.#follow(call, guess.resultGuess());
  }

  #passed(call: ts.CallExpression | ts.NewExpression, index: number, guess: Guess): void {
    const callee = call.expression.getText();
    if (this.#isData && /^set[A-Z]/.test(callee)) this.#stored(call.expression, guess);
    if (callee === "Array.isArray" || /^Number\.is/.test(callee)) guess.guarded = true;
    if (/isNaN$|isFinite$/.test(callee)) guess.special = true;
    const kind = kindTakenBy(callee, index);
    if (kind) guess.vote(kind, SURE);
    if (kind && callee.endsWith(".from")) this.#follow(call, guess);
    if (kind && /.Array\.from$/.test(callee)) guess.itemGuess().vote("number", LIKELY);
    if (kind || TAKES_ANYTHING.test(callee)) return;

    const signature = this.#checker.getResolvedSignature(call);
    const declaration = signature?.declaration;
    const code =
      declaration &&
      isOwn(declaration.getSourceFile()) &&
      (isCallable(declaration) || ts.isConstructorDeclaration(declaration));
    const param = code
      ? (ts.isConstructorDeclaration(declaration) ? declaration : codeOf(declaration))?.parameters[index]
      : undefined;
    const isOpen = param?.type ? this.#isData && param.type.kind === K.AnyKeyword : param && !ts.getJSDocType(param);
    if (param && !param.dotDotDotToken && isOpen) this.#bind(param, guess);
    else if (signature && index < signature.parameters.length)
      this.#passedAs(signature.getTypeParameterAtPosition(index), Boolean(param), guess);
  }

  #passedAs(type: ts.Type, isOwnCode: boolean, guess: Guess): void {
    const shape = isOwnCode ? this.#declared.of(type, guess.name) : undefined;
    if (shape && shape.k !== "any") guess.named.push(shape);
    else this.#likeType(type, guess, SURE / 2);
  }

  #operand(binary: ts.BinaryExpression, node: ts.Node, guess: Guess): void {
    const { kind } = binary.operatorToken;
    const isLeft = binary.left === node;
    const other = isLeft ? binary.right : binary.left;
    if (EQUALITY.includes(kind)) {
      this.#equals(other, guess);
    } else if (ORDER.includes(kind) || ARITHMETIC.test(binary.operatorToken.getText())) {
      guess.vote(
        ts.isStringLiteralLike(other) ? "string" : ts.isBigIntLiteral(other) ? "bigint" : "number",
        ORDER.includes(kind) ? SURE / 2 : SURE,
      );
    } else if (kind === K.PlusToken || kind === K.PlusEqualsToken) {
      const isText = this.#checker.getTypeAtLocation(other).flags & ts.TypeFlags.StringLike;
      guess.vote(isText ? "string" : "number", isText ? POSSIBLE : LIKELY);
    } else if (kind === K.InstanceOfKeyword && isLeft) {
      this.#instanceOf(other, guess);
    } else if (kind === K.InKeyword && !isLeft) {
      if (ts.isStringLiteralLike(other)) guess.field(other.text).optional = true;
      else guess.vote("dict", SURE);
    } else if (FALLBACK.includes(kind) || kind === K.AmpersandAmpersandToken) {
      if (isLeft && kind === K.AmpersandAmpersandToken) guess.optional = true;
      else this.#follow(binary, guess);
      if (isLeft && kind !== K.AmpersandAmpersandToken && !ts.isBinaryExpression(other)) this.#fallback(other, guess);
    } else if (kind === K.EqualsToken && !isLeft) {
      const isField = ts.isPropertyAccessExpression(other) && other.expression.kind === K.ThisKeyword;
      if (isField || ts.isIdentifier(other)) for (const use of this.#usesOf(other)) this.#follow(use, guess);
      this.#follow(binary, guess);
    }
  }

  #instanceOf(type: ts.Expression, guess: Guess): void {
    const name = type.getText();
    guess.guarded = true;
    if (name === "Map" || name === "Set" || name === "Array") {
      guess.vote(name === "Array" ? "list" : name, SURE);
      return;
    }
    const shape =
      this.#vocabulary.builtIn(name) ??
      this.#vocabulary.instanceOf(name, this.#checker.getTypeAtLocation(type).symbol?.valueDeclaration);
    if (shape.k !== "object" || this.#vocabulary.classes.has(shape.type)) guess.named.push(shape);
  }
}

function labelsOf(statement: ts.SwitchStatement): ts.Expression[] {
  return statement.caseBlock.clauses.filter(ts.isCaseClause).map((clause) => clause.expression);
}

function isAssigned(node: ts.Node): boolean {
  return (
    ts.isBinaryExpression(node.parent) && node.parent.left === node && node.parent.operatorToken.kind === K.EqualsToken
  );
}
