import { posix } from "node:path";
import type { Node } from "../../model/outline.ts";
import {
  at,
  type Change,
  type Column,
  type Effect,
  HOLE,
  type Migration,
  qualified,
  renamed,
  unread,
} from "../change.ts";
import { chainOf, changesIn } from "../python/code.ts";
import { argument, type Call, callOf, isSet, Module, walk } from "../python/syntax.ts";
import { inTurn, type MigrationTool, type Shelf } from "../shelf.ts";

const HARMLESS =
  /^(?:(?:create|drop)_(?:index|\w*constraint|foreign_key|primary_key|table_comment)|bulk_insert|batch_alter_table|get_bind|get_context|f|inline_literal)$/;
/** Modules whose functions change no table by themselves. */
const LIBRARIES =
  /^(?:sqlalchemy\w*|sqlmodel|alembic|logging|warnings|json|re|time|datetime|uuid|sys|os\.path|typing|collections|itertools|textwrap|contextlib)\b/;

export const alembic: MigrationTool = async (shelf) => {
  const files = await shelf.take(/(?:versions|alembic|migrat)[^\n]*\.py$/i, /^down_revision\b[^=\n]{0,80}=/m);
  const revisions = new Map<string, Revision>();
  const migrations = await inTurn(files, (file) =>
    shelf.migration(file, /^.*\bversions(?=\/)/.exec(file)?.[0] ?? posix.dirname(file), async (text) => {
      const module = await Module.parse(text);
      const strings = (name: string): string[] =>
        module
          .valuesOf(name)
          .flatMap((value) =>
            (value ? [...walk(value)] : []).filter(({ type }) => type === "string_content").map((part) => part.text),
          );
      revisions.set(file, { id: strings("revision")[0] ?? file, parents: strings("down_revision") });
      return upgrades(module, shelf);
    }),
  );
  return inOrder(migrations, revisions);
};

interface Revision {
  id: string;
  parents: string[];
}

/** Each revision after those that it revises. */
function inOrder(migrations: readonly Migration[], revisions: ReadonlyMap<string, Revision>): Migration[] {
  const byId = new Map(migrations.map((one) => [`${one.history} ${revisions.get(one.file)?.id}`, one]));
  const ordered = new Set<Migration>();
  const opened = new Set<Migration>();
  const pending = migrations.toReversed();
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (opened.has(next)) {
      ordered.add(next);
      continue;
    }
    opened.add(next);
    const { history, file } = next;
    const parents = (revisions.get(file)?.parents ?? []).flatMap((id) => byId.get(`${history} ${id}`) ?? []);
    pending.push(next, ...parents.filter((parent) => !opened.has(parent)));
  }
  return [...ordered];
}

function upgrades(module: Module, shelf: Shelf): Change[] {
  // With several databases, `upgrade` looks up `upgrade_NAME` by its name.
  const names = [...module.functions.keys()].filter((name) => /^upgrade(?:_|$)/.test(name));
  const main = module.functions.get("upgrade");
  if (!main) return at(1, [unread("The revision defines no upgrade function.")]);
  const starts = main.text.includes("globals()") ? names.flatMap((name) => module.functions.get(name) ?? []) : [main];
  return starts.flatMap((start) => changesIn(start, module, shelf, (call) => effectsOf(call, module)));
}

/** The `batch_alter_table` call that gave `name` its value, in a `with` around the call. */
function batchOf(name: Node, module: Module): Call | undefined {
  for (let block = name.parent; block; block = block.parent) {
    if (block.type !== "with_statement" || !block.children[0]) continue;
    const named = [...walk(block.children[0])].find(
      ({ type, children }) => type === "as_pattern" && children[1]?.text === name.text,
    );
    const call = callOf(module.resolve(named?.children[0]));
    if (call?.name === "batch_alter_table") return call;
  }
  return undefined;
}

