import { type Data, type Dialect, type Known, UNKNOWN } from "../model/dialect.ts";
import type { Source } from "../model/language.ts";
import { argumentsOf, headOf, type Node, ownNodes, walk } from "../model/outline.ts";
import { type Arm, type Condition, isLogical, isMet, wayTo } from "./conditions.ts";
import { bindingOf, definitionOf, evaluate, isChangedBefore, isData, isNumber } from "./scope.ts";

type Choice = Map<string, Data>;

const MAX_INPUTS = 5;
const MAX_TRIES = 600;
const MAX_LENGTH = 12;

/**
 * Values for a function's inputs that take an arm, such as `quantity = 0`. Candidates come from the conditions' own
 * constants, and are checked against the conditions on the way there. Where none is shown to work, there are none.
 */
export function inputsFor(arm: Arm, owner: Node, dialect: Dialect, admits?: Source["admits"]): string[] {
  const { decision, conditions } = arm;
  const name = decision.role === "parameter" ? decision.parts.name : undefined;
  if (name?.role === "name" && isInput(name, owner, dialect)) return [`${name.text} = ${dialect.print(undefined)}`];
  if (conditions.length === 0) return [];

  const { around, before } = wayTo(decision);
  const all = [...conditions, ...around, ...before];
  const uses = (list: readonly Condition[]): Node[] => list.flatMap(({ test }) => inputsIn(test, owner, dialect));
  const names = [...new Set(uses([...conditions, ...around]).map(({ text }) => text))].slice(0, MAX_INPUTS);
  const everyUse = uses(all);
  const constantsBeside = (input: string, list: readonly Condition[]): Data[] =>
    list
      .flatMap(atomsOf)
      .filter((atom) => uses([atom]).some(({ text }) => text === input))
      .flatMap((atom) => constantsIn(atom, dialect));
  const candidates = names.map((input) => {
    const own = constantsBeside(input, [...conditions, ...around]);
    // An earlier guard narrows a number's range, and its texts are only what the input must not be.
    const bounds = constantsBeside(input, before).filter(isNumber);
    const ownUses = everyUse.filter(({ text }) => text === input);
    const fits = (value: Data): boolean =>
      ownUses.every((use) => admits?.(use, bindingOf(headOf(use))?.name.parent, value) ?? true);
    return candidatesFor(ownUses, [...own, ...bounds], dialect).filter(fits);
  });

  const inputNodes = new Set(everyUse);
  const outcomes = (choice: Choice): (boolean | undefined)[] => {
    const given = (node: Node): Known =>
      inputNodes.has(node) && choice.has(node.text) ? choice.get(node.text) : UNKNOWN;
    return all.map((condition) => isMet(condition, dialect, given));
  };
  const choice = search(names, candidates, outcomes, conditions.length);
  return [...(choice ?? [])].map(([input, value]) => `${input} = ${dialect.print(value)}`);
}

/** The first choice that meets the first `required` conditions and breaks no other, less what it does not need. */
function search(
  names: readonly string[],
  candidates: readonly Data[][],
  outcomes: (choice: Choice) => (boolean | undefined)[],
  required: number,
): Choice | undefined {
  const choice: Choice = new Map();
  let tries = 0;
  const extend = (index: number): boolean => {
    const met = outcomes(choice);
    if (met.includes(false) || ++tries > MAX_TRIES) return false;
    const name = names[index];
    if (name === undefined) return met.slice(0, required).every(Boolean);
    for (const value of candidates[index] ?? []) {
      choice.set(name, value);
      if (fitsTogether(choice) && extend(index + 1)) return true;
    }
    choice.delete(name);
    return extend(index + 1);
  };
  if (!extend(0)) return undefined;
  const whole = outcomes(choice).join();
  for (const [name, value] of [...choice].reverse()) {
    const without = new Map(choice);
    without.delete(name);
    if (outcomes(without).join() === whole) choice.delete(name);
    else choice.set(name, value);
  }
  return choice;
}

/** Only an object has members of its own to choose: never `user = null` with `user.age = 3`. */
function fitsTogether(choice: Choice): boolean {
  const names = [...choice.keys()];
  return [...choice].every(
    ([name, value]) =>
      (typeof value === "object" && value !== null) || !names.some((other) => other.startsWith(`${name}.`)),
  );
}

