import { dirname, join, resolve } from "node:path";
import { argumentsOf, DEFAULT_EXPORT, type Import, type Node, walk } from "../../../model/outline.ts";
import { statOrNothing } from "../../../system/files.ts";
import { EXTENSIONS } from "../naming.ts";

const EXPORTS = /^(?:module\.)?exports(?:\.|$)/;

const unquoted = (node: Node): string => node.text.replace(/^["'`]|["'`]$/g, "");

export function importsOf(root: Node): Import[] {
  return [...walk(root)].flatMap((node) => {
    const { key, callee } = node.parts;
    if (node.type === "import_statement" || node.type === "export_statement") {
      const source = key ?? node.children.find(({ type }) => type === "import_require_clause")?.children[1];
      return source ? declared(node, { from: unquoted(source), line: node.line }) : [];
    }
    const [source] = argumentsOf(node);
    const loads = (callee?.text === "require" || callee?.type === "import") && source?.role === "literal";
    return loads ? required(node, { from: unquoted(source), line: node.line }) : [];
  });
}

function declared(statement: Node, module: Import): Import[] {
  const bindings = [...walk(statement)].flatMap(({ type, children: [first, alias] }): Import[] => {
    if (first?.role !== "name") return [];
    if (type === "import_clause") return [{ ...module, local: first.text, name: DEFAULT_EXPORT }];
    if (type.endsWith("_specifier")) return [{ ...module, local: (alias ?? first).text, name: first.text }];
    return [{ ...module, local: first.text }];
  });
  return bindings.length > 0 ? bindings : [module];
}

function required(call: Node, module: Import): Import[] {
  const member = call.parent?.role === "member" ? call.parent : undefined;
  const target = (member ?? call).parent?.parts.name;
  if (!target) return [module];
  if (target.type !== "object_pattern") {
    return [{ ...module, local: target.text.replace(EXPORTS, "") || undefined, name: member?.parts.key?.text }];
  }
  return target.children.map((entry) => {
    const [name = entry, local = name] = entry.type === "pair_pattern" ? entry.children : [entry.parts.name];
    return { ...module, local: local.text, name: name.text };
  });
}

export function exportsOf(root: Node): Map<string, string> {
  const exports = new Map<string, string>();
  for (const node of walk(root)) {
    const { name, value } = node.parts;
    if (node.type === "export_specifier") {
      const [local, alias = local] = node.children;
      if (local && alias) exports.set(alias.text, local.text);
    } else if (node.type === "export_statement") {
      const exported = value ?? (node.text.startsWith("export =") ? node.children[0] : undefined);
      if (exported && /^export\s*(?:default\b|=)/.test(node.text)) exportValue(exports, DEFAULT_EXPORT, exported);
      else if (exported) for (const local of declaredNames(exported)) exports.set(local, local);
    } else if (node.role === "assignment" && name && value && EXPORTS.test(name.text)) {
      exportValue(exports, name.text.replace(EXPORTS, "") || DEFAULT_EXPORT, value);
    }
  }
  return exports;
}

function declaredNames(declaration: Node): string[] {
  const named = declaration.parts.name ? [declaration] : declaration.children;
  return named.flatMap(({ parts }) => parts.name?.text ?? []);
}

function exportValue(exports: Map<string, string>, name: string, value: Node): void {
  const own = name === DEFAULT_EXPORT && value.role !== "assignment" ? value.parts.name?.text : undefined;
  exports.set(name, value.role === "name" ? value.text : (own ?? name));
  if (name !== DEFAULT_EXPORT || value.role !== "object") return;
  for (const entry of value.children) {
    const key = unquoted(entry.parts.name ?? entry);
    exports.set(key, entry.parts.value?.role === "name" ? entry.parts.value.text : key);
  }
}

/** The names that a function is known by, without the ways in which it is exported or attached. */
export function plainPath(path: readonly string[]): string[] {
  return path
    .map((name) => name.replace(/^["']|["']$/g, "").replace(EXPORTS, ""))
    .flatMap((name) => (/^[\w$.]+$/.test(name) ? name.split(".") : name || []))
    .filter((name) => name !== "prototype");
}

/** The file that a relative specifier names. TypeScript writes `./a.js` for `a.ts`. */
export async function resolveImport(specifier: string, importer: string): Promise<string | undefined> {
  if (!/^\.\.?(?:\/|$)/.test(specifier)) return undefined;
  const path = resolve(dirname(importer), specifier);
  const stems = [path.replace(/\.[cm]?jsx?$/, ""), path, join(path, "index")];
  for (const candidate of [path, ...stems.flatMap((stem) => EXTENSIONS.map((extension) => stem + extension))]) {
    if ((await statOrNothing(candidate))?.isFile()) return candidate;
  }
  return undefined;
}
