import { quote } from "../../gaps/sources.ts";
import { argumentsOf, calledName, holds, type Node } from "../../model/outline.ts";
import { nearestName } from "../explain/nearest.ts";
import { likeness, shared } from "./costs.ts";
import type { Site } from "./site.ts";
import { fitting, type Item, stockAt } from "./stock.ts";
import { parametersOf } from "./survey.ts";
import type { Variable } from "./variables.ts";

export function editNames(site: Site): void {
  for (const node of site.placed("value", "target", "token", "callee")) {
    const place = site.survey.placeOf(node);
    if (place === "callee") editCallee(site, node);
    else if (node.role === "member") editField(site, node);
    if (place === "value" || place === "target") replaceValue(site, node);
    else if (node.role === "name" && site.survey.variables.meant(node) && site.writer.source[node.start - 1] !== ".")
      replaceValue(site, node);
    else if (node.role === "name" && place === "token") replaceLabel(site, node);
  }
  renameThroughout(site);
}

export function canAssign({ phrasing, writer: { source } }: Site, { node }: Variable): boolean {
  return phrasing.canAssign(source.slice(source.lastIndexOf("\n", node.start) + 1, node.start));
}

function replaceValue(site: Site, node: Node): void {
  const { survey, types } = site;
  if (!/^(?:name|member|index|call)$/.test(node.role)) return;
  const place = survey.placeOf(node);
  const isKnown = node.role !== "name" || survey.variables.meant(node) !== undefined;
  const isUndefined =
    !isKnown &&
    site.clues.failures.some(({ message }) => message.includes(node.text)) &&
    site.clues.categories.has("undefined_name");
  const isHead = node.parent?.parts.object === node;
  // What the file does not declare and takes members from is a module, a class or the method's own object.
  if (!isKnown && isHead && !isUndefined && node.text !== site.file.source.dialect.self) return;
  const stock = stockAt(site, node).filter((item) => {
    if (place === "target")
      return item.variable ? canAssign(site, item.variable) : item.node && item.node.role !== "call";
    return (place === "value" || item.variable) && !isIdle(node, item);
  });
  const items = fitting(site, stock, types.of(node), node.text).map((item) => ({
    ...item,
    cost: item.cost + unseen(site, node, item),
  }));
  const extra = (isUndefined ? -2.5 : isKnown ? 0 : 1.5) + (place === "target" ? 0.7 : 0);
  const variables = items.filter(({ variable }) => variable);
  const terms = items.filter(({ variable }) => !variable);
  if (node.role === "name") {
    const near = isUndefined
      ? nearestName(
          node.text,
          variables.map(({ phrase }) => phrase.text),
        )
      : undefined;
    if (near) site.offer("nearMiss", node, near, -0.5);
    for (const { phrase, cost } of shared(variables, 12)) site.replace("variable", node, phrase, cost + extra);
  }
  const size = node.role === "name" ? 0 : node.role === "call" ? 1.5 : 0.5;
  for (const { phrase, cost } of [...shared(terms, 8), ...(node.role === "name" ? [] : shared(variables, 5))])
    site.replace("term", node, phrase, cost + extra + size);
}

/** `a = a` and `a < a` are never meant. */
function isIdle(node: Node, { phrase, node: term }: Item): boolean {
  const { parent } = node;
  const isPair =
    parent?.role === "assignment"
      ? !/\S=/.test(parent.operator ?? "")
      : parent?.role === "binary" && !/^[*+]$/.test(parent.operator ?? "");
  return (
    (isPair && parent?.children.some(({ text }) => text === phrase.text)) || (term !== undefined && holds(term, node))
  );
}

/** The cost of taking a member from a value that is not known to have it. */
function unseen(site: Site, node: Node, { phrase, type }: Item): number {
  const { parent } = node;
  if (parent?.role !== "member") return 0;
  const isSeen = site.survey.members.get(phrase.text)?.some(({ parts }) => parts.key?.text === parent.parts.key?.text);
  return isSeen ? -0.5 : type?.name && type.name === site.types.of(node)?.name ? 0 : site.isTyped ? 2.5 : 1;
}

function siblingsOf({ phrasing }: Site, name: string): Map<string, number> {
  const found = new Map<string, number>();
  for (const family of phrasing.siblings.map((names) => names.split(" "))) {
    if (!family.includes(name)) continue;
    for (const other of family) if (other !== name && !found.has(other)) found.set(other, Math.log(family.length - 1));
  }
  return found;
}

/** The names that the file takes from the same object, or from one of its type. */
function membersBeside(site: Site, { parts: { object } }: Node, areCalled: boolean): Map<string, Node> {
  const found = new Map<string, Node>();
  const type = object && site.types.of(object)?.name;
  const alike = type
    ? site.neighbours.filter(
        (node) => node.role === "member" && node.parts.object && site.types.of(node.parts.object)?.name === type,
      )
    : [];
  for (const member of [...(site.survey.members.get(object?.text ?? "") ?? []), ...alike]) {
    if ((member.parent?.parts.callee === member) === areCalled) found.set(member.parts.key?.text ?? "", member);
  }
  return found;
}

function editField(site: Site, node: Node): void {
  const { survey, types } = site;
  const { key } = node.parts;
  if (!key) return;
  for (const [text, cost] of siblingsOf(site, key.text))
    if (!site.isTyped || /^[A-Z]/.test(text)) site.offer("sibling", key, text, cost + 1);
  const type = types.of(node);
  const choices = new Map<string, number>();
  if (!site.isTyped) {
    for (const { role, parts, parent } of site.neighbours)
      if (role === "member" && parts.key && !parent?.parts.callee) choices.set(parts.key.text, 2.5);
  }
  const owners = survey.fields.get(key.text)?.map(ownerOf) ?? [];
  for (const [name, fields] of survey.fields) {
    if (fields.some((field) => owners.includes(ownerOf(field))))
      choices.set(name, 0.7 + types.misfit(type, types.ofField(name)));
  }
  for (const [name, member] of [...membersBeside(site, node, false)].slice(0, 60))
    choices.set(name, types.misfit(type, types.of(member)));
  if (/^[01]$/.test(key.text)) choices.set(key.text === "0" ? "1" : "0", 0);
  offerNames(site, "field", key, choices);
}

