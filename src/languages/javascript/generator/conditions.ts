import ts from "typescript";
import { walk } from "./program.ts";

const LONGEST = 50;
const WORDING: Record<string, [whenTrue: string, whenFalse: string]> = {
  "===": ["is", "is not"],
  "==": ["is", "is not"],
  "!==": ["is not", "is"],
  "!=": ["is not", "is"],
  "<": ["<", ">="],
  "<=": ["<=", ">"],
  ">": [">", "<="],
  ">=": [">=", "<"],
  instanceof: ["is a", "is no"],
  in: ["is in", "is not in"],
};

/** Whether it leans on what means nothing outside the function: a subscript, a regex, a terse local, an assignment. */
function isCryptic(condition: ts.Expression): boolean {
  const params = ts.findAncestor(condition, ts.isFunctionLike)?.parameters.map((param) => param.name.getText()) ?? [];
  let cryptic = /[^=!<>]=[^=]|\+\+|--|!!/.test(condition.getText());
  walk(condition, (node) => {
    const isTerse =
      ts.isIdentifier(node) &&
      node.text.length <= 3 &&
      !ts.isPropertyAccessExpression(node.parent) &&
      !params.includes(node.text) &&
      node.text !== "NaN";
    cryptic ||= isTerse || ts.isElementAccessExpression(node) || ts.isRegularExpressionLiteral(node);
  });
  return cryptic;
}

/** What holds when a condition is true and when it is false, in words for a test's name. Nothing, if it is unwieldy. */
export function wordingsOf(condition: ts.Expression): [whenTrue?: string, whenFalse?: string] {
  const text = (node: ts.Node): string => node.getText().replace(/\s+/g, " ").replaceAll("this.", "");
  if (text(condition).length > LONGEST || isCryptic(condition)) return [];
  const both = (subject: string, [yes, no]: [string, string], object = ""): [string, string] => [
    `${subject} ${yes} ${object}`.trim(),
    `${subject} ${no} ${object}`.trim(),
  ];
  if (ts.isBinaryExpression(condition)) {
    const { left, right, operatorToken } = condition;
    const wording = WORDING[operatorToken.getText()];
    if (wording && ts.isTypeOfExpression(left) && ts.isStringLiteralLike(right)) {
      return both(
        text(left.expression),
        wording,
        right.text === "undefined" ? right.text : `${right.text === "object" ? "an" : "a"} ${right.text}`,
      );
    }
    if (wording) return both(text(left), wording, text(right));
  }
  if (ts.isPropertyAccessExpression(condition) && /^(length|size)$/.test(condition.name.text)) {
    return both(text(condition.expression), ["is not empty", "is empty"]);
  }
  return both(text(condition), ts.isCallExpression(condition) ? ["is true", "is false"] : ["is set", "is not set"]);
}
