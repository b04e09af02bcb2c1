import { type Data, type Dialect, type Known, UNKNOWN } from "../model/dialect.ts";
import { enclosing, headOf, holds, lineage, type Node, walk } from "../model/outline.ts";

/** Where a name comes from. */
export interface Binding {
  /** The name where it is declared. */
  name: Node;
  /** The function, block or module in which it is known. */
  scope: Node;
  isParameter: boolean;
}

const SCOPES = new Set(["function", "block", "module", "loop", "catch"]);
const declared = new WeakMap<Node, Map<string, Binding>>();
const changes = new WeakMap<Node, Node[]>();

/** The names that a parameter list or a pattern declares, without those in its types and default values. */
function namesIn(pattern: Node | undefined): Node[] {
  if (!pattern) return [];
  const isDeclaring = (node: Node): boolean => node.parent?.parts.value !== node && node.parent?.parts.type !== node;
  return [...walk(pattern, isDeclaring)].filter((node) => node.role === "name" && isDeclaring(node));
}

/** The names that a scope itself declares. */
export function bindingsOf(scope: Node): Map<string, Binding> {
  const known = declared.get(scope);
  if (known) return known;
  const bindings = new Map<string, Binding>();
  const add = (names: readonly Node[], isParameter: boolean): void => {
    for (const name of names) if (!bindings.has(name.text)) bindings.set(name.text, { name, scope, isParameter });
  };
  if (SCOPES.has(scope.role)) {
    add(namesIn(scope.parts.parameters), scope.role === "function");
    add(namesIn(scope.parts.left), false);
    for (const node of walk(scope, ({ role }) => !SCOPES.has(role))) {
      const { name } = node.parts;
      if (!name || node === scope) continue;
      if (node.role === "variable") add(namesIn(name), false);
      else if (node.role === "class" || (node.role === "function" && name.role === "name")) add([name], false);
    }
  }
  declared.set(scope, bindings);
  return bindings;
}

export function bindingOf(name: Node): Binding | undefined {
  for (const scope of lineage(name.parent)) {
    const binding = SCOPES.has(scope.role) ? bindingsOf(scope).get(name.text) : undefined;
    if (binding) return binding;
  }
  return undefined;
}

/** The assignments to a variable or to its members, in source order. */
export function assignmentsTo({ name, scope }: Binding): Node[] {
  if (!changes.has(scope)) {
    changes.set(
      scope,
      [...walk(scope)].filter(({ role }) => role === "assignment"),
    );
  }
  const assigns = (target: Node | undefined): boolean => {
    const head = target && headOf(target);
    const names = head?.role === "name" ? [head] : namesIn(head);
    return names.some((one) => one.text === name.text && bindingOf(one)?.name === name);
  };
  return (changes.get(scope) ?? []).filter(({ parts }) => assigns(parts.name));
}

/** Whether a variable may have been assigned by the time that this use is reached. */
export function isChangedBefore(use: Node, binding: Binding): boolean {
  const loop = [...lineage(use)].findLast(({ role, start }) => role === "loop" && start >= binding.scope.start);
  const owner = enclosing(use, "function");
  const mayPrecede = (node: Node): boolean =>
    (node.end <= use.start && !inOtherArm(node, use)) ||
    (loop !== undefined && holds(loop, node)) ||
    enclosing(node, "function") !== owner;
  return assignmentsTo(binding).some(mayPrecede);
}

function inOtherArm(earlier: Node, use: Node): boolean {
  return [...lineage(earlier)].some(
    ({ parts: { body, otherwise } }) => body && otherwise && holds(body, earlier) && holds(otherwise, use),
  );
}

/** The expression that a variable was declared with, where it still holds that at this use. */
export function definitionOf(use: Node): Node | undefined {
  const binding = use.role === "name" ? bindingOf(use) : undefined;
  const declaration = binding?.name.parent;
  if (!binding || declaration?.role !== "variable" || declaration.parts.name !== binding.name) return undefined;
  return isChangedBefore(use, binding) ? undefined : declaration.parts.value;
}

/** Follows variables to the expression that gave them their value. */
export function originOf(node: Node): Node {
  const seen = new Set([node]);
  let origin = node;
  for (let next = definitionOf(origin); next && !seen.has(next); next = definitionOf(origin)) {
    seen.add(next);
    origin = next;
  }
  return origin;
}

/** Gives the value of some expressions, such as a function's parameters, and UNKNOWN for the rest. */
export type Given = (node: Node) => Known;

const MAX_STEPS = 400;

/** An expression's value on paper, following constants and variables that are set once. */
export function evaluate(node: Node, dialect: Dialect, given: Given = () => UNKNOWN): Known {
  let steps = 0;
  const part = (inner: Node | undefined): Known => {
    if (!inner || ++steps > MAX_STEPS) return UNKNOWN;
    const known = given(inner);
    if (known !== UNKNOWN) return known;
    const definition = definitionOf(inner);
    if (definition) return mayBeFilled(inner, definition) ? UNKNOWN : part(definition);
    if (inner.role !== "if") return dialect.evaluate(inner, part);
    const condition = part(inner.parts.condition);
    return condition === UNKNOWN ? UNKNOWN : part(dialect.isTrue(condition) ? inner.parts.body : inner.parts.otherwise);
  };
  return part(node);
}

/** A list or object can change without an assignment. One that starts empty nearly always does. */
function mayBeFilled(use: Node, definition: Node): boolean {
  if (definition.role !== "list" && definition.role !== "object") return false;
  if (definition.children.length === 0) return true;
  const isCalledOn = (node: Node): boolean => {
    const call = node.parent?.parent;
    const isStatement = call?.parent?.parent?.role === "block" && call.parent.role === "other";
    return node.text === use.text && node.start < use.start && call?.parts.callee === node.parent && isStatement;
  };
  return [...walk(enclosing(definition, "function") ?? definition)].some(isCalledOn);
}

export function isNumber(value: Known): value is number {
  return typeof value === "number" && Number.isFinite(value);
}

export function isData(value: Known): value is Data {
  return value !== UNKNOWN;
}
