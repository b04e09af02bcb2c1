import type { Fact, Observation, Step, StepResult } from "../../../model/case.ts";
import { type Field, partsOf, sameValue, str } from "../../../model/value.ts";
import { FIRST_ITEMS } from "../spelling.ts";
import { describe, type Sighting } from "./describe.ts";
import { dataFields, isObject, literalOf, typeName } from "./encode.ts";
import type { Manifest, Route } from "./manifest.ts";
import { offersOf } from "./operations.ts";
import { pipeThrough } from "./pipe-through.ts";
import { type Answer, respond, sightingsIn } from "./respond.ts";
import { isCrash } from "./runtime.ts";
import { obstruct, state, watched } from "./state.ts";
import { Stubs } from "./stubs.ts";
import { drain, settle } from "./timers.ts";

const MOST_ITEMS = 30;
const MOST_CALLS = 12;
const BROWSER_GLOBAL =
  /^(window|document|navigator|location|history|\w+Storage|\w+Element|XMLHttpRequest) is not defined/;

/** A recording callback's calls. Times are counted in steps begun. */
interface Recording {
  calls: unknown[][];
  givenAt: number;
  calledAt: number;
}

type Outcome = { value: unknown } | { error: unknown };

/** One run of one case. */
export class Execution {
  readonly #modules: readonly unknown[];
  readonly #manifest: Manifest;
  readonly #brief: boolean;
  readonly #results = new Map<number, unknown>();
  /** Results that were given to a call. To get one of those back says something; to get the same thing twice does not. */
  readonly #passed = new Set<number>();
  readonly #recordings: Recording[] = [];
  readonly #steps: StepResult[] = [];
  readonly #facts: Fact[] = [];
  readonly #stubs: Stubs;

  constructor(modules: readonly unknown[], manifest: Manifest, brief: boolean) {
    this.#modules = modules;
    this.#manifest = manifest;
    this.#brief = brief;
    this.#stubs = new Stubs(manifest.stubbing);
  }

  run(steps: readonly Step[]): Promise<Observation> {
    return this.#run(steps).finally(() => this.#stubs.restore());
  }

