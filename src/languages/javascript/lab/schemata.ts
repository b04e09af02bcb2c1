// Writes all of a file's candidates into it, each behind a switch.
import { type Loader, type TransformFailure, transform } from "esbuild";
import ts from "typescript";
import type { Candidate, TrialResult } from "../../../model/repair.ts";
import { addFuel, Instrumented } from "./instrument.ts";
import { RUNTIME, startOfBody } from "./syntax.ts";
import { type Place, type Variant, variantOf } from "./variants.ts";

export interface Switch {
  site: number;
  /** A line that no test runs without coming to the switch. */
  line?: number;
  /** Its module has used the old value while it loaded, so that a failure says nothing. */
  isPartial: boolean;
}

export type Fate = Switch | NonNullable<TrialResult["excuse"]>;

interface Arm extends Variant {
  id: number;
}

/** The compiler stops at the first error of some kinds. */
const MAX_ROUNDS = 40;
const MARK = /\/\*(<|>)arm (\d+)\*\//g;

/** The text of the file with its candidates. What has become of each is noted in `fates`. */
export async function schemataOf(
  file: ts.SourceFile,
  candidates: readonly Candidate[],
  fates: Map<number, Fate>,
): Promise<string> {
  let arms: Arm[] = [];
  for (const { id, edit } of candidates) {
    const variant = variantOf(file, edit);
    if (typeof variant === "string") fates.set(id, variant);
    else arms.push({ id, ...variant });
  }
  for (let round = 0; round < MAX_ROUNDS && arms.length > 0; round++) {
    const text = write(file, arms, fates);
    const errors = await errorsIn(file.fileName, text);
    if (errors.length === 0) return text;
    const guilty = armsAt(text, errors);
    // A dialect that only the project's own compiler reads cannot be checked here.
    if (guilty.size === 0 && (await errorsIn(file.fileName, file.text)).length > 0) return text;
    if (guilty.size === 0) break;
    for (const id of guilty) fates.set(id, "invalid");
    arms = arms.filter(({ id }) => !guilty.has(id));
  }
  for (const { id } of arms) fates.set(id, "unswitchable");
  return write(file, [], fates);
}

function write(file: ts.SourceFile, arms: readonly Arm[], fates: Map<number, Fate>): string {
  const code = new Instrumented(file);
  addFuel(file, code.splicer);
  code.renewCaches();
  const sites = new Map<string, Arm[]>();
  for (const arm of [...arms].sort((one, other) => one.id - other.id)) {
    const { kind, node, start } = arm.place;
    const key = kind === "gap" ? `gap ${start}` : `${kind} ${node.pos} ${node.end}`;
    sites.set(key, [...(sites.get(key) ?? []), arm]);
  }
  // Of a statement and an expression with one span, the statement is the outer.
  const isInner = ([arm]: Arm[]): number => Number(arm?.place.kind === "expression");
  for (const site of [...sites.values()].sort((one, other) => isInner(one) - isInner(other))) {
    const { id, place } = site[0] as Arm;
    const isPartial = place.kind === "variable" && code.isUsedInLoading(variableAt(place).name.getText());
    for (const arm of site) fates.set(arm.id, { site: id, line: lineOf(place), isPartial });
    addSwitch(code, place, `${RUNTIME}.at(${id})`, site);
  }
  return code.finish();
}

/** Known where the switch is, or is the whole value of, a statement that has its first line to itself. */
function lineOf({ kind, node }: Place): number | undefined {
  const owner = ts.isVariableDeclaration(node.parent) ? node.parent.parent.parent : node.parent;
  const statement = kind === "expression" ? owner : node;
  if (kind === "gap" || !ts.isStatement(statement) || ts.isForStatement(statement)) return undefined;
  const file = node.getSourceFile();
  const { line, character } = file.getLineAndCharacterOfPosition(statement.getStart());
  const before = file.text.slice(statement.getStart() - character, statement.getStart());
  return before.trim() === "" ? line + 1 : undefined;
}

function variableAt({ node }: Place): ts.VariableDeclaration {
  return node.parent as ts.VariableDeclaration;
}

/** Each text begins with a name, so that it never continues a line that has no semicolon. */
function addSwitch(code: Instrumented, place: Place, isOn: string, arms: readonly Arm[]): void {
  const { splicer } = code;
  const { kind, node } = place;
  const value = (): string => choice(arms, (test, low, high) => `${test}?${low}:${high}`);
  const action = (): string => choice(arms, (test, low, high) => `if(${test}){${low}}else{${high}}`);
  if (kind === "expression") splicer.wrap(node.getStart(), node.end, ` ${isOn}?${value()}:(`, ")");
  else if (kind === "variable") code.renew(variableAt(place), `${isOn}?${value()}:${variableAt(place).name.getText()}`);
  else if (kind === "gap") splicer.insert(place.start, `;if(${isOn}){${action()}}`);
  else if (kind === "body") splicer.insert(startOfBody(node as ts.Block), `;if(${isOn}){${action()};return}`);
  else if (ts.isBlock(node)) splicer.wrap(node.getStart(), node.end, `{if(${isOn}){${action()}}else`, "}");
  else splicer.wrap(node.getStart(), node.end, `if(${isOn}){${action()}}else{`, "}");
}

/** A balanced tree, since compilers recurse on a long chain. */
function choice(arms: readonly Arm[], fork: (test: string, low: string, high: string) => string): string {
  const half = arms.length >> 1;
  const { id, code } = arms[half] as Arm;
  if (half === 0) return `/*<arm ${id}*/${code}/*>arm ${id}*/`;
  return fork(`${RUNTIME}.on<${id}`, choice(arms.slice(0, half), fork), choice(arms.slice(half), fork));
}

/** The offsets of what a parser alone does not see, such as a `break` outside a loop or a name declared twice. */
async function errorsIn(path: string, text: string): Promise<number[]> {
  const loader: Loader = /\.tsx$/.test(path) ? "tsx" : /\.[cm]?ts$/.test(path) ? "ts" : "jsx";
  try {
    const tsconfigRaw = { compilerOptions: { experimentalDecorators: true } };
    await transform(text, { loader, tsconfigRaw, logLevel: "silent", logLimit: 0, jsx: "preserve" });
    return [];
  } catch (error) {
    const starts = [0, ...[...text.matchAll(/\r\n|[\n\r\u2028\u2029]/g)].map((end) => end.index + end[0].length)];
    return ((error as TransformFailure).errors ?? [{}]).map(({ location }) => {
      const before = Buffer.from(location?.lineText ?? "").toString("utf8", 0, location?.column);
      return (starts[(location?.line ?? 1) - 1] ?? 0) + before.length;
    });
  }
}

function armsAt(text: string, offsets: readonly number[]): Set<number> {
  const marks = [...text.matchAll(MARK)];
  const before = offsets.map((offset) => marks.findLast(({ index }) => index <= offset));
  return new Set(before.flatMap((mark) => (mark?.[1] === "<" ? [Number(mark[2])] : [])));
}
