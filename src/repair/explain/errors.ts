import { basename, parse } from "node:path";
import { wayTo } from "../../gaps/conditions.ts";
import { bindingOf, evaluate, isData, originOf } from "../../gaps/scope.ts";
import { quote } from "../../gaps/sources.ts";

import type { Category } from "../../model/failure.ts";
import { argumentsOf, type Node, walk } from "../../model/outline.ts";
import { badIndex, badKey, withValues, zeroDivisor } from "./arithmetic.ts";
import { functionUnderTest, type Invocation, invocationAt, invocationOf, statementAt } from "./calls.ts";
import { missingModule } from "./modules.ts";
import { membersOffered, renaming, undefinedName } from "./names.ts";
import { nearestName } from "./nearest.ts";
import { CONFIDENCE, type Detail, type Finding, nodesAt, remedied, type Scene, type Site } from "./scene.ts";
import { syntaxError } from "./syntax.ts";

type Explainer = (scene: Scene, site: Site, invocation: Invocation) => Detail | Promise<Detail>;

const EXPLAINERS: Partial<Record<Category, Explainer>> = {
  null_access: nullAccess,
  index_out_of_range: ({ symptom }, site, invocation) =>
    surest(site, (node) =>
      symptom.missingKey ? badKey(node, symptom.subject ?? "", invocation) : badIndex(node, invocation),
    ),
  division_by_zero: (_, site, invocation) => surest(site, (node) => zeroDivisor(node, invocation)),
  undefined_name: undefinedName,
  type_mismatch: typeMismatch,
  missing_module: missingModule,
  syntax_error: syntaxError,
  timeout,
};

/** Explains any failure but an assertion's, by the expression on the line that raised it. */
export async function explainError(scene: Scene): Promise<Finding> {
  const { symptom, place } = scene;
  const site = scene.sites[0] ?? (await siteWithoutLine(scene));
  const plain: Finding = {
    file: site?.file.path ?? place.file ?? "",
    line: site?.line ?? place.line ?? 0,
    category: symptom.category,
    issue: symptom.headline || "The failure has no message.",
    fix: site ? lineAdvice(site) : blindAdvice(scene),
    confidence: symptom.category === "unknown" ? CONFIDENCE.unknown : CONFIDENCE.messageOnly,
  };
  const own = site && (await detailAt(scene, site, invocationAt(scene, 0) ?? outsideFunctions(site)));
  const detail = own ?? (!site || site.inTest ? await searchSource(scene) : undefined);
  const hinted = symptom.hint && !detail?.remedies ? { fix: symptom.hint } : {};
  const finding = { ...plain, ...detail, ...hinted, ...(site && compilersAdvice(scene, site)) };
  const isInTest = site?.inTest && finding.file === site.file.path && (own || finding.line === site.line);
  return isInTest ? { ...finding, remedies: undefined } : finding;
}

/** The compiler knows more than we do, so its own edits replace ours. */
function compilersAdvice({ failure }: Scene, { file, line }: Site): Detail {
  const corrections = file.source.adviser.corrections?.(failure.message, file, line) ?? [];
  return corrections.length > 0 ? { ...remedied(file.path, corrections), confidence: CONFIDENCE.shown } : undefined;
}

async function detailAt(scene: Scene, site: Site, invocation: Invocation): Promise<Detail> {
  return thrown(scene, site, invocation) ?? EXPLAINERS[scene.symptom.category]?.(scene, site, invocation);
}

const MAX_SUSPECTS = 50;

/** Where the stack stops short of the source, looks in the function under test for a line that fits the message. */
async function searchSource(scene: Scene): Promise<Detail> {
  const { category, subject, headline } = scene.symptom;
  const tested = await functionUnderTest(scene);
  const file = tested?.file ?? scene.sourceCode;
  if (!file || category === "timeout") return undefined;
  const word = subject?.split(".").at(-1);
  const isSuspect = (node: Node): boolean =>
    (node.role === "throw" && quotesMessage(node, headline)) ||
    (category === "division_by_zero" && node.role === "binary") ||
    (category === "syntax_error" && node.line === file.outline.broken?.line) ||
    (node.children.length === 0 && (node.text === word || node.text === subject));
  const lines = [...walk(tested?.target.node ?? file.outline.root)].filter(isSuspect).map(({ line }) => line);
  const found: NonNullable<Detail>[] = [];
  for (const line of [...new Set(lines)].slice(0, MAX_SUSPECTS)) {
    const site = { file, line, inTest: false };
    const invocation = tested ?? invocationAt({ ...scene, sites: [site] }, 0) ?? outsideFunctions(site);
    const detail = await detailAt(scene, site, invocation);
    if (detail) found.push({ file: file.path, line, ...detail });
  }
  const [first] = found;
  const cap = found.length === 1 ? CONFIDENCE.likely : CONFIDENCE.possible;
  return first && { ...first, confidence: Math.min(cap, first.confidence ?? cap) };
}

