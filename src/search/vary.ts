import type { Case, Hint, Operation, Step } from "../model/case.ts";
import type { Param } from "../model/generator.ts";
import { float, mapChildren, partsOf, sameValue, str, type Value } from "../model/value.ts";
import { nextId, opKey, paramsOf, renumber, stepWithNeeds, valuesIn, withArgs, withoutStep } from "./cases.ts";
import type { Lab, Trial } from "./lab.ts";
import { argsFit, paramAt, requiredCount } from "./shapes.ts";
import { proposeValue, type Supply, Unbuildable, varyValue } from "./values.ts";

const MAX_STEPS = 8;
const MAX_NESTING = 3;
const MAX_KEPT = 24;

/** Makes new cases, from nothing or from one that was run. */
export class Proposer {
  readonly #lab: Lab;
  /** By type: steps that were seen to end in such an object. */
  readonly #makers = new Map<string, Case[]>();
  /** By operation: arguments that it accepted. */
  readonly #accepted = new Map<string, Value[][]>();
  /** Types that a parameter asked for and nothing could make, by target. */
  readonly unbuildable = new Map<number, string>();

  constructor(lab: Lab) {
    this.#lab = lab;
  }

  learn({ steps, observation }: Trial): void {
    const failed = observation.obstacle !== undefined || observation.facts.some((fact) => fact.about === "error");
    for (const [index, step] of (failed ? steps.slice(0, -1) : steps).entries()) {
      const type = observation.steps[index]?.type;
      if (type) this.#keep(this.#makers, type, stepWithNeeds(steps, step.id));
      if (!valuesIn([step]).some((value) => value.t === "ref")) this.#keep(this.#accepted, opKey(step.op), step.args);
    }
  }

  fresh(entry: Operation): Case | undefined {
    return this.#attempt(entry, () => this.#withCall([], entry));
  }

  /** The case with one more call at its end, which may show what the earlier ones changed. */
  extend(trial: Trial): Case | undefined {
    const call = this.#pickCall(trial);
    return call && this.#attempt(call.op, () => this.#withCall(trial.steps, call.op, call.on));
  }

