import {
  assignmentsTo,
  bindingOf,
  definitionOf,
  evaluate,
  type Given,
  isChangedBefore,
  isData,
} from "../../gaps/scope.ts";
import { quote, type SourceFile } from "../../gaps/sources.ts";
import { type Known, UNKNOWN } from "../../model/dialect.ts";
import {
  argumentsOf,
  calledName,
  DEFAULT_EXPORT,
  enclosing,
  type FunctionOutline,
  functionHolding,
  headOf,
  lineage,
  type Node,
  walk,
} from "../../model/outline.ts";
import { nodesAt, type Scene, type Site } from "./scene.ts";

/** One call of one of the user's functions. */
export interface Invocation {
  file: SourceFile;
  target: FunctionOutline;
  call?: Node;
  /** The values of its parameters, as far as the call shows them. */
  given: Given;
}

const MAX_MODULES = 40;
const MAX_STEPS = 2000;
const NOTHING: Given = () => UNKNOWN;

function parametersOf({ node }: FunctionOutline): Node[] {
  const list = node.parts.parameters;
  return list?.role === "name" ? [list] : (list?.children ?? []);
}

export function invocationOf(file: SourceFile, target: FunctionOutline, call?: Node, outer = NOTHING): Invocation {
  if (!call) return { file, target, given: NOTHING };
  const { dialect } = file.source;
  const workOut = (argument: Node): Known => evaluate(argument, dialect, outer);
  const byName = argumentsOf(call).filter(({ role }) => role === "pair");
  const values = argumentsOf(call)
    .filter(({ role }) => role !== "pair")
    .map(workOut);
  const given: Given = (node) => {
    const binding = node.role === "name" ? bindingOf(node) : undefined;
    const parameters = parametersOf(target);
    const index = parameters.findIndex((parameter) => (parameter.parts.name ?? parameter) === binding?.name);
    if (!binding || index < 0 || isChangedBefore(node, binding)) return UNKNOWN;
    const keyword = byName.find(({ parts }) => parts.name?.text === node.text);
    if (keyword) return workOut(keyword);
    // The last argument may be a spread that stands for more.
    if (index >= values.length && values.at(-1) === UNKNOWN) return UNKNOWN;
    const fallback = parameters[index]?.parts.value;
    return values[index] === undefined && fallback ? evaluate(fallback, dialect) : values[index];
  };
  return { file, target, call, given };
}

/** `a = 2, b = 3`, for the names in an expression whose values are known. */
export function knownValues(node: Node, { file, given }: Invocation): string {
  const { dialect } = file.source;
  const pairs = [...walk(node)].flatMap((inner) => {
    const value = inner.role === "name" ? evaluate(inner, dialect, given) : UNKNOWN;
    return isData(value) ? quote(`${inner.text} = ${dialect.print(value)}`, 60) : [];
  });
  return [...new Set(pairs)].slice(0, 4).join(", ");
}

const lastName = ({ name, kind }: FunctionOutline): string =>
  name.split(".").at(kind === "constructor" ? -2 : -1) ?? "";

/** The call that was running at a site, with values carried down the stack from the test. */
export function invocationAt(scene: Scene, index: number): Invocation | undefined {
  const site = scene.sites[index];
  const target = site && holderAt(site);
  if (!site || !target) return undefined;
  const callsIt = (node: Node): boolean => node.role === "call" && calledName(node) === lastName(target);
  // What a function passes to itself is not what the test passed.
  if ([...walk(target.node)].some(callsIt)) return invocationOf(site.file, target);
  const above = scene.sites.findIndex((other, at) => at > index && holderAt(other) !== target);
  const caller = scene.sites[above];
  if (caller) return invocationOf(site.file, target, nodesAt(caller, callsIt)[0], invocationAt(scene, above)?.given);
  const inTest = scene.test ? [...walk(scene.test.node)].filter(callsIt) : [];
  return invocationOf(site.file, target, inTest.length === 1 ? inTest[0] : undefined);
}

function holderAt(site: Site): FunctionOutline | undefined {
  const last = site.file.starts.get(site.line)?.at(-1);
  return last && functionHolding(site.file.outline, last);
}

/** The statement that a site's line is part of. */
export function statementAt(site: Site): Node | undefined {
  const [near] = nodesAt(site, () => true);
  return [...lineage(near)].find(({ parent }) => parent?.role === "block" || parent?.role === "module");
}

/** The calls that feed a piece of code, outermost first, through its variables and the file's own helpers. */
function callsFeeding(start: Node): Node[] {
  return nodesFeeding(start).filter(({ role }) => role === "call");
}

function nodesFeeding(start: Node): Node[] {
  const seen = new Set<Node>();
  const stack = [start];
  for (let node = stack.pop(); node && seen.size < MAX_STEPS; node = stack.pop()) {
    if (seen.has(node)) continue;
    seen.add(node);
    stack.push(...(node.role === "name" ? sourcesOf(node) : node.children.toReversed()));
  }
  return [...seen];
}

/** The names that a callee's receiver comes from: its own, its makers', and the types of the literals that built it. */
function headsOf(callee: Node): Set<string> {
  const makers = nodesFeeding(headOf(callee)).flatMap((node) => {
    if (node.role === "call") return headOf(node).text;
    return (node.role === "object" && /^[\p{L}_][\p{L}\p{N}_]*/u.exec(node.text)?.[0]) || [];
  });
  return new Set([...makers, headOf(callee).text]);
}

