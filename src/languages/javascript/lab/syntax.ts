import ts from "typescript";

/** The call that gives instrumented code the runtime. */
export const RUNTIME = "__testloop()";

export function parseSource(path: string, text: string): ts.SourceFile {
  const options = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  return ts.createSourceFile(path, text, options, true);
}

export function isSound(file: ts.SourceFile): boolean {
  return (file as { parseDiagnostics?: unknown[] }).parseDiagnostics?.length === 0;
}

/** Visits what can run, parents first. Types, enums and decorators have to stay as they are. */
export function visitCode(node: ts.Node, visit: (node: ts.Node) => void): void {
  const isType = ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node);
  if (isType || ts.isEnumDeclaration(node) || ts.isDecorator(node) || isAmbient(node)) return;
  visit(node);
  node.forEachChild((child) => visitCode(child, visit));
}

function isAmbient(node: ts.Node): boolean {
  return (
    ts.canHaveModifiers(node) && !!ts.getModifiers(node)?.some(({ kind }) => kind === ts.SyntaxKind.DeclareKeyword)
  );
}

/** The function in whose call a node runs, or the field that it initialises. Absent for what runs as its module loads. */
export function runnerOf(node: ts.Node): ts.Node | undefined {
  return ts.findAncestor(node.parent, (above) => ts.isFunctionLike(above) || isInstanceField(above));
}

function isInstanceField(node: ts.Node): boolean {
  return ts.isPropertyDeclaration(node) && !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Static);
}

export function statementsIn(node: ts.Node): ts.NodeArray<ts.Statement> | undefined {
  const isList = ts.isBlock(node) || ts.isCaseClause(node) || ts.isDefaultClause(node) || ts.isSourceFile(node);
  return isList ? node.statements : undefined;
}

/** Directives such as "use strict" have to stay first. */
export function isDirective(node: ts.Node): boolean {
  return ts.isExpressionStatement(node) && ts.isStringLiteral(node.expression);
}

/** Where a block's first statement can be put. */
export function startOfBody(block: ts.Block): number {
  const first = block.statements.findIndex((statement) => !isDirective(statement));
  return block.statements.slice(0, first < 0 ? undefined : first).at(-1)?.end ?? block.getStart() + 1;
}

/** Compilers put a class's fields after this statement, and want it at the constructor's top level. */
export function isSuperCall(node: ts.Node): boolean {
  const call = ts.isExpressionStatement(node) ? node.expression : node;
  return ts.isCallExpression(call) && call.expression.kind === ts.SyntaxKind.SuperKeyword;
}

export function namesIn(name: ts.BindingName): string[] {
  if (ts.isIdentifier(name)) return [name.text];
  return name.elements.flatMap((element) => (ts.isBindingElement(element) ? namesIn(element.name) : []));
}

export function isConstant(statement: ts.VariableStatement): boolean {
  return (statement.declarationList.flags & ts.NodeFlags.Constant) !== 0;
}
