import { posix } from "node:path";
import type { Node } from "../../model/outline.ts";
import { at, type Change, unread } from "../change.ts";
import { changesIn, executed } from "../python/code.ts";
import { Models } from "../python/django-models.ts";
import { argument, type Call, callOf, Module, walk } from "../python/syntax.ts";
import { grandparent, inTurn, type MigrationTool, type Shelf } from "../shelf.ts";

const HARMLESS =
  /^(?:(?:Add|Remove|Rename|Alter|Validate)(?:Index|Constraint)(?:Concurrently|NotValid)?|Alter(?:Unique|Index)Together|AlterModel(?:Managers|TableComment)|\w+Extension|(?:Create|Remove)Collation)$/;
const MAX_DEPTH = 20;

interface Scope {
  module: Module;
  models: Models;
  shelf: Shelf;
}

export const django: MigrationTool = async (shelf) => {
  const isCandidate = (file: string): boolean => /migrat[^\n]*\.py$|(?:^|\/)\d{4}_[^/]*\.py$/i.test(file);
  const files = await shelf.take(isCandidate, /^class Migration\(/m);
  const apps = new Map<string, Models>();
  return inTurn(files, (file) =>
    shelf.migration(file, undefined, async (text) => {
      const module = await Module.parse(text);
      const app = posix.basename(grandparent(file)).replace(/^\.$/, shelf.tree.name);
      const models = apps.get(posix.dirname(file)) ?? new Models(app);
      // A squashed migration starts from where those that it replaces did, and must not disturb them.
      const isSquashed = module.valuesOf("replaces").length > 0 && apps.has(posix.dirname(file));
      apps.set(posix.dirname(file), models);
      return migrationOf({ module, models: isSquashed ? models.copy() : models, shelf });
    }),
  );
};

function migrationOf(scope: Scope): Change[] {
  const definition = [...walk(scope.module.root)].findLast(
    ({ type, children }) => type === "class_definition" && children[0]?.text === "Migration",
  );
  const uses = definition
    ? [...walk(definition)].filter(({ type, text }) => type === "identifier" && text === "operations")
    : [];
  if (uses.length === 0) {
    const isEmpty =
      /^\((?:\w+\.)*Migration\)$/.test(definition?.children[1]?.text ?? "") && !definition?.text.includes("def ");
    return isEmpty ? [] : at(definition?.line ?? 1, [unread("The migration has no list of operations.")]);
  }
  return uses.flatMap(({ parent, line }) =>
    parent?.type.endsWith("assignment")
      ? operations(parent.children.at(-1), scope, 0)
      : at(line, [unread("The list of operations is changed at run time.")]),
  );
}

function operations(node: Node | undefined, scope: Scope, depth: number): Change[] {
  if (!node) return [];
  const parts = node.operator === "+" || node.type === "list_splat" ? node.children : scope.module.items(node);
  if (parts && depth < MAX_DEPTH) return parts.flatMap((part) => operations(part, scope, depth + 1));
  const call = depth < MAX_DEPTH ? callOf(scope.module.resolve(node)) : undefined;
  return call ? operation(call, scope, depth) : at(node.line, [unread("These operations are made at run time.")]);
}

function operation(call: Call, scope: Scope, depth: number): Change[] {
  const { module, models, shelf } = scope;
  const { line } = call.node;
  if (call.name === "SeparateDatabaseAndState") {
    const changes = operations(
      argument(call, 0, "database_operations"),
      { ...scope, models: models.copy() },
      depth + 1,
    );
    operations(argument(call, 1, "state_operations"), scope, depth + 1);
    return changes;
  }
  if (call.name === "RunSQL") {
    operations(argument(call, 2, "state_operations"), scope, depth + 1);
    const sql = argument(call, 0, "sql");
    if (sql?.text.endsWith(".noop")) return [];
    // An entry of a list is a statement, or a statement with its parameters.
    const statements = module.items(sql)?.map((entry) => module.items(entry)?.[0] ?? entry) ?? [sql];
    return at(
      line,
      statements.flatMap((statement) => executed(statement, module, shelf)),
    );
  }
  if (call.name === "RunPython") {
    const code = argument(call, 0, "code");
    if (code?.text.endsWith(".noop")) return [];
    const body = module.functions.get(code?.text ?? "");
    const why = `RunPython runs ${code?.type === "identifier" ? code.text : "code"}, which can do anything.`;
    return [...(body ? changesIn(body, module, shelf) : []), ...at(line, [unread(why)])];
  }
  if (HARMLESS.test(call.name)) return [];
  return at(line, models.apply(call, module) ?? [unread(`The operation ${call.name} is not known.`)]);
}