/** Whether a caller decides this name's value: it is the method's object, or a parameter that is still unchanged. */
function isInput(name: Node, owner: Node, dialect: Dialect): boolean {
  if (name.text === dialect.self) return true;
  const binding = bindingOf(name);
  return binding?.isParameter === true && binding.scope === owner && !isChangedBefore(name, binding);
}

/** The inputs that an expression reads, such as `order.total`, seen through the variables that it uses. */
function inputsIn(test: Node, owner: Node, dialect: Dialect, seen = new Set<Node>()): Node[] {
  return ownNodes(test).flatMap((node) => {
    if (node.role !== "name" || seen.has(node)) return [];
    seen.add(node);
    const definition = definitionOf(node);
    if (definition) return inputsIn(definition, owner, dialect, seen);
    if (!isInput(node, owner, dialect)) return [];
    let input = node;
    while (input.parent?.role === "member" && isField(input.parent, dialect)) input = input.parent;
    return input.text === dialect.self || isAssignedBefore(input, owner) ? [] : [input];
  });
}

/** Not a method, nor a property that every list has. */
function isField(member: Node, dialect: Dialect): boolean {
  return member.parent?.parts.callee !== member && !isNumber(dialect.evaluate(member, () => []));
}

function isAssignedBefore(input: Node, owner: Node): boolean {
  const assigns = ({ role, parts, end }: Node): boolean =>
    role === "assignment" && end <= input.start && parts.name?.text === input.text;
  return input.role === "member" && [...walk(owner)].some(assigns);
}

/** A condition's comparisons, each apart from those that `&&` and `||` join it to. */
function atomsOf(condition: Condition): Condition[] {
  const joins = (node: Node): boolean => isLogical(node) || node.operator === "!";
  if (condition.equals || condition.isMissing || !joins(condition.test)) return [condition];
  return [...walk(condition.test, joins)].filter((node) => !joins(node)).map((test) => ({ test, wanted: true }));
}

function constantsIn({ test, equals, isMissing }: Condition, dialect: Dialect): Data[] {
  const found: Data[] = isMissing ? [null] : [];
  const stack = equals ? [equals, test] : [test];
  for (let node = stack.pop(), steps = 0; node && steps < 200; node = stack.pop(), steps++) {
    const value = evaluate(node, dialect);
    if (isData(value)) found.push(...(Array.isArray(value) ? value : [value]));
    else if (node.role !== "function") stack.push(...partsOf(node).reverse());
  }
  return found;
}

function partsOf(node: Node): Node[] {
  const definition = definitionOf(node);
  if (definition) return [definition];
  return node.role === "call" ? [...(node.parts.callee?.children ?? []), ...argumentsOf(node)] : [...node.children];
}

/** Each constant and its neighbours, in the type that the input's uses call for. */
function candidatesFor(uses: readonly Node[], constants: readonly Data[], dialect: Dialect): Data[] {
  const samples = uses.flatMap((use) => dialect.samples(use, bindingOf(headOf(use))?.name.parent));
  const numbers = constants.filter(isNumber).flatMap((number) => [number, number + 1, number - 1]);
  const lengths = numbers.filter((number) => Number.isInteger(number) && number >= 0 && number <= MAX_LENGTH);
  const texts = constants.filter((constant) => typeof constant === "string");
  const missing = constants.filter((constant) => constant == null || typeof constant === "boolean");
  const sample = samples.find((value) => value != null);
  const isTypeTest = new Set(samples.filter((value) => value != null).map((value) => typeof value)).size > 1;

  let values: Data[];
  if (isTypeTest) values = [...samples, ...numbers];
  else if (Array.isArray(sample)) {
    values = [...lengths.map((length) => Array.from({ length }, (_, index) => index + 1)), ...samples];
    values.push(...texts.map((text) => [text]));
  } else if (typeof sample === "string") values = [...texts, ...lengths.map((size) => "a".repeat(size)), ...samples];
  else if (typeof sample === "number") values = [...numbers, ...samples];
  else {
    values = [...numbers, ...texts, ...(texts.length > 0 ? ["other"] : []), ...samples];
    // With no hint of its type, an input that is only asked whether it is true is taken for a flag.
    if (!values.some((value): boolean => value != null)) values.push(...(missing.includes(null) ? [1] : [true, false]));
  }
  return [...new Map([...missing, ...values].map((value) => [dialect.print(value), value])).values()];
}