/** The expressions that may have given a name its value, the likeliest last. */
function sourcesOf(name: Node): Node[] {
  const binding = bindingOf(name);
  if (!binding || binding.isParameter) return [];
  const declaration = [...lineage(binding.name)].find(({ role }) => role === "variable" || role === "function");
  const assigned = assignmentsTo(binding).filter(({ start }) => start < name.start);
  return [declaration, ...assigned].flatMap((node) => node?.parts.value ?? node?.parts.body ?? []);
}

/** The function whose result a failed assertion checks. `direct` is false where it was only called earlier. */
export async function functionUnderTest(scene: Scene): Promise<(Invocation & { direct: boolean }) | undefined> {
  const site = scene.sites.find(({ inTest }) => inTest);
  const file = site?.file ?? scene.test?.file;
  const statement = site && statementAt(site);
  if (!file) return undefined;
  const siblings = statement?.parent?.role === "block" ? statement.parent.children : [];
  const earlier = siblings.filter(({ start }) => start < (statement?.start ?? 0)).reverse();
  // Where a test fails by a call of its own, the comparison is in the `if` around that call.
  const guard = statement && enclosing(statement, "if");
  const checks = [
    statement,
    ...(guard?.children.filter((one) => one !== guard.parts.body && one !== guard.parts.otherwise) ?? []),
  ];
  for (const start of statement ? [...checks, ...earlier] : [scene.test?.node]) {
    for (const call of start ? callsFeeding(start) : []) {
      const found = await resolveCall(call, file, scene);
      if (found)
        return {
          ...invocationOf(found.file, found.target, call),
          direct: statement !== undefined && checks.includes(start),
        };
    }
  }
  return undefined;
}

type Located = Pick<Invocation, "file" | "target">;

/** The user's function that a call in another file names, by its imports, or failing those in `source_code`. */
async function resolveCall(call: Node, file: SourceFile, scene: Scene): Promise<Located | undefined> {
  const { callee } = call.parts;
  const name = calledName(call);
  if (!callee || !name) return undefined;
  const heads = headsOf(callee);
  const imports = file.outline.imports.filter(({ local }) => local !== undefined && heads.has(local));
  const isImportedMember = imports.some((entry) => entry.local === name && entry.member);
  const fits = (candidate: FunctionOutline, wanted: string): boolean =>
    lastName(candidate) === wanted && (callee.role === "member" || candidate.kind !== "method" || isImportedMember);
  const pick = (module: SourceFile, wanted: string): Located | undefined => {
    const own = module.outline.exports.get(wanted) ?? wanted;
    const matches = module.outline.functions.filter((candidate) => fits(candidate, own));
    const target = matches.find((match) => heads.has(match.name.split(".")[0] ?? "")) ?? matches[0];
    return target && { file: module, target };
  };
  for (const entry of imports) {
    const exported = entry.local === name ? (entry.name ?? DEFAULT_EXPORT) : name;
    const found = await findExport({ specifier: entry.from, importer: file, exported }, name, pick, scene);
    if (found) return found;
  }
  // A path alias or the package's own name leads nowhere on paper.
  const isForeign = callee.role === "member" && imports.length === 0 && !definitionOf(headOf(callee));
  if (isForeign) {
    // A call may spell out its module's path, with no import.
    const specifier = callee.parts.object?.text ?? "";
    const isPath = /^[\w.:]+$/.test(specifier) && !bindingOf(headOf(callee));
    return isPath ? findExport({ specifier, importer: file, exported: name }, name, pick, scene) : undefined;
  }
  // Some languages need no import for the package that a test is in, or keep tests in the source's own file.
  const sibling = await file.source.resolveImport(".", file.path);
  const holdsTests = file.source.isTestCode?.(call) ? file : undefined;
  for (const module of [scene.sourceCode, holdsTests, sibling ? await scene.open(sibling) : undefined]) {
    const found = module && pick(module, name);
    if (found && !(module === file && file.source.isTestCode?.(found.target.node))) return found;
  }
  return undefined;
}

interface Lead {
  specifier: string;
  importer: SourceFile;
  /** The name to look for there. */
  exported: string;
}

/** Looks in an imported file, then in what that imports, since an index passes on other files' names. */
async function findExport(
  start: Lead,
  name: string,
  pick: (module: SourceFile, wanted: string) => Located | undefined,
  scene: Scene,
): Promise<Located | undefined> {
  const seen = new Set<string>();
  const leads = [start];
  for (let lead = leads.shift(); lead && seen.size < MAX_MODULES; lead = leads.shift()) {
    const path = await lead.importer.source.resolveImport(lead.specifier, lead.importer.path);
    const module = path && !seen.has(path) ? await scene.open(path) : undefined;
    if (!module) continue;
    seen.add(module.path);
    const found = pick(module, lead.exported) ?? pick(module, name);
    if (found) return found;
    const own = module.outline.exports.get(lead.exported) ?? lead.exported;
    for (const entry of module.outline.imports) {
      const next = { specifier: entry.from, importer: module };
      if (entry.local === own) leads.unshift({ ...next, exported: entry.name ?? DEFAULT_EXPORT });
      else leads.push({ ...next, exported: name });
    }
  }
  return undefined;
}

/** The function of the same file that a call inside an invocation runs. */
export function localCall(call: Node, from: Invocation): Invocation | undefined {
  const { file, target, given } = from;
  const callee = call.role === "call" ? call.parts.callee : undefined;
  const isOwn = callee?.parts.object?.text === file.source.dialect.self;
  const sibling = target.name.replace(/[^.]*$/, () => calledName(call) ?? "");
  const name = isOwn || (callee?.role === "name" && file.source.dialect.impliesSelf) ? sibling : callee?.text;
  const called = file.outline.functions.find((candidate) => candidate.name === name && candidate !== target);
  return called && invocationOf(file, called, call, given);
}
