import { type Node, walk } from "../../../model/outline.ts";
import { each, type Grammar, parse } from "../../../system/syntax.ts";

const PARTS = {
  name: "name",
  body: "body",
  consequence: "body",
  alternative: "otherwise",
  condition: "condition",
  pattern: "key",
  field: "key",
  value: "value",
  return_type: "type",
  type: "type",
  left: "left",
  right: "right",
  function: "callee",
  arguments: "arguments",
} as const;

/** The grammar's own nodes, since a splice must see every bracket and keyword. */
const GRAMMAR: Grammar = {
  name: "rust",
  operators: {},
  rules: {
    ...each("line_comment block_comment empty_statement", { role: "dropped" }),
    ...each(
      `function_item closure_expression mod_item const_item static_item let_declaration let_condition if_expression
       match_expression match_arm match_pattern while_expression loop_expression for_expression binary_expression
       assignment_expression compound_assignment_expr call_expression field_expression type_cast_expression
       array_expression field_initializer`,
      { role: "other", parts: PARTS },
    ),
  },
};

export async function treeOf(text: string): Promise<Node> {
  // The grammar knows `try` only as the keyword that it became in 2018.
  return (await parse(GRAMMAR, text.replace(/\btry!/g, "tri!"))).root;
}

/** The attributes that stand before an item, a statement or a field, in order. */
export function attributesOf(node: Node): Node[] {
  const siblings = node.parent?.children ?? [];
  const end = siblings.indexOf(node);
  let start = end;
  while (siblings[start - 1]?.type === "attribute_item") start--;
  return siblings.slice(start, end);
}

function isTestItem(node: Node): boolean {
  if (!node.type.endsWith("_item") || node.type === "attribute_item") return false;
  return attributesOf(node).some(({ text }) => /^#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:rs)?test\b)/.test(text));
}

/** All of a file but its tests, so that adding one changes no point. */
export function productionNodes(root: Node): Node[] {
  return [...walk(root, (node) => !isTestItem(node))].filter((node) => !isTestItem(node));
}

export function modifiersOf(fn: Node): Node | undefined {
  return fn.children.find(({ type }) => type === "function_modifiers");
}

export function isConstFunction(fn: Node): boolean {
  return /\bconst\b/.test(modifiersOf(fn)?.text ?? "");
}

/** Where a block's first statement may go: after its brace and its inner attributes. */
export function openingOf(block: Node): number {
  const attribute = block.children.findLast(({ type }) => type === "inner_attribute_item");
  const label = block.children.find(({ type }) => type === "label");
  return attribute?.end ?? block.start + block.text.indexOf("{", label ? label.end - block.start : 0) + 1;
}

export function unbracketed(node: Node): Node {
  const [inner] = node.children;
  return node.type === "parenthesized_expression" && inner ? unbracketed(inner) : node;
}

export function methodOf(call: Node): { receiver: Node; name: string } | undefined {
  const { value: receiver, key } = call.parts.callee?.type === "field_expression" ? call.parts.callee.parts : {};
  return receiver && key && { receiver, name: key.text };
}

/** Literals, named constants and arithmetic on them. */
export function isConstant(node: Node): boolean {
  if (/^(?:binary|unary|parenthesized)_expression$/.test(node.type)) return node.children.every(isConstant);
  if (node.type.endsWith("identifier")) return /(?:^|::)[A-Z][A-Z\d_]+$/.test(node.text);
  return node.type.endsWith("_literal");
}
