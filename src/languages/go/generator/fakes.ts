import {
  type Description,
  infoOf,
  isBytes,
  isScalar,
  paramFor,
  type Signature,
  type Slot,
  type TypeKey,
} from "./description.ts";
import { capitalised, freeName, local, member, uncapitalised } from "./names.ts";

const MOST_METHODS = 8;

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
    const { name: title = "Dependency", methods = [], sealed, own } = infoOf(description, key);
    const slots = methods.flatMap(({ params, results }) => [...params, ...results]);
    if (this.#made.has(key)) return this.#made.get(key);
    if (methods.length > MOST_METHODS || (sealed && !own)) return undefined;
    if (slots.some(({ type }) => infoOf(description, type).hidden)) return undefined;
    const isTaken = (name: string): boolean => this.sources.has(name) || description.names?.includes(name) === true;
    const name = freeName(`fake${capitalised(title)}`, isTaken);
    const type = local(name);
    const fields = methods.flatMap(resultFields);
    description.types[type] = { kind: "struct", name, fields };
    description.types[`*${type}`] = { kind: "pointer", elem: type };
    const declared = [...fields, { name: "calls", type: "[]string" }].map((field) => `${field.name} ${field.type}`);
    const parts = [
      `type ${type} struct {\n${declared.join("\n")}\n}`,
      ...methods.map((one) => this.#method(type, one)),
    ];
    this.sources.set(name, parts.join("\n\n"));
    this.#made.set(key, `*${type}`);
    return `*${type}`;
  }

  #method(type: string, method: Signature): string {
    const params = method.params.map((param, index) => {
      const isRest = method.variadic === true && index === method.params.length - 1;
      const info = infoOf(this.#description, param.type);
      const isText = info.kind === "string" || isBytes(this.#description, info);
      const verb = isText ? "%q" : isScalar(info) ? "%v" : undefined;
      const given = /^(_|f|fmt|append|)$/.test(param.name) ? `arg${index + 1}` : param.name;
      const spelled = isRest ? `...${paramFor(this.#description, method, index).type}` : param.type;
      return { name: verb ? given : "_", verb, spelled };
    });
    const shown = params.filter(({ verb }) => verb);
    const format = `"${method.name}(${shown.map(({ verb }) => verb).join(", ")})"`;
    const entry = shown.length
      ? `${member("fmt", "Sprintf")}(${format}, ${shown.map(({ name }) => name).join(", ")})`
      : format;
    const results = resultFields(method);
    return [
      `func (f *${type}) ${method.name}(${params.map(({ name, spelled }) => `${name} ${spelled}`).join(", ")}) (${results.map((result) => result.type).join(", ")}) {`,
      `f.calls = append(f.calls, ${entry})`,
      ...(results.length > 0 ? [`return ${results.map(({ name }) => `f.${name}`).join(", ")}`] : []),
      "}",
    ].join("\n");
  }
}

function resultFields({ name, results }: Signature): Slot[] {
  return results.map(({ type }, index) => {
    const role = type === "error" && index === results.length - 1 ? "Err" : `Result${index === 0 ? "" : index + 1}`;
    return { name: uncapitalised(name) + role, type };
  });
}
