import { quote } from "../../gaps/sources.ts";
import { type Node, ownNodes, statementsOf, walk } from "../../model/outline.ts";
import { additionsAt } from "./additions.ts";
import { clausesAt } from "./clauses.ts";
import { type Sort, shared } from "./costs.ts";
import { ended, guarded, isExit, loopAround, type Standing, siblingOf, standingOf } from "./layout.ts";
import { outerOf } from "./phrases.ts";
import type { Site } from "./site.ts";
import { fitting, isAtHand, stockAt, zerosOf } from "./stock.ts";

interface Exit {
  text: string;
  cost: number;
}

export function editStatements(site: Site): void {
  for (const node of site.nodes) {
    if (node.role === "jump" || node.role === "return") changeJump(site, node);
    const at = standingOf(site, node);
    if (!at || node.role === "function" || node.role === "class" || isRemark(node)) continue;
    addGuards(site, at);
    addStatements(site, at);
    reorder(site, at);
    if (!declares(site, node) && !isResult(site, at)) drop(site, at);
  }
}

/** A string that stands alone documents or directs, and has to stay first. */
function isRemark({ role, children }: Node): boolean {
  return (
    role === "other" &&
    children.length === 1 &&
    children[0]?.role === "literal" &&
    children[0].start === children[0].parent?.start
  );
}

/** Whether later statements may need a name that this one brings in. */
function declares({ phrasing }: Site, node: Node): boolean {
  return (
    !phrasing.hoists &&
    (node.role === "variable" || node.children.some(({ role }) => role === "variable")) &&
    node.role !== "loop" &&
    node.role !== "if"
  );
}

/** The last expression of a block, where that gives the block its value. */
function isResult(site: Site, { node, end }: Standing): boolean {
  const { words, checks } = site.phrasing;
  const isOpen = checks === "types" && words.end !== "" && site.writer.source[end - 1] !== words.end;
  if (!isOpen || siblingOf(node, 1) || node.role === "loop") return false;
  return node.role !== "if" || node.parts.otherwise !== undefined;
}

function insertBefore(site: Site, sort: Sort, at: Standing, text: string, cost: number): void {
  site.offer(
    sort,
    { start: at.start, end: at.start },
    text + at.newline + at.indent,
    cost,
    `Add ${quote(text)} before ${firstLine(site, at)}.`,
  );
}

function insertAfter(site: Site, sort: Sort, at: Standing, text: string, cost: number): void {
  site.offer(
    sort,
    { start: at.lineEnd, end: at.lineEnd },
    at.newline + at.indent + text,
    cost,
    `Add ${quote(text)} after ${firstLine(site, at)}.`,
  );
}

function firstLine({ writer }: Site, at: Standing): string {
  return quote(writer.textOf(at).split("\n", 1)[0] ?? "", 50);
}

/** The ways out of a function or a loop that suit a place. */
function exitsAt(site: Site, node: Node): Exit[] {
  const { survey, types, writer } = site;
  const owner = site.functionOf(node);
  if (!owner) return [];
  const visible = survey.variables.visibleAt(node);
  const leaving = ownNodes(owner).filter(({ role }) => role === "return" || role === "throw");
  const givesValue = leaving.some(({ role, parts }) => role === "return" && parts.value);
  const exits = new Map<string, number>();
  const type = types.resultOf(owner);
  if (givesValue) {
    for (const { phrase, cost } of shared(
      fitting(
        site,
        stockAt(site, node).filter(({ variable }) => variable?.isLocal),
        type,
      ),
      3,
    ))
      exits.set(`return ${phrase.text}`, cost + 1);
    for (const [at, zero] of zerosOf(site, type).entries()) exits.set(`return ${zero}`, 0.3 + at * 0.4);
    if (type?.kind === "integer") for (const value of [1, -1]) exits.set(`return ${value}`, 1.8);
    if (!site.isTyped && type) for (const zero of zerosOf(site, { kind: "nothing" })) exits.set(`return ${zero}`, 1.5);
  } else exits.set("return", 0);
  for (const exit of leaving.filter((one) => one.line === one.endLine && isAtHand(site, one, visible))) {
    const { value } = exit.parts;
    const text =
      exit.role === "return" && value ? `return ${writer.textOf(outerOf(value))}` : exit.text.replace(/;$/, "");
    exits.set(
      text,
      Math.min(
        exits.get(text) ?? Infinity,
        exit.role === "throw" ? 1.5 : value?.role === "call" || value?.role === "binary" ? 2 : 0.5,
      ),
    );
  }
  if (loopAround(node)) exits.set("continue", 0).set("break", 0.7);
  return shared(
    [...exits].map(([text, cost]) => ({ text, cost })),
    7,
  );
}

