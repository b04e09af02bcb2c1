import { holds, type Node } from "../../model/outline.ts";
import type { Template } from "../../model/phrasing.ts";
import type { Choice } from "./costs.ts";
import { negated } from "./operators.ts";
import { atom, type Phrase } from "./phrases.ts";
import type { Site } from "./site.ts";
import { type Item, isAtHand, numberFor, remoteness, stockAt } from "./stock.ts";
import { isLogical } from "./survey.ts";
import { isNumber } from "./types.ts";
import { nodesBelow } from "./variables.ts";

/** A test of something that code may have overlooked. */
export interface Clause extends Choice {
  /** True in the odd case: null, empty, out of range. */
  odd: Phrase;
  usual: Phrase;
  /** The text of the value that it makes safe to use, if it does. */
  protects?: string;
}

const MOST_SUBJECTS = 14;

/** The tests that can be made at a place. Those of the values that `subject` uses come cheaper. */
export function clausesAt(site: Site, place: Node, subject: Node): Clause[] {
  const used = nodesBelow(subject).slice(0, 400);
  const texts = new Set(used.map(({ text }) => text));
  const items = stockAt(site, place)
    .map((item) => ({ ...item, cost: item.cost + (texts.has(item.phrase.text) ? 0 : 1.3) }))
    .sort((a, b) => a.cost - b.cost)
    .slice(0, MOST_SUBJECTS);
  const all = [
    ...items.flatMap((item) => testsOf(site, item, used)),
    ...relations(site, items),
    ...boundsOf(site, place, used),
    ...borrowed(site, place),
  ];
  const cheapest = new Map<string, Clause>();
  for (const clause of all.sort((a, b) => a.cost - b.cost))
    if (!cheapest.has(clause.odd.text)) cheapest.set(clause.odd.text, clause);
  return [...cheapest.values()];
}

function clauseOf(
  { writer }: Site,
  [odd, usual]: readonly [Template, Template],
  cost: number,
  ...operands: Phrase[]
): Clause {
  return { odd: writer.fill(odd, ...operands), usual: writer.fill(usual, ...operands), cost };
}

function testsOf(site: Site, { phrase, type, cost }: Item, used: readonly Node[]): Clause[] {
  const { absent, words, not } = site.phrasing;
  const { categories } = site.clues;
  const uses = used.filter(({ text }) => text === phrase.text);
  const isOpened = uses.some((use) => use.parent?.parts.object === use);
  const isBlamed = isOpened && (categories.has("null_access") || categories.has("index_out_of_range"));
  const base = cost + (isBlamed ? -1.5 : isOpened ? -0.3 : 0) + (isNumber(type) ? 1.5 : 0);
  const found = (absent[type?.kind ?? "unknown"] ?? []).map((pair, at) => ({
    ...clauseOf(site, pair, base + at * 0.6, phrase),
    protects: phrase.text,
  }));
  if (type?.kind === "boolean")
    return [clauseOf(site, [not, "$1"], cost, phrase), clauseOf(site, ["$1", not], cost, phrase)];
  if (!isNumber(type) && (type || site.isTyped)) return found;
  const divides = uses.some((use) => use.parent?.parts.right === use && /^[/%]/.test(use.parent.operator ?? ""));
  const doubt = cost + (type ? 0 : 1.5);
  const zero = atom(numberFor(site, type, 0));
  const nought = clauseOf(
    site,
    [`$1 ${words.equal} $2`, `$1 ${words.unequal} $2`],
    doubt + (divides ? (categories.has("division_by_zero") ? -2 : -0.5) : 0.5),
    phrase,
    zero,
  );
  return [
    ...found,
    { ...nought, protects: divides ? phrase.text : undefined },
    clauseOf(site, ["$1 <= $2", "$1 > $2"], doubt + 0.9, phrase, zero),
    ...(/^u/.test(type?.name ?? "") ? [] : [clauseOf(site, ["$1 < $2", "$1 >= $2"], doubt + 0.9, phrase, zero)]),
  ];
}

