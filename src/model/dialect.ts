import type { Node } from "./outline.ts";

/** Plain data, which stands for the like in any language. */
export type Data = number | bigint | string | boolean | null | undefined | Data[] | { [key: string]: Data };

/** What an expression gives when that cannot be told without running it. */
export const UNKNOWN = Symbol("unknown");
export type Known = Data | typeof UNKNOWN;

/** What a language's expressions mean, as far as they can be followed on paper. No code of the user's is run. */
export interface Dialect {
  /** The name by which a method knows its object. */
  self: string;
  /** A method calls the others of its class by their bare names. */
  impliesSelf?: boolean;
  /** The value of an expression, given a way to value its parts. Names are the caller's to look up. */
  evaluate(node: Node, part: (node: Node | undefined) => Known): Known;
  isTrue(value: Data): boolean;
  /** The value as source. */
  print(value: Data): string;
  /** The names of a value's fields and methods. */
  membersOf(value: Data): string[];
  /** Values worth trying for a variable, best first, from the way that this use treats it or that it is declared. */
  samples(use: Node, declaration: Node | undefined): Data[];
  /** Whether a node reports an error without throwing it. */
  signalsError(node: Node): boolean;
}
