import { openSource, type SourceFile } from "../gaps/sources.ts";
import { type Context, timeLeftMs, within } from "../model/context.ts";
import { spread } from "../model/lists.ts";
import { operatorBetween, twinOf } from "../model/operators.ts";
import { enclosing, type Node, walk } from "../model/outline.ts";
import type { Edit } from "../model/repair.ts";
import type { Run } from "../model/run.ts";
import type { Session } from "./session.ts";

const MOST_MUTANTS = 8;
const LEAST_LIMIT_MS = 5000;

/** A change of one line of the source. One that does not build is not counted. */
export interface Mutant {
  line: number;
  changed: string;
  text: string;
}

export interface Challenge {
  killed: number;
  survivors: Mutant[];
  untried: number;
}

/** Runs the staged test file against small faults on some lines, one real run each, as far as time allows. */
export async function challenge(
  { bench, file }: Session,
  lines: ReadonlySet<number>,
  notices: (run: Run) => boolean,
  context: Context,
): Promise<Challenge> {
  // The copy, since the tests may have been added to the source file.
  const outlined = await openSource(bench.stage.locate(bench.source), context);
  const all = outlined ? mutantsOn(outlined, lines) : [];
  const result: Challenge = { killed: 0, survivors: [], untried: all.length };
  for (const mutant of spread(all, MOST_MUTANTS)) {
    if (timeLeftMs(context) === 0) break;
    context.progress(`Trying a fault on line ${mutant.line}`);
    const limit = Math.max(LEAST_LIMIT_MS, timeLeftMs(context) / 2);
    const run = await bench.runAgainst(mutant.text, [file.path], within(context, limit));
    if (run.timedOut) continue;
    result.untried--;
    if (notices(run)) result.killed++;
    else if (run.errors.length === 0) result.survivors.push(mutant);
  }
  return result;
}

function mutantsOn(file: SourceFile, lines: ReadonlySet<number>): Mutant[] {
  const source = file.lines.join("\n");
  return [...walk(file.outline.root)].flatMap((node) => {
    const isMutable = lines.has(node.line) && enclosing(node, "function") && !file.source.isTestCode?.(node);
    const edit = isMutable ? editOf(node, source) : undefined;
    if (!edit) return [];
    const head = source.slice(0, edit.start);
    const text = head + edit.text + source.slice(edit.end);
    const line = head.split("\n").length;
    return [{ line, changed: text.split("\n", line).at(-1)?.trim() ?? "", text }];
  });
}

function editOf(node: Node, source: string): Edit | undefined {
  const { left, right } = node.parts;
  if (node.role === "binary" && left && right) {
    const operator = operatorBetween(left, right, source);
    const text = operator && twinOf(operator.text);
    return text ? { ...operator, text } : undefined;
  }
  if (node.role !== "literal" || node.line !== node.endLine) return undefined;
  const { start, end, text: old } = node;
  const isText = /^["'`]/.test(old);
  const text = /^\d+(\.\d+)?$/.test(old)
    ? old.replace(/^\d+/, (whole) => String(BigInt(whole) + 1n))
    : isText
      ? old.replace(/^(["'`])(\1\1)?/, "$&X")
      : twinOf(old);
  return text ? { start, end, text } : undefined;
}