/** Comparisons of two values, and whether one holds the other. */
function relations(site: Site, items: readonly Item[]): Clause[] {
  const { contains, words } = site.phrasing;
  return items.flatMap((one, at) =>
    items.flatMap((other, to): Clause[] => {
      const cost = one.cost + other.cost + 2;
      const holding = one.type && contains[one.type.kind];
      if (at === to) return [];
      if (holding) {
        const misfit = site.types.misfit(
          one.type?.kind === "map" ? undefined : site.types.elementOf(one.type),
          other.type,
        );
        const isKey = site.nodes.some(
          ({ role, parts }) =>
            role === "index" && parts.object?.text === one.phrase.text && parts.key?.text === other.phrase.text,
        );
        const isLookUp = isKey && one.type?.kind === "map";
        const clause = clauseOf(
          site,
          [holding[1], holding[0]],
          isLookUp ? 0 : cost + misfit - 0.5,
          one.phrase,
          other.phrase,
        );
        return [{ ...clause, protects: isLookUp ? one.phrase.text : undefined }];
      }
      const misfit = site.types.misfit(one.type, other.type);
      if (at > to || misfit > 1) return [];
      const pairs: [Template, Template][] = [[`$1 ${words.equal} $2`, `$1 ${words.unequal} $2`]];
      if (isNumber(one.type)) pairs.push(["$1 >= $2", "$1 < $2"], ["$1 > $2", "$1 <= $2"]);
      return pairs.map((pair) => clauseOf(site, pair, cost + misfit, one.phrase, other.phrase));
    }),
  );
}

/** That each subscript is within its collection. */
function boundsOf(site: Site, place: Node, used: readonly Node[]): Clause[] {
  const { writer, phrasing, survey } = site;
  const visible = survey.variables.visibleAt(place);
  const cost = site.clues.categories.has("index_out_of_range") ? -1.5 : 0.7;
  return used.flatMap((node): Clause[] => {
    const { callee, arguments: given } = node.parts;
    const isAccess = /^(?:charAt|get)$/.test(callee?.parts.key?.text ?? "") && phrasing.checks === "kinds";
    const object = isAccess ? callee?.parts.object : node.role === "index" ? node.parts.object : undefined;
    const key = isAccess ? given?.children[0] : node.parts.key;
    const kind = object && (site.types.of(object)?.kind ?? "list");
    const length = kind && kind !== "map" && phrasing.length[kind];
    if (
      !object ||
      !key ||
      !length ||
      survey.placeOf(key) !== "value" ||
      !isAtHand(site, node, visible) ||
      /^["'-]/.test(key.text)
    )
      return [];
    const [index, size] = [writer.of(key), writer.fill(length, writer.of(object))];
    const upper =
      key.role === "literal"
        ? clauseOf(site, ["$2 <= $1", "$2 > $1"], cost + 0.5, index, size)
        : clauseOf(site, ["$1 >= $2", "$1 < $2"], cost, index, size);
    const lower = key.role === "literal" ? [] : [clauseOf(site, ["$1 < 0", "$1 >= 0"], cost + 1, index)];
    return [upper, ...lower].map((clause) => ({ ...clause, protects: object.text }));
  });
}

/** What the function tests elsewhere. */
function borrowed(site: Site, place: Node): Clause[] {
  const { survey, writer } = site;
  const visible = survey.variables.visibleAt(place);
  return site.neighbours.flatMap((node): Clause[] => {
    const isSimple =
      survey.isTested(node) && !isLogical(node) && node.role !== "literal" && node.parent?.role !== "unary";
    if (!isSimple || site.nodes.includes(node) || node.line !== node.endLine || survey.placeOf(node) !== "value")
      return [];
    if (node.text.length > 80 || !isAtHand(site, node, visible)) return [];
    // Inside the arm that a condition leads to, it tells nothing new.
    const cost = node.parent && holds(node.parent, place) ? 3 : 1.3;
    return [{ odd: writer.of(node), usual: negated(site, node), cost: cost + remoteness(site, node, place) }];
  });
}
