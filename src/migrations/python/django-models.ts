import type { Node } from "../../model/outline.ts";
import { type Effect, unread } from "../change.ts";
import { columnName, type Field, fieldOf } from "./django-field.ts";
import { argument, type Call, isSet, type Module } from "./syntax.ts";

interface Model {
  dbTable?: string;
  /** Django leaves the table of a proxy, or of an unmanaged model, alone. */
  isProxy?: boolean;
  isUnmanaged?: boolean;
  fields: Map<string, Field | undefined>;
}

/** One app's models, as its migrations so far leave them. Django states a field anew, so only the past tells what changed. */
export class Models {
  private readonly models = new Map<string, Model>();
  private readonly app: string;

  constructor(app: string) {
    this.app = app;
  }

  /** Applies an operation and returns what it does to the database, or nothing for one that is not about models. */
  apply(call: Call, module: Module): Effect[] | undefined {
    const text = (position: number, keyword: string): string => module.text(argument(call, position, keyword));
    const keyword = call.name === "RenameModel" ? "old_name" : call.name.endsWith("Field") ? "model_name" : "name";
    const name = text(0, keyword).toLowerCase();
    if (call.name === "CreateModel") return this.create(name, call, module);
    const model: Model = this.models.get(name) ?? { fields: new Map() };
    this.models.set(name, model);
    const table = this.tableOf(name, model);
    const field = (): Field | undefined => fieldOf(argument(call, 2, "field"), module);
    const moved = (to: string): Effect[] => (to === table ? [] : [{ kind: "rename-table", table, to }]);
    const operations: Record<string, () => Effect[]> = {
      DeleteModel: () => {
        this.models.delete(name);
        return [{ kind: "drop-table", table }];
      },
      RenameModel: () => {
        const to = text(1, "new_name").toLowerCase();
        this.models.delete(name);
        this.models.set(to, model);
        return moved(this.tableOf(to, model));
      },
      AlterModelTable: () => {
        model.dbTable = isSet(argument(call, 1, "table")) ? text(1, "table") : undefined;
        return moved(this.tableOf(name, model));
      },
      AlterModelOptions: () => {
        const options = optionsOf(argument(call, 1, "options"), module);
        model.isUnmanaged = options.get("managed")?.type === "false";
        return [];
      },
      AlterOrderWithRespectTo: () =>
        isSet(argument(call, 1, "order_with_respect_to")) ? [] : [{ kind: "drop-column", table, column: "_order" }],
      AddField: () => addField(model, table, text(1, "name"), field()),
      RemoveField: () => removeField(model, table, text(1, "name")),
      AlterField: () => alterField(model, table, text(1, "name"), field()),
      RenameField: () => renameField(model, table, text(1, "old_name"), text(2, "new_name")),
    };
    const effects = Object.hasOwn(operations, call.name) ? operations[call.name]?.() : undefined;
    return effects && (model.isProxy || model.isUnmanaged) ? [] : effects;
  }

  copy(): Models {
    const copy = new Models(this.app);
    for (const [name, model] of this.models) copy.models.set(name, { ...model, fields: new Map(model.fields) });
    return copy;
  }

  private tableOf(name: string, model: Model): string {
    return model.dbTable ?? `${this.app}_${name}`;
  }

  private create(name: string, call: Call, module: Module): Effect[] {
    const options = optionsOf(argument(call, 2, "options"), module);
    const model: Model = {
      dbTable: options.has("db_table") ? module.text(options.get("db_table")) : undefined,
      isUnmanaged: options.get("managed")?.type === "false",
      isProxy: options.get("proxy")?.type === "true",
      fields: new Map(),
    };
    this.models.set(name, model);
    const table = this.tableOf(name, model);
    const fields = (module.items(argument(call, 1, "fields")) ?? []).flatMap(({ children: [key, value] }) =>
      addField(model, table, module.text(key), fieldOf(value, module)),
    );
    return model.isProxy || model.isUnmanaged ? [] : [{ kind: "create-table", table, columns: [] }, ...fields];
  }
}

function optionsOf(node: Node | undefined, module: Module): Map<string, Node | undefined> {
  const pairs = module.resolve(node)?.children ?? [];
  return new Map(pairs.map(({ children: [key, value] }) => [module.text(key), value]));
}

/** Django uses a field's `default` to fill the rows that exist, and then takes it off the column. */
function addField(model: Model, table: string, name: string, field: Field | undefined): Effect[] {
  model.fields.set(name, field);
  if (field?.relation === "through") return [];
  if (field?.relation === "many") return [{ kind: "create-table", table: `${table}_${name}` }];
  const required = field && !field.nullable && !field.hasDatabaseDefault;
  return [{ kind: "add-column", table, column: { name: columnName(name, field), required } }];
}

function removeField(model: Model, table: string, name: string): Effect[] {
  const field = model.fields.get(name);
  model.fields.delete(name);
  if (field?.relation === "through") return [];
  if (field?.relation === "many") return [{ kind: "drop-table", table: `${table}_${name}` }];
  return [{ kind: "drop-column", table, column: columnName(name, field) }];
}

function renameField(model: Model, table: string, name: string, to: string): Effect[] {
  const field = model.fields.get(name);
  model.fields.delete(name);
  model.fields.set(to, field);
  if (field?.dbColumn || field?.relation === "through") return [];
  if (field?.relation === "many") return [{ kind: "rename-table", table: `${table}_${name}`, to: `${table}_${to}` }];
  return [{ kind: "rename-column", table, column: columnName(name, field), to: columnName(to, field) }];
}

function alterField(model: Model, table: string, name: string, field: Field | undefined): Effect[] {
  const old = model.fields.get(name);
  model.fields.set(name, field);
  if (!old || !field) return [unread(`${table}.${name} is altered, and no earlier migration shows what it was.`)];
  const [column, to] = [columnName(name, old), columnName(name, field)];
  const effects: Effect[] = [];
  if (old.type !== field.type) {
    const custom = old.custom === field.custom ? undefined : (field.custom ?? old.custom);
    effects.push(
      custom
        ? unread(`${table}.${name} changes class, and the column type of ${custom} is not known.`)
        : { kind: "retype", table, column },
    );
  }
  if (old.nullable && !field.nullable && field.type.split(" ")[0] !== "many")
    effects.push({ kind: "set-not-null", table, column });
  if (column !== to) effects.push({ kind: "rename-column", table, column, to });
  return effects;
}