function effectsOf(call: Call, module: Module): Effect[] {
  const { receiver, name } = call;
  const batch = receiver && batchOf(receiver, module);
  const origin = module.imports.get((receiver?.text ?? name).split(/[.(]/, 1)[0] ?? "") ?? "";
  const isOp =
    origin === "alembic.op" || origin.startsWith("alembic.op.") || /^(?:alembic\.)?op$/.test(receiver?.text ?? "");
  if (batch || (isOp && receiver?.type !== "call")) {
    return (
      operation(call, batch, module) ?? (HARMLESS.test(name) ? [] : [unread(`The operation ${name} is not known.`)])
    );
  }
  if (/^(?:drop_(?:table|column|all)|alter_column|rename_table)$/.test(name) && !module.functions.has(name)) {
    return [unread(`It calls ${name} on something that is not Alembic's op.`)];
  }
  if (name === "drop") {
    const isType = /enum|sequence|index/i.test(chainOf(receiver, module).at(-1)?.name ?? receiver?.text ?? "");
    return isType ? [] : [unread(`It drops ${receiver?.text}, which may be a table.`)];
  }
  const isStep = call.node.parent?.type === "expression_statement" || /\bop\b/.test(call.positional[0]?.text ?? "");
  const isForeign =
    origin !== "" &&
    !LIBRARIES.test(origin) &&
    !/^(?:debug|info|warning|error|exception|commit|add|flush|close)$/.test(name);
  return isStep && isForeign ? [unread(`It calls ${name} of ${origin}, which testloop does not read.`)] : [];
}

function operation(call: Call, batch: Call | undefined, module: Module): Effect[] | undefined {
  const text = (node: Node | undefined): string => module.text(node);
  const owner = batch ?? call;
  const schema = batch ? argument(batch, 1, "schema") : call.keywords.get("schema");
  const name = argument(owner, 0, "table_name") ?? call.keywords.get("old_table_name");
  const table = qualified(isSet(schema) ? text(schema) : undefined, text(name));
  const first = batch ? 0 : 1;
  const column = text(argument(call, first, "column_name"));
  const unlessExists = call.keywords.get("if_not_exists")?.type === "true" || isConditional(call.node);
  switch (call.name) {
    case "create_table": {
      const entries = call.positional.slice(1).map((entry) => callOf(module.resolve(entry)));
      const columns = entries.filter((entry) => entry?.name === "Column").map((entry) => columnOf(entry, module));
      return [
        { kind: "create-table", table, columns: entries.includes(undefined) ? undefined : columns, unlessExists },
      ];
    }
    case "add_column": {
      const added = columnOf(callOf(module.resolve(argument(call, first, "column"))), module);
      return [{ kind: "add-column", table, column: added, unlessExists }];
    }
    case "drop_table":
      return [{ kind: "drop-table", table }];
    case "drop_column":
      return [{ kind: "drop-column", table, column }];
    case "rename_table":
      return [{ kind: "rename-table", table, to: renamed(table, text(argument(call, 1, "new_table_name"))) }];
    case "alter_column":
      return alterColumn(call, table, column, module);
    default:
      return undefined;
  }
}

function isConditional(node: Node): boolean {
  for (let above = node.parent; above; above = above.parent) if (above.type === "if_statement") return true;
  return false;
}

function alterColumn({ keywords, positional }: Call, table: string, column: string, module: Module): Effect[] {
  const effects: Effect[] = [];
  const to = keywords.get("new_column_name");
  if (isSet(keywords.get("type_"))) effects.push({ kind: "retype", table, column });
  if (keywords.get("nullable")?.type === "false" && keywords.get("existing_nullable")?.type !== "false") {
    effects.push({ kind: "set-not-null", table, column });
  }
  if (isSet(to)) effects.push({ kind: "rename-column", table, column, to: module.text(to) });
  if (positional.some(({ type }) => type.endsWith("splat")))
    effects.push(unread("alter_column gets its arguments at run time."));
  return effects;
}

function columnOf(call: Call | undefined, module: Module): Column {
  if (call?.name !== "Column") return { name: HOLE };
  const isFilled =
    isSet(call.keywords.get("server_default")) ||
    call.positional.some((node) => /^(?:Computed|Identity)$/.test(callOf(node)?.name ?? ""));
  return {
    name: module.text(argument(call, 0, "name")),
    required: call.keywords.get("nullable")?.type === "false" && !isFilled,
  };
}
