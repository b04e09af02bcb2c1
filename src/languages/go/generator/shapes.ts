import { type FieldShape, type Shape, str } from "../../../model/value.ts";
import {
  baseOf,
  type Description,
  infoOf,
  isBytes,
  isChar,
  isScalar,
  type Signature,
  type Slot,
  type TypeInfo,
  type TypeKey,
} from "./description.ts";
import type { Fakes } from "./fakes.ts";
import { isExported, member } from "./names.ts";
import { charText } from "./spell.ts";

const DEEPEST = 4;
const MOST_FIELDS = 24;
const FEW_FIELDS = 4;
const LARGEST_BUFFER = "64";
/** Sizes and counts stay below this unless the code itself speaks of larger numbers, so that calls stay cheap. */
const USUAL_LIMIT = 5000n;
const USUAL_CHARS = [..." ,;-aZ0é"].map((char) => char.codePointAt(0) ?? 0);
const TIMES = ["2024-03-15T12:30:00Z", "2024-03-16T08:00:00Z", "2023-12-31T23:59:59Z", "2024-02-29T00:00:00Z"];
const DURATIONS = [0, 1e6, 1e9, 3e10, 6e10, 9e10, 36e11, 864e11, -1e9];
const NIL: Shape = { k: "const", value: { t: "null" } };
const TEXT: Shape = { k: "str" };

export type Option = [weight: number, shape: Shape | undefined];

/** Which objects come from calls, and which structs a test may spell out. */
export interface Makers {
  isMade(key: TypeKey): boolean;
  isOpen(key: TypeKey): boolean;
}

/** The values that a test can give for each type. Variants are made by harness/decode.go and spelled by spell.ts. */
export class Shapes {
  readonly #description: Description;
  readonly #makers: Makers;
  readonly #fakes: Fakes;
  readonly #limit: bigint;

  constructor(description: Description, makers: Makers, fakes: Fakes) {
    this.#description = description;
    this.#makers = makers;
    this.#fakes = fakes;
    const sizes = (description.seeds.constants ?? []).flatMap((seed) =>
      seed.t === "int" ? [BigInt(seed.v) * 2n] : [],
    );
    this.#limit = [USUAL_LIMIT, ...sizes].sort((a, b) => Number(b - a))[0] as bigint;
  }

  /** Undefined where nothing can be given. */
  of(slot: Slot, depth = 0): Shape | undefined {
    const { kind } = this.#info(slot.type);
    const object: Shape | undefined = this.#makers.isMade(slot.type) ? { k: "object", type: slot.type } : undefined;
    const literal = this.literal(slot, depth);
    const isCollection = (kind === "slice" || kind === "map") && depth === 0 && !slot.written;
    return union([
      [literal ? 2 : 6, object],
      [6, literal],
      [slot.nilable ? 1 : isCollection ? 0.1 : 0, NIL],
    ]);
  }

  literal(slot: Slot, depth = 0): Shape | undefined {
    const { type, name } = slot;
    const info = this.#info(type);
    const inner = (key: TypeKey | undefined): Shape | undefined => this.of({ name, type: key ?? "" }, depth + 1);
    if (info.hidden || (depth >= DEEPEST && !isScalar(info) && type !== "error")) return undefined;
    switch (info.kind) {
      case "bool":
        return { k: "bool" };
      case "float":
        return { k: "float" };
      case "int":
        return this.#integer(type, info);
      case "string":
        return withConstants(type, info, { k: "str", name });
      case "slice":
      case "array":
        return this.#sequence(slot, info, inner);
      case "map": {
        const [key, value] = [inner(info.key), inner(info.elem)];
        return key && value && this.#info(info.key).kind !== "pointer" ? { k: "map", key, value, type } : undefined;
      }
      case "pointer":
        if (info.elem === member("bytes", "Buffer")) return variant(type, "buffer");
        if (info.elem === member("time", "Location"))
          return union([
            [1, variant(type, "utc")],
            [1, variant(type, "zone")],
          ]);
        return this.#info(info.elem).kind === "struct" || isScalar(this.#info(info.elem))
          ? this.literal({ name, type: info.elem ?? "" }, depth)
          : undefined;
      case "struct":
        return type === member("time", "Time")
          ? { k: "native", type: "time", samples: TIMES }
          : this.#record(type, depth);
      case "interface":
        return this.#behaviour(slot, info, depth);
      case "func":
        return this.#makers.isMade(type) || !info.signature ? undefined : this.#callback(type, info.signature, depth);
      case "chan": {
        const item = inner(info.elem);
        if (info.direction === "send" || slot.written) return variant(type, "empty");
        return item && variant(type, "filled", { k: "list", of: item });
      }
      default:
        return undefined;
    }
  }

  /** A value of the slot's type, for a place that takes any. */
  inInterface(slot: Slot): Shape | undefined {
    return slot.type === "string" ? this.of(slot) : this.#held(slot, 0)[1];
  }

  #info(key: TypeKey | undefined): TypeInfo {
    return infoOf(this.#description, key);
  }

