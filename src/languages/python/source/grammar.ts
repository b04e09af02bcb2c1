import { ALTERNATIVES, NO_FALL_THROUGH } from "../../../model/cases.ts";
import { type Node, type Outline, walk } from "../../../model/outline.ts";
import { adopt, each, type Grammar, parse } from "../../../system/syntax.ts";

const GRAMMAR: Grammar = {
  name: "python",
  operators: { and: "&&", or: "||" },
  rules: {
    ...each("comment line_continuation keyword_separator positional_separator type_parameter", { role: "dropped" }),
    ...each("parenthesized_expression await else_clause if_clause", { role: "wrapper" }),
    class_definition: { role: "class", parts: { name: "name" } },
    ...each("function_definition lambda", {
      role: "function",
      parts: { name: "name", parameters: "parameters", body: "body" },
    }),
    ...each("typed_parameter default_parameter typed_default_parameter", {
      role: "parameter",
      first: "name",
      parts: { value: "value", type: "type" },
    }),
    block: { role: "block" },
    ...each("if_statement elif_clause", { role: "if", parts: { condition: "condition", consequence: "body" } }),
    conditional_expression: { role: "if" },
    match_statement: { role: "switch", parts: { subject: "value", body: "body" } },
    case_clause: { role: "case", first: "value", parts: { guard: "condition" } },
    while_statement: { role: "loop", parts: { condition: "condition", body: "body" } },
    for_statement: { role: "loop", parts: { left: "left", right: "right", body: "body" } },
    try_statement: { role: "other", parts: { body: "body" } },
    ...each("except_clause except_group_clause", { role: "catch" }),
    return_statement: { role: "return", first: "value" },
    raise_statement: { role: "throw", first: "value" },
    ...each("break_statement continue_statement", { role: "jump" }),
    ...each("assignment augmented_assignment named_expression", {
      role: "assignment",
      parts: { left: "name", name: "name", right: "value", value: "value", type: "type" },
    }),
    call: { role: "call", parts: { function: "callee", arguments: "arguments" } },
    attribute: { role: "member", parts: { object: "object", attribute: "key" } },
    subscript: { role: "index", parts: { value: "object", subscript: "key" } },
    ...each("binary_operator boolean_operator comparison_operator", {
      role: "binary",
      first: "left",
      parts: { right: "right" },
    }),
    ...each("unary_operator not_operator", { role: "unary", parts: { argument: "value" } }),
    identifier: { role: "name" },
    ...each("integer float string concatenated_string true false none", { role: "literal" }),
    ...each("list tuple set expression_list", { role: "list" }),
    dictionary: { role: "object" },
    ...each("pair keyword_argument", { role: "pair", parts: { key: "name", name: "name", value: "value" } }),
  },
};

/** Where the grammar's shape is not the shared one. */
const RESHAPE: Readonly<Record<string, (node: Node) => void>> = {
  if_statement: nestAlternatives,
  conditional_expression(node) {
    const [body, condition, otherwise] = node.children;
    node.parts = { body, condition, otherwise };
  },
  comparison_operator(node) {
    node.parts.right = node.children[1];
    const written = comparators(node)[0] ?? "";
    node.operator = written === "is" ? "==" : written === "is not" ? "!=" : written;
  },
  not_operator(node) {
    node.operator = "!";
  },
  case_clause(node) {
    node.operator = NO_FALL_THROUGH;
    const { value } = node.parts;
    const union = value?.children[0];
    if (value?.text === "_") node.children.shift();
    if (value && union?.type === "union_pattern" && !union.text.includes("-")) {
      adopt(Object.assign(value, { operator: ALTERNATIVES }), union.children);
    }
    node.parts = { value: value?.text === "_" ? undefined : value, condition: node.parts.condition };
  },
  except_clause: (node) => Object.assign(node.parts, { body: node.children.at(-1) }),
  attribute: ({ parts }) => Object.assign(parts.key ?? {}, { role: "other" }),
  keyword_argument: ({ parts }) => Object.assign(parts.name ?? {}, { role: "other" }),
  parameters(node) {
    // A call's first argument goes to the parameter after the receiver.
    if (/^(?:self|cls)\b/.test(node.children[0]?.text ?? "")) node.children.shift();
  },
};

export async function parsePython(text: string): Promise<Pick<Outline, "root" | "broken">> {
  const parsed = await parse(GRAMMAR, text);
  const nodes = [...walk(parsed.root)];
  for (const node of nodes) RESHAPE[node.type]?.(node);
  for (const node of nodes) if (node.role === "module" || node.role === "function") markDeclarations(node);
  return parsed;
}

/** The operators of a chain such as `0 < a <= 9`, as written. */
export function comparators({ children, text, start }: Node): string[] {
  return children.slice(1).map((right, at) =>
    text
      .slice((children[at]?.end ?? start) - start, right.start - start)
      .replace(/[\s()\\]+/g, " ")
      .trim(),
  );
}

/** The grammar lists `elif` and `else` side by side. Each belongs to the one before it. */
function nestAlternatives(statement: Node): void {
  let holder = statement;
  for (const alternative of statement.children.splice(2)) {
    adopt(holder, [...holder.children, alternative]);
    holder.parts.otherwise = alternative;
    Object.assign(alternative, { end: statement.end, endLine: statement.endLine });
    holder = alternative;
  }
}

/** Python declares a variable by assigning it. An assignment counts as that unless an earlier one may still be seen. */
function markDeclarations(scope: Node): void {
  const parameters = scope.parts.parameters?.children.map((one) => (one.parts.name ?? one).text) ?? [];
  const latest = new Map<string, Node>(parameters.map((name) => [name, scope]));
  for (const node of walk(scope, ({ role }) => role !== "function")) {
    if (node.type === "global_statement" || node.type === "nonlocal_statement") {
      for (const { text } of node.children) latest.set(text, scope);
    }
    const { name } = node.parts;
    const block = node.parent?.parent;
    if (node.type !== "assignment" || !block || !name || name.role === "member" || name.role === "index") continue;
    const earlier = latest.get(name.text);
    const isApart = earlier !== undefined && earlier.end <= block.start;
    if (earlier && !isApart) continue;
    node.role = "variable";
    latest.set(name.text, block);
  }
}
