import type { FieldShape, Shape } from "../../../model/value.ts";
import { UNIT } from "../../../model/value.ts";
import type { Fake, Method } from "./crate/fakes.ts";
import { inner, is, isNothing, isReference, lastOf, type Names, NOTHING, std, type Type, typesIn } from "./types.ts";

/** What a fake's method can be told to give. */
export interface Answer {
  method: Method;
  /** Its result, with `()` in the place of an error that the harness cannot make. */
  made: Type;
  shape: Shape;
  /** It holds an object that calls have made, so it can be given only once. */
  isOnce: boolean;
  /** The code of the error that `()` stands for, where there is such code. */
  failure?: (names: Names) => string;
}

type ShapeOf = (type: Type, name: string) => Shape | undefined;

export function answersOf({ methods }: Fake, shapeOf: ShapeOf): Answer[] {
  return methods.flatMap((method): Answer[] => {
    const { name, returns, self } = method;
    const isLent = (part: Type): boolean =>
      isReference(part) ? !is(inner(part), "str") : Boolean(part.declaration?.lifetimes);
    if (!self || isNothing(returns) || typesIn(returns).some(isLent)) return [];
    const whole = shapeOf(returns, name);
    if (whole) return [{ method, made: returns, shape: whole, isOnce: holds(whole, "object") }];
    const success = is(returns, "Result") ? shapeOf(inner(returns), name) : undefined;
    if (!success) return [];
    const failure = failureOf(inner(returns, 1));
    const side = (which: string, item: Shape): Shape => ({ k: "variant", type: "Result", name: which, items: [item] });
    const options = [
      { shape: side("Ok", success), weight: 2 },
      ...(failure ? [{ shape: side("Err", { k: "const", value: UNIT }), weight: 1 }] : []),
    ];
    const made = std("Result", inner(returns), NOTHING);
    return [{ method, made, shape: { k: "union", options }, isOnce: holds(success, "object"), failure }];
  });
}

/**
 * A fake is a record of its answers. A call that finds none is refused, which teaches the search nothing, so those that
 * the source file may ask for are always there. The printer leaves out what a test does not use.
 */
export function fakeShape(fake: Fake, answers: readonly Answer[], source: string): Shape {
  const called = new Set([...source.matchAll(/[.:]\s?(\w+)\(/g)].map(([, name]) => name));
  const isOnlyHandedOn = !fake.methods.some(({ name }) => called.has(name));
  const fields = answers.map(
    ({ method: { name }, shape }): FieldShape => ({
      name,
      shape: { k: "callback", params: [], returns: shape },
      optional: !isOnlyHandedOn && !called.has(name),
    }),
  );
  return { k: "record", type: fake.name, fields };
}

/** Whether some part of a shape is of a kind, or is a record of one of some types. */
export function holds(shape: Shape, wanted: "object" | ReadonlyMap<string, unknown>): boolean {
  if (wanted === "object" ? shape.k === wanted : shape.k === "record" && wanted.has(shape.type ?? "")) return true;
  return innerShapes(shape).some((part) => holds(part, wanted));
}

function innerShapes(shape: Shape): Shape[] {
  switch (shape.k) {
    case "list":
      return [shape.of];
    case "map":
      return [shape.key, shape.value];
    case "tuple":
    case "variant":
      return shape.items;
    case "record":
    case "union":
      return (shape.k === "record" ? shape.fields : shape.options).map((one) => one.shape);
    default:
      return [];
  }
}

function failureOf(error: Type): Answer["failure"] {
  if (error.name === "std::io::Error") return (names) => `${names.foreign("std::io")}::ErrorKind::Other.into()`;
  if (error.name === "anyhow::Error") return () => 'anyhow::anyhow!("failed")';
  const [bound] = is(error, "Box") && inner(error).k === "dyn" ? inner(error).args : [];
  return bound?.k === "foreign" && lastOf(bound.name) === "Error" ? () => '"failed".into()' : undefined;
}
