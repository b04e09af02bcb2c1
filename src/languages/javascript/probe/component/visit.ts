import type { Fact, Observation, Operation, Step } from "../../../../model/case.ts";
import { messageOf } from "../../../../model/errors.ts";
import { float, partsOf, sameValue, type Value } from "../../../../model/value.ts";
import { decode } from "../decode.ts";
import { describe, type Sighting } from "../describe.ts";
import { isObject, literalOf } from "../encode.ts";
import type { Manifest } from "../manifest.ts";
import { watchBuiltIns } from "../runtime.ts";
import { obstruct, state } from "../state.ts";
import type { Stubs } from "../stubs.ts";
import { settle } from "../timers.ts";
import { controlsOnScreen } from "./controls.ts";
import { type Element, page, resetPage } from "./dom.ts";
import {
  ELEMENT_LABEL,
  ELEMENT_STEP,
  eventInit,
  type Gesture,
  mapRecorders,
  type Rendering,
  type ScreenResult,
  type Unit,
  withElementRefs,
} from "./model.ts";
import { type Queries, Screen } from "./screen.ts";

/** The module that the generator writes beside the source, so that it shares the source's copy of each library. */
interface Harness {
  createElement(type: unknown, props: unknown, ...children: unknown[]): unknown;
  createWrapper?(): unknown;
  render(element: unknown, options?: object): unknown;
  library: Queries & {
    renderHook(use: () => unknown, options?: object): { result: { current: unknown } };
    fireEvent: Record<string, (element: Element, init?: object) => void>;
    act(work: () => unknown): PromiseLike<void>;
    cleanup(): void;
  };
}

const PAUSE_MS = 20;
const MOST_PAUSES = 5;
const PATIENCE_MS = 2000;
const QUERY_FIELDS = ["status", "data", "hasNextPage", "mutate", "fetchNextPage"];
const MISSING_SETUP =
  /provider|context|\bwithin\b|wrapped|<\w*Router>|QueryClient|\bstore\b|^\w+ is not defined|(matchMedia|scroll\w+) is not a function/i;

export function unitOf({ rendering }: Pick<Manifest, "rendering">, op: Operation | undefined): Unit | undefined {
  return rendering?.units.find(({ target }) => target === op?.target);
}

/** Components and hooks take the place of the plain calls that their exports would be. */
export function withUnits(entries: readonly Operation[], { rendering }: Manifest): Operation[] {
  const units = rendering?.units ?? [];
  const plain = entries.filter(
    ({ target, path }) => !units.some((unit) => unit.target === target || unit.exported === path[0]),
  );
  return [
    ...plain,
    ...units.map(({ target, exported }): Operation => ({ target, how: "call", path: [exported], module: 0 })),
  ];
}

/** The first rendering and query compile much code, which must not count against a case's time. */
export function warmUp(modules: readonly unknown[], rendering: Rendering): void {
  const { render, createElement, library } = modules[rendering.harness] as Harness;
  try {
    render(createElement("button", null, ELEMENT_LABEL));
    new Screen(library).sightings([]);
    library.cleanup();
  } catch (error) {
    obstruct("setup", `cannot be rendered: ${messageOf(error).slice(0, 200)}`);
  }
}

/** One run of a case that renders a component or a hook, and then acts on it. */
export class Visit {
  readonly #exports: Record<string, (...args: unknown[]) => unknown>;
  readonly #harness: Harness;
  readonly #rendering: Rendering;
  readonly #calls: unknown[][][] = [];
  readonly #stubs: Stubs;
  #mounted = new Map<number, number>();
  #isBrief = false;
  #hook: { current: unknown } | undefined;

  constructor(modules: readonly unknown[], rendering: Rendering, stubs: Stubs) {
    this.#stubs = stubs;
    this.#exports = modules[0] as Record<string, (...args: unknown[]) => unknown>;
    this.#harness = modules[rendering.harness] as Harness;
    this.#rendering = rendering;
  }

