import { argumentsOf, calledName, type Node } from "../../model/outline.ts";
import { likeness, shared } from "./costs.ts";
import { atom, outerOf, type Phrase } from "./phrases.ts";
import type { Site } from "./site.ts";
import { fitting, isAtHand, stockAt } from "./stock.ts";
import { parametersOf } from "./survey.ts";
import type { Type } from "./types.ts";

const MOST_SWAPPED = 6;

export function editCalls(site: Site): void {
  for (const node of site.nodes) {
    const { role, children, parts, parent } = node;
    const place = site.survey.placeOf(node);
    if (role === "call" && place && isPlainList(site, parts.arguments)) editArguments(site, node);
    if ((role === "list" && !parts.key) || site.phrasing.formOf(node) === "tuple")
      swapAmong(site, "swapElements", children);
    if (role === "list" && place === "value" && children.length > 2 && !parts.key)
      dropEach(site, "dropElement", children.slice(0, 12));
    if (role === "index" && place) swapSubscripts(site, node);
    if (place === "value") unwrap(site, node);
    if (place === "value" && role !== "literal" && role !== "list" && !site.survey.isTested(node)) wrap(site, node);
    const isWritten = place === "target" || (parent?.parts.object === node && site.survey.placeOf(parent) === "target");
    for (const { text, guards } of isWritten || place === "token"
      ? []
      : site.phrasing.variants(node, site.writer.source)) {
      site.offer(guards ? "tolerance" : "variant", node, text);
    }
  }
}

/** Arguments between parentheses, and not a generator or a template that stands for them. */
function isPlainList(site: Site, list: Node | undefined): boolean {
  return (
    list?.text.startsWith("(") === true && !list.children.some((child) => site.phrasing.formOf(child) === "iteration")
  );
}

function isPositional(site: Site, node: Node): boolean {
  return node.role === "function" || site.survey.placeOf(node) !== undefined;
}

function swapAmong(
  site: Site,
  sort: "swapArguments" | "swapElements",
  all: readonly Node[],
  names: string[] = [],
): void {
  const nodes = all.slice(0, MOST_SWAPPED).map((node) => (node.role === "pair" && node.parts.value) || node);
  const suits = (node: Node, at: number): number => likeness(node.text, names[at] ?? "");
  for (const [at, one] of nodes.entries()) {
    for (const [to, other] of nodes.entries()) {
      if (to <= at || !isPositional(site, one) || !isPositional(site, other)) continue;
      // Arguments that are named like each other's parameters are surely crossed.
      const named = suits(one, at) + suits(other, to) - suits(one, to) - suits(other, at);
      const misfit = site.types.misfit(site.types.of(one), site.types.of(other));
      site.swap(
        sort,
        outerOf(one),
        outerOf(other),
        (misfit === Infinity ? misfit : misfit / 2) + (to - at - 1) * 0.7 + named * 0.8,
      );
    }
  }
}

function swapSubscripts(site: Site, node: Node): void {
  const { object, key } = node.parts;
  const inner = object?.role === "index" ? object.parts.key : undefined;
  if (inner && key) swapAmong(site, "swapElements", [inner, key]);
  if (node.children.length > 2) swapAmong(site, "swapElements", node.children.slice(1));
}

function dropEach(site: Site, sort: "dropArgument" | "dropElement", nodes: readonly Node[], from = 0): void {
  for (const [at, node] of nodes.entries()) {
    if (at < from) continue;
    const [before, after] = [nodes[at - 1], nodes[at + 1]];
    const start = !after && before ? outerOf(before).end : outerOf(node).start;
    const end = after ? outerOf(after).start : outerOf(node).end;
    if (before || after || !/^\s*,/.test(site.writer.source.slice(end, end + 20)))
      site.offer(sort, { start, end }, "", after ? 1 : 0);
  }
}

function editArguments(site: Site, call: Node): void {
  const { survey, writer } = site;
  const given = argumentsOf(call);
  const name = calledName(call) ?? "";
  const definitions = survey.functions.get(name) ?? [];
  const parameters = definitions[0] ? parametersOf(definitions[0]) : [];
  const names = parameters.map((one) => (one.parts.name ?? one).text);
  if (!/^(?:min|max)$/i.test(name)) swapAmong(site, "swapArguments", given, names);
  const others = (survey.calls.get(name) ?? []).slice(0, 50).map(argumentsOf);
  const counts = new Set([
    ...others.map(({ length }) => length),
    ...definitions.map((one) => parametersOf(one).length),
  ]);
  const isFree =
    !site.isTyped ||
    (site.phrasing.checks === "kinds" && definitions.length === 0 && /^(?:substring|indexOf|split)$/.test(name));
  if ((isFree && given.length > 1) || counts.has(given.length - 1))
    dropEach(site, "dropArgument", given.slice(0, MOST_SWAPPED * 2));
  const last = given.at(-1);
  const isWanted = counts.has(given.length + 1) || parameters.length > given.length;
  if (!isWanted && (!isFree || definitions.length > 0 || /^(?:len|str|abs|append|add|push)$/.test(name))) return;
  const choices: { phrase: Phrase; cost: number }[] = [];
  const visible = survey.variables.visibleAt(call);
  const takesPositional = given.every((node) => isPositional(site, node));
  for (const other of others.flatMap((list) =>
    list.filter((node, at) => at === given.length || node.role === "pair"),
  )) {
    const isNew =
      other.role === "pair" ? !given.some(({ parts }) => parts.name?.text === other.parts.name?.text) : takesPositional;
    if (isNew && other.line === other.endLine && isAtHand(site, other, visible))
      choices.push({ phrase: atom(writer.textOf(outerOf(other))), cost: -0.5 });
  }
  if (takesPositional) {
    const parameter = parameters[given.length];
    const type = parameter && site.types.of(parameter.parts.name ?? parameter);
    const unlike = isWanted ? 0 : 2.5;
    for (const item of fitting(site, stockAt(site, call), type, `${names[given.length] ?? ""} `)) {
      if (!given.some(({ text }) => text === item.phrase.text)) choices.push({ ...item, cost: item.cost + unlike });
    }
    const { words } = site.phrasing;
    for (const text of ["0", "1", "-1", words.true, words.false])
      choices.push({ phrase: atom(text), cost: 1 + unlike });
  }
  const end = last ? outerOf(last).end : (call.parts.arguments as Node).start + 1;
  for (const { phrase, cost } of shared(choices, isWanted ? 10 : 6)) {
    const text =
      writer.source.slice(call.start, end) + (last ? ", " : "") + phrase.text + writer.source.slice(end, call.end);
    site.offer("addArgument", call, text, cost);
  }
}