function changeJump(site: Site, node: Node): void {
  const word = /^(?:break|continue|return)\b/.exec(node.text)?.[0];
  const old = node.text.replace(/;$/, "");
  if (word && word !== "return" && old !== word && loopAround(node)) {
    site.offer("jump", { start: node.start, end: node.start + word.length }, word === "break" ? "continue" : "break");
  }
  if (!word || node.line !== node.endLine || (word !== "return" && old !== word)) return;
  const span = { start: node.start, end: node.start + old.length };
  for (const { text, cost } of exitsAt(site, node)) {
    const isTwin = word !== "return" && /^(?:break|continue)$/.test(text);
    const isOther = !text.startsWith(word) || old === word;
    site.offer("jump", span, text, isTwin ? -0.5 : cost + (isOther ? 2 : 3.5));
  }
}

function addGuards(site: Site, at: Standing): void {
  const { node } = at;
  const clauses = clausesAt(site, node, node).filter(({ cost }) => cost < 4);
  const before = siblingOf(node, -1);
  // Guards stand at the head of a function or a loop, or just after the value that they check is got.
  const late = !before || isRemark(before) ? 0 : 0.7;
  const exits = exitsAt(site, node).filter(({ text }) => !site.writer.textOf(at).startsWith(text));
  const pairs = clauses.flatMap((clause) => exits.map((exit) => ({ clause, exit, cost: clause.cost + exit.cost })));
  for (const { clause, exit, cost } of shared(pairs, 40)) {
    insertBefore(site, "earlyExit", at, guarded(site, at, clause.odd, ended(site, exit.text)), cost + late);
  }
  const text = site.writer.textOf(at);
  const isNeeded =
    site.isTyped && (node.role === "return" || isResult(site, at)) && node.parent?.parent?.role === "function";
  if (
    declares(site, node) ||
    isNeeded ||
    isResult(site, at) ||
    node.endLine - node.line > 8 ||
    (node.line < node.endLine && /`|"""|'''/.test(text))
  )
    return;
  const choices = clauses.flatMap(({ usual, odd, cost, protects }) => [
    { phrase: usual, cost },
    { phrase: odd, cost: cost + (protects ? 2 : 0.5) },
  ]);
  for (const { phrase, cost } of shared(choices, 16)) {
    site.offer(
      "guard",
      at,
      guarded(site, at, phrase, text),
      cost + (node.parts.body ? 1 : 0),
      `Run ${firstLine(site, at)} only if ${quote(phrase.text)}.`,
    );
  }
}

function addStatements(site: Site, at: Standing): void {
  const { node } = at;
  const before = siblingOf(node, -1);
  if (!before || !isExit(site, before)) {
    for (const { text, cost } of additionsAt(site, node, node.start))
      insertBefore(site, "addStatement", at, ended(site, text), cost);
  }
  const [call] = node.children;
  const givesValue = ownNodes(site.functionOf(node) as Node).some(
    ({ role, parts }) => role === "return" && parts.value,
  );
  if (
    site.phrasing.formOf(node) === "effect" &&
    call &&
    site.survey.placeOf(call) === "effect" &&
    call.start === node.start
  ) {
    if (givesValue || !site.isTyped)
      site.offer("addReturn", call, `return ${call.text}`, siblingOf(node, 1) ? 2 : givesValue ? 0 : 1);
    // The result of a method that changes nothing is lost.
    const object = call.parts.callee?.parts.object;
    if (object && site.types.of(object)?.kind === "text")
      site.offer("addReturn", call, `${object.text} = ${call.text}`, -1);
  }
  // What belongs between two statements is offered with the second.
  if (siblingOf(node, 1) || isExit(site, node) || isResult(site, at)) return;
  if (site.phrasing.words.end && site.isTyped && !/[;}]/.test(site.writer.source[at.end - 1] ?? "")) return;
  for (const { text, cost } of additionsAt(site, node, at.end))
    insertAfter(site, "addStatement", at, ended(site, text), cost - 0.3);
  const holder = node.parent as Node;
  if (holder.role === "case" && !holder.operator) insertAfter(site, "addJump", at, ended(site, "break"), -3);
  if (holder.parent?.role === "loop" || (holder.parent?.role === "function" && site.isTyped)) return;
  for (const { text, cost } of exitsAt(site, node)) insertAfter(site, "addJump", at, ended(site, text), cost);
  if (holder.parent?.role !== "function" || site.isTyped) return;
  for (const { phrase, cost } of shared(
    stockAt(site, node, at.end).filter(({ variable }) => variable?.isLocal),
    6,
  )) {
    insertAfter(site, "addReturn", at, ended(site, `return ${phrase.text}`), cost + 1);
  }
}

function reorder(site: Site, at: Standing): void {
  const { node } = at;
  const next = standingOf(site, siblingOf(node, 1));
  const names = (of: Node): Set<string> =>
    new Set([...walk(of)].filter(({ role }) => role === "name").map(({ text }) => text));
  if (
    next &&
    !isExit(site, next.node) &&
    !isExit(site, node) &&
    !isResult(site, next) &&
    next.node.endLine - node.line < 20
  ) {
    const theirs = names(next.node);
    const needs = [...walk(node)].some((one) => site.survey.variables.meant(one)?.node === one && theirs.has(one.text));
    const shares = [...names(node)].some((name) => theirs.has(name));
    if (!needs) site.swap("swapStatements", at, next, shares ? 0 : 2);
  }
  if (node.line !== node.endLine || declares(site, node) || isResult(site, at)) return;
  const text = site.writer.source.slice(at.start, at.lineEnd);
  const outer = standingOf(site, node.parent?.parent);
  if (
    outer &&
    !next &&
    siblingOf(node, -1) &&
    outer.node.children.at(-1) === node.parent &&
    isAtHand(site, node, site.survey.variables.visibleAt(outer.node, outer.end))
  ) {
    const span = { start: at.lineStart - at.newline.length, end: outer.lineEnd };
    site.offer(
      "moveStatement",
      span,
      site.writer.source.slice(at.lineEnd, outer.lineEnd) + at.newline + outer.indent + text,
      0,
      `Move ${quote(text)} out of its block.`,
    );
  }
  const block = siblingOf(node, -1)?.children.at(-1);
  const last = block?.role === "block" ? standingOf(site, statementsOf(block).at(-1)) : undefined;
  if (last && !isExit(site, last.node) && !isResult(site, last) && !(site.isTyped && node.role === "return")) {
    const between = site.writer.source.slice(last.lineEnd, at.lineStart).trimEnd();
    site.offer(
      "moveStatement",
      { start: last.lineEnd, end: at.lineEnd },
      at.newline + last.indent + text + between,
      0.7,
      `Move ${quote(text)} into the block above it.`,
    );
  }
}

function drop(site: Site, at: Standing): void {
  const { node } = at;
  if (
    node.endLine - node.line > 5 ||
    (site.isTyped && node.role === "return" && node.parent?.parent?.role === "function")
  )
    return;
  const says = `Remove ${firstLine(site, at)}.`;
  const isAlone = statementsOf(node.parent as Node).length === 1;
  const isRepeat = [1, -1].some((step) => siblingOf(node, step)?.text === node.text);
  // A block that has no closing line cannot be empty.
  if (isAlone && !site.phrasing.guard[1]) return;
  site.offer(
    "dropStatement",
    { start: at.lineStart - at.newline.length, end: at.lineEnd },
    "",
    isRepeat ? -5 : node.role === "jump" ? -2 : 0,
    says,
  );
}