  async #run(steps: readonly Step[]): Promise<Observation> {
    for (const [index, step] of steps.entries()) {
      const result: StepResult = { id: step.id };
      this.#steps.push(result);
      await this.#runStep(step, result, index === steps.length - 1);
      if (result.raised || state.obstacle) break;
    }
    await watchedAsync(drain);
    if (!this.#brief) this.#noteRecordings();
    for (const [index, result] of this.#steps.entries()) {
      result.idleStubs = this.#stubs.idle(steps[index] as Step);
      result.uncalledStubs = this.#stubs.uncalled(steps[index] as Step);
    }
    const { hits, obstacle, volatile } = state;
    const hints = [...state.hints.values()];
    return { hits: [...hits], steps: this.#steps, facts: obstacle ? [] : this.#facts, hints, obstacle, volatile };
  }

  async #runStep(step: Step, result: StepResult, isLast: boolean): Promise<void> {
    const args = this.#stubs.argumentsOf(step, { results: this.#results, record: () => this.#record() });
    for (const part of step.args.flatMap(partsOf)) if (part.t === "ref") this.#passed.add(part.step);
    const receiver = step.on === undefined ? undefined : this.#results.get(step.on);
    // Only what the last call changes is asserted, so only that is looked at beforehand.
    const subjects = isLast && !this.#brief ? [receiver, ...args] : [];
    const before = unobserved(() => subjects.map((subject) => (isObject(subject) ? describe(subject) : [])));

    let outcome = attempt(() => this.#perform(step, receiver, this.#stubs.passed(step, args)));
    if ("value" in outcome && isThenable(outcome.value)) {
      result.awaited = "result";
      outcome = await awaited(outcome.value);
    }
    let view: Fact["view"];
    if (isLast && "value" in outcome && isSequence(outcome.value)) {
      if (Symbol.asyncIterator in outcome.value) result.awaited = "items";
      outcome = await awaited(watched(() => collect((outcome as { value: Iterable<unknown> }).value)));
      view = "value" in outcome && (outcome.value as unknown[]).length > MOST_ITEMS ? "first-items" : "items";
    }
    if ("error" in outcome) {
      result.raised = true;
      this.#noteError(step, outcome.error, view);
      return;
    }
    const { value } = outcome;
    this.#results.set(step.id, value);
    if (this.#brief || state.obstacle) return;
    if (this.#routeOf(step)) {
      this.#note(step.id, "result", sightingsIn(value as Answer));
      return;
    }
    const isNew = ![...this.#results].some(([id, known]) => id !== step.id && known === value);
    if (isObject(value) && isNew && !view) {
      result.type = typeName(value);
      result.offers = offersOf(value, this.#manifest, step.op.target);
    }
    unobserved(() => {
      if (view) this.#noteItems(step, value as unknown[], view);
      else this.#noteResult(step, value, isLast);
      for (const [index, subject] of subjects.entries())
        this.#noteChanges(step, subject, before[index] ?? [], index - 1);
    });
  }

  #routeOf({ op }: Step): Route | undefined {
    return this.#manifest.routes.find(({ target }) => target === op.target);
  }

  #perform(step: Step, receiver: unknown, args: unknown[]): unknown {
    const { op, on } = step;
    const start = on === undefined ? this.#modules[op.module ?? 0] : receiver;
    const owner = op.path.slice(0, -1).reduce((outer, name) => Reflect.get(outer as object, name), start) as Record<
      string,
      unknown
    >;
    const name = op.path.at(-1);
    if (op.how === "pipe") return pipeThrough(start as TransformStream, args[0] as unknown[]);
    if (op.how === "set" && name !== undefined) {
      owner[name] = args[0];
      return undefined;
    }
    const member = name === undefined ? owner : owner[name];
    if (op.how === "get") return member;
    const route = this.#routeOf(step);
    if (route) return respond(route, member, step.args);
    const code = member as (...values: unknown[]) => unknown;
    return op.how === "new"
      ? Reflect.construct(code, args)
      : Reflect.apply(code, name === undefined ? undefined : owner, args);
  }

  #record(): (args: unknown[]) => void {
    const recording: Recording = { calls: [], givenAt: this.#steps.length, calledAt: 0 };
    this.#recordings.push(recording);
    return (args) => {
      recording.calls.push(args);
      recording.calledAt = this.#steps.length;
    };
  }

  #note(step: number, about: Fact["about"], sightings: readonly Sighting[], index?: number): void {
    this.#facts.push(...sightings.map((sighting) => ({ step, about, index, ...sighting })));
  }

  #noteResult(step: Step, value: unknown, isLast: boolean): void {
    const [earlier] =
      [...this.#results].find(([id, known]) => id !== step.id && isObject(value) && known === value) ?? [];
    if (earlier !== undefined) {
      this.#note(step.id, "result", [
        { path: [], value: { t: "ref", step: earlier }, weak: !this.#passed.has(earlier) },
      ]);
    } else if (value === undefined) {
      const canReturn = step.op.how !== "set" && this.#manifest.targets[step.op.target]?.returnsValue;
      if (canReturn) this.#note(step.id, "result", describe(value));
    } else if (isLast || !isObject(value) || (step.on !== undefined && literalOf(value))) {
      this.#note(step.id, "result", describe(value));
    }
  }

