// Where a candidate can stand beside the original: as a condition, as a statement, or as a copy of its function.
import { lineage, type Node, walk } from "../../../model/outline.ts";
import type { Edit } from "../../../model/repair.ts";
import { contains, edited, insideOf, placeOf, type Site, type Span } from "../../../system/lab/schema.ts";
import { isCondition, isStatement, LAB } from "./tree.ts";

const ON = `${LAB}.On`;
const DECLARES = /:=|\b(?:var|const|type)\s/;
const DECLARATION = /_declaration$|^labeled_statement$/;
const NEVER_ENDS_FUNCTION = /^(?:assignment|inc|dec|send|go|defer|expression|break|continue)_statement$/;

export function sitesOf(root: Node, text: string, edit: Edit): Site[] {
  const { node, core, isInsertion } = placeOf(root, text, edit);
  const holder = [...lineage(node)].find(
    ({ role, parts: { body } }) => role === "function" && body && contains(insideOf(body), core),
  );
  if (!holder) return [];
  const narrow = isInsertion ? insertionSite(node, edit) : undefined;
  return [narrow ?? narrowSite(node, holder, text, edit) ?? [], functionSite(holder)].flat();
}

/** New statements before another need no copy of it. */
function insertionSite(node: Node, edit: Edit): Site | undefined {
  for (const above of lineage(node)) {
    const list = above.children.find(({ type }) => type === "statement_list");
    if (!list) continue;
    const next = list.children.find(({ end }) => end > edit.start);
    if (!next || next.start < edit.start || DECLARES.test(edit.text)) return undefined;
    const isInList = above.type === "block" || edit.start >= list.start;
    return isInList ? statementSite({ start: next.start, end: next.start }) : undefined;
  }
  return undefined;
}

function narrowSite(inner: Node, holder: Node, text: string, edit: Edit): Site | undefined {
  for (const node of lineage(inner)) {
    if (node === holder) break;
    if (isCondition(node)) return conditionSite(node);
    if (isStatement(node) && canBranch(node, edited(text, node, edit))) return statementSite(node);
  }
  return undefined;
}

/** A branch hides what it declares, a label may stand only once, and a function must still be seen to return. */
function canBranch(statement: Node, alternative: string): boolean {
  const { type, text, parent } = statement;
  if (DECLARATION.test(type) || [...walk(statement)].some((inner) => inner.type === "labeled_statement")) return false;
  if (!text.includes("{") && DECLARES.test(alternative)) return false;
  if (parent?.children.at(-1) !== statement) return true;
  if (NEVER_ENDS_FUNCTION.test(type) && !text.startsWith("panic(")) return true;
  if (type === "return_statement" && /^\s*return\b/.test(alternative)) return true;
  return type !== "fallthrough_statement" && !endsFunction(statement);
}

/** Whether a function with results may rely on the statement as its last. */
function endsFunction(statement: Node): boolean {
  for (const node of lineage(statement)) {
    if (node.role === "function") return node.parts.type !== undefined;
    if (node !== statement && node.type === "for_statement") return false;
    if (isStatement(node) && node.parent?.children.at(-1) !== node) return false;
  }
  return false;
}

function isOff(first: number, last: number): string {
  return `(${ON} < ${first} || ${ON} > ${last})`;
}

function conditionSite({ start, end }: Span): Site {
  return {
    ...{ start, end, kind: "condition" },
    frame: (first, last) => [` (${isOff(first, last)} && (`, ") ||", "false)"],
    alternative: (number, text) => `${ON} == ${number} && (${text.trim()}) ||`,
  };
}

/** Not a `switch`, which would catch a `break`. */
function statementSite({ start, end }: Span): Site {
  return {
    ...{ start, end, kind: start === end ? "insertion" : "statement" },
    frame: (first, last) => [`if ${isOff(first, last)} {`, "", `} else { panic(0) }${start === end ? ";" : ""}`],
    alternative: (number, text) => `} else if ${ON} == ${number} { ${text}`,
  };
}

/** A function literal has labels, results and deferred calls of its own, and the compiler checks it as a whole. */
function functionSite({ parts: { body, type } }: Node): Site {
  const call = (text: string): string => `func() ${type?.text ?? ""} {${text}\n}()`;
  return {
    ...{ ...insideOf(body as Node), kind: "function", hasOriginalLast: true },
    frame: (first, last) => [`if !${isOff(first, last)} { switch ${ON} {`, "}};", ""],
    alternative: (number, text) => `case ${number}: ${type ? `return ${call(text)}` : `${call(text)}; return`}`,
  };
}
