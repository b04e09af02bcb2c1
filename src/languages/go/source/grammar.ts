import { ALTERNATIVES, NO_FALL_THROUGH } from "../../../model/cases.ts";
import type { Node } from "../../../model/outline.ts";
import { adopt, each, type Grammar } from "../../../system/syntax.ts";

export const GRAMMAR: Grammar = {
  name: "go",
  operators: {},
  rules: {
    ...each("comment empty_statement type_arguments type_parameter_list", { role: "dropped" }),
    ...each("parenthesized_expression literal_element", { role: "wrapper" }),
    ...each("function_declaration method_declaration func_literal", {
      role: "function",
      parts: { name: "name", receiver: "object", parameters: "parameters", result: "type", body: "body" },
    }),
    ...each("parameter_declaration variadic_parameter_declaration", {
      role: "parameter",
      parts: { name: "name", type: "type" },
    }),
    type_spec: { role: "class", parts: { name: "name" } },
    block: { role: "block" },
    if_statement: { role: "if", parts: { condition: "condition", consequence: "body", alternative: "otherwise" } },
    ...each("expression_switch_statement type_switch_statement select_statement", {
      role: "switch",
      parts: { value: "value" },
    }),
    ...each("expression_case type_case communication_case default_case", {
      role: "case",
      parts: { value: "value", type: "value", communication: "value" },
    }),
    for_statement: { role: "loop", parts: { body: "body" } },
    for_clause: { role: "other", parts: { condition: "condition" } },
    range_clause: { role: "other", parts: { left: "left", right: "right" } },
    return_statement: { role: "return", first: "value" },
    ...each("break_statement continue_statement goto_statement", { role: "jump" }),
    ...each("short_var_declaration var_spec const_spec", {
      role: "variable",
      parts: { left: "name", name: "name", right: "value", value: "value", type: "type" },
    }),
    assignment_statement: { role: "assignment", parts: { left: "name", right: "value" } },
    ...each("inc_statement dec_statement", { role: "assignment", first: "name" }),
    call_expression: { role: "call", parts: { function: "callee", arguments: "arguments" } },
    selector_expression: { role: "member", parts: { operand: "object", field: "key" } },
    index_expression: { role: "index", parts: { operand: "object", index: "key" } },
    binary_expression: { role: "binary", parts: { left: "left", right: "right" } },
    unary_expression: { role: "unary", parts: { operand: "value" } },
    identifier: { role: "name" },
    ...each("int_literal float_literal rune_literal interpreted_string_literal raw_string_literal true false nil", {
      role: "literal",
    }),
    composite_literal: { role: "object", parts: { type: "type", body: "body" } },
    keyed_element: { role: "pair", first: "name", parts: { value: "value" } },
    import_spec: { role: "other", parts: { name: "name", path: "key" } },
  },
};

/** Brings one node to the shape that all languages share. */
export function reshape(node: Node): void {
  const { parts } = node;
  const isList = (child: Node): boolean =>
    child.type === "statement_list" || (child.type === "expression_list" && child.children.length === 1);
  if (node.children.some(isList)) {
    for (const part of ["name", "value", "left"] as const) {
      if (parts[part] && isList(parts[part])) parts[part] = parts[part].children[0];
    }
    adopt(
      node,
      node.children.flatMap((child) => (isList(child) ? child.children : child)),
    );
  }
  if (node.role === "switch") wrapCases(node);
  else if (node.role === "loop") liftHead(node);
  else if (node.type === "parameter_list") adopt(node, node.children.flatMap(oneForEachName));
  else if (node.type === "expression_statement" && node.children[0]?.parts.callee?.text === "panic") {
    node.role = "throw";
    parts.value = node.children[0].parts.arguments?.children[0];
  }
  // What is declared with several names, or holds only a type, has no one value.
  if (node.role === "variable" && node.children.filter(({ role }) => role === "name").length > 2) delete parts.value;
}

function wrapCases(node: Node): void {
  const cases = node.children.filter(({ role }) => role === "case");
  const [first] = cases;
  if (!first) return;
  const body: Node = { ...node, role: "block", type: "cases", start: first.start, line: first.line, parts: {} };
  adopt(node, [...node.children.filter(({ role }) => role !== "case"), body]);
  adopt(body, cases);
  node.parts.body = body;
  for (const one of cases) {
    if (!/\bfallthrough\s*$/.test(one.text.slice(-100))) one.operator = NO_FALL_THROUGH;
    if (one.parts.value?.type === "expression_list") one.parts.value.operator = ALTERNATIVES;
  }
}

function liftHead(loop: Node): void {
  const [head] = loop.children;
  if (!head || head === loop.parts.body) return;
  if (!head.type.endsWith("_clause")) loop.parts.condition = head;
  else Object.assign(loop.parts, head.parts);
}

/** `a, b int` declares two parameters. */
function oneForEachName(parameter: Node): Node[] {
  const names = parameter.children.filter(({ role }) => role === "name");
  if (names.length < 2) return [parameter];
  return names.map((name) => {
    const own: Node = { ...parameter, start: name.start, end: name.end, parts: { ...parameter.parts, name } };
    adopt(own, [name]);
    return own;
  });
}
