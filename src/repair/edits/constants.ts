import type { Node } from "../../model/outline.ts";
import { type Choice, shared } from "./costs.ts";
import { atom, outerOf } from "./phrases.ts";
import type { Site } from "./site.ts";
import { fitting, numberFor, stockAt, zerosOf } from "./stock.ts";
import { editText } from "./texts.ts";
import { isCollection, isNumber, literalKind } from "./types.ts";

const NUMBER = /^(0[xX][\da-fA-F_]+|0[bB][01_]+|0o[0-7_]+|[\d_]*\.?[\d_]*(?:[eE][-+]?\d+)?)(\w*)$/;

export function editConstants(site: Site): void {
  const { words } = site.phrasing;
  for (const node of site.placed("value", "token")) {
    const kind = node.role === "literal" ? literalKind(node.text) : undefined;
    if (kind === "boolean") site.offer("truth", node, node.text === words.true ? words.false : words.true);
    else if (kind === "integer" || kind === "float") editNumber(site, node);
    else if (node.role === "literal" && kind !== "nothing") editText(site, node);
    if (site.survey.placeOf(node) !== "value") continue;
    if (node.role === "literal" || node.text === site.phrasing.empty.option?.[0]) replaceConstant(site, node);
    else if (node.role === "list") editList(site, node);
    else putConstant(site, node);
  }
}

function numberIn(text: string): number {
  return Number(NUMBER.exec(text)?.[1]?.replaceAll("_", "") || Number.NaN);
}

/** A number, written as another is. */
function spelledLike(old: string, value: number): string {
  const [, digits = "", suffix = ""] = NUMBER.exec(old) ?? [];
  const radix = { x: 16, b: 2, o: 8 }[/^0([xbo])/i.exec(digits)?.[1]?.toLowerCase() ?? ""];
  const size = Math.abs(value);
  const inRadix = radix && size.toString(radix).padStart(digits.length - 2, "0");
  const plain = String(Number(size.toPrecision(15)));
  const text = inRadix
    ? digits.slice(0, 2) + (/[A-F]/.test(digits) ? inRadix.toUpperCase() : inRadix)
    : /[.eE]/.test(digits) && /^\d+$/.test(plain)
      ? `${plain}.0`
      : digits.includes("_")
        ? plain.replace(/\B(?=(?:\d{3})+$)/g, "_")
        : plain;
  return (value < 0 ? "-" : "") + text + suffix;
}

function editNumber(site: Site, node: Node): void {
  const value = numberIn(node.text);
  if (!(Math.abs(value) < 1e15)) return;
  const { parent } = node;
  const isWhole = literalKind(node.text) === "integer";
  const isSigned = site.survey.placeOf(node) === "value" && !/^u|^byte$/.test(site.types.wanted(node)?.name ?? "");
  const isTerm =
    (parent?.role === "unary" || (parent?.role === "binary" && parent.parts.right === node)) &&
    /^[-+]$/.test(parent.operator ?? "");
  const isKey = parent?.role === "index" && !site.phrasing.countsBack;
  const spell = (other: number): string | undefined => {
    const isIdle = (other === 0 && isTerm) || (other < 0 && (isTerm || isKey || !isSigned));
    return isIdle || other === value || (isWhole && !Number.isInteger(other))
      ? undefined
      : spelledLike(node.text, other);
  };
  for (const other of [value - 1, value + 1]) {
    const text = spell(other);
    // A tool's or a finger's slip leaves an odd number where a round one was.
    const rounder = Math.abs(other) > 9 && (other % 10 === 0 || Math.log2(other) % 1 === 0) ? -1 : other < 0 ? 0.6 : 0;
    if (text) site.replace("neighbour", node, atom(text), rounder + (Number.isInteger(value) ? 0 : 3));
  }
  const choices = new Map<number, number>([
    [value + 2, 1.5],
    [value - 2, 1.5],
    [value * 2, 1.2],
    [value / 2, 1.2],
    [value * 10, 1.2],
    [value / 10, 1.2],
  ]);
  for (const literal of site.survey.literals) {
    const cost = Math.abs(literal.line - node.line) < 15 ? 1 : 2;
    if (/^\d/.test(literal.text))
      choices.set(numberIn(literal.text), Math.min(cost, choices.get(numberIn(literal.text)) ?? cost));
  }
  for (const [other, cost] of [
    [0, 0],
    [1, 0],
    [-1, 0.7],
    [2, 1],
    [-value, 0.7],
  ] as const)
    choices.set(other, cost);
  const row = parent?.role === "list" ? parent.children : [];
  for (const step of [-1, 1]) choices.set(numberIn(row[row.indexOf(node) + step]?.text ?? "") - step, -0.5);
  if (parent?.role === "unary" && parent.operator === "-") {
    for (const [other, cost] of choices)
      if (other >= 0 && cost <= 1) site.offer("number", parent, spelledLike(node.text, other), cost + 1.5);
  }
  const spelled = [...choices].flatMap(([other, cost]) =>
    Math.abs(other) < 1e15 && spell(other) ? { text: spell(other) as string, cost } : [],
  );
  for (const { text, cost } of shared(spelled, 14)) site.replace("number", node, atom(text), cost);
  if (isWhole && parent?.operator === "/" && site.phrasing.checks === "kinds") site.offer("number", node, `${value}.0`);
  for (const { expected, received } of site.clues.failures.slice(0, 3)) {
    const [wanted, got] = [Number(expected || Number.NaN), Number(received || Number.NaN)];
    for (const other of [value + wanted - got, value - wanted + got, (value * wanted) / got, (value * got) / wanted]) {
      const text = Math.abs(other) < 1e15 && String(other).length < 12 ? spell(other) : undefined;
      if (text) site.replace("expected", node, atom(text));
    }
  }
}

