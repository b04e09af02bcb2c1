import {
  baseOf,
  type Description,
  infoOf,
  isBytes,
  isScalar,
  paramFor,
  type Signature,
  type Slot,
  type TypeKey,
} from "./description.ts";
import { capitalised, freeName, isExported, local, member, uncapitalised } from "./names.ts";

const MOST_METHODS = 8;
const MOST_SHOWN_FIELDS = 6;
const READS = /^(get|find|fetch|list|load|read|count|has|is|exists|lookup|search|query|all|now)(?![a-z])/;

export const FAILING_WRITER = "failingWriter";

/** The types that tests declare for themselves. The probe is built with the same text. */
export class Fakes {
  /** Source by name. */
  readonly sources = new Map([
    [
      FAILING_WRITER,
      `type ${local(FAILING_WRITER)} struct{}\n\n` +
        `func (${local(FAILING_WRITER)}) Write([]byte) (int, error) { return 0, ${member("io", "ErrClosedPipe")} }`,
    ],
  ]);
  readonly #description: Description;
  readonly #made = new Map<TypeKey, TypeKey>();

  constructor(description: Description) {
    this.#description = description;
  }

  /** The pointer type of a struct that satisfies the interface: it returns its fields, and records its calls. */
  of(key: TypeKey): TypeKey | undefined {
    const description = this.#description;
    const { name: title = "Dependency", methods: all = [], sealed, own, hidden } = infoOf(description, key);
    // The fake of a wide interface embeds it, and has only the methods that the package calls.
    const isWide = description.application === true && all.length > MOST_METHODS && !hidden;
    const methods = isWide ? all.filter(({ used }) => used) : all;
    const slots = methods.flatMap(({ params, results }) => [...params, ...results]);
    if (this.#made.has(key)) return this.#made.get(key);
    if ((methods.length > MOST_METHODS && !isWide) || (sealed && !own)) return undefined;
    if (slots.some(({ type }) => infoOf(description, type).hidden)) return undefined;
    const isTaken = (name: string): boolean => this.sources.has(name) || description.names?.includes(name) === true;
    const name = freeName(`fake${capitalised(title)}`, isTaken);
    const type = local(name);
    const fields = methods.flatMap(resultFields);
    description.types[type] = { kind: "struct", name, fields };
    description.types[`*${type}`] = { kind: "pointer", elem: type };
    const declared = [...fields, { name: "calls", type: "[]string" }].map((field) => `${field.name} ${field.type}`);
    const parts = [
      `type ${type} struct {\n${[...(isWide ? [key] : []), ...declared].join("\n")}\n}`,
      ...methods.map((one) => this.#method(type, one)),
    ];
    this.sources.set(name, parts.join("\n\n"));
    this.#made.set(key, `*${type}`);
    return `*${type}`;
  }

  #method(type: string, method: Signature): string {
    const params = method.params.map((param, index) => {
      const isRest = method.variadic === true && index === method.params.length - 1;
      const given = /^(_|f|fmt|append|)$/.test(param.name) ? `arg${index + 1}` : param.name;
      const spelled = isRest ? `...${paramFor(this.#description, method, index).type}` : param.type;
      const { verb, values } = this.#shown(given, param.type);
      return { name: verb ? given : "_", verb, values, spelled };
    });
    const shown = params.filter(({ verb }) => verb);
    const format = `"${method.name}(${shown.map(({ verb }) => verb).join(", ")})"`;
    const entry = shown.length
      ? `${member("fmt", "Sprintf")}(${format}, ${shown.flatMap(({ values }) => values).join(", ")})`
      : format;
    const results = resultFields(method);
    // A read matters only by what it asks for.
    const isIdle = this.#description.application && shown.length === 0 && READS.test(uncapitalised(method.name));
    return [
      `func (f *${type}) ${method.name}(${params.map(({ name, spelled }) => `${name} ${spelled}`).join(", ")}) (${results.map((result) => result.type).join(", ")}) {`,
      ...(isIdle ? [] : [`f.calls = append(f.calls, ${entry})`]),
      ...(results.length > 0 ? [`return ${results.map(({ name }) => `f.${name}`).join(", ")}`] : []),
      "}",
    ].join("\n");
  }

  /** How a call's record shows an argument. In an application, a struct is shown by its plain fields. */
  #shown(code: string, type: TypeKey): { verb?: string; values: string[] } {
    const description = this.#description;
    const verbOf = (key: TypeKey): string | undefined => {
      const info = infoOf(description, key);
      return info.kind === "string" || isBytes(description, info) ? "%q" : isScalar(info) ? "%v" : undefined;
    };
    const { fields = [] } = infoOf(description, baseOf(description, type));
    const plain = fields.filter((field) => isExported(field.name) && verbOf(field.type)).slice(0, MOST_SHOWN_FIELDS);
    if (!description.application || plain.length === 0) return { verb: verbOf(type), values: [code] };
    return {
      verb: `{${plain.map((field) => `${field.name}: ${verbOf(field.type)}`).join(", ")}}`,
      values: plain.map(({ name }) => `${code}.${name}`),
    };
  }
}

/** Those of a method that the package never calls may stay nil. */
function resultFields({ name, results, used }: Signature): Slot[] {
  return results.map(({ type }, index) => {
    const role = type === "error" && index === results.length - 1 ? "Err" : `Result${index === 0 ? "" : index + 1}`;
    return { name: uncapitalised(name) + role, type, nilable: !used };
  });
}
