import type { Node } from "../../../model/outline.ts";
import { each, type Grammar } from "../../../system/syntax.ts";

/** The name by which instrumented code knows probe/lab. */
export const LAB = "testloop_lab";

/** The grammar's own nodes, since a splice must see every bracket. */
export const GRAMMAR: Grammar = {
  name: "go",
  operators: {},
  rules: {
    ...each("comment empty_statement", { role: "dropped" }),
    ...each("function_declaration method_declaration func_literal", {
      role: "function",
      parts: { result: "type", body: "body" },
    }),
    ...each("if_statement for_statement for_clause expression_switch_statement expression_case", {
      role: "other",
      parts: { condition: "condition", body: "body", value: "value" },
    }),
  },
};

export function isStatement({ parent }: Node): boolean {
  return parent?.type === "statement_list";
}

/** Whether the node is the whole condition of an `if`, a `for`, or a case of a `switch` that has no value. */
export function isCondition(node: Node): boolean {
  const { parent } = node;
  if (parent?.type === "for_statement") return node !== parent.parts.body && !node.type.endsWith("_clause");
  const arm = parent?.parent;
  if (arm?.type === "expression_case" && arm.parts.value === parent)
    return parent?.children.length === 1 && !arm.parent?.parts.value;
  return parent?.parts.condition === node;
}
