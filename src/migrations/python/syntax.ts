import { UserError } from "../../model/errors.ts";
import { addTo } from "../../model/lists.ts";
import type { Node } from "../../model/outline.ts";
import { type Grammar, parse } from "../../system/syntax.ts";
import { HOLE } from "../change.ts";

const PYTHON: Grammar = {
  name: "python",
  rules: { comment: { role: "dropped" }, parenthesized_expression: { role: "wrapper" } },
  operators: {},
};
const MAX_DEPTH = 50;

export interface Call {
  node: Node;
  /** The last part of what is called: `execute` in `op.get_bind().execute(...)`. */
  name: string;
  receiver?: Node;
  positional: Node[];
  keywords: Map<string, Node>;
}

export function callOf(node: Node | undefined): Call | undefined {
  if (node?.type !== "call") return undefined;
  const [callee, list] = node.children;
  const given = list?.children ?? [];
  const named = given.filter(({ type }) => type === "keyword_argument");
  const isMethod = callee?.type === "attribute";
  return {
    node,
    name: (isMethod ? callee.children[1] : callee)?.text ?? "",
    receiver: isMethod ? callee.children[0] : undefined,
    positional: given.filter(({ type }) => type !== "keyword_argument"),
    keywords: new Map(named.map(({ children: [key, value] }) => [key?.text ?? "", value as Node])),
  };
}

export function argument(call: Call, position: number, keyword: string): Node | undefined {
  return call.keywords.get(keyword) ?? call.positional[position];
}

/** An argument that is given, and is not None. */
export function isSet(node: Node | undefined): node is Node {
  return node !== undefined && node.type !== "none";
}

/** A node and all inside it, in the order of the text. `enters` says which nodes to look into. */
export function* walk(root: Node, enters: (node: Node) => boolean = () => true): Generator<Node> {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    yield node;
    if (node === root || enters(node)) for (const child of node.children.toReversed()) pending.push(child);
  }
}

function scopeOf(node: Node): Node {
  let scope = node;
  while (scope.parent && (scope === node || scope.type !== "function_definition")) scope = scope.parent;
  return scope;
}

/** A Python file, read and never run. */
export class Module {
  readonly functions = new Map<string, Node>();
  /** The full name of what each imported name stands for. */
  readonly imports = new Map<string, string>();
  /** What gives each name a value: an assignment, or a loop or parameter, whose value is not known. */
  private readonly bindings = new Map<string, { scope: Node; value?: Node }[]>();
  readonly root: Node;

  static async parse(text: string): Promise<Module> {
    const { root, broken } = await parse(PYTHON, text);
    if (broken) throw new UserError(`The file has a syntax error near line ${broken.line}.`);
    return new Module(root);
  }

  private constructor(root: Node) {
    this.root = root;
    for (const node of walk(root)) {
      const [first] = node.children;
      if (!first) continue;
      if (node.type === "function_definition") this.functions.set(first.text, node);
      else if (node.type === "import_statement") this.addImports("", node.children);
      else if (node.type === "import_from_statement") this.addImports(`${first.text}.`, node.children.slice(1));
      else if (node.type === "assignment" && first.type === "identifier") this.bind(first, node.children.at(-1));
      else if (node.type === "parameters") this.bindUnknown(node);
      else if (/^(?:for_statement|for_in_clause|(?:augmented_)?assignment)$/.test(node.type)) this.bindUnknown(first);
    }
  }

  private addImports(prefix: string, names: readonly Node[]): void {
    for (const name of names) {
      const [real, alias] = name.type === "aliased_import" ? name.children : [name, name.children[0]];
      this.imports.set(alias?.text ?? "", prefix + real?.text);
    }
  }

  private bind(name: Node, value?: Node): void {
    addTo(this.bindings, name.text, { scope: scopeOf(name), value });
  }

  private bindUnknown(target: Node): void {
    if (target.type === "attribute" || target.type === "subscript") return;
    for (const node of walk(target)) if (node.type === "identifier") this.bind(node);
  }

  /** The values that a name is given, as seen from `from`. `undefined` is one that is not known. */
  valuesOf(name: string, from = this.root): (Node | undefined)[] {
    const all = this.bindings.get(name) ?? [];
    const local = all.filter(({ scope }) => scope === scopeOf(from));
    return (local.length > 0 ? local : all.filter(({ scope }) => scope === this.root)).map(({ value }) => value);
  }

  /** What a name stands for, where it is given one value; otherwise the node itself. */
  resolve(node: Node | undefined): Node | undefined {
    if (node?.type !== "identifier") return node;
    const values = this.valuesOf(node.text, node);
    return (values.length === 1 && values[0]) || node;
  }

  /** The items of a list or tuple. */
  items(node: Node | undefined): Node[] | undefined {
    const value = this.resolve(node);
    return value?.type === "list" || value?.type === "tuple" ? value.children : undefined;
  }

  /** The text that an expression gives, with a hole for each part that only running it would tell. */
  text(given: Node | undefined, depth = 0): string {
    const node = this.resolve(given);
    if (!node || depth > MAX_DEPTH || this.expanding.has(node)) return HOLE;
    if (!this.texts.has(node)) {
      this.expanding.add(node);
      const text = this.expand(node, (inner) => this.text(inner, depth + 1));
      this.texts.set(node, text.length > 2 * this.root.text.length + 1000 ? HOLE : text);
      this.expanding.delete(node);
    }
    return this.texts.get(node) ?? HOLE;
  }

  private readonly texts = new Map<Node, string>();
  private readonly expanding = new Set<Node>();

  private expand(node: Node, text: (node: Node | undefined) => string): string {
    const [first, second] = node.children;
    if (node.type === "string") {
      const isRaw = /r/i.test(first?.text ?? "");
      const piece = (part: Node): string => {
        if (part.type === "interpolation") return text(part.children[0]);
        return isRaw ? part.text : unescaped(part.text);
      };
      return node.children.slice(1, -1).map(piece).join("");
    }
    if (node.type === "concatenated_string" || node.operator === "+")
      return node.children.map((part) => text(part)).join("");
    if (node.operator === "%" && second) return text(first).replace(/%(?:\(\w+\))?[sdr]/g, HOLE);
    const call = callOf(node);
    if (call?.name === "format") return text(call.receiver).replace(/(?<!\$)\{\w*\}/g, HOLE);
    if (call && /^(?:text|DDL|SQL|dedent|f|quoted_name)$/.test(call.name)) return text(call.positional[0]);
    return call && /^(?:strip|bindparams|columns|execution_options)$/.test(call.name) ? text(call.receiver) : HOLE;
  }
}

function unescaped(text: string): string {
  const meanings: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\n": "", "\r\n": "" };
  return text.replace(/\\(\r\n|[\n\\'"nrt])/g, (_, character: string) => meanings[character] ?? character);
}
