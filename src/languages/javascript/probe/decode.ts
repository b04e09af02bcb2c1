import type { Value } from "../../../model/value.ts";
import { CALLBACK_ERROR, TYPED_ARRAYS } from "../spelling.ts";

/** What a case's values may refer to, and where its recording callbacks put their calls. */
export interface Scope {
  results: ReadonlyMap<number, unknown>;
  /** Called for each recording callback, in the order of `partsOf`. It returns the callback's body. */
  record(): (args: unknown[]) => void;
}

/** Builds what the printed spelling of the value would. */
export function decode(value: Value, scope: Scope): unknown {
  const inner = (child: Value): unknown => decode(child, scope);
  switch (value.t) {
    case "unit":
    case "opaque":
      return undefined;
    case "null":
      return null;
    case "bool":
    case "str":
      return value.v;
    case "int":
      return BigInt(value.v);
    case "float":
      return Number(value.v);
    case "list":
      return container(value.type, value.items.map(inner));
    case "map": {
      const entries = value.entries.map(([key, item]) => [inner(key), inner(item)] as const);
      return value.type === "Map" ? new Map(entries) : Object.fromEntries(entries);
    }
    case "record":
      return Object.fromEntries(value.fields.map(([name, field]) => [name, inner(field)]));
    case "variant":
      return value.items.map(inner)[0];
    case "native":
      return Reflect.construct(
        Reflect.get(globalThis, value.type),
        value.type === "RegExp" ? regexParts(value.v) : [value.v],
      );
    case "ref":
      return scope.results.get(value.step);
    case "callback": {
      const body = callback(value, scope);
      return value.async ? async (...args: unknown[]) => Reflect.apply(body, undefined, args) : body;
    }
  }
}

function container(type: string | undefined, items: unknown[]): unknown {
  if (type === "Set") return new Set(items);
  return type === "Buffer" || TYPED_ARRAYS.includes(type ?? "")
    ? Reflect.get(globalThis, type ?? "").from(items)
    : items;
}

function regexParts(literal: string): string[] {
  const end = literal.lastIndexOf("/");
  return [literal.slice(1, end), literal.slice(end + 1)];
}

function callback(value: Value & { t: "callback" }, scope: Scope): (a: number, b: number) => unknown {
  const constant = (): unknown => (value.value ? decode(value.value, { ...scope, record: () => () => {} }) : undefined);
  switch (value.does) {
    case "records": {
      const note = scope.record();
      return (...args) => note(args);
    }
    case "returns":
      return constant;
    case "returns-first":
      return (a) => a;
    case "adds":
      return (a, b) => a + b;
    case "subtracts":
      return (a, b) => a - b;
    case "exceeds":
      return (a) => a > (constant() as number);
    case "throws":
      return () => {
        throw new Error(CALLBACK_ERROR);
      };
  }
}
