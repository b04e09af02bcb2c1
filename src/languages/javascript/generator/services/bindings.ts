import ts from "typescript";
import { type Analysis, isOwn } from "../program.ts";

/** A top-level name that stands for something of another module. */
export interface Binding {
  local: ts.Identifier;
  specifier: string;
  /** The way to it from the module. Empty for the module itself. */
  path: string[];
  isRequired: boolean;
}

export function bindingsOf(file: ts.SourceFile): Binding[] {
  return file.statements.flatMap((statement) => {
    if (ts.isImportDeclaration(statement)) return imported(statement);
    return ts.isVariableStatement(statement) ? statement.declarationList.declarations.flatMap(required) : [];
  });
}

function imported({ importClause: clause, moduleSpecifier }: ts.ImportDeclaration): Binding[] {
  if (!clause || clause.phaseModifier || !ts.isStringLiteral(moduleSpecifier)) return [];
  const from = { specifier: moduleSpecifier.text, isRequired: false };
  const { name, namedBindings: named } = clause;
  const elements = named && ts.isNamedImports(named) ? named.elements.filter(({ isTypeOnly }) => !isTypeOnly) : [];
  return [
    ...(name ? [{ ...from, local: name, path: ["default"] }] : []),
    ...(named && ts.isNamespaceImport(named) ? [{ ...from, local: named.name, path: [] }] : []),
    ...elements.map((one) => ({ ...from, local: one.name, path: [(one.propertyName ?? one.name).text] })),
  ];
}

function required({ name, initializer }: ts.VariableDeclaration): Binding[] {
  const member = initializer && ts.isPropertyAccessExpression(initializer) ? initializer : undefined;
  const specifier = requiredBy(member?.expression ?? initializer);
  if (specifier === undefined) return [];
  const from = { specifier, isRequired: true, path: member ? [member.name.text] : [] };
  if (ts.isIdentifier(name)) return [{ ...from, local: name }];
  return name.elements.flatMap((element) =>
    ts.isBindingElement(element) && ts.isIdentifier(element.name)
      ? [{ ...from, local: element.name, path: [...from.path, (element.propertyName ?? element.name).getText()] }]
      : [],
  );
}

export function requiredBy(node: ts.Node | undefined): string | undefined {
  const [specifier] =
    node && ts.isCallExpression(node) && node.expression.getText() === "require" ? node.arguments : [];
  return specifier && ts.isStringLiteralLike(specifier) ? specifier.text : undefined;
}

/** The project's own file that a specifier names. */
export function ownModule({ program }: Analysis, specifier: string, from: ts.SourceFile): ts.SourceFile | undefined {
  const { resolvedModule } = ts.resolveModuleName(specifier, from.fileName, program.getCompilerOptions(), ts.sys);
  const file = resolvedModule && program.getSourceFile(resolvedModule.resolvedFileName);
  return file && isOwn(file) ? file : undefined;
}

/** The names that code mentions as values: not members, keys or types. */
export function mentionsIn(root: ts.Node): ts.Identifier[] {
  const found: ts.Identifier[] = [];
  const visit = (node: ts.Node): void => {
    if ((ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) || ts.isImportDeclaration(node)) return;
    if (ts.isIdentifier(node)) {
      const { name, propertyName } = node.parent as { name?: ts.Node; propertyName?: ts.Node };
      if ((name !== node && propertyName !== node) || ts.isShorthandPropertyAssignment(node.parent)) found.push(node);
    }
    node.forEachChild(visit);
  };
  visit(root);
  return found;
}

/** The members that are read off an expression, one after another, and the expression that they end in. */
export function membersAfter(start: ts.Node): { names: string[]; end: ts.Node } {
  const names: string[] = [];
  let end = start;
  for (; ts.isPropertyAccessExpression(end.parent) || ts.isNonNullExpression(end.parent); end = end.parent)
    if (ts.isPropertyAccessExpression(end.parent)) names.push(end.parent.name.text);
  return { names, end };
}

export type Call = ts.CallExpression | ts.NewExpression;

/** The call that the expression is the callee of. */
export function callOf(callee: ts.Node): Call | undefined {
  const { parent } = callee;
  return (ts.isCallExpression(parent) || ts.isNewExpression(parent)) && parent.expression === callee
    ? parent
    : undefined;
}

/** What a name or a member is defined as, past imports, `module.exports` and other names for it. */
export function definitionOf(checker: ts.TypeChecker, node: ts.Node, depth = 0): ts.Node {
  if (depth > 6 || !(ts.isIdentifier(node) || ts.isPropertyAccessExpression(node))) return node;
  const named = ts.isShorthandPropertyAssignment(node.parent)
    ? checker.getShorthandAssignmentValueSymbol(node.parent)
    : checker.getSymbolAtLocation(node);
  const home = (named && named.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(named) : named)
    ?.valueDeclaration;
  if (!home || !isOwn(home.getSourceFile())) return node;
  let value: ts.Node | undefined = home;
  if (ts.isVariableDeclaration(home) || ts.isPropertyAssignment(home)) value = home.initializer;
  else if (ts.isShorthandPropertyAssignment(home)) value = home.name;
  else if (ts.isExportAssignment(home)) value = home.expression;
  else if (ts.isBinaryExpression(home)) value = home.right;
  else if (ts.isBinaryExpression(home.parent ?? home)) value = (home.parent as ts.BinaryExpression).right;
  return value ? definitionOf(checker, value, depth + 1) : node;
}
