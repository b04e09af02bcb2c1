// What TypeScript's `emitDecoratorMetadata` gives decorators, and the bundler does not.
import ts from "typescript";

const K = ts.SyntaxKind;
const BY_KIND: Partial<Record<ts.SyntaxKind, string>> = {
  [K.NumberKeyword]: "Number",
  [K.BooleanKeyword]: "Boolean",
  [K.BigIntKeyword]: "BigInt",
  [K.ArrayType]: "Array",
  [K.TupleType]: "Array",
  [K.AnyKeyword]: "Object",
  [K.TypeLiteral]: "Object",
};

export function decoratorsOf(node: ts.Node): readonly ts.Decorator[] {
  return (ts.canHaveDecorators(node) && ts.getDecorators(node)) || [];
}

/** The decorators to add after a member's own, which run before those do. Empty for any other node. */
export function metadataOf(node: ts.Node): string {
  const record = (key: string, value: string): string =>
    ` @(Reflect.metadata?.("design:${key}", ${value}) ?? (() => {}))`;
  if (ts.isPropertyDeclaration(node) || ts.isAccessor(node)) return record("type", classOf(node.type));
  if (!ts.isMethodDeclaration(node)) return "";
  const params = node.parameters.map(({ type }) => classOf(type));
  return record("type", "Function") + record("paramtypes", `[${params}]`) + record("returntype", classOf(node.type));
}

/** A type of the project's may not exist at run time. It passes for text, as most enums would, so that the file loads. */
function classOf(type: ts.TypeNode | undefined): string {
  if (!type) return "Object";
  const name = ts.isTypeReferenceNode(type) ? type.typeName.getText() : "";
  return /^(?:Date|Array|Promise|Map|Set|Buffer)$/.test(name) ? name : (BY_KIND[type.kind] ?? "String");
}