/** A variable, or another sort of nothing, where a constant stands. */
function replaceConstant(site: Site, node: Node): void {
  const { types, survey } = site;
  if (survey.isCondition(node)) return;
  const own = types.of(node);
  const wanted = types.wanted(node);
  const type = wanted && (own?.kind === "nothing" || site.isTyped) ? wanted : own;
  const items = fitting(site, stockAt(site, node), type).filter(
    ({ phrase }) => phrase.text !== node.parent?.parts.name?.text,
  );
  const extra = own?.kind === "text" ? 1.5 : 0;
  for (const { phrase, cost } of shared(items, own?.kind === "text" ? 4 : 10))
    site.replace("valueForConstant", node, phrase, cost + extra);
  const isBlank = own?.kind === "nothing" || (!site.isTyped && /^(?:0|""|''|false)$/i.test(node.text));
  if (!isBlank || (site.isTyped && !wanted)) return;
  const zeros = new Set([
    ...zerosOf(site, wanted),
    ...(site.isTyped ? [] : [...zerosOf(site, undefined), ...zerosOf(site, { kind: "boolean" })]),
  ]);
  const isOperand = node.parent?.role === "binary" || node.parent?.role === "index";
  const choices = [...zeros].map((text, at) => ({ text, cost: at / 4 + (own?.kind === "nothing" ? 0 : 2) }));
  if (own?.kind === "nothing" || !isOperand)
    for (const { text, cost } of shared(choices, 8)) site.replace("emptiness", node, atom(text), cost);
}

/** A constant where a value is worked out. */
function putConstant(site: Site, node: Node): void {
  const { parent } = node;
  const type = site.types.of(node);
  const isResult = parent?.role === "return" || parent?.parts.value === node;
  if (!parent || parent.parts.object === node || site.survey.isTested(node) || (node.role !== "name" && !isResult))
    return;
  if (parent.role === "unary" || (!type && !isResult)) return;
  const texts = isNumber(type) ? [0, 1].map((value) => numberFor(site, type, value)) : zerosOf(site, type).slice(0, 2);
  for (const text of texts) site.replace("constantForValue", node, atom(text), node.role === "name" ? 0 : 2);
  const { single } = site.phrasing;
  if (single && isResult && (!type || isCollection(type)))
    site.replace("wrap", node, site.writer.fill(single, site.writer.inner(node)), 2);
}

function editList(site: Site, node: Node): void {
  const { writer, phrasing } = site;
  const { children } = node;
  if (children.length === 0 && phrasing.single && node.text.startsWith("[")) {
    const own = ["0", "1", node.text, '""'].map((text) => ({ phrase: atom(text), cost: text === node.text ? 0 : 1 }));
    const choices: (Choice & { phrase: ReturnType<typeof atom> })[] = [...own, ...stockAt(site, node)];
    for (const { phrase, cost } of shared(choices, 12))
      site.replace("emptiness", node, writer.fill(phrasing.single, phrase), cost);
  }
  if (children.length === 0) replaceConstant(site, node);
  if (children.length === 1 && node.text.endsWith("]") && children[0]) {
    site.offer("emptiness", node, `${writer.source.slice(node.start, outerOf(children[0]).start).trimEnd()}]`, 1);
    if (!site.isTyped && /^(?:name|call|member|index|list)$/.test(children[0].role))
      site.replace("unwrap", node, writer.of(children[0]), 1);
  }
}
