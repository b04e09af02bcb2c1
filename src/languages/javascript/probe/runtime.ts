import type { Hint } from "../../../model/case.ts";
import { float, str, type Value } from "../../../model/value.ts";
import { obstruct, state } from "./state.ts";

const MOST_HINTS = 40;
const LONGEST_HINT = 120;

/** Operands are whatever the code under test supplies; the operators coerce them as they would have there. */
type Operator = (left: number, right: number) => unknown;

const OPERATORS: Record<string, Operator> = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "===": (a, b) => a === b,
  "!==": (a, b) => a !== b,
  // biome-ignore lint/suspicious/noDoubleEquals: it stands in for the code's own loose comparison
  "==": (a, b) => a == b,
  // biome-ignore lint/suspicious/noDoubleEquals: as above
  "!=": (a, b) => a != b,
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
};
const MUTATED: Record<string, string> = {
  "<": "<=",
  "<=": "<",
  ">": ">=",
  ">=": ">",
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
  "%": "*",
};

function burn(): void {
  if (--state.fuel >= 0) return;
  obstruct("hang", "does not finish: it loops or recurses without end");
  throw new Error("The case ran out of fuel.");
}

/** Records a point, and returns whether its mutant is switched on. */
function reach(point: number): boolean {
  state.hits.set(point, (state.hits.get(point) ?? 0) + 1);
  return point === state.mutant;
}

function scalar(value: unknown): Value | undefined {
  if (typeof value === "number") return Number.isFinite(value) ? float(value) : undefined;
  if (typeof value === "bigint") return { t: "int", v: String(value) };
  return typeof value === "string" && value.length <= LONGEST_HINT ? str(value) : undefined;
}

function hint(make: () => Hint | undefined): void {
  if (!state.wantsHints || !state.active) return;
  state.active = false;
  const made = make();
  if (made) state.hints.set(JSON.stringify(made), made);
  state.wantsHints = state.hints.size < MOST_HINTS;
  state.active = true;
}

function compared(left: unknown, right: unknown): void {
  hint(() => {
    const [a, b] = [scalar(left), scalar(right)];
    return a && b && a.t === b.t ? { compared: [a, b] } : undefined;
  });
}

function lookedUp(key: unknown, keys: () => Iterable<unknown>): void {
  if (!state.wantsHints || !state.active || !scalar(key)) return;
  let left = 8;
  for (const known of keys()) {
    if (left-- === 0) break;
    compared(key, known);
  }
}

let discriminant: unknown;

/** What instrumented code calls. Each method returns what the original code would have computed, unless mutated. */
export const runtime = {
  burn,
  /** Its argument is there for `targetIn` to find. */
  enter: burn,
  /** A statement. Its mutant skips it. */
  run(point: number): boolean {
    burn();
    state.lastPoint = point;
    return !reach(point);
  },
  /** A condition: `point` when true and the next when false. Its mutants take the other way. */
  test(point: number, value: unknown): unknown {
    burn();
    return reach(value ? point : point + 1) ? !value : value;
  },
  /** The left of `??`: `point` when it is set and the next when it is not. */
  isSet(point: number, value: unknown): unknown {
    reach(value === undefined || value === null ? point + 1 : point);
    return value;
  },
  operate(point: number, operator: string, left: number, right: number): unknown {
    const result = (OPERATORS[operator] as Operator)(left, right);
    if (typeof result === "boolean" && state.wantsHints) compared(left, right);
    const other = MUTATED[operator];
    if (!other || typeof left !== typeof right || (typeof left !== "number" && typeof result !== "boolean"))
      return result;
    // Objects are not converted a second time, since that runs their code.
    if (typeof left === "object") return result;
    const mutated = (OPERATORS[other] as Operator)(left, right);
    return !Object.is(result, mutated) && reach(point) ? mutated : result;
  },
  literal(point: number, value: string | number | boolean): unknown {
    if (!reach(point)) return value;
    return typeof value === "number" ? value + 1 : typeof value === "boolean" ? !value : value === "" ? "?" : "";
  },
  switchOn(value: unknown): unknown {
    discriminant = value;
    return value;
  },
  label(value: unknown): unknown {
    compared(discriminant, value);
    return value;
  },
  key(table: unknown, key: unknown): unknown {
    if (typeof table === "object" && table !== null && typeof key === "string") lookedUp(key, () => Object.keys(table));
    return key;
  },
};

type Watcher = (self: unknown, first: unknown) => void;

const isShort = (text: unknown): text is string => typeof text === "string" && text.length <= LONGEST_HINT;
const watchRegex: Watcher = (self, on) =>
  hint(() => (isShort(on) ? { regex: (self as RegExp).source, flags: (self as RegExp).flags, on } : undefined));
const watchText: Watcher = (within, sought) =>
  hint(() => (isShort(within) && isShort(sought) ? { sought, within } : undefined));
const watchMembers: Watcher = (self, key) =>
  lookedUp(key, () => (self instanceof Map ? self.keys() : self instanceof Set ? self : Array.from(self as unknown[])));

const WATCHED = (
  [
    [RegExp.prototype, "exec", watchRegex],
    [String.prototype, "startsWith endsWith includes indexOf lastIndexOf split replaceAll", watchText],
    [Array.prototype, "includes indexOf", watchMembers],
    [Set.prototype, "has", watchMembers],
    [Map.prototype, "has", watchMembers],
  ] as const
).flatMap(([owner, names, watch]) =>
  names.split(" ").map((name) => {
    const original = Reflect.get(owner, name);
    function watching(this: unknown, ...args: unknown[]): unknown {
      watch(this, args[0]);
      return Reflect.apply(original, this, args);
    }
    return { owner, name, original, watching };
  }),
);
let isWatching = false;

/** Comparisons also happen inside built-in methods, in any file. Watching those is slow, so it is switched on as needed. */
export function watchBuiltIns(on: boolean): void {
  if (on === isWatching) return;
  isWatching = on;
  for (const { owner, name, original, watching } of WATCHED) Reflect.set(owner, name, on ? watching : original);
}

const RUNTIME_ERRORS = [TypeError, RangeError, ReferenceError];
const madeByCode = new WeakSet<object>();

/** The engine makes its own errors without going through the global constructors, which tells the two apart. */
export function watchErrors(): void {
  for (const type of RUNTIME_ERRORS) {
    const note = (error: object): object => {
      madeByCode.add(error);
      return error;
    };
    const value = new Proxy(type, {
      construct: (target, args, newTarget) => note(Reflect.construct(target, args, newTarget)),
      apply: (target, _, args) => note(Reflect.construct(target, args)),
    });
    Object.defineProperty(globalThis, type.name, { value });
  }
}

/** Whether the runtime raised this error over a slip in the code or its input, as against the code raising it. */
export function isCrash(error: unknown): boolean {
  return RUNTIME_ERRORS.some((type) => error instanceof type && !madeByCode.has(error));
}
