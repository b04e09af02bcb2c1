import { type Data, type Known, UNKNOWN } from "../../../model/dialect.ts";
import {
  manageable,
  NUMERIC,
  sameData,
  shortCircuit,
  unescaped,
  type Valuer,
  valuesOf,
} from "../../../model/evaluation.ts";
import { argumentsOf, calledName, lineage, type Node, walk } from "../../../model/outline.ts";

const CONSTANTS = new Map<string, Data>([
  ["true", true],
  ["false", false],
  ["null", null],
  ["Integer.MAX_VALUE", 2 ** 31 - 1],
  ["Integer.MIN_VALUE", -(2 ** 31)],
]);
const WHOLE = /^(?:int|long|short|byte|Integer|Long|Short|Byte)$/;
const FRACTIONAL = /^(?:double|float|Double|Float)$/;

/** The only calls that are followed: of the JDK, quick and without effects. */
const STATIC = new Map<string, (values: Data[]) => Known>([
  ...["List.of", "Arrays.asList", "Set.of"].map((name): [string, (values: Data[]) => Known] => [
    name,
    (values) => values,
  ]),
  ...(["abs", "min", "max", "floor", "ceil"] as const).map((name): [string, (values: Data[]) => Known] => [
    `Math.${name}`,
    (values) => (values.every((one) => typeof one === "number") ? (Math[name] as typeof Math.max)(...values) : UNKNOWN),
  ]),
  ["Objects.equals", ([a, b]) => sameData(a, b)],
  ["Objects.isNull", ([value]) => value === null],
  ["Objects.nonNull", ([value]) => value !== null],
]);
const OF_TEXT = new Map<string, (text: string, other: string) => Data>([
  ["isBlank", (text) => text.trim() === ""],
  ["trim", (text) => text.trim()],
  ["toLowerCase", (text) => text.toLowerCase()],
  ["toUpperCase", (text) => text.toUpperCase()],
  ["startsWith", (text, start) => text.startsWith(start)],
  ["endsWith", (text, end) => text.endsWith(end)],
  ["contains", (text, inner) => text.includes(inner)],
  ["equalsIgnoreCase", (text, other) => text.toLowerCase() === other.toLowerCase()],
]);

export function evaluate(node: Node, part: Valuer): Known {
  return CONSTANTS.has(node.text) ? CONSTANTS.get(node.text) : manageable(compute(node, part));
}

function compute(node: Node, part: Valuer): Known {
  const { role, type, operator, parts } = node;
  if (role === "literal") return literal(node);
  if (role === "list") return valuesOf(node.children, part);
  if (role === "call") return call(node, part);
  if (role === "binary")
    return operator === "&&" || operator === "||" ? shortCircuit(node, part, Boolean) : binary(node, part);
  if (role === "index") return item(part(parts.object), part(parts.key));
  if (role === "member") {
    const array = parts.key?.text === "length" ? part(parts.object) : UNKNOWN;
    return Array.isArray(array) ? array.length : UNKNOWN;
  }
  const isOfValue = role === "unary" || type === "cast_expression" || type === "array_creation_expression";
  const value = isOfValue ? part(parts.value) : UNKNOWN;
  if (type === "array_creation_expression") return /^new \w+\[0\]$/.test(node.text) ? [] : value;
  if (typeof value !== "number") return operator === "!" && typeof value === "boolean" ? !value : UNKNOWN;
  if (role === "unary") return operator === "-" ? -value : UNKNOWN;
  return /^(?:int|long)$/.test(parts.type?.text ?? "")
    ? Math.trunc(value)
    : FRACTIONAL.test(parts.type?.text ?? "")
      ? value
      : UNKNOWN;
}

function literal({ type, text }: Node): Known {
  // A character is a number too, and a text block has rules of its own.
  if (type === "character_literal" || text.startsWith('"""') || /^0\d/.test(text)) return UNKNOWN;
  if (type === "string_literal") return unescaped(text.slice(1, -1));
  return Number(text.replaceAll("_", "").replace(type === "hex_integer_literal" ? /l$/i : /[lfd]$/i, ""));
}

function binary(node: Node, part: Valuer): Known {
  const { operator = "", parts } = node;
  const left = part(parts.left);
  const right = part(parts.right);
  if (node.type === "instanceof_expression") return left === null ? false : UNKNOWN;
  if (left === UNKNOWN || right === UNKNOWN) return UNKNOWN;
  const isObject = (value: Data): boolean => typeof value === "string" || Array.isArray(value);
  if (operator === "==" || operator === "!=")
    return isObject(left) && isObject(right) ? UNKNOWN : (left === right) === (operator === "==");
  if (operator === "+" && typeof left === "string" && typeof right === "string") return left + right;
  if (typeof left !== "number" || typeof right !== "number") return UNKNOWN;
  if (operator === "%") return left % right;
  if (operator !== "/") return NUMERIC[operator]?.(left, right) ?? UNKNOWN;
  const isWhole = Number.isInteger(left / right) ? false : isWholeNumber(node);
  return isWhole === undefined ? UNKNOWN : isWhole ? Math.trunc(left / right) : left / right;
}

/** Whether an expression has an integer type, as far as literals, casts and declarations show it. */
function isWholeNumber(node: Node | undefined): boolean | undefined {
  if (!node) return undefined;
  if (node.role === "literal") return node.type.includes("integer");
  if (node.role === "binary") {
    const sides = [isWholeNumber(node.parts.left), isWholeNumber(node.parts.right)];
    return sides.includes(false) ? false : sides.includes(undefined) ? undefined : true;
  }
  const type = (node.role === "name" ? declaredType(node) : node.parts.type?.text) ?? "";
  return (
    WHOLE.test(type) || /\.(?:length(?:\(\))?|size\(\))$/.test(node.text) || (FRACTIONAL.test(type) ? false : undefined)
  );
}

/** The type of the parameter, variable or field that a name or `this.name` stands for. */
export function declaredType(use: Node): string | undefined {
  const name = use.text.replace(/^this\./, "");
  for (const scope of lineage(use)) {
    if (scope.role !== "function" && scope.role !== "class") continue;
    for (const { role, parts } of walk(scope, (inner) => inner.role !== "function")) {
      if ((role === "parameter" || role === "variable") && parts.name?.text === name) return parts.type?.text;
    }
  }
  return undefined;
}

function item(list: Known, index: Known): Known {
  return Array.isArray(list) && typeof index === "number" && index in list ? list[index] : UNKNOWN;
}

function call(node: Node, part: Valuer): Known {
  const { callee } = node.parts;
  const values = callee?.role === "member" ? valuesOf(argumentsOf(node), part) : UNKNOWN;
  if (!callee || values === UNKNOWN) return UNKNOWN;
  const known = STATIC.get(callee.text);
  if (known) return known(values);
  const name = calledName(node) ?? "";
  const receiver = part(callee.parts.object);
  const [first] = values;
  if (typeof receiver !== "string" && !Array.isArray(receiver)) return UNKNOWN;
  if (name === "equals") return sameData(receiver, first);
  if (name === "isEmpty") return receiver.length === 0;
  if (name === "length" || name === "size") return receiver.length;
  if (Array.isArray(receiver)) {
    return name === "contains"
      ? receiver.some((one) => sameData(one, first))
      : name === "get"
        ? item(receiver, first)
        : UNKNOWN;
  }
  const isText = values.length < 2 && (first === undefined || typeof first === "string");
  return isText ? (OF_TEXT.get(name)?.(receiver, first ?? "") ?? UNKNOWN) : UNKNOWN;
}