/** What a call, a member, a subscript or a cast is applied to, in its place. */
function unwrap(site: Site, node: Node): void {
  const { role, parts, children } = node;
  const { types } = site;
  const form = site.phrasing.formOf(node);
  const inners =
    role === "call"
      ? [parts.callee?.parts.object, ...argumentsOf(node).slice(0, 3)]
      : form === "cast" || form === "slice"
        ? [parts.value ?? children[0]]
        : [parts.object];
  for (const inner of inners) {
    if (!inner || site.survey.placeOf(inner) !== "value" || inner.role === "literal") continue;
    const isModule = inner.role === "name" && !site.survey.variables.meant(inner);
    const misfit = types.misfit(types.of(node), types.of(inner));
    if (!isModule)
      site.replace(
        "unwrap",
        node,
        site.writer.of(inner),
        misfit + (role === "call" ? 0 : 0.7) + (argumentsOf(node).length > 1 ? 0.7 : 0),
      );
  }
}

function wrap(site: Site, node: Node): void {
  const { survey, types, writer, phrasing } = site;
  if (node.role === "name" && !survey.variables.meant(node)) return;
  const type = types.of(node);
  const templates = phrasing.wrappers[type?.kind ?? "unknown"] ?? [];
  const choices = templates
    .filter((template) => site.canName(template))
    .map((template, at) => ({ template, cost: 0.7 + at * 0.25 + (type ? 0 : 1) }));
  // What the function does to the same value elsewhere, and what the file has for one value of its type.
  for (const other of site.neighbours) {
    const call = other.text === node.text && other !== node ? other.parent?.parent : undefined;
    const isApplied =
      call?.role === "call" &&
      (call.parts.callee === other.parent ? argumentsOf(call).length === 0 : argumentsOf(call).length === 1);
    if (
      call &&
      isApplied &&
      survey.placeOf(call) === "value" &&
      !call.text.includes("$") &&
      call.line === call.endLine
    ) {
      const template = `${writer.source.slice(call.start, other.start)}$1${writer.source.slice(other.end, call.end)}`;
      choices.push({ template, cost: site.isTyped ? types.misfit(type, types.of(call)) : 0.5 });
    }
  }
  for (const [name, [definition]] of [...survey.functions].slice(0, 100)) {
    const [parameter, ...more] = definition ? parametersOf(definition) : [];
    const isBare = definition?.parent?.role === "module" || site.file.source.dialect.impliesSelf;
    if (!definition || !parameter || more.length > 0 || !isBare || definition.parts.object || name.includes("$"))
      continue;
    const cost =
      types.misfit(type, types.of(parameter.parts.name ?? parameter)) + types.misfit(type, types.resultOf(definition));
    choices.push({ template: `${name}($1)`, cost: 1.5 + cost });
  }
  const outer = node.parent?.parent?.role === "call" ? `${node.parent.parent.parts.callee?.text}($1)` : "";
  const extra = node.parent?.parts.object === node ? 1 : 0;
  for (const { template, cost } of shared(
    choices.filter(({ template }) => template !== outer),
    9,
  )) {
    site.replace("wrap", node, writer.fill(template, writer.inner(node)), cost + extra);
  }
  for (const { phrase, cost } of shared(partsOf(site, node, type), 6))
    site.replace("wrap", node, phrase, cost + extra + 0.5);
  const isMethod = node.role === "member" && survey.calls.has(node.parts.key?.text ?? "");
  if (isMethod && !site.isTyped) site.offer("wrap", node, `${node.text}()`, -1);
}

/** The parts of a value that may be meant in its place: a member that the file takes from it, or a stretch of it. */
function partsOf(site: Site, node: Node, type: Type | undefined): { phrase: Phrase; cost: number }[] {
  const { survey, types, writer, phrasing } = site;
  const members = (survey.members.get(node.text) ?? [])
    .slice(0, 30)
    .filter((member) => survey.placeOf(member) === "value" && member !== node.parent && member.line === member.endLine);
  const wanted = types.wanted(node);
  const taken = [...new Map(members.map((member) => [member.text, member])).values()].map((member) => ({
    phrase: writer.inner(member),
    cost: 0.5 + types.misfit(site.isTyped ? type : wanted, types.of(member)),
  }));
  const [through] = phrasing.through ?? [];
  if (!through || (type?.kind !== "list" && type?.kind !== "text") || node.parent?.parts.object === node) return taken;
  const counts = fitting(
    site,
    stockAt(site, node).filter(({ variable }) => variable?.isLocal),
    { kind: "integer" },
  );
  const stretches = counts.flatMap(({ phrase, cost }) =>
    [`$1[${through}$2]`, `$1[$2${through}]`].map((template) => ({
      phrase: writer.fill(template, writer.inner(node), phrase),
      cost: cost + 1,
    })),
  );
  return [...taken, ...stretches];
}