  #integer(type: TypeKey, info: TypeInfo): Shape | undefined {
    if (type === member("time", "Duration")) return oneOf(type, DURATIONS);
    if (isChar(info)) {
      const own = (this.#description.seeds.chars ?? []).slice(0, 30);
      const chars = [...new Set([...USUAL_CHARS, ...own, ...own.flatMap((code) => [code - 1, code + 1])])];
      const last = info.basic === "rune" ? 0xd7ff : 0xff;
      return union(
        chars
          .filter((code) => code >= 0 && code <= last)
          .map((code) => [own.includes(code) ? 3 : 1, { k: "const", value: str(charText(code, info.basic)) }]),
      );
    }
    const basic = (info.basic ?? "").replace("byte", "uint8").replace("rune", "int32");
    const isSigned = basic.startsWith("int");
    // A plain int is taken to be 64 bits wide, as it is wherever the probe runs.
    const largest = 2n ** BigInt(Number(/\d+/.exec(basic)?.[0] ?? 64) - Number(isSigned)) - 1n;
    const max = largest < this.#limit ? largest : this.#limit;
    return withConstants(type, info, { k: "int", min: String(isSigned ? -max : 0), max: String(max) });
  }

  #sequence(slot: Slot, info: TypeInfo, inner: (key: TypeKey | undefined) => Shape | undefined): Shape | undefined {
    const { type, name, written } = slot;
    const room = variant(type, "room", { k: "int", min: "0", max: LARGEST_BUFFER });
    if (isBytes(this.#description, info)) {
      const roomy: Shape = { k: "const", value: { t: "variant", type, name: "room", items: [{ t: "int", v: "16" }] } };
      return union([
        [written ? 2 : 0, room],
        [written ? 3 : 0, roomy],
        [1, { k: "str", name }],
      ]);
    }
    if (info.kind === "slice" && info.elem === "rune") return { k: "str", name };
    const of =
      isChar(this.#info(info.elem)) && info.kind === "array"
        ? ({ k: "int", min: "0", max: "255" } as const)
        : inner(info.elem);
    return of && { k: "list", of, type };
  }

  #record(type: TypeKey, depth: number): Shape | undefined {
    const { fields = [], zeroIsReady } = this.#info(type);
    const isError = this.#info("error").implementers?.some((key) => baseOf(this.#description, key) === type);
    const isOpen = this.#makers.isOpen(type);
    if (!isOpen && !zeroIsReady) return undefined;
    const settable = fields.filter(({ name }) => isExported(name) || (isOpen && !zeroIsReady)).slice(0, MOST_FIELDS);
    const shapes = settable.flatMap((field): FieldShape[] => {
      const isCause = isError === true && field.type === "error" && !field.nilable;
      const shape = this.of({ ...field, nilable: isCause ? false : undefined }, depth + 1);
      const { kind } = this.#info(field.type);
      // Code takes it for granted that it was given its collaborators.
      const isSetting = this.#description.application === true && kind === "pointer" && !field.nilable && depth === 0;
      const isNeeded =
        isSetting ||
        (kind === "interface" && field.type !== "error" && depth === 0) ||
        (kind === "map" && !isExported(field.name));
      // A few plain fields are all filled, so that an example looks like real data.
      const isTelling =
        settable.length <= FEW_FIELDS && isExported(field.name) && ["int", "float", "string"].includes(kind);
      return shape ? [{ name: field.name, shape, optional: !isNeeded && !isCause && !isTelling }] : [];
    });
    return { k: "record", fields: shapes, type };
  }

