import { type Column, type Effect, qualified, renamed, unread } from "../../change.ts";
import type { Element } from "./document.ts";

const HARMLESS =
  /^(?:comment|preConditions|validCheckSums?|rollback|modifySql|tagDatabase|output|empty|stop|insert|update|load(?:Update)?Data|addAutoIncrement|set\w+Remarks|(?:add|drop)DefaultValue|dropNotNullConstraint|(?:add|drop|dropAll|enable|disable)(?:PrimaryKey|(?:ForeignKey|Unique|Check)Constraints?)|(?:create|drop|alter|rename|enable|disable)(?:Index|View|Sequence|Procedure|Function|Trigger|Package|PackageBody|Synonym))$/;

const named = (change: Element, name: string): Element[] => change.children.filter((child) => child.name === name);

function columnOf(column: Element): Column {
  const { attributes } = column;
  const isNotNull = named(column, "constraints").some(
    ({ attributes: { nullable, primaryKey } }) => nullable === "false" || primaryKey === "true",
  );
  const isFilled =
    attributes.autoIncrement === "true" ||
    /serial/i.test(attributes.type ?? "") ||
    Object.keys(attributes).some((name) => name.startsWith("defaultValue") && name !== "defaultValueConstraintName");
  return { name: attributes.name ?? "", required: isNotNull && !isFilled };
}

/** What a change other than `sql` and `sqlFile` does. */
export function effectsOf(change: Element): Effect[] {
  const { schemaName, tableName, oldTableName, columnName, ...more } = change.attributes;
  const table = qualified(schemaName, tableName ?? oldTableName ?? "");
  const columns = named(change, "column").map(columnOf);
  const column = columnName ?? more.oldColumnName ?? "";
  switch (change.name) {
    case "createTable":
      return [{ kind: "create-table", table, columns, unlessExists: more.ifNotExists === "true" }];
    case "addColumn":
      return columns.map((added) => ({ kind: "add-column", table, column: added }));
    case "dropTable":
      return [{ kind: "drop-table", table }];
    case "markUnused":
    case "dropColumn":
      return (columns.length > 0 ? columns : [{ name: column }]).map(({ name }) => ({
        kind: "drop-column",
        table,
        column: name,
      }));
    case "mergeColumns":
      return [more.column1Name, more.column2Name].map((name = "") => ({ kind: "drop-column", table, column: name }));
    case "modifyColumn":
      return columns.map(({ name }) => ({ kind: "modify", table, column: name }));
    case "modifyDataType":
      return [{ kind: "retype", table, column }];
    case "renameTable":
      return [{ kind: "rename-table", table, to: renamed(table, more.newTableName ?? "") }];
    case "renameColumn":
      return [{ kind: "rename-column", table, column, to: more.newColumnName ?? "" }];
    case "addNotNullConstraint":
      return [{ kind: "set-not-null", table, column }];
    case "addLookupTable":
      return [{ kind: "create-table", table: qualified(more.newTableSchemaName, more.newTableName ?? "") }];
    case "delete": {
      const filter = (named(change, "where")[0]?.text ?? more.where ?? "").replace(/\s/g, "");
      return /^(?:|1=1|true)$/i.test(filter) ? [{ kind: "delete", table }] : [];
    }
    default:
      if (HARMLESS.test(change.name)) return [];
      return [
        unread(
          `The change ${[change.name, more.class, more.executable].filter(Boolean).join(" ")} runs code that testloop does not read.`,
        ),
      ];
  }
}
