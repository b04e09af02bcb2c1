import { ALTERNATIVES, NO_FALL_THROUGH } from "../../../model/cases.ts";
import type { Node } from "../../../model/outline.ts";
import { adopt, each, type Grammar } from "../../../system/syntax.ts";

export const GRAMMAR: Grammar = {
  name: "rust",
  operators: {},
  rules: {
    ...each("line_comment block_comment empty_statement type_arguments type_parameters where_clause", {
      role: "dropped",
    }),
    ...each("self_parameter mutable_specifier label", { role: "dropped" }),
    ...each(
      "parenthesized_expression await_expression else_clause reference_expression generic_function unsafe_block",
      {
        role: "wrapper",
      },
    ),
    ...each("function_item closure_expression", {
      role: "function",
      parts: { name: "name", parameters: "parameters", return_type: "type", body: "body" },
    }),
    parameter: { role: "parameter", parts: { pattern: "name", type: "type" } },
    impl_item: { role: "other", parts: { type: "type", trait: "key" } },
    ...each("trait_item struct_item enum_item", { role: "class", parts: { name: "name" } }),
    mod_item: { role: "other", parts: { name: "key", body: "body" } },
    ...each("block match_block declaration_list", { role: "block" }),
    if_expression: { role: "if", parts: { condition: "condition", consequence: "body", alternative: "otherwise" } },
    let_condition: { role: "other", parts: { pattern: "left", value: "right" } },
    match_expression: { role: "switch", parts: { value: "value", body: "body" } },
    match_arm: { role: "case", parts: { pattern: "value" } },
    match_pattern: { role: "other", parts: { condition: "condition" } },
    ...each("while_expression loop_expression for_expression", {
      role: "loop",
      parts: { condition: "condition", pattern: "left", value: "right", body: "body" },
    }),
    return_expression: { role: "return", first: "value" },
    ...each("break_expression continue_expression", { role: "jump" }),
    ...each("let_declaration const_item static_item", {
      role: "variable",
      parts: { pattern: "name", name: "name", value: "value", type: "type" },
    }),
    ...each("assignment_expression compound_assignment_expr", {
      role: "assignment",
      parts: { left: "name", right: "value" },
    }),
    call_expression: { role: "call", parts: { function: "callee", arguments: "arguments" } },
    ...each("field_expression scoped_identifier", {
      role: "member",
      parts: { value: "object", path: "object", field: "key", name: "key" } as const,
    }),
    index_expression: { role: "index", first: "object" },
    binary_expression: { role: "binary", parts: { left: "left", right: "right" } },
    unary_expression: { role: "unary", first: "value" },
    ...each("identifier self", { role: "name" }),
    ...each("integer_literal float_literal negative_literal string_literal char_literal boolean_literal", {
      role: "literal",
    }),
    array_expression: { role: "list", parts: { length: "key" } },
    struct_expression: { role: "object", parts: { body: "body" } },
    field_initializer: { role: "pair", parts: { field: "name", value: "value" } },
  },
};

const PANICS = /^(?:panic|unreachable|todo|unimplemented)$/;

/** The grammar leaves a macro's arguments unparsed. These take plain expressions, so they are parsed as calls and lists. */
export function withoutBangs(text: string): string {
  return text
    .replace(/\b((?:debug_)?assert(?:_eq|_ne)?|panic|unreachable|todo|unimplemented)!\(/g, "$1 (")
    .replace(/\bvec!\[/g, "    [");
}

/** Brings one node to the shape that all languages share. Its children have had their turn. */
export function reshape(node: Node): void {
  const { role, parts, children } = node;
  if (role === "block") adopt(node, children.map(withoutStatement));
  else if (role === "unary") node.operator = node.text[0];
  else if (role === "index") parts.key = children[1];
  else if (role === "case") liftPattern(node);
  else if (role === "function" && parts.type && parts.body) markResults(parts.body);
  else if (node.type === "or_pattern") {
    node.operator = ALTERNATIVES;
    adopt(
      node,
      children.flatMap((child) => (child.type === "or_pattern" ? child.children : child)),
    );
  } else if (role === "call" && PANICS.test(parts.callee?.text ?? "")) {
    node.role = "throw";
    parts.value = parts.arguments?.children[0];
  }
}

function withoutStatement(node: Node): Node {
  const [inner] = node.children;
  return node.type === "expression_statement" && inner && inner.role !== "call" ? inner : node;
}

/** `_` and a name that binds take any value, like a default. */
function liftPattern(arm: Node): void {
  const whole = arm.parts.value;
  const guard = whole?.parts.condition;
  const pattern = whole?.children.find((child) => child !== guard);
  const isDefault = !pattern || (pattern.role === "name" && /^[a-z_]/.test(pattern.text));
  arm.operator = NO_FALL_THROUGH;
  arm.parts = { value: isDefault ? undefined : pattern, condition: guard };
  if (guard) guard.parent = arm;
  adopt(arm, [...(isDefault ? [] : [pattern]), ...arm.children.slice(-1)]);
}

/** The last expression of a function that gives a value is returned, in whichever arm it stands. */
function markResults(body: Node): void {
  const stack = [body];
  for (let node = stack.pop(); node; node = stack.pop()) {
    const { role, parts, children, parent } = node;
    if (role === "block" || role === "case") stack.push(...children.slice(-1));
    else if (role === "switch") stack.push(...(parts.body?.children ?? []));
    else if (role === "if") stack.push(...[parts.body, parts.otherwise].flatMap((arm) => arm ?? []));
    else if (parent && !/^(?:return|throw|jump|loop|variable)$/.test(role) && !node.text.endsWith(";")) {
      const result: Node = { ...node, role: "return", type: "result", operator: undefined, parts: { value: node } };
      parent.children[parent.children.lastIndexOf(node)] = result;
      adopt(result, [node]);
    }
  }
}
