import { ALTERNATIVES, NO_FALL_THROUGH } from "../../../model/cases.ts";
import { type Node, type Outline, walk } from "../../../model/outline.ts";
import { adopt, each, type Grammar, parse } from "../../../system/syntax.ts";

const GRAMMAR: Grammar = {
  name: "java",
  operators: {},
  rules: {
    ...each("line_comment block_comment modifiers type_parameters throws receiver_parameter", { role: "dropped" }),
    parenthesized_expression: { role: "wrapper" },
    ...each("class_declaration interface_declaration enum_declaration record_declaration", {
      role: "class",
      parts: { name: "name" },
    }),
    ...each("method_declaration constructor_declaration compact_constructor_declaration lambda_expression", {
      role: "function",
      parts: { name: "name", parameters: "parameters", body: "body", type: "type" },
    }),
    formal_parameter: { role: "parameter", parts: { name: "name", type: "type" } },
    ...each("block constructor_body switch_block class_body interface_body enum_body", { role: "block" }),
    ...each("if_statement ternary_expression", {
      role: "if",
      parts: { condition: "condition", consequence: "body", alternative: "otherwise" },
    }),
    switch_expression: { role: "switch", parts: { condition: "value", body: "body" } },
    ...each("switch_block_statement_group switch_rule", { role: "case", first: "value" }),
    ...each("for_statement while_statement", { role: "loop", parts: { condition: "condition", body: "body" } }),
    enhanced_for_statement: { role: "loop", parts: { name: "left", value: "right", body: "body" } },
    ...each("try_statement try_with_resources_statement", { role: "other", parts: { body: "body" } }),
    catch_clause: { role: "catch", first: "parameters", parts: { body: "body" } },
    return_statement: { role: "return", first: "value" },
    throw_statement: { role: "throw", first: "value" },
    ...each("break_statement continue_statement yield_statement", { role: "jump" }),
    ...each("local_variable_declaration field_declaration constant_declaration", {
      role: "other",
      parts: { type: "type" },
    }),
    variable_declarator: { role: "variable", parts: { name: "name", value: "value" } },
    ...each("assignment_expression update_expression", {
      role: "assignment",
      first: "name",
      parts: { right: "value" },
    }),
    method_invocation: { role: "call", parts: { object: "object", name: "callee", arguments: "arguments" } },
    object_creation_expression: { role: "call", parts: { type: "callee", arguments: "arguments" } },
    field_access: { role: "member", parts: { object: "object", field: "key" } },
    array_access: { role: "index", parts: { array: "object", index: "key" } },
    ...each("binary_expression instanceof_expression", { role: "binary", parts: { left: "left", right: "right" } }),
    unary_expression: { role: "unary", parts: { operand: "value" } },
    // A cast stays, since `(double) a / b` is another division than `a / b`.
    ...each("cast_expression array_creation_expression", { role: "other", parts: { type: "type", value: "value" } }),
    ...each("identifier this", { role: "name" }),
    ...each(
      `decimal_integer_literal hex_integer_literal binary_integer_literal decimal_floating_point_literal string_literal
      character_literal true false null_literal`,
      { role: "literal" },
    ),
    array_initializer: { role: "list" },
  },
};

/** Where the grammar's shape is not the shared one. */
const RESHAPE: Readonly<Record<string, (node: Node) => void>> = {
  method_invocation: gatherCallee,
  object_creation_expression(node) {
    const { callee } = node.parts;
    const name = callee?.type === "generic_type" ? callee.children[0] : callee;
    node.parts.callee = name && Object.assign(name, { role: "name" });
  },
  field_access: ({ parts }) => Object.assign(parts.key ?? {}, { role: "other" }),
  variable_declarator(node) {
    node.parts.type = node.parent?.parts.type;
  },
  switch_label(label) {
    const { parent, children } = label;
    if (parent?.parts.value !== label) return;
    label.operator = ALTERNATIVES;
    if (parent.type === "switch_rule") parent.operator = NO_FALL_THROUGH;
    // `default` has no value.
    if (children.length > 0) return;
    parent.children.shift();
    parent.parts = {};
  },
};

export async function parseJava(text: string): Promise<Pick<Outline, "root" | "broken">> {
  const parsed = await parse(GRAMMAR, text);
  for (const node of [...walk(parsed.root)]) RESHAPE[node.type]?.(node);
  return parsed;
}

/** The grammar has no node for `cart.total` in `cart.total()`. */
function gatherCallee(call: Node): void {
  const { object, callee: key, arguments: given } = call.parts;
  if (!object || !key) return;
  const { end, endLine } = key;
  const text = call.text.slice(0, end - call.start);
  const callee: Node = { ...call, role: "member", type: "method_name", end, endLine, text, parts: { object, key } };
  key.role = "other";
  adopt(callee, [object, key]);
  adopt(call, given ? [callee, given] : [callee]);
  call.parts = { callee, arguments: given };
}
