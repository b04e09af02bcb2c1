import ts from "typescript";
import { type Field, float, str, UNIT, type Value } from "../../../model/value.ts";

/** The value of an expression that is written out in full. */
export function literalValue(node: ts.Node): Value | undefined {
  if (ts.isStringLiteralLike(node)) return str(node.text);
  if (ts.isNumericLiteral(node)) return float(Number(node.text));
  if (ts.isBigIntLiteral(node)) return { t: "int", v: String(BigInt(node.text.slice(0, -1))) };
  if (ts.isRegularExpressionLiteral(node)) return { t: "native", type: "RegExp", v: node.text };
  if (node.kind === ts.SyntaxKind.TrueKeyword || node.kind === ts.SyntaxKind.FalseKeyword) {
    return { t: "bool", v: node.kind === ts.SyntaxKind.TrueKeyword };
  }
  if (node.kind === ts.SyntaxKind.NullKeyword) return { t: "null" };
  if (ts.isVoidExpression(node) || (ts.isIdentifier(node) && node.text === "undefined")) return UNIT;
  if (ts.isParenthesizedExpression(node) || ts.isAsExpression(node)) return literalValue(node.expression);
  if (
    ts.isPrefixUnaryExpression(node) &&
    node.operator === ts.SyntaxKind.MinusToken &&
    ts.isNumericLiteral(node.operand)
  ) {
    return float(-Number(node.operand.text));
  }
  if (ts.isArrayLiteralExpression(node)) {
    const items = literalValues(node.elements);
    return items && { t: "list", items };
  }
  if (!ts.isObjectLiteralExpression(node)) return undefined;
  const fields = node.properties.flatMap((property): Field[] => {
    const name = property.name && propertyName(property.name);
    const value = ts.isPropertyAssignment(property) ? literalValue(property.initializer) : undefined;
    return name !== undefined && value ? [[name, value]] : [];
  });
  return fields.length === node.properties.length ? { t: "record", fields } : undefined;
}

export function literalValues(nodes: readonly ts.Node[]): Value[] | undefined {
  const values = nodes.flatMap((node) => literalValue(node) ?? []);
  return values.length === nodes.length ? values : undefined;
}

export function propertyName(name: ts.Node): string | undefined {
  const text =
    ts.isIdentifier(name) || ts.isStringLiteralLike(name) || ts.isNumericLiteral(name) ? name.text : undefined;
  return text === "__proto__" ? undefined : text;
}
