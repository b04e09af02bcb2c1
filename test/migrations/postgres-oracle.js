import { parse } from "libpg-query";
import { readSql } from "../../src/migrations/sql/read.ts";

const ACTIONS = { AT_DropColumn: "drop-column", AT_AlterColumnType: "retype", AT_SetNotNull: "set-not-null" };
const FILLERS = ["CONSTR_DEFAULT", "CONSTR_IDENTITY", "CONSTR_GENERATED"];
const ADDITIVE = ["create-table", "create-schema", "copy"];

function action({ subtype, name, def }, table) {
  if (ACTIONS[subtype]) return [`${ACTIONS[subtype]} ${table} ${name}`];
  if (subtype !== "AT_AddColumn") return [];
  const { colname, constraints = [], typeName } = def.ColumnDef;
  const kinds = constraints.map(({ Constraint }) => Constraint.contype);
  const isFilled = kinds.some((kind) => FILLERS.includes(kind)) || /serial/.test(typeName.names[0].String.sval);
  const isNotNull = kinds.includes("CONSTR_NOTNULL") || kinds.includes("CONSTR_PRIMARY");
  return isNotNull && !isFilled ? [`add-column ${table} ${colname}`] : [];
}

function harmOf(statement) {
  const [[type, node]] = Object.entries(statement);
  const table = node.relation?.relname;
  const inQueries = (node.withClause?.ctes ?? []).flatMap((cte) => harmOf(cte.CommonTableExpr.ctequery));
  const own = {
    DropStmt: () =>
      node.objects.flatMap((object) => {
        if (node.removeType === "OBJECT_SCHEMA") return `drop-schema ${object.String.sval}`;
        return node.removeType === "OBJECT_TABLE" ? `drop-table ${object.List.items.at(-1).String.sval}` : [];
      }),
    TruncateStmt: () => node.relations.map(({ RangeVar }) => `truncate ${RangeVar.relname}`),
    DeleteStmt: () => (node.whereClause ? [] : [`delete ${table}`]),
    AlterTableStmt: () => node.cmds.flatMap(({ AlterTableCmd }) => action(AlterTableCmd, table)),
    AlterObjectSchemaStmt: () => (node.objectType === "OBJECT_TABLE" ? [`rename-table ${table}`] : []),
    RenameStmt: () => {
      if (node.renameType === "OBJECT_TABLE") return [`rename-table ${table}`];
      return node.renameType === "OBJECT_COLUMN" ? [`rename-column ${table} ${node.subname}`] : [];
    },
  };
  return [...inQueries, ...(own[type]?.() ?? [])];
}

/** The harm in a script, by PostgreSQL's own parser. */
export async function postgresFinds(sql) {
  return (await parse(sql)).stmts.flatMap(({ stmt }) => harmOf(stmt)).map((line) => line.toLowerCase());
}

/** The same, by our reader, which is not told the dialect. */
export function weFind(sql) {
  return readSql(sql)
    .filter(({ kind, column }) => !ADDITIVE.includes(kind) && (kind !== "add-column" || column.required))
    .map(({ kind, table, schema, column, why }) =>
      [kind, table?.split(".").at(-1) ?? schema ?? why, column?.name ?? column].filter(Boolean).join(" ").toLowerCase(),
    );
}
