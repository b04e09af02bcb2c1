import type { PlannedTest } from "../../../model/generator.ts";
import { type Field, partsOf, sameValue, type Value } from "../../../model/value.ts";
import type { Imports } from "./imports.ts";
import { claim, snakeCase } from "./names.ts";
import { recordsOf } from "./rig.ts";
import { type Naming, spell } from "./spell.ts";

type Model = Value & { t: "record"; type: string };

/** A model with fewer uses, or fewer fields that every use gives, reads better spelled out. */
const LEAST_USES = 3;
const LEAST_FIELDS = 3;

/** A function for each model that many tests build, so that a test names only the fields in which it differs. */
export class Factories {
  readonly definitions: string[][] = [];
  readonly #factories = new Map<string, { name: string; defaults: Map<string, Value> }>();
  readonly #usual = new Map<string, Field[]>();
  readonly #imports: Imports;

  constructor(tests: readonly PlannedTest[], imports: Imports) {
    this.#imports = imports;
    const models = tests.flatMap(({ steps }) => recordsOf(steps)).filter(isModel);
    for (const type of new Set(models.map((model) => model.type))) {
      const uses = models.filter((model) => model.type === type);
      const usual = uses.length < LEAST_USES ? [] : usualFields(uses);
      if (usual.length >= LEAST_FIELDS) this.#usual.set(type, usual);
    }
  }

  /** The call that builds a value, where its type has a factory. */
  call(value: Value, naming: Naming): string | undefined {
    if (!isModel(value)) return undefined;
    const usual = this.#usual.get(value.type);
    if (!usual?.every(([name]) => fieldOf(value, name))) return undefined;
    const { name, defaults } = this.#factories.get(value.type) ?? this.#define(value.type, usual, naming);
    const changes = value.fields.filter(
      ([key, field]) => !defaults.has(key) || !sameValue(defaults.get(key) as Value, field),
    );
    return `${name}(${changes.map(([key, field]) => `${key}=${spell(field, naming, key)}`).join(", ")})`;
  }

  #define(type: string, usual: Field[], naming: Naming): { name: string; defaults: Map<string, Value> } {
    const model = this.#imports.use(type);
    const factory = { name: claim(`make_${snakeCase(model)}`, this.#imports.taken), defaults: new Map(usual) };
    this.#factories.set(type, factory);
    this.definitions.push([
      `def ${factory.name}(**changes):`,
      "    fields = {",
      ...usual.map(([key, field]) => `        "${key}": ${spell(field, { ...naming, standIn: undefined })},`),
      "    }",
      `    return ${model}(**{**fields, **changes})`,
    ]);
    return factory;
  }
}

function isModel(value: Value): value is Model {
  return value.t === "record" && /^(?!datetime:|io:).*:/.test(value.type ?? "");
}

function fieldOf({ fields }: Model, name: string): Value | undefined {
  return fields.find(([key]) => key === name)?.[1];
}

/** The commonest value of each plain field that every use gives. */
function usualFields(uses: readonly Model[]): Field[] {
  const isPlain = (value?: Value): value is Value =>
    value !== undefined &&
    partsOf(value).every((part) =>
      part.t === "record" ? part.type?.startsWith("datetime:") : part.t !== "ref" && part.t !== "callback",
    );
  return (uses[0]?.fields ?? []).flatMap(([name]): Field[] => {
    const values = uses.map((use) => fieldOf(use, name));
    if (!values.every(isPlain)) return [];
    const count = (value: Value): number => values.filter((other) => sameValue(other, value)).length;
    return [[name, values.reduce((best, value) => (count(value) > count(best) ? value : best))]];
  });
}