  async run(steps: readonly Step[], isBrief: boolean): Promise<Observation> {
    const unit = unitOf({ rendering: this.#rendering }, steps[0]?.op);
    const nothing = { hits: [], steps: [], facts: [], hints: [] };
    if (!unit || steps.slice(1).some(({ on }) => on !== steps[0]?.id)) return nothing;
    // React's own comparisons would crowd out the component's.
    watchBuiltIns(false);
    resetPage();
    this.#isBrief = isBrief;
    const results: ScreenResult[] = [];
    let facts: Fact[] | undefined = [];
    state.active = true;
    try {
      facts = await this.#play(unit, steps, results, isBrief);
    } catch (error) {
      page.errors.unshift(error);
    }
    if (page.errors.length > 0) blame(page.errors[0]);
    // The runner unmounts after the assertions, so what happens then is not tested.
    // What only the first rendering ran is left to a case that asserts that rendering.
    const isOnlyMounted = ([point, times]: [number, number], at: number): boolean =>
      steps.length > 1 && at > 0 && this.#mounted.get(point) === times;
    const hits = [...state.hits].filter((hit, at) => !isOnlyMounted(hit, at));
    try {
      this.#harness.library.cleanup();
    } catch (error) {
      blame(error);
    }
    this.#stubs.restore();
    state.active = false;
    if (!facts && !state.obstacle) return nothing;
    // React reads the clock all the time. What depends on it shows when the case is replayed with other clocks.
    const { obstacle, hints } = state;
    return { hits, steps: results, facts: obstacle ? [] : (facts ?? []), hints: [...hints.values()], obstacle };
  }

  /** Undefined where a step's control is not on the screen. */
  async #play(
    unit: Unit,
    steps: readonly Step[],
    results: ScreenResult[],
    isBrief: boolean,
  ): Promise<Fact[] | undefined> {
    let before: Sighting[] | undefined;
    let callsBefore: number[] = [];
    let sentBefore: Fact[] = [];
    let workBefore = 0;
    let gestures: Gesture[] | undefined;
    for (const step of steps) {
      const result: ScreenResult = { id: step.id };
      results.push(result);
      const args = this.#decode(step);
      if (step.on !== undefined && step === steps.at(-1) && !isBrief) {
        before = this.#look();
        callsBefore = this.#calls.map(({ length }) => length);
        workBefore = this.#work();
        sentBefore = this.#stubs.facts(step.id);
      }
      if (step.on === undefined) this.#mount(unit, args);
      else if (!(this.#hook ? this.#invoke(step, args, result) : this.#operate(step, args, result))) return undefined;
      if (await this.#settle()) result.awaited = "result";
      if (state.obstacle || page.errors.length > 0) return [];
      gestures = result.gestures;
      if (step.on === undefined) this.#mounted = new Map(state.hits);
    }
    if (isBrief) return [];
    const idleStubs = this.#stubs.idle(steps[0] as Step);
    Object.assign(results[0] as ScreenResult, { offers: this.#offers(unit), idleStubs });
    const step = steps.at(-1)?.id ?? 0;
    const seen = before ? this.#changes(before, gestures ?? []) : givenFirst(this.#look(), steps);
    // An event that runs none of the file's code tests only a child, unless it is the first and reveals the file's texts.
    if (before && !this.#hook && this.#work() === workBefore) {
      const own = [...this.#rendering.literals, ...textsGiven(steps[0]?.args.slice(0, 1))];
      for (const one of seen) one.weak ||= steps.length > 2 || !isSightOf(one, own);
    }
    const isOld = (fact: Fact): boolean => sentBefore.some((old) => JSON.stringify(old) === JSON.stringify(fact));
    const sent = this.#stubs.facts(step).map((fact) => (isOld(fact) ? { ...fact, weak: true } : fact));
    return [
      ...sent,
      ...this.#calls.flatMap((calls, index) =>
        callSightings(calls).map((sighting): Fact => {
          const weak = calls.length === (callsBefore[index] ?? 0);
          return { step, about: "calls", index, ...sighting, weak };
        }),
      ),
      ...seen.map((sighting): Fact => ({ step, about: "result", ...sighting })),
    ];
  }

  /** Grows whenever the file's code runs, or a callback that it hands on. */
  #work(): number {
    return [...state.hits.values(), ...this.#calls.map(({ length }) => length)].reduce((sum, one) => sum + one, 0);
  }

  /** The first step also sets the stubs up. */
  #decode(step: Step): unknown[] {
    const results = new Map([[ELEMENT_STEP, this.#harness.createElement("button", null, ELEMENT_LABEL)]]);
    const args = step.args.map((arg) =>
      mapRecorders(withElementRefs(arg), "", (_, isAsync) => {
        const calls: unknown[][] = [];
        const index = this.#calls.push(calls) - 1;
        results.set(index, (...given: unknown[]) => {
          calls.push(given);
          return isAsync ? Promise.resolve() : undefined;
        });
        return { t: "ref", step: index };
      }),
    );
    const scope = { results, record: () => () => {} };
    if (step.on !== undefined) return args.map((arg) => decode(arg, scope));
    return this.#stubs.passed(step, this.#stubs.argumentsOf({ ...step, args }, scope));
  }

  #mount({ kind, exported, isWrapped }: Unit, args: unknown[]): void {
    const { createElement, createWrapper, render, library } = this.#harness;
    const code = this.#exports[exported];
    const options = isWrapped && createWrapper ? [{ wrapper: createWrapper() }] : [];
    if (kind === "component") render(createElement(code, args[0]), ...options);
    else this.#hook = library.renderHook(() => code?.(...args), ...options).result;
  }

  #invoke({ op }: Step, args: unknown[], result: ScreenResult): boolean {
    const action = op.path.reduce((owner, key) => Reflect.get(Object(owner), key), this.#hook?.current);
    if (typeof action !== "function") return false;
    this.#harness.library.act(() => {
      if (action(...args) instanceof Promise) result.awaited = "result";
    });
    return true;
  }

  #operate({ op }: Step, [text]: unknown[], result: ScreenResult): boolean {
    const { library } = this.#harness;
    const control = controlsOnScreen().find((other) => String(other.op.path) === String(op.path));
    result.gestures = [];
    for (const { element, ...move } of control?.moves(text as string | undefined) ?? []) {
      // A brief run is never printed, so it needs no query.
      const on = this.#isBrief ? { by: "Text" as const, text: "" } : new Screen(library).locate(element);
      if (!on) return false;
      const gesture = { ...move, on };
      result.gestures.push(gesture);
      library.fireEvent[move.event]?.((move.isOnForm && element.closest("form")) || element, eventInit(gesture));
    }
    return result.gestures.length > 0;
  }

  /** Lets promises and short timers run. Returns whether they changed anything, so that a test must wait too. */
  async #settle(): Promise<boolean> {
    const mark = (): string =>
      JSON.stringify([
        page.window.document.body.innerHTML,
        this.#calls.map(({ length }) => length),
        state.hits.size,
        this.#stubs.facts(0),
        this.#hook && this.#look(),
      ]);
    const pause = (): Promise<unknown> => settle(new Promise((resolve) => setTimeout(resolve, PAUSE_MS)), PATIENCE_MS);
    let last = mark();
    for (let pauses = 0; pauses < MOST_PAUSES; pauses++) {
      await this.#harness.library.act(pause);
      const now = mark();
      if (now === last || state.obstacle) return pauses > 0;
      last = now;
    }
    obstruct("waits", "keeps changing on a timer");
    return true;
  }

  #look(): Sighting[] {
    if (!this.#hook) return new Screen(this.#harness.library).sightings(this.#rendering.texts);
    const { current } = this.#hook;
    if (current === undefined) return [];
    // Field by field, so that a test names the one that an action changed.
    const isBundle = isObject(current) && Object.values(current).some((part) => typeof part === "function");
    if (!isBundle) return describe(current);
    return membersOf(current).flatMap(([key, part]) => describe(part, [Array.isArray(current) ? Number(key) : key]));
  }

  /** Only what the last step changed carries a test. That a field holds what was just put there is the DOM's doing. */
  #changes(before: readonly Sighting[], gestures: readonly Gesture[]): Sighting[] {
    const now = this.#look();
    const earlier = (sighting: Sighting): Sighting | undefined =>
      before.find(({ path }) => String(path) === String(sighting.path));
    const marked = now.map((sighting) => {
      const { path, value } = sighting;
      const then = earlier(sighting);
      const isEcho = path[0] === "value" && value.t === "str" && gestures.some((made) => made.value === value.v);
      return { ...sighting, weak: isEcho || (then ? sameValue(then.value, value) : sighting.weak) };
    });
    if (this.#hook) return marked;
    const screen = new Screen(this.#harness.library);
    const gone = before.filter(
      ({ path }) => !now.some((other) => String(other.path) === String(path)) && screen.lacks(path),
    );
    const isAria = ({ path }: Sighting): boolean => String(path[0]).startsWith("aria-");
    return [
      ...marked.filter((sighting) => !isAria(sighting)),
      ...gone.map(({ path, weak }): Sighting => ({ path, weak, value: { t: "list", items: [] } })),
      ...marked.filter(isAria),
    ];
  }

  #offers({ target, actions }: Unit): Operation[] {
    if (!this.#hook) return controlsOnScreen().map(({ op }) => ({ target, how: "call", ...op }));
    const { current } = this.#hook;
    const members = typeof current === "function" ? [["", current] as const] : membersOf(current);
    return members.flatMap(([key, member]): Operation[] => {
      if (typeof member !== "function") return [];
      const takes = Object.hasOwn(actions, key) ? actions[key] : Array(Math.min(member.length, 2)).fill({ k: "any" });
      return [{ target, how: "call", path: key === "" ? [] : [key], takes }];
    });
  }
}

/** A query of TanStack's has some twenty fields, which mostly repeat its status. */
function membersOf(result: unknown): [string, unknown][] {
  const whole = Object(result);
  if (!("failureCount" in whole)) return Object.entries(whole);
  return QUERY_FIELDS.flatMap((key): [string, unknown][] => (whole[key] === undefined ? [] : [[key, whole[key]]]));
}

function textsGiven(args: readonly Value[] = []): string[] {
  return args.flatMap(partsOf).flatMap((part) => ((part.t === "str" || part.t === "float") && part.v) || []);
}

function isSightOf({ path, value }: Sighting, texts: readonly string[]): boolean {
  return value.t === "list" && value.items.length > 0 && texts.includes(String(path[3] || path[2]));
}

/** What shows a prop says more than what is always there. */
function givenFirst(sightings: Sighting[], steps: readonly Step[]): Sighting[] {
  const given = textsGiven(steps[0]?.args);
  const isGiven = ({ path }: Sighting): boolean => given.some((text) => String(path[3] || path[2]).includes(text));
  return [...sightings.filter(isGiven), ...sightings.filter((sighting) => !isGiven(sighting))];
}

/** An event among the arguments has no literal, so then the number of calls and the first argument are asserted. */
function callSightings(calls: unknown[][]): Sighting[] {
  const whole = literalOf(calls);
  if (whole) return [{ path: ["all"], value: whole }];
  const first = literalOf(calls.at(-1)?.[0]);
  return [
    { path: ["length"], value: float(calls.length) },
    ...(first ? [{ path: [calls.length - 1, 0], value: first }] : []),
  ];
}

function blame(error: unknown): void {
  const message = messageOf(error).split("\n")[0]?.slice(0, 200) ?? "";
  if (MISSING_SETUP.test(message)) obstruct("setup", message);
  else obstruct("crash", `${error instanceof Error ? error.name : "Error"}: ${message}`);
}
