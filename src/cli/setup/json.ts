import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode, stripComments } from "jsonc-parser";
import { UserError } from "../../model/errors.ts";
import { type Addition, lineEndOf, SERVER_NAME, type Syntax } from "./client.ts";

/** JSON, with the comments and trailing commas that editors allow. */
export const json: Syntax = {
  hasVariables: true,
  parse(text, origin) {
    const root = treeOf(text, origin);
    return root ? getNodeValue(root) : {};
  },
  add,
};

/** Nothing for a file that is empty, or all comments. */
function treeOf(text: string, origin: string): Node | undefined {
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    throw new UserError(`${origin} is nested too deeply to read.`);
  }
  const [fault] = errors;
  if (fault) {
    const line = text.slice(0, fault.offset).split("\n").length;
    const what = printParseErrorCode(fault.error).replace(/\B[A-Z]/g, " $&");
    throw new UserError(`${origin} is not JSON: ${what.toLowerCase()} on line ${line}.`);
  }
  if (root && root.type !== "object") throw new UserError(`${origin} does not hold a JSON object.`);
  return root;
}

function add(text: string, key: string, { entry, input }: Addition, origin: string): string {
  const end = lineEndOf(text);
  const start = treeOf(text, origin) ? text : `${text}${/[^\n]$/.test(text) ? end : ""}{}${end}`;
  const withServer = addUnder(start, key, { [SERVER_NAME]: entry }, origin);
  const { inputs } = json.parse(withServer, origin);
  if (!input || (Array.isArray(inputs) && inputs.some((one) => one?.id === input.id))) return withServer;
  return addUnder(withServer, "inputs", [input], origin);
}

/** Adds the members of an object or a list to the one that the top object has under `key`. */
function addUnder(text: string, key: string, members: object, origin: string): string {
  const root = treeOf(text, origin) as Node;
  // Of two members with one name, the last counts.
  const container = root.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
  if (!container) return append(text, root, { [key]: members });
  const kind = Array.isArray(members) ? "array" : "object";
  if (container.type !== kind) throw new UserError(`"${key}" in ${origin} is not an ${kind}.`);
  return append(text, container, members);
}

/** The library's own edits reformat their neighbours, so the new text is placed here. */
function append(text: string, container: Node, members: object): string {
  const end = lineEndOf(text);
  const lineStart = text.lastIndexOf("\n", container.offset) + 1;
  const margin = /^[ \t]*/.exec(text.slice(lineStart, container.offset))?.[0] ?? "";
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const lines = JSON.stringify(members, null, step).split("\n").slice(1, -1);
  const close = container.offset + container.length - 1;
  const last = container.children?.at(-1);
  const afterLast = last ? last.offset + last.length : container.offset + 1;
  const gap = text.slice(afterLast, close);
  const comma = last && !stripComments(gap).includes(",") ? "," : "";
  const comments = gap.trimEnd();
  const space = gap.slice(comments.length);
  const added = lines.map((line) => end + margin + line).join("");
  const beforeClose = /[\r\n]/.test(space) ? space : space + end + margin;
  return text.slice(0, afterLast) + comma + comments + added + beforeClose + text.slice(close);
}