function outsideFunctions({ file }: Site): Invocation {
  const { root: node } = file.outline;
  return invocationOf(file, {
    name: basename(file.path),
    kind: "function",
    startLine: 1,
    endLine: 1,
    exported: false,
    node,
  });
}

/** Time-outs and failed imports often come with a file and no line. */
async function siteWithoutLine({ place, test, symptom, open }: Scene): Promise<Site | undefined> {
  if (place.line) return undefined;
  if (test && symptom.category === "timeout") return { file: test.file, line: test.node.line, inTest: true };
  const file = place.file ? await open(place.file) : undefined;
  const stem = parse(symptom.subject ?? "").name;
  const isNamed = (from: string): boolean => from === symptom.subject || parse(from).name === stem;
  const line =
    symptom.category === "syntax_error"
      ? file?.outline.broken?.line
      : file?.outline.imports.find(({ from }) => symptom.category === "missing_module" && isNamed(from))?.line;
  return file && line ? { file, line, inTest: false } : undefined;
}

function lineAdvice({ file, line }: Site): string {
  return `It was raised at ${quote(file.lines[line - 1] ?? "")}. The source does not show why: check the values that reach this line.`;
}

function blindAdvice({ place, symptom: { category, subject, nothing } }: Scene): string {
  const known: Partial<Record<Category, string>> = {
    null_access: `Find what is ${nothing} where ${quote(subject ?? "it")} is used.`,
    undefined_name: `Declare or import ${quote(subject ?? "the name")}.`,
    missing_module: `Install ${quote(subject ?? "the module")}, or correct its path.`,
  };
  const lack = !place.file
    ? "The failure names no file: pass its whole error, with the stack."
    : place.line
      ? `Line ${place.line} of ${place.file} could not be read: pass source_code or test_code to locate it.`
      : "The failure names no line: pass its whole error, with the stack.";
  return `${known[category] ?? ""} ${lack}`.trim();
}

/** The error itself proves the fault, so the line's only suspect is certain. */
function surest(site: Site, explain: (node: Node) => Finding | undefined): Detail {
  const found = nodesAt(site, () => true).flatMap((node) => explain(node) ?? []);
  const [best] = found.toSorted((a, b) => b.confidence - a.confidence);
  return best && found.length === 1 ? { ...best, confidence: CONFIDENCE.shown } : best;
}

function inCall({ call }: Invocation): string {
  return call ? `, in the call ${quote(call)}` : "";
}

/** An error that the user's own code throws on purpose, whatever its words sound like. */
function thrown({ symptom }: Scene, site: Site, invocation: Invocation): Detail {
  const statement = statementAt(site);
  const node = statement?.role === "throw" ? statement : nodesAt(site, ({ role }) => role === "throw")[0];
  const isOwn = /^(?:thrown_error|unknown)$/.test(symptom.category) || quotesMessage(node, symptom.headline);
  if (!node || !isOwn) return undefined;
  const { around, before } = wayTo(node);
  const guard = around[0] ?? before.at(-1);
  const state = guard?.equals ? `${guard.wanted ? "" : "not "}${quote(guard.equals)}` : guard?.wanted;
  const because = guard ? ` because ${quote(guard.test)} is ${state}${withValues(guard.test, invocation)}` : "";
  const fix = guard
    ? `If these arguments are valid, correct ${quote(guard.test)} on line ${guard.test.line}; otherwise have the test expect the error.`
    : `Line ${node.line} throws whenever it is reached: finish that path, or have the test expect the error.`;
  return {
    category: "thrown_error",
    issue: `${invocation.target.name} throws ${quote(symptom.headline, 160)}${because}${inCall(invocation)}.`,
    fix,
    confidence: guard ? CONFIDENCE.shown : CONFIDENCE.likely,
  };
}

function quotesMessage(node: Node | undefined, headline: string): boolean {
  const texts = node ? [...walk(node)].filter(({ role, text }) => role === "literal" && text.length > 6) : [];
  return texts.some(({ text }) => headline.includes(text.slice(1, 7)));
}

