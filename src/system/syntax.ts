import { Language, Parser, type ParseState, type Tree, type TreeCursor } from "web-tree-sitter";
import type { Node, Outline, Part, Role } from "../model/outline.ts";
import { assetPath } from "./assets.ts";

export interface Rule {
  /** A `wrapper` gives way to its first child. What is `dropped` leaves nothing. */
  role: Role | "wrapper" | "dropped";
  /** By the grammar's field name. */
  parts?: Readonly<Record<string, Part>>;
  /** The grammar names no field for this part: it is the first child. */
  first?: Part;
}

/** How a tree-sitter grammar maps to the nodes that all languages share. */
export interface Grammar {
  /** Of a file in the build's `grammars` folder. */
  name: string;
  /** By node type. A type with no rule has the role `other`. */
  rules: Readonly<Record<string, Rule>>;
  /** Operators that C spells otherwise. */
  operators: Readonly<Record<string, string>>;
}

const MOST_MICROSECONDS = 1_000_000;
/** Some ten times what sound code takes. */
const MICROSECONDS_A_CHARACTER = 10;
const CALLS_A_LOOK = 16;
const OTHER: Rule = { role: "other" };

let runtime: Promise<void> | undefined;
const loaded = new Map<string, Promise<Language>>();

async function load(name: string): Promise<Language> {
  runtime ??= Parser.init();
  await runtime;
  if (!loaded.has(name)) loaded.set(name, Language.load(assetPath(`grammars/${name}.wasm`)));
  return loaded.get(name) as Promise<Language>;
}

/** Parses source into plain nodes. The parser's own tree lives in WebAssembly memory, and is freed here. */
export async function parse(grammar: Grammar, text: string): Promise<Pick<Outline, "root" | "broken">> {
  const language = await load(grammar.name);
  const parser = new Parser();
  const { tree, brokenAt } = treeOf(parser.setLanguage(language), text);
  const cursor = tree.walk();
  try {
    const root = convert(cursor, grammar, text);
    return { root: Object.assign(root, { role: "module" }), broken: brokenAt ? { line: brokenAt } : firstError(tree) };
  } finally {
    cursor.delete();
    tree.delete();
    parser.delete();
  }
}

/** Recovering from a long run of errors can take the parser hours. Such a text reads as empty, and broken there. */
function treeOf(parser: Parser, text: string): { tree: Tree; brokenAt?: number } {
  const start = process.cpuUsage();
  const allowed = MOST_MICROSECONDS + MICROSECONDS_A_CHARACTER * text.length;
  let [calls, reached] = [0, 0];
  const progressCallback = ({ currentOffset }: ParseState): boolean => {
    // The offset counts the bytes of UTF-16.
    reached = currentOffset / 2;
    return ++calls % CALLS_A_LOOK === 0 && process.cpuUsage(start).user > allowed;
  };
  const tree = parser.parse(text, null, { progressCallback });
  if (tree) return { tree };
  parser.reset();
  return { tree: parser.parse("") as Tree, brokenAt: text.slice(0, reached).split("\n").length };
}

interface Open {
  node: Node;
  rule: Rule;
  field: string | null;
}

/** A loop and not recursion, since generated code nests deeper than the stack. */
function convert(cursor: TreeCursor, grammar: Grammar, text: string): Node {
  const open: Open[] = [];
  for (;;) {
    const type = cursor.nodeType;
    const rule = Object.hasOwn(grammar.rules, type) ? (grammar.rules[type] as Rule) : OTHER;
    const field = cursor.currentFieldName;
    const parent = open.at(-1);
    if (parent && field === "operator") parent.node.operator = grammar.operators[type] ?? type;
    if (!parent || (cursor.nodeIsNamed && rule.role !== "dropped")) {
      const entry = { node: nodeAt(cursor, type, rule, text), rule, field };
      if (cursor.gotoFirstChild()) {
        open.push(entry);
        continue;
      }
      if (!parent) return entry.node;
      attach(entry, parent);
    }
    while (!cursor.gotoNextSibling()) {
      cursor.gotoParent();
      const done = open.pop() as Open;
      const above = open.at(-1);
      if (!above) return done.node;
      attach(done, above);
    }
  }
}

function nodeAt(cursor: TreeCursor, type: string, { role }: Rule, text: string): Node {
  const { startIndex: start, endIndex: end } = cursor;
  return {
    role: role === "wrapper" || role === "dropped" ? "other" : role,
    type,
    start,
    end,
    line: cursor.startPosition.row + 1,
    endLine: cursor.endPosition.row + 1,
    text: text.slice(start, end),
    operator: undefined,
    outer: undefined,
    parent: undefined,
    children: [],
    parts: {},
  };
}

function attach(child: Open, { node: parent, rule }: Open): void {
  const node = (child.rule.role === "wrapper" && child.node.children[0]) || child.node;
  if (node !== child.node) node.outer = { start: child.node.start, end: child.node.end };
  const part = rule.parts?.[child.field ?? ""] ?? (parent.children.length === 0 ? rule.first : undefined);
  if (part) parent.parts[part] ??= node;
  node.parent = parent;
  parent.children.push(node);
}

function firstError(tree: Tree): Outline["broken"] {
  if (!tree.rootNode.hasError) return undefined;
  for (let node = tree.rootNode; ; ) {
    const inner = node.children.find((child) => child.hasError || child.isMissing);
    if (!inner) return { line: node.startPosition.row + 1, missing: node.isMissing ? node.type : undefined };
    node = inner;
  }
}

/** One rule for each of the node types in a text, which spaces part. */
export function each(types: string, rule: Rule): Record<string, Rule> {
  return Object.fromEntries(types.split(/\s+/).map((type) => [type, rule]));
}

/** Gives a node other children, where a grammar's shape is not the one that all languages share. */
export function adopt(parent: Node, children: Node[]): void {
  parent.children = children;
  for (const child of children) child.parent = parent;
}
