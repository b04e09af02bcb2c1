import { calledName, holds, type Node } from "../../model/outline.ts";
import { shared } from "./costs.ts";
import { atom, outerOf, type Phrase } from "./phrases.ts";
import type { Site } from "./site.ts";
import { fitting, type Item, numberFor, stockAt } from "./stock.ts";
import { isNumber, type Type } from "./types.ts";

export function editArithmetic(site: Site): void {
  for (const node of site.nodes) {
    const form = site.phrasing.formOf(node);
    if (form === "range" || form === "slice") editRange(site, node, node.children.slice(form === "slice" ? 1 : 0));
  }
  for (const node of site.placed("value")) {
    const type = site.types.of(node);
    const isModule = node.role === "name" && !site.survey.variables.meant(node) && !type;
    if (site.survey.isTested(node) || node.parent?.parts.object === node || isModule) continue;
    if (node.role !== "literal" && (!type || isNumber(type) || (type.kind === "character" && site.isTyped)))
      editNumeric(site, node, type);
    else if ((type?.kind === "list" && site.phrasing.hoists) || type?.kind === "text") join(site, node, type);
  }
}

/** A term of a sum, which changes with the whole sum. */
function isTerm({ parent }: Node): boolean {
  return parent?.role === "binary" && /^[-+]$/.test(parent.operator ?? "");
}

/** An index, a bound or a count: where a slip by one is made most. */
function isBound(site: Site, node: Node): boolean {
  const parent = node.parent as Node;
  const call = parent.parent?.parts.arguments === parent ? parent.parent : undefined;
  if (call)
    return /^(?:range|slice|splice|sub[sS]tring|substr|subList|charAt|get|take|skip|make)$/.test(
      calledName(call) ?? "",
    );
  return parent.role === "index" || /^(?:range|slice)$/.test(site.phrasing.formOf(parent) ?? "");
}

function editNumeric(site: Site, node: Node, type: Type | undefined): void {
  const { writer, phrasing } = site;
  const parent = node.parent as Node;
  const own = writer.inner(node);
  const doubt = type ? 0 : site.isTyped ? 2.2 : 1.5;
  if (node.role === "unary" && node.parts.value?.role === "literal") return;
  const isStepped = node.role === "binary" && isTerm(node.children[0] as Node) && node.parts.right?.role === "literal";
  if (!isTerm(node) && !isStepped) {
    // `a < b + 1` is `a <= b`, which is tried already and reads better.
    const isCompared = parent.role === "binary" && /^[<>]=?$/.test(parent.operator ?? "");
    const extra =
      doubt +
      (isBound(site, node) ? -0.8 : 0) +
      (type?.kind === "float" ? 1.5 : 0) +
      (isCompared && parent.parts.left === node ? 0.6 : 0);
    for (const sign of "-+")
      site.replace("offByOne", node, site.sum(node, `$1 ${sign} ${numberFor(site, type, 1)}`, own), extra);
  }
  if (type?.kind === "character" || (!type && site.isTyped)) return;
  if (!/^u/.test(type?.name ?? "") && parent.role !== "unary" && !isTerm(node))
    site.replace("sign", node, writer.fill("-$1", own), doubt);
  for (const template of [`$1 * ${numberFor(site, type, 2)}`, type?.kind === "float" ? "$1 / 2.0" : phrasing.half]) {
    if (type) site.replace("scale", node, site.sum(node, template, own));
  }
  const numbers = fitting(site, stockAt(site, node), type ?? { kind: "integer" }).filter(
    (item) => !item.node || !holds(item.node, node),
  );
  combine(site, node, numbers, doubt);
  if (!isTerm(node) && parent.role !== "unary") clamp(site, node, numbers, type, doubt);
}

function combine(site: Site, node: Node, numbers: readonly Item[], doubt: number): void {
  const own = site.writer.inner(node);
  const operators = isTerm(node) ? { "*": 1.5, "/": 2.5 } : { "+": 0, "-": 0.2, "*": 1.2, "/": 2, "%": 2.2 };
  const choices = Object.entries(operators).flatMap(([operator, cost]) =>
    numbers
      .filter(({ phrase }) => phrase.text !== node.text || operator === "*")
      .map((item) => ({ ...item, operator, cost: cost + item.cost })),
  );
  for (const { operator, phrase, cost } of shared(choices, 20)) {
    site.replace("combine", node, site.sum(node, `$1 ${operator} $2`, own, phrase), cost + doubt);
  }
}

