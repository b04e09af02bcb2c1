import type { Grammar, Rule } from "../../../system/syntax.ts";

const each = (types: string, rule: Rule): Record<string, Rule> =>
  Object.fromEntries(types.split(/\s+/).map((type) => [type, rule]));

const RULES: Record<string, Rule> = {
  ...each("comment html_comment hash_bang_line empty_statement optional_chain type_arguments type_parameters", {
    role: "dropped",
  }),
  ...each("interface_declaration type_alias_declaration ambient_declaration function_signature method_signature", {
    role: "dropped",
  }),
  ...each(
    "parenthesized_expression await_expression as_expression satisfies_expression non_null_expression else_clause",
    { role: "wrapper" },
  ),
  ...each("class class_declaration abstract_class_declaration", { role: "class", parts: { name: "name" } }),
  ...each(
    "function_declaration function_expression generator_function generator_function_declaration method_definition",
    { role: "function", parts: { name: "name", parameters: "parameters", body: "body" } },
  ),
  arrow_function: { role: "function", parts: { parameter: "parameters", parameters: "parameters", body: "body" } },
  ...each("required_parameter optional_parameter assignment_pattern object_assignment_pattern", {
    role: "parameter",
    parts: { pattern: "name", left: "name", value: "value", right: "value", type: "type" },
  }),
  ...each("statement_block switch_body class_body", { role: "block" }),
  ...each("if_statement ternary_expression", {
    role: "if",
    parts: { condition: "condition", consequence: "body", alternative: "otherwise" },
  }),
  switch_statement: { role: "switch", parts: { value: "value", body: "body" } },
  ...each("switch_case switch_default", { role: "case", parts: { value: "value" } }),
  ...each("for_statement while_statement", { role: "loop", parts: { condition: "condition", body: "body" } }),
  for_in_statement: { role: "loop", parts: { left: "left", right: "right", body: "body" } },
  try_statement: { role: "other", parts: { body: "body" } },
  catch_clause: { role: "catch", parts: { parameter: "parameters", body: "body" } },
  return_statement: { role: "return", first: "value" },
  throw_statement: { role: "throw", first: "value" },
  ...each("break_statement continue_statement", { role: "jump" }),
  variable_declarator: { role: "variable", parts: { name: "name", value: "value", type: "type" } },
  ...each("assignment_expression augmented_assignment_expression update_expression", {
    role: "assignment",
    parts: { left: "name", argument: "name", right: "value" },
  }),
  ...each("call_expression new_expression", {
    role: "call",
    parts: { function: "callee", constructor: "callee", arguments: "arguments" } as const,
  }),
  member_expression: { role: "member", parts: { object: "object", property: "key" } },
  subscript_expression: { role: "index", parts: { object: "object", index: "key" } },
  binary_expression: { role: "binary", parts: { left: "left", right: "right" } },
  unary_expression: { role: "unary", parts: { argument: "value" } },
  ...each("identifier this shorthand_property_identifier shorthand_property_identifier_pattern", { role: "name" }),
  ...each("number string template_string regex true false null undefined", { role: "literal" }),
  array: { role: "list" },
  object: { role: "object" },
  ...each("pair field_definition public_field_definition", {
    role: "pair",
    parts: { key: "name", property: "name", name: "name", value: "value" },
  }),
  export_statement: { role: "other", parts: { source: "key", declaration: "value", value: "value" } },
  import_statement: { role: "other", parts: { source: "key" } },
};

export function grammarFor(path: string): Grammar {
  const name = /\.tsx$/i.test(path) ? "tsx" : /\.[cm]?ts$/i.test(path) ? "typescript" : "javascript";
  // Loose equality is told from strict by the node's text where it matters.
  return { name, rules: RULES, operators: { "===": "==", "!==": "!=" } };
}
