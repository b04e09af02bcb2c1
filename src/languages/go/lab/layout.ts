import { type Node, walk } from "../../../model/outline.ts";
import type { Patient } from "../../../model/repair.ts";
import type { Insertion, Layout } from "../../../system/lab/schema.ts";
import type { Points } from "../../../system/lab/toolkit.ts";
import { parse } from "../../../system/syntax.ts";
import { sitesOf } from "./sites.ts";
import { GRAMMAR, isCondition, isStatement, LAB } from "./tree.ts";

type Hit = (...lines: number[]) => string;

export async function layoutOf({ path, text }: Patient, runtime: string, points: Points): Promise<Layout> {
  const { root } = await parse(GRAMMAR, text);
  const hit: Hit = (...lines) => `${LAB}.Hit(${points.push({ path, lines }) - 1})`;
  const nodes = [...walk(root)];
  const clause = root.children.find(({ type }) => type === "package_clause");
  return {
    text,
    homes: [...walk(root, ({ role }) => role !== "function")].filter(({ role }) => role === "function"),
    imports: [
      { at: clause?.end ?? 0, text: `; import ${LAB} ${JSON.stringify(runtime)}` },
      { at: text.length, text: `\nvar _ = ${LAB}.On\n` },
    ],
    fuel: nodes.flatMap(fuelOf),
    counters: nodes.flatMap((node) => countersOf(node, hit)),
    sitesOf: (edit) => sitesOf(root, text, edit),
  };
}

function fuelOf({ type, role, parts: { body }, start }: Node): Insertion[] {
  const text = `${LAB}.Burn();`;
  if (type === "goto_statement") return [{ at: start, text }];
  return body && (role === "function" || type === "for_statement") ? [{ at: body.start + 1, text }] : [];
}

function countersOf(node: Node, hit: Hit): Insertion[] {
  const { type, start, end, line, parent, children } = node;
  if (isCondition(node)) {
    const holder = parent?.type === "for_clause" ? parent.parent : parent;
    if (holder && isStatement(holder) && holder.line === line) return [];
    return [
      { at: start, text: ` ${hit(line)} && (` },
      { at: end, text: ")" },
    ];
  }
  const labelled = type === "labeled_statement" ? children.slice(1).map((inner) => inner.line) : [];
  const own = isStatement(node) ? [{ at: start, text: `${hit(line, ...labelled)};` }] : [];
  return /^(?:expression_switch|type_switch|select)_statement$/.test(type) ? [...own, ...armsOf(node, hit)] : own;
}

/** To get to an arm, the cases above it were compared too, and any of them may be the one that should have matched. */
function armsOf(node: Node, hit: Hit): Insertion[] {
  const arms = node.children.filter(({ type }) => type.endsWith("_case"));
  const cases = arms.filter(({ type }) => type !== "default_case").map(({ line }) => line);
  const isCompared = node.type === "expression_switch_statement" && node.parts.value !== undefined;
  const counters = arms.map((arm) => {
    const compared = cases.filter((line) => isCompared && (arm.type === "default_case" || line < arm.line));
    const body = arm.children.find(({ type }) => type === "statement_list");
    const head = arm.children.findLast((child) => child !== body)?.end ?? arm.start;
    return { at: arm.start + arm.text.indexOf(":", head - arm.start) + 1, text: `${hit(arm.line, ...compared)};` };
  });
  const [first] = arms;
  if (!isCompared || !first || cases.length < arms.length) return counters;
  return [{ at: first.start, text: `default: ${hit(...cases)};` }, ...counters];
}
