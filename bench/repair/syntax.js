// What scoring needs to know of source text, from tree-sitter and not from the product's own reading of it.
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { Language, Parser } from "web-tree-sitter";

const GRAMMARS = {
  ".go": "go",
  ".java": "java",
  ".js": "javascript",
  ".py": "python",
  ".rs": "rust",
  ".ts": "typescript",
};
const BODY = /^(?:source_file|program|module|(?:\w+_)?(?:block|body)|(?:statement|declaration)_list)$/;
const CLAUSE = /_(?:statement|case)$|^(?:else|elif|except|catch|finally)_clause$|^(?:switch_label|decorator)$/;

async function withTree(file, text, use) {
  await Parser.init();
  const grammar = new URL(`../../dist/assets/grammars/${GRAMMARS[extname(file)]}.wasm`, import.meta.url);
  const parser = new Parser().setLanguage(await Language.load(fileURLToPath(grammar)));
  const tree = parser.parse(text);
  try {
    return use(tree.rootNode);
  } finally {
    tree.delete();
    parser.delete();
  }
}

const isStatement = (node) => node.isNamed && (!node.parent || BODY.test(node.parent.type) || CLAUSE.test(node.type));
const isComment = (node) => node.type.endsWith("comment");

function ownLeaves(node) {
  if (node.childCount === 0) return [node];
  const isOwn = (child) => !isStatement(child) && !BODY.test(child.type) && !isComment(child);
  return node.children.filter(isOwn).flatMap(ownLeaves);
}

/** The lines of the statement at an offset, without those of the blocks and statements that it holds. */
export function statementLines(file, text, at) {
  return withTree(file, text, (root) => {
    let node = root.descendantForIndex(at, at + 1);
    // Space between statements is where one was removed.
    if (BODY.test(node.type) || isComment(node)) return [];
    while (!isStatement(node)) node = node.parent;
    const leaves = ownLeaves(node).filter((leaf) => !/^(?:[};]|else)$/.test(leaf.type));
    return [...new Set(leaves.map((leaf) => leaf.startPosition.row + 1))];
  });
}

/** Blocks are marked, since Python's have no tokens. */
function tokens(node) {
  if (isComment(node)) return [];
  if (node.childCount === 0 || /string|regex/.test(node.type)) return [node.text];
  const inner = node.children.flatMap(tokens);
  return BODY.test(node.type) ? [null, ...inner, null] : inner;
}

export async function haveSameTokens(file, one, other) {
  const listed = (text) => withTree(file, text, (root) => JSON.stringify(tokens(root)));
  return one === other || (await listed(one)) === (await listed(other));
}
