import { quote } from "../../gaps/sources.ts";
import { type Node, walk } from "../../model/outline.ts";
import { type Clause, clausesAt } from "./clauses.ts";
import { shared } from "./costs.ts";
import { negated } from "./operators.ts";
import { atom, outerOf } from "./phrases.ts";
import type { Site } from "./site.ts";
import { zerosOf } from "./stock.ts";
import { isLogical } from "./survey.ts";
import { literalKind } from "./types.ts";

export function editConditions(site: Site): void {
  const { survey, types, phrasing, writer } = site;
  for (const node of site.placed("value")) {
    const parent = node.parent as Node;
    const isCondition = survey.isCondition(node);
    const isTruth = survey.isTested(node) || types.of(node)?.kind === "boolean";
    const isInner = isLogical(parent) || parent.role === "unary";
    if (node.role === "literal") {
      if (survey.isTested(node) || (isTruth && parent.role === "return")) replaceConstant(site, node);
    } else if (isTruth) {
      if (parent.operator !== "!") site.replace("negation", node, negated(site, node), isLogical(node) ? 0.7 : 0);
      if (isCondition || (!isInner && (node.role === "binary" || parent.role === "return"))) addClauses(site, node);
      if (isCondition)
        for (const text of [phrasing.words.true, phrasing.words.false])
          site.replace("forcedCondition", node, atom(text));
      if (!site.isTyped && survey.isTested(node)) sharpen(site, node);
      addAlternative(site, node);
    }
    const isResult = parent.role === "return" || parent.role === "function" || parent.parts.value === node;
    if (
      !isTruth &&
      (isLogical(parent) || (isResult && !types.of(node))) &&
      parent.role !== "unary" &&
      node.role !== "literal"
    ) {
      site.replace("negation", node, negated(site, node), isLogical(parent) || parent.role === "function" ? 1 : 2.5);
    }
    const { body, otherwise } = node.parts;
    if (node.role === "if" && body && otherwise && otherwise.role !== "if") {
      site.swap("swapArms", outerOf(body), outerOf(otherwise));
      for (const arm of [body, otherwise]) site.replace("dropClause", node, writer.of(arm), 2);
    }
    if (!isTruth) addFallback(site, node);
  }
  for (const node of site.nodes) if (phrasing.isStatement(node)) changeKeyword(site, node);
}

function bothWays(clauses: readonly Clause[]): { phrase: Clause["odd"]; cost: number }[] {
  return clauses.flatMap(({ odd, usual, cost }) => [
    { phrase: usual, cost },
    { phrase: odd, cost: cost + 0.2 },
  ]);
}

function replaceConstant(site: Site, node: Node): void {
  if (literalKind(node.text) !== "boolean") return;
  const isTested = site.survey.isTested(node);
  for (const { phrase, cost } of shared(bothWays(clausesAt(site, node, node.parent as Node)), isTested ? 80 : 30)) {
    site.replace(isTested ? "constantCondition" : "valueForConstant", node, phrase, cost);
  }
}

function addClauses(site: Site, node: Node): void {
  const {
    writer,
    phrasing: { words },
  } = site;
  const own = writer.inner(node);
  const present = new Set([...walk(node)].map(({ text }) => text));
  const subject = site.survey.isCondition(node) ? (node.parent as Node) : node;
  const clauses = clausesAt(site, node, subject).filter(
    ({ odd, usual }) => !present.has(odd.text) || !present.has(usual.text),
  );
  const choices = clauses.flatMap(({ odd, usual, cost, protects }) => {
    // A test that makes the condition safe has to come before it.
    const isFirst = protects !== undefined && present.has(protects);
    const join = (word: string): string => (isFirst ? `$2 ${word} $1` : `$1 ${word} $2`);
    const crossed = protects ? 1.8 : 0.4;
    return [
      { template: join(words.and), phrase: usual, cost },
      { template: join(words.or), phrase: odd, cost: cost + 0.2 },
      { template: join(words.and), phrase: odd, cost: cost + crossed },
      { template: join(words.or), phrase: usual, cost: cost + crossed + 0.2 },
    ];
  });
  const repeats = (text: string): boolean =>
    text === node.text || (isLogical(node) && node.children.some((child) => child.text === text));
  for (const { template, phrase, cost } of shared(
    choices.filter(({ phrase }) => !repeats(phrase.text)),
    70,
  )) {
    site.replace("clause", node, writer.fill(template, own, phrase), cost);
  }
  if (!isLogical(node))
    for (const { phrase, cost } of shared(bothWays(clauses), 20)) site.replace("condition", node, phrase, cost);
}