  #noteItems(step: Step, items: unknown[], view: Fact["view"]): void {
    const value = literalOf(view === "items" ? items : items.slice(0, FIRST_ITEMS));
    if (value) this.#note(step.id, "result", [{ path: [], view, value }]);
  }

  /** `index` is the argument's, or -1 for the receiver. */
  #noteChanges(step: Step, subject: unknown, before: readonly Sighting[], index: number): void {
    if (!isObject(subject)) return;
    const isSame = (a: Sighting, b: Sighting): boolean =>
      String(a.path) === String(b.path) && a.view === b.view && sameValue(a.value, b.value);
    const changed = describe(subject).filter((now) => !before.some((then) => isSame(then, now)));
    if (index < 0) this.#note(step.id, "receiver", changed);
    else this.#note(step.id, "argument", changed, index);
  }

  #noteError(step: Step, error: unknown, view: Fact["view"]): void {
    const missing = error instanceof ReferenceError && BROWSER_GLOBAL.exec(error.message);
    if (missing) {
      obstruct("effect", `uses the browser's ${missing[1]}`);
      return;
    }
    if (isCrash(error) || !(error instanceof Error)) {
      obstruct(
        "crash",
        error instanceof Error ? `${error.name}: ${error.message}`.slice(0, 200) : "throws something that is no Error",
      );
      return;
    }
    const fields: Field[] = [["name", str(String(error.name))]];
    // The engine words its own messages differently from one version to the next.
    const isEngines =
      (error instanceof SyntaxError || error instanceof URIError) &&
      /^\s+at .*\((<anonymous>|native)\)$/.test(error.stack?.split("\n").find((line) => /^\s+at /.test(line)) ?? "");
    const isService = this.#manifest.stubbing.stubs.length > 0;
    const isTelling = error.message !== "" && !(isService && error.message === "[object Object]");
    if (!isEngines && isTelling && error.message.length <= 300) fields.push(["message", str(error.message)]);
    for (const [name, field] of isService ? dataFields(error) : []) {
      const code = /(status|code)$/i.test(name) && !isObject(field) && literalOf(field);
      if (code) fields.push([name, code]);
    }
    const weak = this.#stubs.threw(error) || undefined;
    this.#note(step.id, "error", [{ path: [], view, value: { t: "record", fields }, weak }]);
  }

  #noteRecordings(): void {
    const last = this.#steps.at(-1)?.id ?? 0;
    for (const [index, { calls, givenAt, calledAt }] of this.#recordings.entries()) {
      const sightings =
        calls.length > MOST_CALLS ? describe(calls.length, ["length"]) : unobserved(() => describe(calls));
      // A callback that a set-up call used and was done with says nothing about the last call.
      const isStale = calls.length === 0 || (calledAt === givenAt && givenAt < this.#steps.length);
      const marked = sightings.map((sighting) => {
        const isArity = sighting.path.length === 2 && sighting.path[1] === "length";
        return isStale || isArity ? { ...sighting, weak: true } : sighting;
      });
      this.#note(last, "calls", marked, index);
    }
    this.#facts.push(...unobserved(() => this.#stubs.facts(last)));
  }
}

function attempt(work: () => unknown): Outcome {
  try {
    return { value: watched(work) };
  } catch (error) {
    return { error };
  }
}

async function watchedAsync<T>(work: () => Promise<T>): Promise<T> {
  state.active = true;
  try {
    return await work();
  } finally {
    state.active = false;
  }
}

async function awaited(promise: PromiseLike<unknown>): Promise<Outcome> {
  const settled = await watchedAsync(() => settle(promise)).catch(
    (reason: unknown) => ({ status: "rejected", reason }) as const,
  );
  return settled?.status === "rejected" ? { error: settled.reason } : { value: settled?.value };
}

/** Looking at a value may run its code. A test that does not look must not be credited with those points. */
function unobserved<T>(work: () => T): T {
  const { hits, wantsHints } = state;
  Object.assign(state, { hits: new Map(), wantsHints: false });
  try {
    return work();
  } finally {
    Object.assign(state, { hits, wantsHints });
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return isObject(value) && typeof Reflect.get(value, "then") === "function";
}

/** An iterator that is its own iterable, as a generator's is. */
function isSequence(value: unknown): value is Iterable<unknown> {
  return isObject(value) && "next" in value && (Symbol.iterator in value || Symbol.asyncIterator in value);
}

async function collect(sequence: Iterable<unknown> | AsyncIterable<unknown>): Promise<unknown[]> {
  const items: unknown[] = [];
  if (Symbol.iterator in sequence) {
    for (const item of sequence) if (items.push(item) > MOST_ITEMS) break;
  } else {
    for await (const item of sequence) if (items.push(item) > MOST_ITEMS) break;
  }
  return items;
}
