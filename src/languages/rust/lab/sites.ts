// Where a candidate can stand beside the original: as an arm of a `match` that replaces an expression or statements.
import { lineage, type Node } from "../../../model/outline.ts";
import type { Edit } from "../../../model/repair.ts";
import { contains, edited, placeOf, type Site, type Span } from "../../../system/lab/schema.ts";
import { attributesOf, openingOf } from "../instrument/tree.ts";

export const MODULE = "testloop_lab";
export const LAB = `crate::${MODULE}`;

const NO_STATEMENT = /_item$|^(?:use_declaration|macro_definition|label)$/;
/** Values that leave their type to later code. */
const UNTYPED = /^[-(\s]*(?:[\d_.]+|0x[\da-fA-F_]+|None)[)\s]*$/;

export function isFunction({ type }: Node): boolean {
  return type === "function_item" || type === "closure_expression";
}

export function isStatement({ type, parent }: Node): boolean {
  return parent?.type === "block" && !NO_STATEMENT.test(type);
}

/** A condition that binds no name. */
export function isPlainCondition(node: Node): boolean {
  return node.parent?.parts.condition === node && !node.type.startsWith("let_");
}

export function sitesOf(root: Node, text: string, edit: Edit, isSwitchable: (node: Node) => boolean): Site[] {
  const { node, core, isInsertion } = placeOf(root, text, edit);
  const above = [...lineage(node)];
  const holders = above.filter((one) => isFunction(one) && isSwitchable(one) && contains(bodyOf(one), core));
  const holder = holders.find(({ type }) => type === "function_item") ?? holders.at(-1);
  if (!holder) return [];
  const inner = above.slice(0, above.indexOf(holder)).filter(isSwitchable);
  const block = inner.find((one) => one.type === "block" && contains(contentOf(one), core));
  const added = isInsertion && block ? insertionSites(block, edit) : [];
  const narrow = inner.map((one) => narrowSites(one, text, edit)).find(({ length }) => length > 0) ?? [];
  return [...(added.length > 0 ? added : narrow), site(bodyOf(holder), "statements")];
}

function bodyOf({ parts: { body }, end }: Node): Span {
  return body?.type === "block" ? contentOf(body) : (body ?? { start: end, end });
}

function contentOf(block: Node): Span {
  return { start: openingOf(block), end: block.end - 1 };
}

/** New statements before another need no copy of it. */
function insertionSites(block: Node, edit: Edit): Site[] {
  const next = block.children.find(({ end }) => end > edit.start);
  if (next && next.start < edit.start) return [];
  if (!next || /\blet\s/.test(edit.text)) return [site(contentOf(block), "statements")];
  return [site({ start: next.start, end: next.start }, "insertion")];
}

function narrowSites(node: Node, text: string, edit: Edit): Site[] {
  const { parent, type } = node;
  const alternative = (): string => edited(text, node, edit);
  if (!parent) return [];
  if (isPlainCondition(node)) return /\blet\s/.test(alternative()) ? [] : [site(node, "value")];
  if (parent.type === "match_arm" && parent.parts.value === node) return type === "block" ? [] : [site(node, "value")];
  if (parent.type === "let_declaration" && parent.parts.value === node) {
    const settlesType = !parent.parts.type && UNTYPED.test(node.text) && !UNTYPED.test(alternative());
    return settlesType ? [] : [{ ...initialSite(node, parent.parts.type), isContagious: true }, restFrom(parent)];
  }
  if (!isStatement(node)) return [];
  const declares = type === "let_declaration" || (!node.text.includes("{") && /\blet\s/.test(alternative()));
  return [declares ? restFrom(node) : site(node, "statements")];
}

/**
 * An arm with an error would leave a `match` with no type, and the compiler silent about all that uses the variable.
 * Assignments are judged one by one, but cannot prolong the life of a borrowed temporary.
 */
function initialSite(value: Node, type: Node | undefined): Site {
  const plain = site(value, "value");
  if (type || /^(?:&|(?:\w+::)*(?:pin|format_args)!)/.test(value.text)) return plain;
  const name = `${MODULE}_value`;
  return {
    ...plain,
    frame: (first, last) => [
      ` ({ let ${name}; match ${LAB}::among(${first}, ${last}) { 0 => { ${name} = `,
      ";}",
      `_ => loop {} } ${name} })`,
    ],
    alternative: (number, text) => `${number} => { ${name} = ${ended(text)};}`,
  };
}

/** A comment would swallow what follows on its line. */
function ended(text: string): string {
  return text.includes("//") ? `${text}\n` : text;
}

/** A statement that declares a name is switched along with all that can see it. */
function restFrom(statement: Node): Site {
  const start = attributesOf(statement)[0]?.start ?? statement.start;
  return site({ start, end: (statement.parent as Node).end - 1 }, "statements");
}

/** The original comes first, so that an arm of another type is the one blamed. */
function site({ start, end }: Span, kind: "value" | "statements" | "insertion"): Site {
  const [open, close] = kind === "value" ? [" (", ")"] : ["", kind === "insertion" ? ";" : ""];
  return {
    ...{ start, end, kind },
    frame: (first, last) => [`${open}match ${LAB}::among(${first}, ${last}) { 0 => {`, "}", `_ => loop {} }${close}`],
    alternative: (number, text) => `${number} => {${ended(text)}}`,
  };
}