  vary(trial: Trial): Case | undefined {
    const { random } = this.#lab;
    const { steps, observation } = trial;
    const offers = observation.steps.some((step) => step.offers?.length) ? 1 : 0;
    const varied = random.choose<Case | undefined>([
      [6, () => this.#changeArgument(steps)],
      [2, () => this.#changeArgument(this.#changeArgument(steps) ?? steps)],
      [observation.hints.length > 0 ? 4 : 0, () => this.#follow(steps, random.pick(observation.hints))],
      [offers * 4 + 0.1, () => this.extend(trial)],
      [offers * 2, () => this.#insertCall(trial)],
      [offers * 2, () => this.extend({ ...trial, steps: steps.length > 1 ? steps.slice(0, -1) : steps })],
      [offers * 0.5, () => this.#repeatStep(steps)],
      [steps.length > 1 ? 0.5 : 0, () => withoutStep(steps, random.pick(steps).id)],
    ]);
    return varied && varied.length > 0 && varied.length <= MAX_STEPS ? varied : undefined;
  }

  #keep<T>(lists: Map<string, T[]>, key: string, item: T): void {
    const list = lists.get(key) ?? [];
    lists.set(key, list);
    list[list.length < MAX_KEPT ? list.length : this.#lab.random.below(MAX_KEPT)] = item;
  }

  #attempt(op: Operation, make: () => Case): Case | undefined {
    try {
      return make();
    } catch (error) {
      if (!(error instanceof Unbuildable)) throw error;
      this.unbuildable.set(op.target, error.message);
      return undefined;
    }
  }

  /** A supply whose objects are made by steps that it adds to `before`. `all` is the whole case. */
  #supply(before: Case, all: Case, nesting = 0): Supply {
    const { random, pool, entries } = this.#lab;
    const object = (type: string): Value => {
      // An object that the case has made already may be the only kind that fits, as a list's own element is.
      const earlier = before.filter((step) => step.op.makes === type);
      if (earlier.length > 0 && random.chance(0.6)) return { t: "ref", step: random.pick(earlier).id };
      const known = this.#makers.get(type) ?? [];
      const constructors = nesting < MAX_NESTING ? entries.filter((entry) => entry.makes === type) : [];
      if (known.length + constructors.length === 0) throw new Unbuildable(type);
      const reuse = constructors.length === 0 || (known.length > 0 && random.chance(0.7));
      const made = reuse ? random.pick(known) : this.#withCall([], random.pick(constructors), undefined, nesting + 1);
      before.push(...renumber(made, nextId([...all, ...before])));
      return { t: "ref", step: (before.at(-1) as Step).id };
    };
    return { random, pool, nearby: valuesIn(all), object };
  }

  #withCall(steps: Case, op: Operation, on?: number, nesting = 0, all = steps): Case {
    const { random, api } = this.#lab;
    const before = [...steps];
    const params = paramsOf(api, op);
    const accepted = this.#accepted.get(opKey(op));
    let args: Value[] = [];
    if (accepted && random.chance(0.3)) {
      args = random.pick(accepted);
    } else {
      const supply = this.#supply(before, all, nesting);
      const most = params.length + (params.at(-1)?.rest ? 2 : 0);
      let length = requiredCount(params);
      while (length < most && random.chance(0.55)) length++;
      for (let index = 0; index < length; index++) {
        const nearby = [...supply.nearby, ...args.flatMap(partsOf)];
        const param = paramAt(params, index);
        args.push(
          (param && this.#sameAsEarlier(steps, param)) ??
            proposeValue(param?.shape ?? { k: "any" }, { ...supply, nearby }),
        );
      }
    }
    return [...before, { id: nextId([...all, ...before]), op, on, args }];
  }

  /** Calls on one object meet where they are about the same thing, which parameters of one name usually are. */
  #sameAsEarlier(steps: Case, param: Param): Value | undefined {
    const { random, api } = this.#lab;
    const given = steps.flatMap(({ op, args }) =>
      args.filter((arg, index) => paramAt(paramsOf(api, op), index)?.name === param.name && argsFit([param], [arg])),
    );
    return given.length > 0 && random.chance(0.6) ? random.pick(given) : undefined;
  }

  #pickCall({ steps, observation }: Pick<Trial, "steps" | "observation">): { op: Operation; on?: number } | undefined {
    const { random, entries, api } = this.#lab;
    const receivers = observation.steps.filter(
      ({ id, offers }) => offers?.length && steps.some((step) => step.id === id),
    );
    if (receivers.length === 0) {
      const own = entries.filter((entry) => api.targets[entry.target]?.role !== "helper");
      return own.length > 0 ? { op: random.pick(own) } : undefined;
    }
    const receiver = random.pick(receivers);
    return { op: random.pick(receiver.offers ?? []), on: receiver.id };
  }

  #insertCall({ steps, observation }: Trial): Case | undefined {
    const at = 1 + this.#lab.random.below(steps.length);
    const call = this.#pickCall({ steps: steps.slice(0, at), observation });
    if (call?.on === undefined) return undefined;
    return this.#attempt(call.op, () => [
      ...this.#withCall(steps.slice(0, at), call.op, call.on, 0, steps),
      ...steps.slice(at),
    ]);
  }

  #repeatStep(steps: Case): Case {
    const at = this.#lab.random.below(steps.length);
    const step = steps[at] as Step;
    return step.on === undefined ? steps : steps.toSpliced(at, 0, { ...step, id: nextId(steps) });
  }

  #changeArgument(steps: Case): Case | undefined {
    const { random, api } = this.#lab;
    const open = steps.filter((step) => paramsOf(api, step.op).length > 0);
    if (open.length === 0) return undefined;
    const step = random.chance(0.4) ? (open.at(-1) as Step) : random.pick(open);
    const params = paramsOf(api, step.op);
    const at = steps.indexOf(step);
    const before = steps.slice(0, at);
    const supply = this.#supply(before, steps);
    const { args } = step;
    const next = paramAt(params, args.length);
    const change = (): Value[] => {
      const index = random.below(args.length);
      return args.with(index, varyValue(args[index] as Value, paramAt(params, index)?.shape ?? { k: "any" }, supply));
    };
    return this.#attempt(step.op, () => {
      const changed = random.choose<Value[]>([
        [args.length > 0 ? 8 : 0, change],
        [next ? 2 : 0, () => (next ? [...args, proposeValue(next.shape, supply)] : args)],
        [args.length > requiredCount(params) ? 0.7 : 0, () => args.slice(0, -1)],
      ]);
      return [...before, { ...step, args: changed }, ...steps.slice(at + 1)];
    });
  }

  /** Where one side of a comparison came from an input, puts the other side there. */
  #follow(steps: Case, hint: Hint): Case | undefined {
    const { random, api } = this.#lab;
    const swap = this.#swapFor(hint);
    if (!swap) return undefined;
    const options = steps.flatMap((step) =>
      step.args.flatMap((arg, index) =>
        replacements(arg, ...swap).map((value) => ({ step, args: step.args.with(index, value) })),
      ),
    );
    if (options.length === 0) return undefined;
    const { step, args } = random.pick(options);
    return argsFit(paramsOf(api, step.op), args) ? withArgs(steps, step.id, args) : undefined;
  }

  #swapFor(hint: Hint): [from: Value, to: Value] | undefined {
    const { random, pool } = this.#lab;
    if ("regex" in hint) {
      const sample = pool.samplerFor(hint.regex, hint.flags)?.(random);
      return sample === undefined ? undefined : [str(hint.on), str(random.chance(0.75) ? sample : hint.on + sample)];
    }
    if ("sought" in hint) {
      const at = random.pick([0, hint.within.length, random.below(hint.within.length + 1)]);
      return [str(hint.within), str(hint.within.slice(0, at) + hint.sought + hint.within.slice(at))];
    }
    const [from, to] = random.chance(0.6) ? hint.compared : ([hint.compared[1], hint.compared[0]] as const);
    const offset = random.pick([0, 0, 1, -1]);
    if (to.t === "float") return [from, float(Number(to.v) + offset)];
    return [from, to.t === "int" ? { t: "int", v: String(BigInt(to.v) + BigInt(offset)) } : to];
  }
}

