import type { Node } from "./outline.ts";

export type Kind =
  | "integer"
  | "float"
  | "boolean"
  | "text"
  | "character"
  | "list"
  | "array"
  | "set"
  | "map"
  | "option"
  | "function"
  | "nothing"
  | "object";

/** A table by kind. `unknown` serves where the kind cannot be told. */
export type ByKind<Entry> = Readonly<Partial<Record<Kind | "unknown", Entry>>>;

/** What a node is to an edit, where its role does not say. */
export type Form =
  /** Neither it nor anything in it is edited: imports, types, annotations. */
  | "fixed"
  /** A statement that runs its child and drops the value. */
  | "effect"
  /** Text that the grammar has split into tokens but not parsed. */
  | "tokens"
  /** Only its constants can be changed. The names in it that start in lower case are declared by it. */
  | "pattern"
  /** Up to two bounds around `Phrasing.through`. */
  | "range"
  /** A range whose first child is what it is taken from. */
  | "slice"
  /** An expression that needs no parentheses. */
  | "operand"
  /** An expression that needs them as any operand. */
  | "loose"
  | "cast"
  /** Values or targets with commas between them. */
  | "tuple"
  /** The names of fields, then their type. */
  | "field"
  /** Its first child takes each element of its second, throughout its parent. */
  | "iteration"
  /** It declares the names in it. */
  | "alias"
  /** A condition that declares names, and so can be neither negated nor joined to another. */
  | "match";

/** Source with `$1` and `$2` for its operands, and spaces around its binary operators. */
export type Template = string;

/** How a language spells the small things that a repair writes. */
export interface Phrasing {
  /** What its compiler refuses: nothing, values of another kind, or values of any other type. */
  checks: "nothing" | "kinds" | "types";
  /** A local variable that is never read does not compile. */
  refusesUnused?: boolean;
  /** A variable lives on after its block, to the end of its function. */
  hoists?: boolean;
  /** A line that the rules could write but that does not parse. */
  illegal?: RegExp;

  formOf(node: Node): Form | undefined;
  isStatement(node: Node): boolean;
  /** Conditions that are no node's `condition` part. */
  isCondition?(node: Node): boolean;
  /** Whether arithmetic in the node's place is written without spaces. */
  isTight?(node: Node): boolean;
  /** From the text before a variable's name on the line that declares it. */
  canAssign(before: string): boolean;

  /** The first pattern that fits a type's name gives its kind. Any other type is an `object`. */
  kinds: readonly (readonly [RegExp, Kind | undefined])[];
  /** A type's name without what makes no difference to an edit. */
  plainType(written: string): string;
  /** The type of what a collection's subscripts give. */
  elementOf(type: string): string | undefined;
  /** The type that an expression states, as a cast or a constructor does. */
  typeWritten(node: Node): string | undefined;
  /** By the name of a type, the library's functions that give one, parted by spaces. A length's type is first. */
  results: Readonly<Record<string, string>>;
  /** The methods that tell their object's kind, parted by spaces. */
  methods: ByKind<string>;

  /** The binary operators, loosest first. Spaces part those that bind alike, and `_` stands for a space in one. */
  precedence: readonly string[];
  /** Operators that stand in for each other, beyond those that all languages have. */
  families: readonly (readonly string[])[];
  words: Readonly<Record<"and" | "or" | "equal" | "unequal" | "true" | "false" | "while" | "end", string>>;
  not: Template;
  /** What parts a range's bounds. Any further spelling includes the upper bound. */
  through?: readonly string[];
  /** A subscript below zero counts from the end. */
  countsBack?: boolean;
  /** The lines before and after the statements that run if `$1` holds. */
  guard: readonly [Template, string?];
  /** Adds one to `$1`, and takes one from it. */
  steps: readonly Template[];
  half: Template;
  /** The lesser and the greater of two numbers. */
  clamps: readonly Template[];
  length: ByKind<Template>;
  /** Tests that `$1` is null or empty, each with its opposite. */
  absent: ByKind<readonly (readonly [Template, Template])[]>;
  /** The test that `$1` holds `$2`, and its opposite. */
  contains: ByKind<readonly [Template, Template]>;
  /** The values that stand for nothing, the most usual first. */
  empty: ByKind<readonly string[]>;
  /** A list of `$1` alone. */
  single?: Template;
  /** `$1`, or `$2` where that is null. */
  fallback?: Template;
  /** Calls that are easily forgotten around `$1`. */
  wrappers: ByKind<readonly Template[]>;
  /** Statements that put `$2` in `$1`, or take something out. */
  updates: ByKind<readonly Template[]>;
  /** Names in the library that are taken for each other, parted by spaces. */
  siblings: readonly string[];
  /** Other ways to write a node, which are its language's own. */
  variants(node: Node, source: string): Variant[];
}

export interface Variant {
  text: string;
  /** It lets a null or a missing key pass. */
  guards?: boolean;
}

/** A look-up of forms by node type, from the types of each form, parted by spaces. */
export function formsByType(types: Partial<Record<Form, string>>): (node: Node) => Form | undefined {
  const forms = new Map<string, Form>();
  for (const [form, names] of Object.entries(types))
    for (const name of names.split(/\s+/)) forms.set(name, form as Form);
  return ({ type }) => forms.get(type);
}

/** The last type between a generic type's brackets: `V` of `Map<K, V>`. */
export function lastTypeArgument(type: string): string | undefined {
  let depth = 0;
  for (let at = type.length - 1; at >= 0; at--) {
    const mark = type[at] as string;
    if (">])".includes(mark)) depth++;
    else if (depth === 0) return undefined;
    else if (depth === 1 && ",<[".includes(mark)) return type.slice(at + 1, -1).trim() || undefined;
    else if ("<[(".includes(mark)) depth--;
  }
  return undefined;
}
