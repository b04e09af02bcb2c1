// The calls that make code report its lines, burn fuel and give access to its state.
import ts from "typescript";
import { LINES_PER_FILE, RUNTIME_KEY } from "./protocol.ts";
import { Splicer } from "./splice.ts";
import { isConstant, isDirective, namesIn, RUNTIME, runnerOf, startOfBody, statementsIn, visitCode } from "./syntax.ts";

const K = ts.SyntaxKind;
const SHORT_CIRCUITS = [K.AmpersandAmpersandToken, K.BarBarToken, K.QuestionQuestionToken];
const CACHE_NAME = /cache|memo|lru|^Weak(?:Map|Set)$/i;
/** Hoisted, for modules that import each other. In a process that a test starts, the calls do nothing. */
const FOOTER = `
;var __testloopKept;
function ${RUNTIME} {
  return __testloopKept || (__testloopKept = globalThis.process && globalThis.process.${RUNTIME_KEY}
    ? globalThis.process.${RUNTIME_KEY}()
    : { at: function () {}, burn: function () {}, hit: function () {}, renew: function () {} });
}
`;

/** One file's instrumented text, in the making. */
export class Instrumented {
  readonly splicer = new Splicer();
  readonly file: ts.SourceFile;
  /** Top-level constants that have been made variables. */
  readonly #loosened = new Set<ts.VariableStatement>();
  #usedInLoading: Set<string> | undefined;

  constructor(file: ts.SourceFile) {
    this.file = file;
  }

