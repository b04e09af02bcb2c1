import { type FieldShape, float, type Shape, str, type Value } from "../../../model/value.ts";
import { union } from "./vocabulary.ts";

export type Kind = "number" | "string" | "boolean" | "bigint" | "list" | "dict" | "callback" | "Map" | "Set";

/** How much one use says of a value's kind. */
export const SURE = 4;
export const LIKELY = 1;
export const POSSIBLE = 0.3;

const BY_NAME: readonly [RegExp, Kind][] = [
  [
    /^(fn|func|f|cb|callback|handler|listener|predicate|iteratee|compar(e|ator)|accessor|on[A-Z].*)$|(Fn|Callback|Handler)$/,
    "callback",
  ],
  [/^(is|has|should|can|allow|use|include|skip)[A-Z]|^(strict|loose|enabled|force|deep)$/, "boolean"],
  [/^(arr|array|list|items|values|rows|elements|entries|args|xs)$|(List|Array)$/, "list"],
  [
    /^(n|i|x|y|num|number|min|max|start|stop|end|step)$|(count|size|index|length|limit|width|height|amount|price|total|offset|rate|ms|age|quantity|qty)$/i,
    "number",
  ],
  [
    /^s$|(str|string|text|name|key|id|path|url|message|prefix|suffix|label|title|word|pattern|separator|code|email|line|char)$/i,
    "string",
  ],
];

/** What the uses of an untyped value say about it. */
export class Guess {
  readonly kinds = new Map<Kind, number>();
  readonly fields = new Map<string, Guess>();
  /** Shapes that the code names outright, such as the class of an `instanceof`. */
  readonly named: Shape[] = [];
  /** Values that it is compared with. */
  readonly constants: Value[] = [];
  /** The code copes with its absence. */
  optional = false;
  /** The code checks its kind, so a value of another kind reaches a branch. */
  guarded = false;
  /** The code checks for NaN or infinity. */
  special = false;
  /** It is compared with something that is no literal, so it has to be free to match. */
  compared = false;
  item?: Guess;
  result?: Guess;
  arity = 0;
  readonly name: string;
  readonly depth: number;

  constructor(name: string, depth = 0) {
    this.name = name;
    this.depth = depth;
  }

  vote(kind: Kind, weight: number): void {
    this.kinds.set(kind, Math.max(weight, this.kinds.get(kind) ?? 0));
  }

  /** A value that it is compared with, or defaults to. */
  resembles(value: Value, weight: number): void {
    if (value.t === "unit" || value.t === "null" || value.t === "bool") this.optional = true;
    const kind = (
      { float: "number", str: "string", bool: "boolean", int: "bigint", list: "list" } as Partial<
        Record<Value["t"], Kind>
      >
    )[value.t];
    if (kind) this.vote(kind, weight);
    if (value.t === "record") {
      this.vote("dict", POSSIBLE);
      for (const [name, inner] of value.fields)
        Object.assign(this.field(name), { optional: true }).resembles(inner, weight);
    } else if (value.t !== "list" && value.t !== "unit") {
      this.constants.push(value);
    }
  }

  field(name: string): Guess {
    const field = this.fields.get(name) ?? new Guess(name, this.depth + 1);
    this.fields.set(name, field);
    return field;
  }

  itemGuess(): Guess {
    this.item ??= new Guess(this.name.replace(/s$/, ""), this.depth + 1);
    return this.item;
  }

  resultGuess(): Guess {
    this.result ??= new Guess("", this.depth + 1);
    return this.result;
  }

  isOptions(): boolean {
    return /^(opts?|options|config|settings)$|(Options|Opts|Config)$/.test(this.name);
  }

  toShape(): Shape {
    const votes = new Map(this.kinds);
    const [, byName] = BY_NAME.find(([pattern]) => pattern.test(this.name)) ?? [];
    if (byName) votes.set(byName, (votes.get(byName) ?? 0) + LIKELY / 2);
    // A class that the code names has these fields already.
    const isRecord = this.fields.size > 0 && (this.named.length === 0 || this.isOptions());
    if (isRecord) votes.delete("dict");
    const strongest = Math.max(isRecord || this.named.length > 0 ? SURE : 0, ...votes.values());
    const options: { shape: Shape; weight: number }[] = [
      ...this.named.map((shape) => ({ shape, weight: SURE })),
      ...(isRecord ? [{ shape: this.#record(), weight: SURE }] : []),
      ...[...votes]
        .filter(([, weight]) => weight >= strongest / 2)
        .map(([kind, weight]) => ({ shape: this.#shapeOf(kind), weight })),
    ];
    const total = options.reduce((sum, option) => sum + option.weight, 0) || 1;
    // Being tested for truth, and nothing else, is all that a flag shows of itself.
    if (options.length === 0)
      options.push({ shape: this.optional && this.depth > 0 ? { k: "bool" } : { k: "any" }, weight: 1 });
    else if (strongest < LIKELY / 2) options.push({ shape: { k: "any" }, weight: total / 2 });
    const constant = (value: Value, share: number): void =>
      void options.push({ shape: { k: "const", value }, weight: total * share });
    for (const value of this.constants)
      constant(value, value.t === "null" ? 0.08 : 1 / Math.max(3, this.constants.length));
    if (this.guarded) {
      const value = votes.has("number") ? str("abc") : float(42);
      options.push({ shape: { k: "const", value, odd: true }, weight: total * 0.1 });
    }
    return union(options);
  }

  #record(): Shape {
    const fields = [...this.fields].map(
      ([name, guess]): FieldShape => ({ name, shape: guess.toShape(), optional: guess.optional || this.isOptions() }),
    );
    return { k: "record", fields };
  }

  #shapeOf(kind: Kind): Shape {
    const item = (): Shape => this.item?.toShape() ?? { k: "any" };
    switch (kind) {
      case "number":
        return { k: "float", special: this.special || undefined };
      case "string":
        return { k: "str", name: this.name };
      case "boolean":
        return { k: "bool" };
      case "bigint":
        return { k: "int" };
      case "list":
        return { k: "list", of: item() };
      case "Set":
        return { k: "list", of: item(), type: "Set" };
      case "dict":
        return { k: "map", key: { k: "str" }, value: item() };
      case "Map":
        return { k: "map", key: { k: "str" }, value: item(), type: "Map" };
      case "callback": {
        const isCalled = this.arity > 0;
        const params = Array.from({ length: isCalled ? this.arity - 1 : 1 }, (): Shape => ({ k: "any" }));
        return { k: "callback", params, returns: this.result?.toShape() ?? (isCalled ? undefined : { k: "any" }) };
      }
    }
  }
}
