import { readdir } from "node:fs/promises";
import { basename, dirname, isAbsolute, parse, resolve } from "node:path";
import { wayTo } from "../gaps/conditions.ts";
import { bindingOf, bindingsOf, evaluate, isData, originOf } from "../gaps/scope.ts";
import { quote } from "../gaps/sources.ts";
import { UNKNOWN } from "../model/dialect.ts";
import type { Category } from "../model/failure.ts";
import { argumentsOf, headOf, lineage, type Node, walk } from "../model/outline.ts";
import { badIndex, withValues, zeroDivisor } from "./arithmetic.ts";
import { functionUnderTest, type Invocation, invocationAt, invocationOf, statementAt } from "./calls.ts";
import { nearestName } from "./nearest.ts";
import { CONFIDENCE, type Finding, nodesAt, type Scene, type Site } from "./scene.ts";

/** What an explainer adds to, or changes in, the finding that the message alone gives. */
type Detail = Partial<Finding> | undefined;
type Explainer = (scene: Scene, site: Site, invocation: Invocation) => Detail | Promise<Detail>;

const EXPLAINERS: Partial<Record<Category, Explainer>> = {
  null_access: nullAccess,
  index_out_of_range: (_, site, invocation) => surest(site, (node) => badIndex(node, invocation)),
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
  const invocation = site && (invocationAt(scene, 0) ?? outsideFunctions(site));
  const detail =
    site &&
    invocation &&
    (thrown(scene, site, invocation) ?? (await EXPLAINERS[plain.category]?.(scene, site, invocation)));
  return { ...plain, ...detail, ...(symptom.hint ? { fix: symptom.hint } : {}) };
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
    category: symptom.category === "unknown" ? "thrown_error" : symptom.category,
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
  if (!object) return undefined;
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

async function undefinedName({ symptom: { subject = "" }, sourceCode, open }: Scene, site: Site): Promise<Detail> {
  const { outline, source, path } = site.file;
  const [use] = nodesAt(site, ({ role, text }) => role === "name" && text === subject);
  if (!use) return undefined;
  const imported = outline.imports.find(({ name }) => name === subject);
  const modulePath = imported && (await source.resolveImport(imported.from, path));
  const module = modulePath ? await open(modulePath) : undefined;
  const inScope = [...lineage(use)].flatMap((scope) => [...bindingsOf(scope).keys()]);
  const names = module?.outline.exports.keys() ?? [...inScope, ...outline.imports.flatMap(({ local }) => local ?? [])];
  const nearest = nearestName(subject, names);
  const elsewhere = [...walk(outline.root)].find(
    (node) => node.role === "variable" && node.parts.name?.text === subject,
  );
  const issue = imported
    ? `${quote(imported.from)} exports no ${quote(subject)}.`
    : `${quote(subject)} is not defined in ${quote(site.file.lines[site.line - 1] ?? "")}.`;
  const sure = (fix: string): Detail => ({ issue, fix, confidence: CONFIDENCE.shown });
  if (elsewhere)
    return sure(`${quote(subject)} is declared on line ${elsewhere.line}, out of this line's reach: move it.`);
  if (!imported && sourceCode?.outline.exports.has(subject))
    return sure(`Import ${quote(subject)} from ${sourceCode.path}.`);
  if (nearest) return sure(`Write ${quote(nearest)}, the nearest name ${module ? "that it exports" : "in scope"}.`);
  const fix = `${imported ? "Export" : "Declare or import"} ${quote(subject)}: no name like it is within reach.`;
  return { issue, fix, confidence: CONFIDENCE.likely };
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
  const problem = headline.slice(headline.indexOf(" is not "));
  const is = isData(value) ? `: ${quote(holder)} is ${quote(dialect.print(value))}` : "";
  const nearest = value === UNKNOWN ? nearestName(last ?? "", await namesOffered(node, site, scene)) : undefined;
  const need = holder === node ? "is the right kind of value" : `is a value that has ${quote(last ?? "")}`;
  return {
    issue: `${quote(node)}${problem}${is}${inCall(invocation)}.`,
    fix: nearest
      ? `Write ${quote(nearest)}, the nearest name that exists.`
      : `See that ${quote(originOf(holder))} ${need} by line ${site.line}: convert it, or correct what supplies it.`,
    confidence: is || nearest ? CONFIDENCE.shown : CONFIDENCE.likely,
  };
}

/** The functions and methods of a file and of the module that an expression comes from. */
async function namesOffered(node: Node, { file }: Site, { open }: Scene): Promise<string[]> {
  const local = headOf(originOf(headOf(node))).text;
  const from = file.outline.imports.find((entry) => entry.local === local || entry.local === headOf(node).text)?.from;
  const path = from && (await file.source.resolveImport(from, file.path));
  const { outline } = (path ? await open(path) : undefined) ?? file;
  return [...outline.exports.keys(), ...outline.functions.map(({ name }) => name.split(".").at(-1) ?? "")];
}

async function missingModule({ symptom: { subject = "" } }: Scene, { file, line }: Site): Promise<Detail> {
  const entry = file.outline.imports.find(({ from }) => from === subject || basename(from) === basename(subject));
  const specifier = entry?.from ?? subject;
  const found = { line: entry?.line ?? line, issue: `The module ${quote(specifier)} was not found.` };
  if (!specifier.startsWith(".") && !isAbsolute(specifier)) {
    const fix = `Install the package of ${quote(specifier)}; if it is a path alias, add it to the runner's settings.`;
    return { ...found, fix, confidence: CONFIDENCE.likely };
  }
  const wanted = resolve(dirname(file.path), specifier);
  const neighbours = await readdir(dirname(wanted)).catch(() => []);
  const stems = neighbours.map((name) => parse(name).name);
  const stem = stems.find((name) => name === parse(wanted).name) ?? nearestName(parse(wanted).name, stems);
  const nearest = stem === undefined ? undefined : neighbours[stems.indexOf(stem)];
  return nearest
    ? {
        ...found,
        fix: `Import ${quote(nearest)}, the nearest name in ${dirname(wanted)}.`,
        confidence: CONFIDENCE.shown,
      }
    : {
        ...found,
        fix: `Create ${wanted}, or correct the path: nothing there has a like name.`,
        confidence: CONFIDENCE.likely,
      };
}

async function syntaxError({ open }: Scene, site: Site): Promise<Detail> {
  // A runner often blames the import of the broken file.
  const imports = site.file.outline.imports.filter(({ line }) => line === site.line);
  const path = imports[0] && (await site.file.source.resolveImport(imports[0].from, site.file.path));
  const imported = path && !site.file.outline.broken ? await open(path) : undefined;
  const file = imported?.outline.broken ? imported : site.file;
  const { broken } = file.outline;
  if (!broken) return undefined;
  const line = file === site.file ? site.line : broken.line;
  const missing = broken.missing ? ` A ${quote(broken.missing)} seems to be missing on line ${broken.line}.` : "";
  const fix = `Correct the syntax at or just before ${quote(file.lines[line - 1] ?? "")}.${missing}`;
  return { file: file.path, line, fix, confidence: file === site.file ? CONFIDENCE.shown : CONFIDENCE.likely };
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
    issue: `${scene.symptom.headline.replace(/\. .*|\.$/, "")}, in a test that calls ${quote(call ?? target.name)}.`,
    fix: `Check that every path of ${target.name} finishes or settles.${look} Raise the limit only if it is merely slow.`,
    confidence: CONFIDENCE.possible,
  };
}
