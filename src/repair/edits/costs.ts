/**
 * What each sort of edit costs: about -ln(how often it is the real fix, where it can be made). Where a sort has many
 * choices at one place, such as the variables in scope, they share its chance.
 */
export const COSTS = {
  boundary: 1.5,
  operator: 2,
  farOperator: 4,
  alienOperator: 7,
  threshold: 5,
  negation: 2.6,
  sign: 5.5,
  grouping: 4.5,
  dropUnary: 2.6,
  dropOperand: 5,
  dropClause: 4.5,
  swapOperands: 3.6,
  swapArguments: 3,
  swapElements: 3.6,
  swapArms: 3.4,
  swapVariables: 4.2,
  truth: 1.8,
  neighbour: 2.8,
  number: 4.2,
  text: 4.2,
  nearMiss: 1.5,
  regex: 4.5,
  expected: 9,
  emptiness: 4.4,
  dropElement: 6.5,
  constantForValue: 7,
  valueForConstant: 4.3,
  variable: 3,
  variableThroughout: 4.5,
  term: 4.8,
  field: 3.2,
  sibling: 2.8,
  callee: 3.8,
  variant: 4.4,
  offByOne: 3.8,
  bound: 4.6,
  scale: 7.5,
  combine: 5.5,
  clamp: 5.4,
  unwrap: 4.2,
  wrap: 5,
  addArgument: 4.2,
  dropArgument: 5.6,
  clause: 3.3,
  alternative: 5,
  condition: 5.6,
  constantCondition: 2.5,
  forcedCondition: 10,
  keyword: 5,
  tolerance: 5,
  earlyExit: 5.1,
  guard: 6,
  jump: 3,
  addJump: 5.8,
  addReturn: 4,
  addStatement: 5,
  swapStatements: 5.6,
  moveStatement: 5.6,
  dropStatement: 8.5,
} as const;

export type Sort = keyof typeof COSTS;

export interface Choice {
  cost: number;
}

/** The cheapest few of the choices for one place, at costs by which their chances add up to one at most. */
export function shared<One extends Choice>(choices: readonly One[], most: number): One[] {
  const kept = choices
    .filter(({ cost }) => cost < Infinity)
    .sort((a, b) => a.cost - b.cost)
    .slice(0, most);
  const total = kept.reduce((sum, { cost }) => sum + Math.exp(-cost), 0);
  return kept.map((choice) => ({ ...choice, cost: choice.cost + Math.log(Math.max(1, total)) }));
}

const OPPOSITES =
  `min max,left right,start end,first last,begin end,lo hi,low high,lower upper,prev next,old new,from to
  ,src dst,source target,width height,row col,x y,i j,a b,key value,head tail,front back,open close,read write,in out
  ,add remove,push pop,get set,encode decode,before after,top bottom,major minor,enable disable,inc dec`
    .split(",")
    .map((pair) => pair.trim().split(" "));

const opposed = new Set(OPPOSITES.flatMap(([one, other]) => [`${one} ${other}`, `${other} ${one}`]));
const split = new Map<string, string[]>();

function wordsOf(name: string): string[] {
  if (split.size > 10_000) split.clear();
  const words =
    split.get(name) ??
    name
      .slice(0, 100)
      .match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{N}+|\p{L}+/gu)
      ?.map((word) => word.toLowerCase()) ??
    [];
  split.set(name, words);
  return words;
}

function match(word: string, other: string): number {
  if (word === other) return 1;
  if (opposed.has(`${word} ${other}`)) return 0.8;
  if (word.length === 1 && other.length === 1) return 0.4;
  return Math.min(word.length, other.length) > 2 && (word.startsWith(other) || other.startsWith(word)) ? 0.7 : 0;
}

/** From 0 to 1: how easily one name is written for another. */
export function likeness(one: string, other: string): number {
  if (!one) return 0;
  const [ours, theirs] = [wordsOf(one), wordsOf(other)];
  const matched = ours.reduce((sum, word) => sum + theirs.reduce((best, to) => Math.max(best, match(word, to)), 0), 0);
  return Math.min(1, (2 * matched) / Math.max(1, ours.length + theirs.length));
}