/** A comparison with a constant that has to hold for a second constant too. */
function addAlternative(site: Site, node: Node): void {
  const { writer, phrasing, survey, clues } = site;
  const { left, right } = node.parts;
  const kind = right?.role === "literal" ? literalKind(right.text) : undefined;
  if (!left || !right || !/^[=!]=$/.test(node.operator ?? "") || (kind !== "text" && kind !== "integer")) return;
  const isAlike = (text: string): boolean =>
    text !== right.text &&
    text.length < 40 &&
    literalKind(text) === kind &&
    (kind !== "text" || text[0] === right.text[0]);
  const ofTests = [...clues.testLiterals].filter(isAlike).map((text) => ({ text, cost: 0, isOwn: false }));
  const ofFile = survey.literals.filter(({ text }) => isAlike(text) && !text.includes("{"));
  const choices = ofFile.map(({ text, line }) => ({
    text,
    cost: Math.log1p(Math.abs(line - node.line) / 5),
    isOwn: true,
  }));
  const template = `$1 ${node.operator === "==" ? phrasing.words.or : phrasing.words.and} $2`;
  for (const { text, cost, isOwn } of [...shared(choices, 6), ...shared(ofTests, 6)]) {
    const second = writer.fill(`$1 ${writer.operatorOf(node)} $2`, writer.of(left), atom(text));
    site.replace(isOwn ? "alternative" : "expected", node, writer.fill(template, writer.inner(node), second), cost);
  }
}

/** A test of truth takes zero and the empty for null. */
function sharpen(site: Site, node: Node): void {
  const isNegated = node.role === "unary" && node.operator === "!";
  const value = isNegated ? node.parts.value : node;
  if (!value || !/^(?:name|member|index|call)$/.test(value.role) || node.parent?.operator === "!") return;
  const { absent } = site.phrasing;
  const kind = site.types.of(value)?.kind;
  if (kind === "boolean") return;
  for (const pair of new Set([...(absent.unknown ?? []), ...((kind && absent[kind]) ?? [])])) {
    site.replace("variant", node, site.writer.fill(pair[isNegated ? 0 : 1], site.writer.of(value)), 0.3);
  }
}

function addFallback(site: Site, node: Node): void {
  const { fallback } = site.phrasing;
  if (
    !fallback ||
    !/^(?:name|member|index|call)$/.test(node.role) ||
    (node.role === "name" && !site.survey.variables.meant(node))
  )
    return;
  const zeros = zerosOf(site, site.types.of(node)).filter((zero) => literalKind(zero) !== "nothing");
  for (const zero of zeros) {
    site.replace(
      "tolerance",
      node,
      site.writer.fill(fallback, site.writer.inner(node), atom(zero)),
      1 + Math.log(zeros.length),
    );
  }
}

/** `if` where the test has to be repeated, and `while` where it must not be. */
function changeKeyword(site: Site, node: Node): void {
  const { condition, otherwise } = node.parts;
  const word = /^(?:if|while|for)\b/.exec(node.text)?.[0];
  if (
    !word ||
    !condition ||
    otherwise ||
    node.children.length !== 2 ||
    node.children[0] !== condition ||
    node.parent?.parts.otherwise === node
  )
    return;
  const other = word === "if" ? site.phrasing.words.while : "if";
  site.offer(
    "keyword",
    { start: node.start, end: node.start + word.length },
    other,
    word === "if" ? 0.5 : 1.5,
    `Change ${quote(word)} to ${quote(other)}.`,
  );
}
