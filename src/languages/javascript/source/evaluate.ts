import { type Data, type Known, UNKNOWN } from "../../../model/dialect.ts";
import { argumentsOf, calledName, type Node } from "../../../model/outline.ts";

type Valuer = (node: Node | undefined) => Known;
type Pure = (...values: never[]) => Data;

const CONSTANTS = new Map<string, Data>([
  ["true", true],
  ["false", false],
  ["null", null],
  ["undefined", undefined],
  ["NaN", Number.NaN],
  ["Infinity", Number.POSITIVE_INFINITY],
  ["Number.MAX_SAFE_INTEGER", Number.MAX_SAFE_INTEGER],
  ["Number.MIN_SAFE_INTEGER", Number.MIN_SAFE_INTEGER],
]);

const ARITHMETIC: Record<string, (a: number, b: number) => Data> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

/** The only calls that are followed: built in, quick and without effects. */
const FUNCTIONS = new Map<string, Pure>([
  ...(["abs", "ceil", "floor", "max", "min", "round", "trunc"] as const).map((name): [string, Pure] => [
    `Math.${name}`,
    Math[name],
  ]),
  ["Array.isArray", Array.isArray],
  ["Number", Number],
  ["Number.isFinite", Number.isFinite],
  ["Number.isInteger", Number.isInteger],
  ["Number.isNaN", Number.isNaN],
  ["Object.keys", Object.keys],
  ["isFinite", (value) => Number.isFinite(Number(value))],
  ["isNaN", (value) => Number.isNaN(Number(value))],
]);
const METHODS = /^(?:endsWith|includes|indexOf|startsWith|toLowerCase|toUpperCase|trim)$/;
const MAX_TEXT = 10_000;

export function evaluate(node: Node, part: Valuer): Known {
  if (CONSTANTS.has(node.text)) return CONSTANTS.get(node.text);
  try {
    const value = compute(node, part);
    return typeof value === "string" && value.length > MAX_TEXT ? UNKNOWN : value;
  } catch {
    // The expression would throw with these values, so it has none.
    return UNKNOWN;
  }
}

function compute(node: Node, part: Valuer): Known {
  switch (node.role) {
    case "literal":
      return literal(node, part);
    case "list":
      return all(node.children, part);
    case "object":
      return record(node, part);
    case "unary":
      return unary(node.operator, part(node.parts.value));
    case "binary":
      return binary(node, part);
    case "member":
      return property(node, part(node.parts.object), node.parts.key?.text);
    case "index":
      return property(node, part(node.parts.object), part(node.parts.key));
    case "call":
      return call(node, part);
    default:
      return UNKNOWN;
  }
}

function all(nodes: readonly Node[], part: Valuer): Data[] | typeof UNKNOWN {
  const values = nodes.map((node) => part(node));
  return values.includes(UNKNOWN) ? UNKNOWN : (values as Data[]);
}

function literal({ type, text, children }: Node, part: Valuer): Known {
  if (type === "regex") return UNKNOWN;
  if (type === "number") {
    const digits = text.replaceAll("_", "");
    return digits.endsWith("n") ? BigInt(digits.slice(0, -1)) : Number(digits);
  }
  const pieces = children.map((piece): Known => {
    if (piece.type === "template_substitution") return part(piece.children[0]);
    if (piece.type !== "escape_sequence") return piece.text;
    return /^\\['`$]$/.test(piece.text) ? piece.text.slice(1) : JSON.parse(`"${piece.text}"`);
  });
  return pieces.includes(UNKNOWN) ? UNKNOWN : pieces.map(String).join("");
}

function record(node: Node, part: Valuer): Known {
  const entries: [string, Data][] = [];
  for (const entry of node.children) {
    const key = entry.role === "pair" ? entry.parts.name : entry;
    const value = part(entry.parts.value ?? entry);
    if (!key || value === UNKNOWN || key.type === "computed_property_name") return UNKNOWN;
    entries.push([key.role === "literal" ? String(part(key)) : key.text, value]);
  }
  return Object.fromEntries(entries);
}

function unary(operator: string | undefined, value: Known): Known {
  if (value === UNKNOWN) return UNKNOWN;
  if (operator === "!") return !value;
  if (operator === "typeof") return typeof value;
  if (operator === "void") return undefined;
  if (operator === "+") return Number(value);
  return operator === "-" ? -(value as number) : UNKNOWN;
}

function binary(node: Node, part: Valuer): Known {
  const { operator = "", parts } = node;
  const left = part(parts.left);
  if (operator === "&&" || operator === "||" || operator === "??") {
    if (left === UNKNOWN) return UNKNOWN;
    return (operator === "&&" ? !left : operator === "||" ? left : left != null) ? left : part(parts.right);
  }
  if (operator === "instanceof") return left === UNKNOWN || isObject(left) ? UNKNOWN : false;
  const right = part(parts.right);
  if (left === UNKNOWN || right === UNKNOWN) return UNKNOWN;
  if (operator !== "==" && operator !== "!=") return ARITHMETIC[operator]?.(left as number, right as number) ?? UNKNOWN;
  if (isObject(left) && isObject(right)) return UNKNOWN;
  const between = node.text.slice((parts.left?.end ?? 0) - node.start, (parts.right?.start ?? 0) - node.start);
  // biome-ignore lint/suspicious/noDoubleEquals: this is the meaning of the user's own `==`
  return (/[=!]==/.test(between) ? left === right : left == right) === (operator === "==");
}

function isObject(value: Data): boolean {
  return typeof value === "object" && value !== null;
}

function property(node: Node, object: Known, key: Known): Known {
  if (object === UNKNOWN || key === UNKNOWN) return UNKNOWN;
  if (object == null) {
    const rest = node.text.slice((node.parts.object?.end ?? 0) - node.start);
    return /^\s*\?\./.test(rest) ? undefined : UNKNOWN;
  }
  const value: unknown = Object(object)[String(key)];
  return typeof value === "function" || key === "__proto__" ? UNKNOWN : (value as Data);
}

function call(node: Node, part: Valuer): Known {
  const pure = FUNCTIONS.get(node.parts.callee?.text ?? "");
  const method = calledName(node) ?? "";
  if (node.type === "new_expression" || !(pure || METHODS.test(method))) return UNKNOWN;
  const values = all(argumentsOf(node), part);
  if (values === UNKNOWN) return UNKNOWN;
  if (pure) return pure(...(values as never[]));
  const receiver = part(node.parts.callee?.parts.object);
  return typeof receiver === "string" || Array.isArray(receiver) ? Object(receiver)[method](...values) : UNKNOWN;
}
