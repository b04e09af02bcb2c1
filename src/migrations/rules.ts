import { type Change, type Column, type Migration, unread } from "./change.ts";
import { explain, type Finding, type Harm } from "./findings.ts";
import { isFixed, keyOf, type Schema, type Table } from "./schema.ts";

type Of<Kind> = Change & { kind: Kind };

/** A name that lost its table, and may yet get it back rebuilt. */
interface Vacancy {
  table: Table;
  change: Of<"drop-table" | "rename-table">;
}

/** Applies a migration to `schema`, and returns what it does to anything that the old code may know. */
export function judge(migration: Migration, schema: Schema): Finding[] {
  const trial = new Trial(migration, schema);
  for (const change of migration.changes) trial.apply(change);
  const distinct = new Map(trial.found.map(({ finding }) => [JSON.stringify(finding), finding]));
  return [...distinct.values()];
}

class Trial {
  found: { finding: Finding; vacated?: Table }[] = [];
  private readonly vacancies = new Map<string, Vacancy>();
  private readonly migration: Migration;
  private readonly schema: Schema;

  constructor(migration: Migration, schema: Schema) {
    this.migration = migration;
    this.schema = schema;
  }

  apply(change: Change): void {
    switch (change.kind) {
      case "unread":
        this.report(change, change);
        break;
      case "create-schema":
        if (!change.unlessExists) this.schema.schemas.set(keyOf(change.schema), true);
        break;
      case "drop-schema":
        if (!this.schema.schemas.get(keyOf(change.schema))) this.report(change, change);
        break;
      case "create-table":
        this.createTable(change);
        break;
      case "add-column":
        this.addColumn(change);
        break;
      case "copy":
        this.copy(change);
        break;
      case "drop-table":
      case "rename-table":
        this.vacate(change as Vacancy["change"]);
        break;
      case "truncate":
      case "delete":
        if (!this.schema.table(change.table).isNew) this.report(change, change);
        this.schema.table(change.table).holds.clear();
        break;
      default:
        this.changeColumn(change);
    }
  }

  private report(harm: Harm, { file = this.migration.file, line }: Change, vacated?: Table): void {
    this.found.push({ finding: { file, line, ...explain(harm) }, vacated });
  }

  private createTable({ table: name, columns, unlessExists, temporary }: Of<"create-table">): void {
    const { tables, dropped, hasHistory } = this.schema;
    const key = keyOf(name);
    const mayExist = unlessExists && !temporary && !/^[#@]/.test(name);
    if (!isFixed(name) || (mayExist && tables.has(key))) return;
    const isNew = !mayExist || dropped.has(key) || (hasHistory && !this.migration.repeats);
    const entries = (columns ?? []).map((column: Column) => [keyOf(column.name), { ...column, isNew }] as const);
    tables.set(key, { isNew, columns: new Map(entries), complete: columns !== undefined, holds: new Map() });
  }

  private addColumn(change: Of<"add-column">): void {
    const { column, unlessExists } = change;
    const table = this.schema.table(change.table);
    if (unlessExists && table.columns.has(keyOf(column.name))) return;
    const isNew = isFixed(column.name) && (!unlessExists || (table.complete && !this.migration.repeats));
    table.columns.set(keyOf(column.name), { ...column, isNew });
    if (column.required && !table.isNew) this.report(change, change);
  }

  private changeColumn(change: Extract<Change, { column: string }>): void {
    const table = this.schema.table(change.table);
    const key = keyOf(change.column);
    const column = table.columns.get(key);
    if (!table.isNew && !column?.isNew) this.report(change, change);
    if (change.kind === "drop-column" || change.kind === "rename-column") table.columns.delete(key);
    if (change.kind === "rename-column") {
      table.columns.set(keyOf(change.to), { isNew: false, ...column, name: change.to });
    }
  }

  private copy({ table: name, from, columns }: Of<"copy">): void {
    const [target, source] = [this.schema.table(name), this.schema.table(from)];
    if (!target.isNew || target === source) return;
    const arrived = columns?.map(keyOf);
    if (!target.complete && !arrived && target.columns.size === 0) {
      for (const [key, column] of source.columns) target.columns.set(key, { ...column });
      target.complete = source.complete;
    }
    target.holds.set(source, arrived);
    for (const [origin, kept] of source.holds) {
      target.holds.set(origin, kept && arrived ? kept.filter((key) => arrived.includes(key)) : (kept ?? arrived));
    }
    this.settle(name);
  }

  private vacate(change: Vacancy["change"]): void {
    const table = this.schema.table(change.table);
    const key = keyOf(change.table);
    if (
      change.kind === "rename-table" &&
      keyOf(change.to) === key &&
      change.table.toLowerCase() !== change.to.toLowerCase()
    )
      return;
    this.schema.remove(change.table);
    if (!table.isNew && !(key.endsWith(".*") && this.schema.schemas.get(key.slice(0, -2)))) {
      this.report(change, change, table);
      this.vacancies.set(key, { table, change });
    }
    if (change.kind !== "rename-table") return;
    this.schema.tables.set(keyOf(change.to), table);
    if (keyOf(change.to) !== key) this.settle(change.to);
  }

  /** Where `name` has its rows back, the drop or rename was a step of a rebuild, and only what is missing counts. */
  private settle(name: string): void {
    const vacancy = this.vacancies.get(keyOf(name));
    const rebuilt = this.schema.table(name);
    if (!vacancy || (rebuilt !== vacancy.table && !rebuilt.holds.has(vacancy.table))) return;
    const { table: old, change } = vacancy;
    this.vacancies.delete(keyOf(name));
    this.found = this.found.filter(({ vacated }) => vacated !== old);
    if (rebuilt === old) return;
    this.compare(vacancy, rebuilt);
    if (!old.complete && rebuilt.holds.get(old)) {
      const why = `${change.table} is rebuilt, and no earlier migration shows which columns it had.`;
      this.report(unread(why) as Harm, change);
    }
    for (const [key, column] of rebuilt.columns) column.isNew = old.columns.get(key)?.isNew ?? old.complete;
    rebuilt.isNew = false;
    old.isNew = true;
  }

  private compare({ table: old, change }: Vacancy, rebuilt: Table): void {
    const arrived = rebuilt.holds.get(old);
    for (const [key, { name, isNew, computed }] of old.columns) {
      const isBack = (rebuilt.columns.has(key) || !rebuilt.complete) && (computed || !arrived || arrived.includes(key));
      if (!isBack && !isNew) this.report({ kind: "drop-column", table: change.table, column: name }, change);
    }
    for (const [key, column] of rebuilt.columns) {
      const isAdded = old.complete && !old.columns.has(key);
      if (isAdded && column.required) this.report({ kind: "add-column", table: change.table, column }, change);
    }
  }
}