/** The value with `from` replaced by `to`, once for each place where it occurs: whole, inside a text, or as a length. */
function replacements(value: Value, from: Value, to: Value): Value[] {
  if (sameValue(value, from)) return [to];
  const found: Value[] = [];
  if (value.t === "str" && "v" in from && "v" in to) {
    const [old, added] = [String(from.v), String(to.v)];
    for (const at of new Set([value.v.indexOf(old), value.v.lastIndexOf(old)])) {
      if (at >= 0) found.push(str(value.v.slice(0, at) + added + value.v.slice(at + old.length)));
    }
  }
  if ((from.t === "float" || from.t === "int") && to.t === from.t)
    found.push(...resized(value, Number(from.v), Number(to.v)));
  mapChildren(value, (child, index) => {
    for (const changed of replacements(child, from, to))
      found.push(mapChildren(value, (old, at) => (at === index ? changed : old)));
    return child;
  });
  return found;
}

function resized(value: Value, from: number, to: number): Value[] {
  if (!Number.isInteger(to) || to < 0) return [];
  if (value.t === "str" && value.v.length === from && to <= 300) return [str(value.v.slice(0, to).padEnd(to, "a"))];
  if (value.t !== "list" || value.items.length !== from || from === 0 || to > 24) return [];
  return [{ ...value, items: Array.from({ length: to }, (_, index) => value.items[index % from] as Value) }];
}
