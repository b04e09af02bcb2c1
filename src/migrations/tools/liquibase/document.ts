import { SaxesParser } from "saxes";
import { isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { messageOf, UserError } from "../../../model/errors.ts";

/** An element of a changelog, the same for XML, YAML, JSON and formatted SQL. */
export interface Element {
  name: string;
  line: number;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
  textLine: number;
}

const MAX_DEPTH = 100;
const MAX_ELEMENTS = 2_000_000;
/** YAML's lists, which XML does without. */
const LISTS = new Set(["changes", "columns"]);

export function element(name: string, line: number, attributes: Element["attributes"] = {}): Element {
  return { name, line, attributes, children: [], text: "", textLine: line };
}

export function parseXml(text: string): Element {
  const parser = new SaxesParser();
  const top = element("", 1);
  const open = [top];
  const addText = (piece: string): void => {
    (open.at(-1) as Element).text += piece;
  };
  parser.on("doctype", (doctype) => {
    for (const [, name = "", value = ""] of doctype.matchAll(/<!ENTITY\s+(\w+)\s+"([^"<&]*)"/g))
      parser.ENTITIES[name] = value;
  });
  parser.on("opentagstart", ({ name }) => {
    if (open.length > MAX_DEPTH) throw new Error(`elements nest more than ${MAX_DEPTH} deep`);
    // The parser has read one character past the name, which may be a line end.
    const opened = element(name.slice(name.indexOf(":") + 1), parser.line - (parser.column === 0 ? 1 : 0));
    open.at(-1)?.children.push(opened);
    open.push(opened);
  });
  parser.on("opentag", ({ attributes }) =>
    Object.assign(open.at(-1) as Element, { attributes, textLine: parser.line }),
  );
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("comment", (comment) => addText(comment.replace(/[^\n]/g, "")));
  parser.on("closetag", () => open.pop());
  try {
    parser.write(text).close();
  } catch (error) {
    throw new UserError(`The changelog is not well-formed XML: ${messageOf(error)}`);
  }
  return top.children[0] ?? top;
}

/** Reads JSON too. */
export function parseYaml(text: string): Element {
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), {
    lineCounter,
    uniqueKeys: false,
    prettyErrors: false,
    schema: "failsafe",
  });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const [error] = document.errors;
  if (error) throw new UserError(`The changelog cannot be read at line ${lineAt(error.pos[0])}: ${error.message}.`);
  let budget = MAX_ELEMENTS;
  const fill = (parent: Element, given: unknown, depth: number, inChanges = false): void => {
    if (depth > MAX_DEPTH || --budget < 0) throw new UserError("The changelog nests or repeats beyond the limit.");
    const node = isAlias(given) ? given.resolve(document) : given;
    if (isScalar(node)) {
      parent.text = String(node.value ?? "");
      parent.textLine = lineAt(node.range?.[0]) + (node.type?.startsWith("BLOCK") ? 1 : 0);
    }
    if (isSeq(node)) for (const item of node.items) fill(parent, item, depth + 1, inChanges);
    if (!isMap(node)) return;
    for (const { key, value } of node.items) {
      if (!isScalar(key)) continue;
      const name = String(key.value);
      const child = LISTS.has(name) || name === "<<" ? parent : element(name, lineAt(key.range?.[0]));
      fill(child, value, depth + 1, name === "changes");
      if (child === parent) continue;
      const isValue = isScalar(isAlias(value) ? value.resolve(document) : value);
      if (isValue) parent.attributes[name] = child.text;
      if (!isValue || inChanges || name === "sql" || name === "where") parent.children.push(child);
    }
  };
  const top = element("", 1);
  fill(top, document.contents, 0);
  return top.children.find(({ name }) => name === "databaseChangeLog") ?? top;
}

const CHANGESET = /^\s*--\s*changeset\s+("[^"]*"|[^:]+):\s*("[^"]*"|\S+)(.*)/i;
const INCLUDE = /^\s*--\s*(include|includeAll)\s+((?:file|path):.*)/;

function settingsOf(text: string): Element["attributes"] {
  return Object.fromEntries([...text.matchAll(/\b(\w{1,40}):"?([^\s"]+)/g)].map(([, name, value]) => [name, value]));
}

/** Rollback lines and blocks are comments to SQL, and need no care. */
export function parseFormattedSql(text: string): Element {
  const root = element("databaseChangeLog", 1);
  let sql: Element | undefined;
  let inRollback = false;
  text.split(/\r\n?|\n/).forEach((line, index) => {
    const [, author, id, rest = ""] = CHANGESET.exec(line) ?? [];
    const [, include, settings = ""] = INCLUDE.exec(line) ?? [];
    if (include) root.children.push(element(include, index + 1, settingsOf(settings)));
    inRollback ||= /^\s*\/\*\s*liquibase\s+rollback/i.test(line);
    if (id || (!sql && !/^\s*(?:--|$)/.test(line))) {
      const attributes = { ...settingsOf(rest), author, id };
      sql = element("sql", index + 1, attributes);
      root.children.push({ ...element("changeSet", index + 1, attributes), children: [sql] });
    }
    if (sql) sql.text += id || inRollback ? "\n" : `${line}\n`;
    inRollback &&= !line.trimEnd().endsWith("*/");
  });
  return root;
}