function clamp(site: Site, node: Node, numbers: readonly Item[], type: Type | undefined, doubt: number): void {
  const { writer, phrasing } = site;
  const parent = node.parent as Node;
  const own = writer.inner(node);
  const target = parent.parts.value === node && parent.role === "assignment" ? parent.parts.name : undefined;
  const limits: { phrase: Phrase; cost: number }[] = [
    ...numbers.filter(({ phrase }) => phrase.text !== node.text).map((item) => ({ ...item, cost: item.cost + 1 })),
    { phrase: atom(numberFor(site, type, 0)), cost: 0 },
    { phrase: atom(numberFor(site, type, 1)), cost: 1.5 },
  ];
  const extra = doubt + (parent.role === "binary" ? 2 : 0) + (node.role === "name" ? 0.7 : 0);
  for (const template of phrasing.clamps) {
    // The best value so far is kept by comparing each new one with it.
    if (target) site.replace("clamp", node, writer.fill(template, writer.of(target), own), doubt - 0.3);
    for (const { phrase, cost } of shared(
      limits.filter(({ phrase }) => phrase.text !== target?.text),
      5,
    )) {
      site.replace("clamp", node, writer.fill(template, own, phrase), cost + extra + 0.4);
    }
  }
}

/** A text or a list with another before or after it. */
function join(site: Site, node: Node, type: Type): void {
  const { writer, phrasing } = site;
  if (isTerm(node) || node.parent?.role === "binary" || (node.role === "literal" && node.text.length > 12)) return;
  const stock = stockAt(site, node).filter(({ phrase }) => phrase.text !== node.text);
  const singles = type.kind === "list" && phrasing.single ? stock.filter(({ variable }) => variable?.isLocal) : [];
  const choices = [
    ...fitting(site, stock, type).filter(({ cost }) => cost < 3),
    ...singles.map((item) => ({
      ...item,
      phrase: writer.fill(phrasing.single as string, item.phrase),
      cost: item.cost + 1.5,
    })),
  ];
  for (const { phrase, cost } of shared(choices, 6)) {
    for (const template of ["$1 + $2", "$2 + $1"])
      site.replace("combine", node, writer.fill(template, writer.inner(node), phrase), cost + 1);
  }
}

function editRange(site: Site, node: Node, bounds: readonly Node[]): void {
  const { writer, phrasing } = site;
  const [open = "", closed] = phrasing.through ?? [];
  const head = node.children.length > bounds.length ? outerOf(node.children[0] as Node).end + 1 : node.start;
  const from = bounds[0] && writer.source.slice(head, outerOf(bounds[0]).start).trim() === "" ? bounds[0] : undefined;
  const start = writer.source.indexOf(open, from ? outerOf(from).end : head);
  const isClosed = closed !== undefined && writer.source.startsWith(closed, start);
  const end = start + (isClosed ? closed : open).length;
  const to = bounds.find(
    (bound) => outerOf(bound).start >= end && writer.source.slice(end, outerOf(bound).start).trim() === "",
  );
  if (closed && to) site.offer("boundary", { start, end }, isClosed ? open : closed);
  const isSlice = node.parent?.role === "index" || head > node.start;
  if (!isSlice) return;
  const changed = (left: string, right: string): string =>
    writer.source.slice(node.start, from ? outerOf(from).start : start) +
    left +
    writer.source.slice(start, end) +
    right +
    writer.source.slice(to ? outerOf(to).end : end, node.end);
  const [left, right] = [from, to].map((bound) => (bound ? writer.textOf(outerOf(bound)) : "")) as [string, string];
  if (bounds.length > 2 || isClosed) return;
  if (from) site.offer("bound", node, changed("", right), 0.5);
  if (to) site.offer("bound", node, changed(left, ""), 0.5);
  if (!from !== !to) site.offer("bound", node, changed(right, left), -0.5);
  const numbers = shared(fitting(site, stockAt(site, node), { kind: "integer" }), 5).map(({ phrase, cost }) => ({
    text: phrase.text,
    cost: cost + 1,
  }));
  if (!from)
    for (const { text, cost } of [{ text: "1", cost: 0 }, ...numbers])
      site.offer("bound", node, changed(text, right), cost);
  const last = phrasing.countsBack ? [{ text: "-1", cost: 0 }] : [];
  if (!to) for (const { text, cost } of [...last, ...numbers]) site.offer("bound", node, changed(left, text), cost);
}
