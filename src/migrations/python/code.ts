import type { Node } from "../../model/outline.ts";
import { clip } from "../../model/text.ts";
import { at, type Change, type Effect, HOLE, unread } from "../change.ts";
import type { Shelf } from "../shelf.ts";
import { type Call, callOf, type Module, walk } from "./syntax.ts";

const RUNS_SQL = /^(?:execute|executemany|executescript|exec_driver_sql)$/;
const NARROWS = /^(?:where|filter|filter_by|exclude|get|first|last)$/;
const KEEPS_TABLES = /^(?:select|insert|update|values|CreateSequence|DropSequence|CreateIndex|DropIndex|CreateSchema)$/;
const MAX_CALL_DEPTH = 50;

/** The calls of a chain such as `session.query(User).delete()`, last first. */
export function chainOf(node: Node | undefined, module: Module): Call[] {
  const chain: Call[] = [];
  for (let link = module.resolve(node), steps = 0; link && steps < MAX_CALL_DEPTH; steps++) {
    const call = callOf(link);
    if (call) chain.push(call);
    link = module.resolve(call ? call.receiver : link.type === "attribute" ? link.children[0] : undefined);
  }
  return chain;
}

/** What running `node` as SQL does: it is text, or an SQLAlchemy expression. */
export function executed(node: Node | undefined, module: Module, shelf: Shelf): Effect[] {
  const values = node?.type === "identifier" ? module.valuesOf(node.text, node) : [];
  return (values.length > 0 ? values : [node]).flatMap((value) => {
    const text = module.text(value);
    if (text !== HOLE) return shelf.sql(text);
    // A `delete()` in the expression is judged as a call of its own.
    const isKnown = chainOf(value, module).some(({ name }) => KEEPS_TABLES.test(name) || name === "delete");
    return isKnown ? [] : [unread(`It runs SQL that is built at run time: ${clip(node?.text ?? "", 60)}`)];
  });
}

function deleted(call: Call, module: Module): Effect[] {
  const outer = call.node.parent?.type === "attribute" ? call.node.parent.children[1]?.text : "";
  const chain = chainOf(call.node, module);
  if (
    NARROWS.test(outer ?? "") ||
    chain.some(({ name, node }) => NARROWS.test(name) && !node.text.endsWith("filter()"))
  )
    return [];
  const isWhole = chain.some(({ name }) => name === "query" || name === "all");
  const isFunction = module.imports.get(call.receiver?.text ?? call.name)?.startsWith("sqlalchemy");
  // `session.delete(row)` and `row.delete()` remove one row; a table's `delete()` is a statement, used as a value.
  const isStatement = call.node.parent?.type !== "expression_statement" && call.positional.length === 0;
  if (!isWhole && !isFunction && !isStatement) return [];
  const subject = isFunction
    ? call.positional[0]
    : (chain.find(({ name }) => name === "query")?.positional[0] ?? call.receiver);
  return [{ kind: "delete", table: clip(subject?.text.replace(/\.objects\b[\s\S]*/, "") ?? HOLE, 60) }];
}

/** What a function does, with the file's own functions that it uses. `own` reads the calls that a tool knows. */
export function changesIn(
  start: Node,
  module: Module,
  shelf: Shelf,
  own: (call: Call) => Effect[] | undefined = () => undefined,
): Change[] {
  const entered = new Set<Node>();
  const visit = (body: Node, depth: number): Change[] => {
    if (entered.has(body)) return [];
    if (depth > MAX_CALL_DEPTH) return at(body.line, [unread("Functions call one another beyond the limit.")]);
    entered.add(body);
    return [...walk(body, ({ type }) => type !== "function_definition")].flatMap((node) => {
      const isMember = node.parent?.type === "attribute" && node.parent.children[1] === node;
      const helper = node.type === "identifier" && !isMember && module.functions.get(node.text);
      if (helper) return visit(helper, depth + 1);
      const call = callOf(node);
      if (!call) return [];
      if (RUNS_SQL.test(call.name)) {
        return at(node.line, executed(call.positional[0] ?? [...call.keywords.values()][0], module, shelf));
      }
      return at(node.line, call.name === "delete" ? deleted(call, module) : (own(call) ?? []));
    });
  };
  return visit(start, 0);
}
