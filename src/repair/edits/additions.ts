import { enclosing, holds, type Node, walk } from "../../model/outline.ts";
import { likeness, shared } from "./costs.ts";
import { loopAround, siblingOf } from "./layout.ts";
import { canAssign } from "./names.ts";
import type { Site } from "./site.ts";
import { fitting, type Item, isAtHand, stockAt, zerosOf } from "./stock.ts";
import { isNumber } from "./types.ts";
import { nodesBelow } from "./variables.ts";

interface Addition {
  text: string;
  cost: number;
}

const MOST_TARGETS = 12;
const models = new WeakMap<Site, Node[]>();

/** The simple statements that may be missing at an offset before or after a statement. */
export function additionsAt(site: Site, place: Node, offset: number): Addition[] {
  const stock = stockAt(site, place, offset).toSorted((a, b) => a.cost - b.cost);
  const targets = stock.filter(({ variable, node }) => variable ?? node?.role === "member").slice(0, MOST_TARGETS);
  const all = [
    ...targets.flatMap((target) => [...assignments(site, place, target, stock), ...updates(site, target, stock)]),
    ...modelled(site, place, offset, stock),
  ];
  const beside = [place, siblingOf(place, -1)].map((node) => node?.text.replace(/;$/, ""));
  const cheapest = new Map<string, Addition>();
  for (const one of all.sort((a, b) => a.cost - b.cost))
    if (!cheapest.has(one.text) && !beside.includes(one.text)) cheapest.set(one.text, one);
  return shared([...cheapest.values()], 60);
}

function isSet(node: Node): boolean {
  const whole = node.parent?.role === "assignment" || node.parent?.role === "variable" ? node : node.parent;
  return whole?.parent?.parts.name === whole && /^(?:assignment|variable)$/.test(whole?.parent?.role ?? "");
}

function assignments(site: Site, place: Node, target: Item, stock: readonly Item[]): Addition[] {
  const { variable, phrase, type } = target;
  if (variable && !canAssign(site, variable)) return [];
  const loop = loopAround(place);
  // A variable that starts at a constant and is never set again was meant to change.
  const start = variable?.declaration.role === "variable" ? variable.declaration.parts.value : undefined;
  const isStuck = variable?.isLocal && start?.role === "literal" && !variable.uses.some(isSet);
  const steers = loop?.parts.condition && [...walk(loop.parts.condition)].some(({ text }) => text === phrase.text);
  const isStill = steers && !nodesBelow(loop).some((node) => node.text === phrase.text && isSet(node));
  const isCounter = variable?.declaration.role === "loop";
  const base = target.cost + (isStuck || isStill ? -1.5 : isCounter ? 2.5 : 0.7);
  const values = fitting(site, stock, type?.kind === "nothing" ? undefined : type, phrase.text).slice(0, 20);
  const found = shared(values, 6).map((value) => ({
    text: `${phrase.text} = ${value.phrase.text}`,
    cost: base + value.cost,
  }));
  for (const zero of zerosOf(site, type).slice(0, 2))
    found.push({ text: `${phrase.text} = ${zero}`, cost: base + (type?.kind === "boolean" ? 0.3 : 1.5) });
  if (!isNumber(type)) return found;
  for (const [at, step] of site.phrasing.steps.entries())
    found.push({ text: site.writer.fill(step, phrase).text, cost: base + 0.3 + at * 0.5 });
  for (const value of shared(values, 3))
    found.push({ text: `${phrase.text} += ${value.phrase.text}`, cost: base + value.cost + 1.2 });
  return found;
}

/** The calls that are natural to a collection. */
function updates(site: Site, target: Item, stock: readonly Item[]): Addition[] {
  const { types, writer, phrasing } = site;
  const { phrase, type, variable } = target;
  const templates = (type && phrasing.updates[type.kind]) ?? [];
  // A collection that starts empty and is only ever read was meant to be filled.
  const start = variable?.declaration.role === "variable" ? variable.declaration.parts.value : undefined;
  const isFilled = (use: Node): boolean =>
    isSet(use) ||
    (use.parent?.parts.object === use &&
      (isSet(use.parent) || site.survey.placeOf(use.parent.parent as Node) === "effect"));
  const isUnfilled = start && /(?:\(\)|\[\]|\{\})$/.test(start.text) && !variable?.uses.some(isFilled);
  const element = type?.kind === "map" ? undefined : types.elementOf(type);
  const values = shared(
    fitting(site, stock, element).filter((item) => item.phrase.text !== phrase.text),
    6,
  );
  return templates.flatMap((template, at) => {
    const cost = target.cost + (at === 0 ? (isUnfilled ? -2 : 0) : 1.5 + at * 0.2);
    if (!template.includes("$2")) return { text: writer.fill(template, phrase).text, cost };
    return values.map((value) => ({ text: writer.fill(template, phrase, value.phrase).text, cost: cost + value.cost }));
  });
}

/** The simple statements of the function, and those of the functions beside it. */
function modelsOf(site: Site, place: Node): Node[] {
  const { phrasing } = site;
  const owner = enclosing(place, "function");
  const isSimple = (node: Node): boolean =>
    phrasing.isStatement(node) &&
    node.line === node.endLine &&
    node.text.length < 100 &&
    (node.role === "assignment" ||
      (phrasing.formOf(node) === "effect" && /^(?:call|assignment|variable)$/.test(node.children[0]?.role ?? "")));
  const near = (owner?.parent?.children ?? []).filter(
    (other) => Math.abs(other.line - place.line) < 300 && other !== owner,
  );
  if (!models.has(site))
    models.set(
      site,
      [...new Set([...site.neighbours, ...near.flatMap((other) => nodesBelow(other))])].filter(isSimple),
    );
  return models.get(site) as Node[];
}

/** Statements from elsewhere, as they are or with one variable for another. */
function modelled(site: Site, place: Node, offset: number, stock: readonly Item[]): Addition[] {
  const { variables } = site.survey;
  const visible = variables.visibleAt(place, offset);
  const owner = enclosing(place, "function") as Node;
  const locals = stock.filter(({ variable }) => variable?.isLocal);
  const settable = locals.filter(({ variable }) => variable && canAssign(site, variable));
  const beside = [place, siblingOf(place, -1)].flatMap((node) => node?.text ?? []);
  return modelsOf(site, place).flatMap((model): Addition[] => {
    const text = model.text.replace(/;$/, "");
    const names = [...walk(model)].filter((node) => variables.meant(node)?.isLocal);
    if (!holds(owner, model)) {
      // What follows or comes before the same statement in another function belongs here too.
      const isPaired = [1, -1].some((step) => beside.includes(siblingOf(model, step)?.text ?? ""));
      return names.every((name) => visible.some((one) => one.name === name.text))
        ? [{ text, cost: isPaired ? -0.5 : 2.5 }]
        : [];
    }
    if (!isAtHand(site, model, visible)) return [];
    const changed = names.slice(0, 4).flatMap((name) =>
      shared(fitting(site, isSet(name) ? settable : locals, site.types.of(name), name.text), 3).map(
        ({ phrase, cost }) => ({
          text: text.slice(0, name.start - model.start) + phrase.text + text.slice(name.end - model.start),
          cost: 2 + cost - likeness(name.text, phrase.text),
        }),
      ),
    );
    return [{ text, cost: 0.7 }, ...changed];
  });
}
