import type { Node } from "../../model/outline.ts";
import { argument, callOf, isSet, type Module } from "./syntax.ts";

/** What the database sees of a model's field. */
export interface Field {
  /** Equal for fields that have one column type. */
  type: string;
  /** The class, where it is not Django's own, so that its column type is not known. */
  custom?: string;
  nullable: boolean;
  hasDatabaseDefault: boolean;
  dbColumn?: string;
  /** `many` has a table of its own. `through` has nothing: another model holds its rows. */
  relation?: "one" | "many" | "through";
}

/** The text fields, with their default lengths. */
const VARCHARS = new Map([
  ["CharField", ""],
  ["EmailField", "254"],
  ["SlugField", "50"],
  ["URLField", "200"],
  ["FileField", "100"],
  ["ImageField", "100"],
  ["FilePathField", "100"],
]);
const SIZES = ["max_digits", "decimal_places", "db_collation", "to_field"];

export function fieldOf(node: Node | undefined, module: Module): Field | undefined {
  const call = callOf(module.resolve(node));
  if (!call) return undefined;
  const { name, keywords } = call;
  const setting = (key: string): string | undefined => {
    const value = keywords.get(key);
    return isSet(value) ? value.text.replace(/["']/g, "") : undefined;
  };
  const isMany = /ManyToMany|TaggableManager/.test(name);
  const isOne = /ForeignKey|OneToOne|ParentalKey/.test(name);
  const base = name === "ArrayField" ? fieldOf(argument(call, 0, "base_field"), module)?.type : "";
  const length = name === "TextField" ? "" : (setting("max_length") ?? VARCHARS.get(name));
  const kind = VARCHARS.has(name)
    ? "varchar"
    : isOne
      ? "key"
      : isMany
        ? "many"
        : name.replace(/^(?:Null|Positive)/, "");
  const isDjangos = /^(?:models|django\.)/.test(call.receiver?.text ?? "") || isOne || isMany;
  return {
    type: [kind, base, length, ...SIZES.map(setting)].join(" "),
    custom: isDjangos ? undefined : name,
    nullable: setting("null") === "True" || name === "NullBooleanField",
    hasDatabaseDefault: keywords.has("db_default") || /AutoField|GeneratedField/.test(name),
    dbColumn: setting("db_column"),
    relation: isMany ? (setting("through") ? "through" : "many") : isOne ? "one" : undefined,
  };
}

export function columnName(name: string, field: Field | undefined): string {
  return field?.dbColumn ?? (field?.relation === "one" ? `${name}_id` : name);
}
