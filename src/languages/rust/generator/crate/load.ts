import { dirname, join } from "node:path";
import type { Node, Outline } from "../../../../model/outline.ts";
import { readTextOrNothing } from "../../../../system/files.ts";
import { each, type Grammar, parse } from "../../../../system/syntax.ts";
import { conditionsIn, holds, isForTests, type Options } from "./cfg.ts";
import { type Declaration, type Import, type Module, type Visibility, visibilityOf } from "./items.ts";

const PARTS = {
  name: "name",
  type: "type",
  body: "body",
  trait: "key",
  parameters: "parameters",
  return_type: "type",
  pattern: "name",
  value: "value",
  default_type: "value",
  left: "left",
  bounds: "right",
  length: "right",
  path: "object",
  argument: "value",
} as const;

/** Declarations only: what a function does is not looked into. */
const DECLARATIONS: Grammar = {
  name: "rust",
  operators: {},
  rules: {
    ...each("line_comment block_comment block token_tree", { role: "dropped" }),
    ...each(
      `function_item function_signature_item impl_item trait_item struct_item enum_item mod_item type_item const_item
       enum_variant field_declaration parameter type_parameter const_parameter constrained_type_parameter
       optional_type_parameter where_predicate generic_type type_binding function_type array_type reference_type
       scoped_type_identifier use_declaration higher_ranked_trait_bound`,
      { role: "other", parts: PARTS },
    ),
  },
};

const KINDS: Record<string, Declaration["kind"]> = {
  mod_item: "module",
  struct_item: "struct",
  enum_item: "enum",
  trait_item: "trait",
  type_item: "alias",
  function_item: "function",
  const_item: "constant",
};

export interface Item {
  node: Node;
  /** One to a line. */
  attributes: string;
  /** The condition that keeps it out of this build. */
  unmet?: string;
}

/** The module tree that starts at one root file. */
export class Modules {
  readonly all: Module[] = [];
  readonly texts = new Map<string, string>();
  readonly broken = new Map<string, Outline["broken"]>();
  /** By file: the conditions on the way to it that do not hold. */
  readonly unmet = new Map<string, string[]>();
  /** The modules that exist only in a test build. */
  readonly forTests = new Set<Module>();
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  async load(rootFile: string): Promise<void> {
    await this.#loadFile([rootFile], undefined, [], [], true);
  }

  /** The items of a module, an impl or a list of fields, each with the attributes before it. Test code is left out. */
  itemsOf(body: Node | undefined, withTests = false): Item[] {
    const items: Item[] = [];
    let pending: string[] = [];
    for (const node of body?.children ?? []) {
      if (node.type === "attribute_item") pending.push(node.text.replace(/\s+/g, " "));
      if (node.type.endsWith("attribute_item")) continue;
      const attributes = pending.join("\n");
      pending = [];
      const conditions = conditionsIn(attributes);
      const isTest = conditions.some(isForTests) || /^#\[(?:\w+::)*test\b/m.test(attributes);
      const unmet = conditions.find((condition) => !holds(condition, this.#options));
      if (withTests || !isTest) items.push({ node, attributes, unmet });
    }
    return items;
  }

  async #loadFile(
    candidates: string[],
    parent: Module | undefined,
    path: string[],
    unmet: string[],
    ownsFolder: boolean,
  ): Promise<Module | undefined> {
    for (const file of candidates) {
      const text = this.texts.has(file) && unmet.length > 0 ? undefined : await readTextOrNothing(file);
      if (text === undefined || path.length > 32) continue;
      const { root, broken } = await parse(DECLARATIONS, text);
      this.texts.set(file, text);
      this.broken.set(file, broken);
      const own = root.children.filter(({ type }) => type === "inner_attribute_item").map((node) => node.text);
      const failing = [...unmet, ...conditionsIn(own.join("\n")).filter((one) => !holds(one, this.#options))];
      this.unmet.set(file, failing);
      const folder = ownsFolder || file.endsWith("mod.rs") ? dirname(file) : file.slice(0, -".rs".length);
      return this.#loadBody({ path, parent, file, body: root, declarations: [], imports: [] }, folder, failing);
    }
    return undefined;
  }

  async #loadBody(module: Module, folder: string, unmet: string[]): Promise<Module> {
    if (unmet.length === 0) this.all.push(module);
    if (module.parent && this.forTests.has(module.parent)) this.forTests.add(module);
    for (const item of this.itemsOf(module.body, true)) {
      const { node, attributes } = item;
      const visibility = visibilityOf(node.children[0], module);
      const kind = KINDS[node.type];
      const name = node.parts.name?.text ?? "";
      const isTest = conditionsIn(attributes).some(isForTests);
      const before = this.all.length;
      const contents = kind === "module" ? await this.#loadChild(module, item, folder, unmet) : undefined;
      if (isTest) for (const added of this.all.slice(before)) this.forTests.add(added);
      if (item.unmet) continue;
      if (node.type === "use_declaration") module.imports.push(...importsOf(node.parts.value?.text ?? "", visibility));
      const lifetimes = lifetimesOf(node);
      if (kind)
        module.declarations.push({ kind, name, key: name, module, node, attributes, visibility, lifetimes, contents });
    }
    return module;
  }

  async #loadChild(parent: Module, item: Item, folder: string, above: string[]): Promise<Module | undefined> {
    const { name, body } = item.node.parts;
    const path = [...parent.path, name?.text ?? ""];
    const unmet = item.unmet ? [...above, item.unmet] : above;
    const placed = /^#\[path ?= ?"(.*)"\]/m.exec(item.attributes)?.[1];
    const own = join(folder, placed ?? name?.text.replace("r#", "") ?? "");
    if (body)
      return this.#loadBody({ path, parent, file: parent.file, body, declarations: [], imports: [] }, own, unmet);
    if (!placed) return this.#loadFile([`${own}.rs`, join(own, "mod.rs")], parent, path, unmet, false);
    return this.#loadFile([parent.body.parent ? own : join(dirname(parent.file), placed)], parent, path, unmet, true);
  }
}

function lifetimesOf(node: Node): number {
  const generics = node.children.find(({ type }) => type === "type_parameters")?.children ?? [];
  return generics.filter(({ text }) => text.startsWith("'")).length;
}

/** `a::{b, c::d as e}` gives `b` for `a::b`, and `e` for `a::c::d`. */
function importsOf(tree: string, visibility: Visibility): Import[] {
  const found: Import[] = [];
  const prefixes = [""];
  for (const [, piece = "", mark] of tree.replace(/\/\/.*/g, "").matchAll(/([^{},]*)([{},]|$)/g)) {
    const [whole = "", alias] = (prefixes.at(-1) + piece.trim()).split(/\s+as\s+/);
    const path = whole.replace(/::self$/, "").split("::");
    const name = alias ?? path.at(-1) ?? "";
    if (mark === "{") prefixes.push(whole);
    else if (piece.trim()) found.push({ name, path: name === "*" ? path.slice(0, -1) : path, visibility });
    if (mark === "}") prefixes.pop();
  }
  return found;
}