  /** Has a top-level variable set to `value` before each test. */
  renew(declaration: ts.VariableDeclaration, value: string): void {
    const statement = declaration.parent.parent as ts.VariableStatement;
    this.splicer.insert(statement.end, `;${RUNTIME}.renew(()=>{${declaration.name.getText()}=${value}});`);
    if (!isConstant(statement) || this.#loosened.has(statement)) return;
    this.#loosened.add(statement);
    const start = statement.declarationList.getStart();
    this.splicer.wrap(start, start + "const".length, "/*", "*/let");
  }

  /** Whether the module does something with a variable as it loads, which a later value would not reach. */
  isUsedInLoading(name: string): boolean {
    if (!this.#usedInLoading) {
      const used = new Set<string>();
      visitCode(this.file, (node) => {
        if (!ts.isIdentifier(node) || runnerOf(node) || ts.isExportSpecifier(node.parent)) return;
        if (!ts.isVariableDeclaration(node.parent) || node.parent.name !== node) used.add(node.text);
      });
      this.#usedInLoading = used;
    }
    return this.#usedInLoading.has(name);
  }

  /** A cache may keep its entries where they cannot be put back: in a closure, a private field or a weak map. */
  renewCaches(): void {
    for (const declaration of topLevelVariables(this.file)) {
      const { name, initializer: value } = declaration;
      if (!value || !(ts.isNewExpression(value) || ts.isCallExpression(value)) || isImport(value)) continue;
      const isCache = CACHE_NAME.test(name.getText()) || CACHE_NAME.test(value.expression.getText());
      const isPlain = !/\b(?:await|React|memo\()/.test(value.getText()) && !/^[A-Z][a-z]/.test(name.getText());
      if (isCache && isPlain && !this.isUsedInLoading(name.getText())) this.renew(declaration, fuelled(value));
    }
  }

  /** The text, with access to the variables that outlive a test. */
  finish(): string {
    visitCode(this.file, (node) => this.#keep(node));
    const text = this.splicer.apply(this.file.text).replace(/^\uFEFF/, "");
    const [first = ""] = /^#!.*\n/.exec(text) ?? [];
    const unchecked = /\.[cm]?tsx?$/.test(this.file.fileName) ? "// @ts-nocheck\n" : "";
    return first + unchecked + text.slice(first.length) + FOOTER;
  }

  #keep(node: ts.Node): void {
    if (!node.parent || !statementsIn(node.parent)) return;
    const names = stateIn(node);
    const owner = runnerOf(node);
    if (names.length === 0 || (owner && !holdsFunction(owner))) return;
    const isVariable = ts.isVariableStatement(node) && (!isConstant(node) || this.#loosened.has(node));
    const writes = isVariable ? names.map((name, at) => `${name}=__values[${at}]`) : [];
    const keep = `${RUNTIME}.keep(()=>[${names.join()}],(__values)=>{${writes.join(";")}})`;
    this.splicer.insert(node.end, `;${RUNTIME}.loading&&${keep};`);
  }
}

export function topLevelVariables(file: ts.SourceFile): ts.VariableDeclaration[] {
  return file.statements
    .flatMap((statement) => (ts.isVariableStatement(statement) ? [...statement.declarationList.declarations] : []))
    .filter(({ name, initializer }) => ts.isIdentifier(name) && initializer);
}

function isImport(value: ts.Expression | undefined): boolean {
  return value !== undefined && /^(?:await import|require)\(/.test(value.getText());
}

/** The names that a statement declares, but for other packages, whose state is their own. */
function stateIn(node: ts.Node): string[] {
  if (ts.isVariableStatement(node)) {
    const isPackage = (value?: ts.Expression): boolean =>
      isImport(value) && !/^[\w ]+\(["'`]\./.test(value?.getText() ?? "");
    const own = node.declarationList.declarations.filter(({ initializer }) => !isPackage(initializer));
    return own.flatMap(({ name }) => namesIn(name));
  }
  const isNamed = ts.isClassDeclaration(node) || (ts.isFunctionDeclaration(node) && node.body);
  return isNamed && node.name && ts.isSourceFile(node.parent) ? [node.name.text] : [];
}

const holders = new WeakMap<ts.Node, boolean>();

/** Only then can its variables outlive its call. */
function holdsFunction(node: ts.Node): boolean {
  const search = (inner: ts.Node): boolean => ts.isFunctionLike(inner) || !!inner.forEachChild(search);
  if (!holders.has(node)) holders.set(node, !!node.forEachChild(search));
  return holders.get(node) ?? false;
}

/** Each loop turn and each call burns fuel. */
export function addFuel(root: ts.Node, splicer: Splicer): void {
  const burn = `${RUNTIME}.burn()`;
  visitCode(root, (node) => {
    if (ts.isIterationStatement(node, false)) {
      splicer.wrap(node.statement.getStart(), node.statement.end, `{${burn};`, "}");
    } else if (ts.isFunctionLike(node) && !ts.isConstructorDeclaration(node) && "body" in node && node.body) {
      if (ts.isBlock(node.body)) splicer.insert(startOfBody(node.body), `;${burn};`);
      else splicer.wrap(node.body.getStart(), node.body.end, `(${burn},`, ")");
    }
  });
}

/** The text of a node, with fuel. */
export function fuelled(node: ts.Node): string {
  const splicer = new Splicer();
  addFuel(node, splicer);
  return splicer.apply(node.getSourceFile().text, node.getStart(), node.end);
}

/** Each statement, condition and arm inside a function reports the line on which it begins. */
export function addHits({ file, splicer }: Instrumented, index: number): void {
  const lineOf = (node: ts.Node): number => file.getLineAndCharacterOfPosition(node.getStart()).line + 1;
  const hit = (node: ts.Node): string => `${RUNTIME}.hit(${index * LINES_PER_FILE + lineOf(node)})`;
  visitCode(file, (node) => {
    if (!runnerOf(node) && !ts.isFunctionLike(node) && !ts.isPropertyDeclaration(node)) return;
    for (const part of partsOf(node)) {
      const isOwnLine = part && (lineOf(part) !== lineOf(node) || !(ts.isStatement(node) || ts.isExpression(node)));
      if (part && (isOwnLine || ts.isArrowFunction(node)))
        splicer.wrap(part.getStart(), part.end, `(${hit(part)},`, ")");
    }
    if (ts.isCaseClause(node) || ts.isDefaultClause(node)) splicer.insert(node.statements.pos, `${hit(node)};`);
    if (!runnerOf(node) || !isRun(node)) return;
    if (statementsIn(node.parent)) splicer.insert(node.getStart(), `;${hit(node)};`);
    else splicer.wrap(node.getStart(), node.end, `{${hit(node)};`, "}");
  });
}

function isRun(node: ts.Node): boolean {
  const isStatement = node.kind >= K.FirstStatement && node.kind <= K.LastStatement;
  return isStatement && !isDirective(node) && !ts.isLabeledStatement(node.parent);
}

/** The expressions of a node that run at another time than it does, or not always. */
function partsOf(node: ts.Node): (ts.Expression | undefined)[] {
  if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse];
  if (ts.isIfStatement(node) || ts.isWhileStatement(node) || ts.isDoStatement(node)) return [node.expression];
  if (ts.isForStatement(node)) return [node.condition, node.incrementor];
  if (ts.isArrowFunction(node)) return ts.isBlock(node.body) ? [] : [node.body];
  if (ts.isBinaryExpression(node)) return SHORT_CIRCUITS.includes(node.operatorToken.kind) ? [node.right] : [];
  if (!ts.isParameter(node) && !ts.isPropertyDeclaration(node)) return [];
  return node.initializer && !ts.isFunctionLike(node.initializer) ? [node.initializer] : [];
}
