import type { Param } from "../model/generator.ts";
import { childrenOf, type Shape, sameValue, type Value } from "../model/value.ts";

const ANY: Shape = { k: "any" };
const NUMBER: Shape = { k: "float" };
const TEXT: Shape = { k: "str" };

/** What to try where nothing is known. */
export const UNKNOWN: Shape & { k: "union" } = {
  k: "union",
  options: [
    { shape: NUMBER, weight: 5 },
    { shape: TEXT, weight: 4 },
    { shape: { k: "bool" }, weight: 0.4 },
    { shape: { k: "const", value: { t: "null" } }, weight: 0.3 },
    { shape: { k: "list", of: NUMBER }, weight: 1 },
    { shape: { k: "list", of: TEXT }, weight: 0.3 },
    { shape: { k: "map", key: TEXT, value: NUMBER }, weight: 0.5 },
  ],
};

/** Whether the shape admits the value. */
export function fits(shape: Shape, value: Value): boolean {
  switch (shape.k) {
    case "any":
      return true;
    case "union":
      return shape.options.some((option) => fits(option.shape, value));
    case "const":
      return sameValue(shape.value, value);
    case "object":
      return value.t === "ref";
    case "float":
      return value.t === "float" && (shape.special === true || Number.isFinite(Number(value.v)));
    case "int":
      return (
        value.t === "int" &&
        BigInt(value.v) >= BigInt(shape.min ?? value.v) &&
        BigInt(value.v) <= BigInt(shape.max ?? value.v)
      );
    case "tuple":
      return value.t === "list" && value.items.length === shape.items.length && childrenFit(shape, value);
    case "record":
      return (
        value.t === "record" && value.type === shape.type && hasItsFields(shape, value) && childrenFit(shape, value)
      );
    case "variant":
      return value.t === "variant" && value.name === shape.name && childrenFit(shape, value);
    case "list":
    case "map":
    case "native":
      return value.t === shape.k && value.type === shape.type && childrenFit(shape, value);
    case "callback":
      return value.t === "callback" && childrenFit(shape, value);
    default:
      return value.t === shape.k;
  }
}

function hasItsFields(shape: Shape & { k: "record" }, value: Value & { t: "record" }): boolean {
  const names = value.fields.map(([name]) => name);
  return (
    names.every((name) => shape.fields.some((field) => field.name === name)) &&
    shape.fields.every((field) => field.optional || names.includes(field.name))
  );
}

function childrenFit(shape: Shape, value: Value): boolean {
  return childrenOf(value).every((child, index) => fits(childShape(shape, value, index), child));
}

/** The option of a union that the value belongs to. */
export function narrow(shape: Shape, value: Value): Shape {
  const options = shape.k === "any" ? UNKNOWN.options : shape.k === "union" ? shape.options : undefined;
  if (!options) return shape;
  // A general option says more about how a value may change than a constant that happens to equal it.
  const fitting = options.map((option) => option.shape).filter((option) => fits(option, value));
  const option = fitting.find(({ k }) => k !== "const") ?? fitting[0];
  return option ? narrow(option, value) : { k: "const", value };
}

/** The shape of a value's child, by its place in `childrenOf`. `shape` is already narrowed. */
export function childShape(shape: Shape, value: Value, index: number): Shape {
  switch (shape.k) {
    case "list":
      return shape.of;
    case "tuple":
    case "variant":
      return shape.items[index] ?? ANY;
    case "map":
      return index % 2 === 0 ? shape.key : shape.value;
    case "record": {
      const name = value.t === "record" ? value.fields[index]?.[0] : undefined;
      return shape.fields.find((field) => field.name === name)?.shape ?? ANY;
    }
    case "callback":
      return value.t === "callback" && value.does === "exceeds" ? NUMBER : (shape.returns ?? ANY);
    default:
      return { k: "const", value: childrenOf(value)[index] ?? value };
  }
}

/** Whether the value is there only to reach a check of its kind. */
export function isOdd(declared: Shape | undefined, value: Value): boolean {
  const shape = declared?.k === "union" && childrenOf(value).length === 0 ? narrow(declared, value) : undefined;
  return shape?.k === "const" && shape.odd === true;
}

export function paramAt(params: readonly Param[], index: number): Param | undefined {
  return params[index] ?? (params.at(-1)?.rest ? params.at(-1) : undefined);
}

export function requiredCount(params: readonly Param[]): number {
  return params.findLastIndex((param) => !param.optional && !param.rest) + 1;
}

export function argsFit(params: readonly Param[], args: readonly Value[]): boolean {
  return (
    args.length >= requiredCount(params) &&
    args.every((arg, index) => {
      const param = paramAt(params, index);
      return param !== undefined && fits(param.shape, arg);
    })
  );
}
