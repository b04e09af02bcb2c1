import { lineage, type Node, walk } from "../../../model/outline.ts";
import type { Patient } from "../../../model/repair.ts";
import type { Insertion, Layout } from "../../../system/lab/schema.ts";
import type { Points } from "../../../system/lab/toolkit.ts";
import { attributesOf, isConstFunction, modifiersOf, openingOf, productionNodes } from "../instrument/tree.ts";
import { isFunction, isPlainCondition, isStatement, LAB, sitesOf } from "./sites.ts";

const CONSTANT = /^(?:const_item|static_item|const_block|enum_variant|array_type|type_arguments)$/;
const LOOP = /^(?:while|loop|for)_expression$/;

type Hit = (line: number) => string;

/** A `const fn` can read no switch. Without `keepsConst` it loses the keyword, which most can do without. */
export function layoutOf({ path, text }: Patient, root: Node, points: Points, keepsConst: boolean): Layout {
  const hit: Hit = (line) => `${LAB}::hit(${points.push({ path, lines: [line] }) - 1})`;
  const all = productionNodes(root);
  const nodes = all.filter((node) => runsLate(node, keepsConst));
  const known = new Set(nodes);
  const constant = keepsConst ? [] : all.filter((node) => node.type === "function_item" && isConstFunction(node));
  return {
    text: constant.reduce(withoutConst, text),
    homes: [...walk(root, (node) => !isFunction(node))].filter((node) => isFunction(node) && known.has(node)),
    imports: [],
    fuel: nodes.flatMap(fuelOf),
    counters: nodes.flatMap((node) => countersOf(node, hit)),
    sitesOf: (edit) => sitesOf(root, text, edit, (node) => known.has(node)),
  };
}

/** Whether the node is a function, or part of one, that the compiler need not evaluate. */
function runsLate(node: Node, keepsConst: boolean): boolean {
  for (const above of lineage(node)) {
    if (isFunction(above)) return !(keepsConst && isConstFunction(above));
    if (CONSTANT.test(above.type)) return false;
  }
  return false;
}

function withoutConst(text: string, fn: Node): string {
  const { start, end, text: words } = modifiersOf(fn) as Node;
  return text.slice(0, start) + words.replace("const", "     ") + text.slice(end);
}

function fuelOf(node: Node): Insertion[] {
  const { body } = node.parts;
  const burns = body?.type === "block" && (node.type === "function_item" || LOOP.test(node.type));
  return burns ? [{ at: openingOf(body), text: `${LAB}::burn();` }] : [];
}

function countersOf(node: Node, hit: Hit): Insertion[] {
  const { start, end, line, parent, type } = node;
  if (isStatement(node)) return [{ at: attributesOf(node)[0]?.start ?? start, text: `${hit(line)};` }];
  const around = (before: string, after: string): Insertion[] => [
    { at: start, text: before },
    { at: end, text: after },
  ];
  if (parent?.type === "match_arm" && parent.parts.value === node) {
    const counter = `${hit(parent.parts.key?.line ?? parent.line)};`;
    return type === "block" ? [{ at: openingOf(node), text: counter }] : around(`{${counter}`, "}");
  }
  // No statement stands before an `else if`.
  if (type === "if_expression" && parent?.type === "else_clause") return around(` {${hit(line)};`, "}");
  const isGuard = parent?.type === "match_pattern" && isPlainCondition(node);
  return isGuard ? around(` ${hit(line)} && (`, ")") : [];
}