async function nullAccess(scene: Scene, site: Site, invocation: Invocation): Promise<Detail> {
  const { subject, nothing, disguises } = scene.symptom;
  const reads = (node: Node): boolean =>
    node.role === "member"
      ? node.parts.key?.text === subject
      : (node.role === "variable" || node.role === "parameter") && node.parts.name?.role !== "name";
  const named = nodesAt(site, reads);
  const suspects = named.length > 0 ? named : nodesAt(site, ({ role }) => role === "index");
  const [access] = suspects;
  const object = access?.parts.object ?? access?.parts.value;
  if (!object) return knownNull(scene, site, invocation);
  const origin = originOf(object);
  const outOfRange = disguises?.includes("index_out_of_range") ? badIndex(origin, invocation) : undefined;
  const failed = `${quote(subject ?? "a property")} cannot be read`;
  if (outOfRange) {
    const confidence = Math.max(outOfRange.confidence, CONFIDENCE.likely);
    return { ...outOfRange, issue: `${outOfRange.issue.replace("may find", "finds")} So ${failed}.`, confidence };
  }
  const from = origin === object ? "" : `, from ${quote(origin)} on line ${origin.line}`;
  const values = origin.role === "name" ? "" : withValues(origin, invocation);
  const tested = site.inTest ? await functionUnderTest(scene) : undefined;
  const isPassed = object.role === "name" && bindingOf(object)?.isParameter;
  const fix = tested?.direct
    ? `The test expects a value from ${tested.target.name} (${tested.file.path}:${tested.target.startLine}): check what it returns for ${quote(tested.call ?? object)}.`
    : `Handle ${quote(object)} being ${nothing} before line ${site.line}, or ${isPassed ? `have the caller of ${invocation.target.name} pass a value` : `see that ${quote(origin)} has a value`}.`;
  return {
    issue: `${quote(object)} is ${nothing}${from}${values}, so ${failed}${inCall(invocation)}.`,
    fix,
    confidence: suspects.length === 1 || site.offset !== undefined ? CONFIDENCE.shown : CONFIDENCE.likely,
  };
}

/** Where the message names no member, the call's arguments may still show which of the line's names is null. */
function knownNull({ symptom }: Scene, site: Site, invocation: Invocation): Detail {
  const isNull = (node: Node): boolean => evaluate(node, site.file.source.dialect, invocation.given) === null;
  const [name] = nodesAt(site, (node) => node.role === "name" && isNull(node));
  if (!name) return undefined;
  return {
    issue: `${quote(name)} is ${symptom.nothing} in ${quote(site.file.lines[site.line - 1] ?? "")}${inCall(invocation)}.`,
    fix: `Handle ${quote(name)} being ${symptom.nothing} before line ${site.line}, or have the caller pass a value.`,
    confidence: CONFIDENCE.likely,
  };
}

async function typeMismatch(scene: Scene, site: Site, invocation: Invocation): Promise<Detail> {
  const { subject, headline } = scene.symptom;
  const { dialect } = site.file.source;
  const last = subject?.split(".").at(-1);
  const [node] = nodesAt(
    site,
    (one) => last !== undefined && (one.parts.key ?? one).text === last && one.parent?.parts.key !== one,
  );
  if (!node) {
    const statement = statementAt(site);
    const values = statement
      ? withValues(
          statement.role === "loop" || statement.role === "if" ? (statement.children[0] ?? statement) : statement,
          invocation,
        )
      : "";
    if (!statement || !values) return undefined;
    const fix = `Convert the values that ${quote(statement)} uses${values} to the types that it needs.`;
    return { issue: `${headline}${inCall(invocation)}.`, fix, confidence: CONFIDENCE.likely };
  }
  const holder = node.role === "member" ? (node.parts.object ?? node) : node;
  const value = evaluate(holder, dialect, invocation.given);
  const problem = headline.includes(" is not ") ? headline.slice(headline.indexOf(" is not ")) : " does not exist";
  const is = isData(value) ? `: ${quote(holder)} is ${quote(dialect.print(value))}` : "";
  const offered = isData(value) ? dialect.membersOf(value) : await membersOffered(node, site, scene);
  const nearest = scene.symptom.meant ?? nearestName(last ?? "", offered);
  const renamings = nearest ? [renaming(node.parts.key ?? node, nearest, "the nearest name that exists")] : [];
  const need = holder === node ? "is the right kind of value" : `is a value that has ${quote(last ?? "")}`;
  return {
    issue: `${quote(node)}${problem}${is}${inCall(invocation)}.`,
    fix: `See that ${quote(originOf(holder))} ${need} by line ${site.line}: convert it, or correct what supplies it.`,
    ...remedied(site.file.path, renamings),
    confidence: is || nearest ? CONFIDENCE.shown : CONFIDENCE.likely,
  };
}

function limitOf({ symptom }: Scene): string {
  const limit = /\d{1,9} ?m?s\b/.exec(symptom.headline)?.[0];
  return limit ? `The time limit of ${limit}` : "The time limit";
}

async function timeout(scene: Scene): Promise<Detail> {
  const tested = await functionUnderTest(scene);
  if (!tested) return { fix: "Check that all that this test waits for settles, and that it signals its end." };
  const { file, target, call } = tested;
  const [suspect] = [...walk(target.node)].filter(
    (node) => node.role === "loop" || argumentsOf(node).some(({ role }) => role === "function"),
  );
  const look = suspect ? ` Start with ${quote(suspect, 70)} on line ${suspect.line}.` : "";
  return {
    file: file.path,
    line: suspect?.line ?? target.startLine,
    issue: `${limitOf(scene)} passed in a test that calls ${quote(call ?? target.name)}.`,
    fix: `Check that every path of ${target.name} finishes or settles.${look} Raise the limit only if it is merely slow.`,
    confidence: CONFIDENCE.possible,
  };
}
