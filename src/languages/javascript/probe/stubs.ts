import type { Fact, Step } from "../../../model/case.ts";
import { float, type Value } from "../../../model/value.ts";
import { fieldAt, stubError } from "../spelling.ts";
import { decode, type Scope } from "./decode.ts";
import { describe, type Sighting } from "./describe.ts";
import { literalOf } from "./encode.ts";
import { STUB_CALL, type Stub, type Stubbing, type StubUse, stubIndex } from "./manifest.ts";
import { obstruct } from "./state.ts";

const MOST_CALLS = 4;
const DEEPEST_QUERY = 12;

type Answer = (first?: unknown) => unknown;

/** The real modules that hold what is spied on, by their place in `Stubbing.modules`. */
export const spied = { modules: [] as readonly unknown[] };

/** The stubs of one case. */
export class Stubs {
  readonly #plan: Stubbing;
  readonly #answers = new Map<number, Answer>();
  readonly #calls = new Map<number, unknown[][]>();
  readonly #errors = new Set<unknown>();
  readonly #failed = new Set<number>();
  readonly #undo: (() => void)[] = [];

  constructor(plan: Stubbing) {
    this.#plan = plan;
    if (plan.stubs.length > 0) Reflect.set(globalThis, STUB_CALL, this.#call.bind(this));
  }

  /** Sets the step's stubs up, and gives its arguments. Those that are not passed are holes, which `passed` drops. */
  argumentsOf({ op, args }: Step, scope: Scope): unknown[] {
    return args.map((arg, index) => {
      const uses = this.#usesOf(op).filter((use) => use.arg === index);
      if (uses.length === 0) return decode(arg, scope);
      const built = {};
      for (const use of uses) {
        const stub = this.#plan.stubs[use.stub] as Stub;
        const behaviour = fieldAt(arg, use.field);
        if (behaviour?.t !== "callback") continue;
        this.#answers.set(use.stub, this.#answer(stub, use, behaviour, scope));
        if (!this.#calls.has(use.stub)) this.#calls.set(use.stub, []);
        const standIn = (...given: unknown[]): unknown => this.#call(use.stub, given);
        if (stub.how === "injected") ownerAt(built, use.field)[use.field.at(-1) ?? ""] = standIn;
        else if (stub.how === "spy") this.#spy(stub, standIn);
      }
      return built;
    });
  }

  passed<T>({ op }: Step, args: readonly T[]): T[] {
    const uses = this.#usesOf(op);
    return args.filter((_, index) => !uses.some((use) => use.arg === index && use.field.length === 0));
  }

  uncalled({ op }: Step): number[] | undefined {
    const stubs = this.#usesOf(op).flatMap(({ stub }) => (this.#calls.get(stub)?.length ? [] : stub));
    return stubs.length > 0 ? stubs : undefined;
  }

  idle({ op }: Step): number[] | undefined {
    const uses = this.#usesOf(op);
    const busy = uses.filter(({ stub }) => this.#calls.get(stub)?.length).map(({ arg }) => arg);
    const idle = uses.map(({ arg }) => arg).filter((arg) => !busy.includes(arg));
    return idle.length > 0 ? idle : undefined;
  }

  threw(error: unknown): boolean {
    return this.#errors.has(error);
  }

  restore(): void {
    for (const undo of this.#undo.splice(0).reverse()) undo();
  }

  facts(step: number): Fact[] {
    return [...this.#calls].flatMap(([index, calls]) => {
      const { isWatched, changes, settings = [] } = this.#plan.stubs[index] as Stub;
      // What a stub is given is the matter of the test in which it succeeds.
      if (calls.length === 0 ? !changes : !isWatched || this.#failed.has(index)) return [];
      const weak = calls.length === 0 || undefined;
      return sightingsOf(calls, settings).map(
        (seen): Fact => ({ step, about: "calls", index: stubIndex(index), weak, ...seen }),
      );
    });
  }

  #usesOf({ how, target }: Step["op"]): StubUse[] {
    return how === "get" || how === "pipe" ? [] : (this.#plan.uses[target] ?? []);
  }

  #call(index: number, args: unknown[]): unknown {
    const name = this.#plan.stubs[index]?.name;
    const answer = this.#answers.get(index);
    if (!answer) obstruct("setup", `a stub of ${name}, which it calls in a way that the source does not show`);
    if (args.some((arg) => typeof arg === "function")) obstruct("setup", `a stub of ${name} that calls back`);
    this.#calls.get(index)?.push(args);
    return answer?.(args[0]);
  }

  #answer(stub: Stub, { chain, stub: index }: StubUse, behaviour: Value & { t: "callback" }, scope: Scope): Answer {
    // The methods of what an imported stub gives, such as a row's `save`, record their calls.
    const value =
      behaviour.value &&
      decode(behaviour.value, stub.how === "injected" ? { ...scope, record: () => () => {} } : scope);
    const give: Answer = (fields) => {
      if (behaviour.does !== "throws")
        return stub.isModel && chain.length === 0 ? { ...(value as object), ...(fields as object) } : value;
      const error = new Error(stubError(stub.name));
      this.#errors.add(error);
      this.#failed.add(index);
      throw error;
    };
    const last = behaviour.async ? async () => give() : give;
    return chain.reduceRight<Answer>((inner, name) => () => ({ [name]: inner }), last);
  }

  #spy({ module, path }: Stub, value: unknown): void {
    const owner = ownerAt(module === undefined ? globalThis : spied.modules[module], path);
    const name = path.at(-1) ?? "";
    const before = Object.getOwnPropertyDescriptor(owner, name);
    Object.defineProperty(owner, name, { value, configurable: true, writable: true });
    this.#undo.push(() => (before ? Object.defineProperty(owner, name, before) : delete owner[name]));
  }
}

function ownerAt(root: unknown, path: readonly string[]): Record<string, unknown> {
  let owner = root as Record<string, unknown>;
  for (const name of path.slice(0, -1)) {
    owner[name] ??= {};
    owner = owner[name] as Record<string, unknown>;
  }
  return owner;
}

/** All the calls as one literal, or else their number and what can be said of the first. */
function sightingsOf(calls: readonly unknown[][], settings: readonly number[]): Sighting[] {
  const spelled = calls.map((args) => args.map((arg, at) => !settings.includes(at) && literalOf(arg, DEEPEST_QUERY)));
  if (calls.length <= MOST_CALLS && spelled.flat().every(Boolean)) {
    const items = spelled.map((args): Value => ({ t: "list", items: args as Value[] }));
    return [{ path: [], value: { t: "list", items } }];
  }
  const parts = (calls[0] ?? []).flatMap((arg, at) =>
    (settings.includes(at) ? [] : describe(arg)).map((seen) => ({ ...seen, path: [0, at, ...seen.path] })),
  );
  return [{ path: ["length"], value: float(calls.length) }, ...parts];
}
