import type { Data, Dialect } from "../../../model/dialect.ts";
import { calledName, type Node } from "../../../model/outline.ts";
import { declaredType, evaluate } from "./evaluate.ts";

export const dialect: Dialect = {
  self: "this",
  impliesSelf: true,
  evaluate,
  isTrue: Boolean,
  print,
  membersOf: () => [],
  samples,
  signalsError,
};

const BY_TYPE: readonly [RegExp, Data[]][] = [
  [/\[\]$|^(?:List|Collection|Set|Iterable)\b/, [[], [1], null]],
  [/^(?:int|long|short|byte|double|float)$/, [0, 1]],
  [/^(?:Integer|Long|Short|Byte|Double|Float)$/, [0, 1, null]],
  [/^(?:String|CharSequence)$/, ["", "a", null]],
  [/^boolean$/i, [true, false]],
];

/** A list is spelled as a failure's message shows it, since one value may stand for an array or a collection. */
function print(value: Data): string {
  if (Array.isArray(value)) return `[${value.map(print).join(", ")}]`;
  if (typeof value === "string") return JSON.stringify(value);
  return typeof value === "object" && value !== null ? "(any object)" : String(value ?? null);
}

function samples(use: Node): Data[] {
  const type = declaredType(use);
  return type === undefined ? [] : (BY_TYPE.find(([pattern]) => pattern.test(type))?.[1] ?? [{}, null]);
}

function signalsError(node: Node): boolean {
  return (
    node.role === "call" &&
    /(?:Error|Exception)$|^(?:error|failedFuture|completeExceptionally)$/.test(calledName(node) ?? "")
  );
}
