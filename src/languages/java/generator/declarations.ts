import { UserError } from "../../../model/errors.ts";
import { enclosing, lineage, type Node, walk } from "../../../model/outline.ts";
import { readText } from "../../../system/files.ts";
import { parseJava } from "../source/grammar.ts";
import type { Member } from "./description.ts";
import { simpleName } from "./types.ts";

/** A method or constructor that has a body. */
export interface Declaration {
  node: Node;
  name: string;
  isConstructor: boolean;
  /** The binary name of its class. Absent in an anonymous or local one. */
  owner?: string;
  params: { name: string; type: string }[];
  isPrivate: boolean;
  /** The exceptions that its Javadoc and its `throws` clause name. */
  documented: string[];
}

/** What the source says and its classes do not: names, lines and comments. */
export interface SourceUnit {
  path: string;
  text: string;
  root: Node;
  package: string;
  /** Binary names. */
  classes: string[];
  imports: string[];
  declarations: Declaration[];
}

export async function readUnit(path: string): Promise<SourceUnit> {
  const text = await readText(path);
  const { root, broken } = await parseJava(text);
  const named = (type: string): string[] =>
    root.children.filter((node) => node.type === type).map((node) => node.text.replace(/^.*\s(?=\S+\s*;)|\s*;$/gs, ""));
  const [home = ""] = named("package_declaration");
  const nodes = [...walk(root)];
  const classes = nodes.flatMap((node) => (node.role === "class" && binaryName(node, home)) || []);
  // The compiler has the last word, since it may know newer syntax.
  if (broken && classes.length === 0)
    throw new UserError(`${path} does not parse, at line ${broken.line}.`, "Mend it first.");
  const declarations = nodes
    .filter(({ role, type, parts }) => role === "function" && type !== "lambda_expression" && parts.body)
    .map((node) => declarationOf(node, text, home));
  return { path, text, root, package: home, classes, imports: named("import_declaration"), declarations };
}

function binaryName(node: Node, home: string): string | undefined {
  const above = [...lineage(node)];
  if (
    above.some(
      ({ role, type }) => role === "function" || /^(?:block|enum_constant|object_creation_expression)$/.test(type),
    )
  )
    return undefined;
  const names = above.filter(({ role }) => role === "class").map(({ parts }) => parts.name?.text);
  return (home ? `${home}.` : "") + names.reverse().join("$");
}

function declarationOf(node: Node, text: string, home: string): Declaration {
  const { name, parameters, body } = node.parts;
  const list = parameters ?? enclosing(node, "class")?.children.find(({ type }) => type === "formal_parameters");
  const before = text.slice(0, node.start).trimEnd();
  const comment = before.endsWith("*/") ? before.slice(before.lastIndexOf("/*")) : "";
  const clause = text.slice(parameters?.end ?? body?.start, body?.start);
  return {
    node,
    name: name?.text ?? "",
    isConstructor: node.type !== "method_declaration",
    owner: node.parent && binaryName(node.parent, home),
    params: (list?.children ?? []).map(paramOf),
    isPrivate: /\bprivate\b/.test(text.slice(node.start, name?.start)),
    documented: [
      ...[...comment.matchAll(/@(?:throws|exception)\s+(?:\w+\.)*(\w+)/g)].map(([, thrown = ""]) => thrown),
      ...(clause.match(/\w+Exception/g) ?? []),
    ],
  };
}

function paramOf({ text, children, parts }: Node): Declaration["params"][number] {
  const depth = (text.replace(/<.*>/s, "").match(/\[|\.\.\./g) ?? []).length;
  const type = /[\p{L}\d_$]*(?=[\s[\]]*$)/u.exec((parts.type ?? children[0])?.text.replace(/<.*>/s, "") ?? "")?.[0];
  return { name: (parts.name ?? children.at(-1))?.text ?? "", type: `${type}${"[]".repeat(depth)}` };
}

/** Among overloads, the one whose types read the same. A type variable reads as no class does, so the nearest wins. */
export function declarationFor(member: Member, { declarations }: SourceUnit): Declaration | undefined {
  const types = member.erased.map(simpleName);
  const isVariable = (type: string, { node }: Declaration): boolean =>
    [...lineage(node)].some(
      ({ role, text, start, parts }) =>
        (role === "class" || role === "function") &&
        new RegExp(`[<,]\\s*${type.replace(/\W/g, "")}\\s*(?:[,>]|extends)`).test(
          text.slice(0, ((role === "class" ? undefined : parts.name?.start) ?? start + text.indexOf("{")) - start),
        ),
    );
  const misses = ({ params }: Declaration): number => params.filter(({ type }, at) => type !== types[at]).length;
  return declarations
    .filter(
      (one) =>
        one.owner === member.owner &&
        one.name === member.name &&
        !one.isPrivate &&
        one.params.length === types.length &&
        one.params.every(
          ({ type }, at) =>
            type === types[at] || (type.split("[").length === types[at]?.split("[").length && isVariable(type, one)),
        ),
    )
    .sort((a, b) => misses(a) - misses(b))[0];
}