  #behaviour(
    { type, name, nilable }: Slot,
    { methods = [], implementers = [] }: TypeInfo,
    depth: number,
  ): Shape | undefined {
    const some = (option: string, ...items: Shape[]): Shape => variant(type, option, ...items);
    const text: Shape = { k: "str", name };
    switch (methods.map((method) => `${method.name}/${method.params.length}`).join()) {
      case "":
        return union([
          [4, { k: "int", min: "-1000", max: "1000" }],
          [4, TEXT],
          ...(depth < 2 ? (this.#description.asserted ?? []) : []).map((key) => this.#held({ name, type: key }, depth)),
          [0.5, { k: "bool" }],
          // It keeps its share beside the types of a long type switch.
          [0.3 + (this.#description.asserted?.length ?? 0) / 15, NIL],
        ]);
      case "Read/1":
        return union([
          [10, some("reader", text)],
          [1, some("trickle", text)],
          [0.7, some("failing-reader")],
        ]);
      case "Close/0,Read/1":
        return some("closer", text);
      case "Write/1":
        return union([
          [6, some("buffer")],
          [1, some("failing-writer")],
        ]);
      case "Deadline/0,Done/0,Err/0,Value/1":
        return union([
          [4, some("background")],
          [1, some("cancelled")],
        ]);
      case "Error/0":
        return this.#error(
          nilable,
          depth < 3
            ? implementers.filter((key) => this.#isPlainError(key)).map((key) => this.#held({ name, type: key }, depth))
            : [],
        );
    }
    const real = implementers.map((key) => this.#held({ name, type: key }, depth));
    const { application } = this.#description;
    const fake = depth < (application ? 3 : 2) ? this.#fakes.of(type) : undefined;
    const faked = fake ? variant(fake, "fake", this.#fakeResults(fake, depth)) : undefined;
    // An application's own implementation is the one that needs the database.
    return application && faked ? faked : union([...real, [2, faked]]);
  }

  /** An unexported list of errors has rules that only the code which makes it knows. */
  #isPlainError(key: TypeKey): boolean {
    const { kind, name = "" } = this.#info(baseOf(this.#description, key));
    return kind !== "slice" || isExported(name);
  }

  /** Code tells errors apart by their names and by their types, so the package's own are among them. */
  #error(nilable: boolean | undefined, own: readonly Option[]): Shape | undefined {
    const { application, importedErrors = [] } = this.#description;
    const unlikely = (application ? ["io", "context"] : ["io"]).map((path) => member(path, ""));
    const sentinels = sentinelsOf(this.#description).filter(
      (key) => importedErrors.includes(key) || !unlikely.some((start) => key.startsWith(start)),
    );
    return union([
      [2, variant("error", "error")],
      [nilable === false ? 0 : 1, NIL],
      [importedErrors.length > 0 ? 3 : 1, union(sentinels.map((key) => [1, variant(key, "sentinel")]))],
      [1.5, union(own)],
    ]);
  }

  /** A value of a concrete type, inside an interface. */
  #held(slot: Slot, depth: number): Option {
    if (slot.type === "error") return [1, variant(slot.type, "error")];
    const shape = this.#info(slot.type).kind === "interface" ? undefined : this.of(slot, depth + 1);

    return [1, shape && variant(slot.type, "as", shape)];
  }

  #fakeResults(fake: TypeKey, depth: number): Shape {
    const { elem } = this.#info(fake);
    const fields = (this.#info(elem).fields ?? []).flatMap((field): FieldShape[] => {
      const shape = this.of({ name: field.name, type: field.type }, depth + 1);
      const isIdle = this.#description.application === true && field.nilable === true;
      const optional =
        isIdle || field.type === "error" || !["pointer", "interface", "map"].includes(this.#info(field.type).kind);
      return shape ? [{ name: field.name, shape, optional }] : [];
    });
    return { k: "record", fields, type: elem };
  }

  #callback(type: TypeKey, { params, results, variadic }: Signature, depth: number): Shape | undefined {
    const given = results.map((result) =>
      this.of({ ...result, nilable: result.type === "error" || undefined }, depth + 2),
    );
    if ([...params, ...results].some((slot) => this.#info(slot.type).hidden) || given.includes(undefined))
      return undefined;
    const items = given as Shape[];
    const [first] = params;
    const types = `${params.map((slot) => slot.type)}:${results.map((slot) => slot.type)}`;
    const option = (weight: number, applies: boolean, name: string, ...inner: Shape[]): Option => [
      applies ? weight : 0,
      variant(type, name, ...inner),
    ];
    const isWatched =
      first !== undefined && !variadic && /:(bool|error)?$/.test(types) && this.#info(first.type).kind !== "interface";
    return union([
      option(1, !isWatched || results.length > 0, "returns", ...items),
      option(2, isWatched, "records", ...items),
      option(2, first === undefined && results.length === 0, "counts"),
      option(2, results.at(-1)?.type === "error", "fails-once", ...items),
      option(2, results.length === 1 && first?.type === results[0]?.type && !variadic, "identity"),
      option(3, types === "int:int", "doubles"),
      option(3, types === "int,int:int", "adds"),
      option(3, types === "int,int:int", "subtracts"),
      option(4, types === "int,int:bool", "less"),
      option(4, types === "int:bool", "exceeds", { k: "int", min: "0", max: "10" }),
    ]);
  }
}

/** The errors that have a name, and so can be told by `errors.Is`. */
export function sentinelsOf({ variables = [], importedErrors = [] }: Description): string[] {
  return [
    ...variables.filter(({ type, changes }) => type === "error" && !changes).map(({ reference }) => reference),
    ...importedErrors,
    ...["EOF", "ErrUnexpectedEOF", "ErrClosedPipe", "ErrShortWrite"].map((name) => member("io", name)),
    ...["Canceled", "DeadlineExceeded"].map((name) => member("context", name)),
  ];
}

export function variant(type: string, name: string, ...items: Shape[]): Shape {
  return { k: "variant", type, name, items };
}

function oneOf(type: TypeKey, values: readonly (string | number)[]): Shape | undefined {
  return union(values.map((value) => [1, variant(type, `=${value}`)]));
}

function withConstants(type: TypeKey, { constants = [] }: TypeInfo, others: Shape): Shape | undefined {
  return union([
    [
      5,
      oneOf(
        type,
        constants.map(({ value }) => value.v),
      ),
    ],
    [1, others],
  ]);
}

export function union(options: readonly Option[]): Shape | undefined {
  const kept = options.flatMap(([weight, shape]) => (shape && weight > 0 ? [{ shape, weight }] : []));
  return kept.length > 1 ? { k: "union", options: kept } : kept[0]?.shape;
}
