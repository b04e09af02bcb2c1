import { enclosing, holds, type Node, walk } from "../../model/outline.ts";
import { type Choice, likeness } from "./costs.ts";
import { atom, type Phrase } from "./phrases.ts";
import type { Site } from "./site.ts";
import { isNumber, type Type } from "./types.ts";
import type { Variable } from "./variables.ts";

/** A value that is at hand at some place. */
export interface Item extends Choice {
  phrase: Phrase;
  type: Type | undefined;
  variable?: Variable;
  /** Where the file has it, if it is more than a variable. */
  node?: Node;
}

const LONGEST_TERM = 50;
const MOST_VARIABLES = 150;
const stocks = new WeakMap<Site, Map<string, Item[]>>();

/** The variables at a place, the members, subscripts and calls that its function uses, and lengths. */
export function stockAt(site: Site, place: Node, offset = place.start): Item[] {
  const visible = site.survey.variables.visibleAt(place, offset).slice(0, MOST_VARIABLES);
  const byScope = stocks.get(site) ?? new Map<string, Item[]>();
  stocks.set(site, byScope);
  const key = visible.map((variable) => `${variable.from} ${distanceOf(variable, place)}`).join();
  if (!byScope.has(key)) byScope.set(key, gather(site, place, visible));
  return byScope.get(key) as Item[];
}

/** Those that can stand for a value of a type, at costs that say how well. */
export function fitting(site: Site, items: readonly Item[], type: Type | undefined, like = ""): Item[] {
  return items
    .filter(({ phrase }) => phrase.text !== like)
    .map((item) => ({
      ...item,
      cost: item.cost + site.types.misfit(type, item.type) - 1.5 * likeness(like, item.phrase.text),
    }))
    .filter(({ cost }) => cost < Infinity);
}

/** Whether all the variables in an expression from elsewhere mean the same at a place. */
export function isAtHand({ survey: { variables } }: Site, node: Node, visible: readonly Variable[]): boolean {
  return [...walk(node)].every((inner) => {
    const variable = variables.meant(inner);
    return !variable || visible.includes(variable) || (holds(node, variable.node) && inner !== node);
  });
}

/** The values that stand for nothing of a type, the most usual first. */
export function zerosOf(site: Site, type: Type | undefined): string[] {
  const { words, empty } = site.phrasing;
  if (type?.kind === "boolean") return [words.false, words.true];
  if (isNumber(type)) return [numberFor(site, type, 0)];
  const quoted = site.survey.literals.find(({ text }) => /^["']/.test(text))?.text[0];
  const zeros = (empty[type?.kind ?? "unknown"] ?? []).filter((zero) => site.canName(zero));
  return zeros.map((zero) => (zero === '""' && quoted === "'" && !site.isTyped ? "''" : zero));
}

export function numberFor(site: Site, type: Type | undefined, value: number): string {
  return type?.kind === "float" && site.isTyped ? value.toFixed(1) : String(value);
}

/** What a loop has just got is likelier than what was there before it, and what it leaves behind is seldom meant. */
function distanceOf({ from, node }: Variable, place: Node): number {
  const loop = enclosing(node, "loop");
  if (from > place.end) return 1.5;
  return loop ? (holds(loop, place) ? -0.3 : 2) : 0;
}

/** The cost of using, at a place, the variables of an expression from elsewhere. */
export function remoteness({ survey: { variables } }: Site, node: Node, place: Node): number {
  const locals = [...walk(node)].flatMap((inner) => variables.meant(inner) ?? []).filter(({ isLocal }) => isLocal);
  return Math.max(0, ...locals.map((variable) => distanceOf(variable, place)));
}

function gather(site: Site, place: Node, visible: Variable[]): Item[] {
  const { types, survey, writer, phrasing } = site;
  const items = new Map<string, Item>();
  const used = new Set(site.neighbours.map((node) => survey.variables.meant(node)));
  for (const variable of visible) {
    const cost = variable.isLocal ? distanceOf(variable, place) : used.has(variable) ? 0.5 : 2;
    items.set(variable.name, { phrase: atom(variable.name), type: types.ofVariable(variable), variable, cost });
  }
  const add = (node: Node, cost: number): void => {
    const isTerm =
      /^(?:member|index|call)$/.test(node.role) && node.text.length <= LONGEST_TERM && node.line === node.endLine;
    if (!isTerm || items.has(node.text) || !/^(?:value|target)$/.test(survey.placeOf(node) ?? "")) return;
    if (isAtHand(site, node, visible))
      items.set(node.text, {
        phrase: writer.inner(node),
        type: types.of(node),
        node,
        cost: cost + remoteness(site, node, place),
      });
  };
  for (const node of site.neighbours) add(node, node.role === "member" ? 0.6 : node.role === "index" ? 1.2 : 1.8);
  const { self } = site.file.source.dialect;
  if (site.neighbours.some(({ text }) => text === self))
    for (const node of survey.members.get(self) ?? []) add(node, 2);
  for (const { phrase, type, cost } of [...items.values()]) {
    const template = type && phrasing.length[type.kind];
    const length = template && writer.fill(template, phrase);
    const size = types.named(Object.keys(phrasing.results)[0]);
    if (length && !items.has(length.text)) items.set(length.text, { phrase: length, type: size, cost: cost + 1.8 });
  }
  return [...items.values()];
}