function ownerOf(field: Node): Node | undefined {
  return field.role === "variable" ? field.parent?.parent : field.parent;
}

function editCallee(site: Site, callee: Node): void {
  const { survey, types } = site;
  const call = callee.parent as Node;
  const key = callee.role === "member" ? callee.parts.key : callee;
  const name = calledName(call);
  if (!key || !name) return;
  for (const [text, cost] of siblingsOf(site, name)) site.offer("sibling", key, text, cost);
  const count = argumentsOf(call).length;
  const type = types.of(call);
  const choices = new Map<string, number>();
  const definitions = survey.functions.get(name) ?? [];
  const isOwn = definitions.length > 0 || (callee.role === "name" && site.clues.categories.has("undefined_name"));
  for (const [other, [definition]] of isOwn ? survey.functions : []) {
    const isBeside =
      definitions.length === 0 ||
      definitions.some((one) => one.parent === definition?.parent || one.parent?.role === "variable");
    if (definition && isBeside && Math.abs(parametersOf(definition).length - count) <= (site.isTyped ? 0 : 1)) {
      const differs = parametersOf(definition).length === count ? 0 : 2;
      choices.set(
        other,
        0.5 +
          differs +
          (site.isTyped ? signatureMisfit(site, call, definition) : 0) +
          types.misfit(type, types.resultOf(definition)),
      );
    }
  }
  const called =
    callee.role === "member"
      ? [...membersBeside(site, callee, true).values()].map(({ parent }) => parent as Node)
      : site.neighbours.filter(({ role, parts }) => role === "call" && parts.callee?.role === "name");
  for (const other of called.slice(0, 60)) {
    const text = calledName(other) ?? "";
    const isAlike = argumentsOf(other).length === count && other.type === call.type;
    if (isAlike && !choices.has(text))
      choices.set(text, (callee.role === "member" ? 0.5 : 1.5) + types.misfit(type, types.of(other)));
  }
  offerNames(site, "callee", key, choices);
}

function signatureMisfit({ types }: Site, call: Node, definition: Node): number {
  const misfits = parametersOf(definition).map(({ parts }, at) =>
    types.misfit(types.of(argumentsOf(call)[at] as Node), types.named(parts.type?.text)),
  );
  return Math.max(0, ...misfits);
}

/** Another of the constants that a switch tells apart. */
function replaceLabel(site: Site, node: Node): void {
  const choices = new Map<string, number>();
  for (const { name, isLocal } of site.survey.variables.visibleAt(node))
    if (!isLocal && /^[A-Z]/.test(node.text)) choices.set(name, 1.5);
  if (node.parent?.role === "case" || node.parent?.parent?.role === "case") offerNames(site, "field", node, choices);
}

function offerNames(site: Site, sort: "field" | "callee", key: Node, costs: Map<string, number>): void {
  costs.delete(key.text);
  const near = nearestName(key.text, costs.keys());
  const choices = [...costs].map(([text, cost]) => ({
    text,
    cost: cost + 0.7 - 2 * likeness(key.text, text) - (text === near ? 0.7 : 0),
  }));
  for (const { text, cost } of shared(choices, 10))
    if (/^\d/.test(text) === /^\d/.test(key.text)) site.offer(sort, key, text, cost);
}

/** One variable for another wherever the line has it, and two for each other. */
function renameThroughout(site: Site): void {
  const { survey, types, writer } = site;
  const names = site
    .placed("value", "target")
    .filter((node) => node.role === "name" && survey.variables.meant(node) && !survey.variables.binders.has(node))
    .sort((a, b) => a.start - b.start);
  const rewritten = (texts: Map<Node, string>): [{ start: number; end: number }, string] => {
    const nodes = names.filter((node) => texts.has(node));
    const text = nodes
      .map((node, at) => writer.source.slice(nodes[at - 1]?.end ?? node.start, node.start) + texts.get(node))
      .join("");
    return [{ start: nodes[0]?.start ?? 0, end: nodes.at(-1)?.end ?? 0 }, text];
  };
  for (const name of new Set(names.map(({ text }) => text))) {
    const uses = names.filter(({ text }) => text === name);
    const [first] = uses;
    if (!first || uses.length < 2) continue;
    const items = fitting(
      site,
      stockAt(site, first).filter(({ variable }) => variable),
      types.of(first),
      name,
    );
    for (const { phrase, cost } of shared(items, 5)) {
      site.offer(
        "variableThroughout",
        ...rewritten(new Map(uses.map((use) => [use, phrase.text]))),
        cost,
        `Use ${quote(phrase.text)} for ${quote(name)}.`,
      );
    }
  }
  const pairs = names
    .slice(0, 12)
    .flatMap((one, at, all) =>
      all
        .slice(at + 1)
        .flatMap((other) =>
          one.text === other.text || one.parent === other.parent
            ? []
            : { one, other, cost: types.misfit(types.of(one), types.of(other)) },
        ),
    );
  for (const { one, other, cost } of shared(pairs, 12)) {
    site.offer(
      "swapVariables",
      ...rewritten(
        new Map([
          [one, other.text],
          [other, one.text],
        ]),
      ),
      cost,
      `Swap ${quote(one)} and ${quote(other)}.`,
    );
  }
}
