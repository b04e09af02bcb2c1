import type { Fact, Step } from "../../../../model/case.ts";
import type { PlannedTest } from "../../../../model/generator.ts";
import type { Value } from "../../../../model/value.ts";
import {
  ELEMENT_LABEL,
  ELEMENT_STEP,
  type Gesture,
  mapRecorders,
  type ScreenResult,
  type Unit,
  withElementRefs,
} from "../../probe/component/model.ts";
import { type Stub, stubIndex } from "../../probe/manifest.ts";
import type { Surroundings } from "../print/body.ts";
import { freeName } from "../print/imports.ts";
import { type Doc, flat, joined } from "../print/layout.ts";
import { member, type Naming, quoted, spell } from "../print/spell.ts";
import { callExpectations, isPresence, query, screenExpectation, type Voice } from "./expectations.ts";

/** What the file around a test of a component provides besides. */
export interface Stagecraft extends Surroundings {
  hasMatchers: boolean;
  hasJsx: boolean;
  /** An export of Testing Library's. */
  library(name: string): string;
  expect(): string;
  /** `vi` or `jest`. */
  mocker(): string;
  render(): string;
  createElement(): string;
  createWrapper(): string;
}

const LONGEST_TAG = 70;

/** The statements of one test of a component or a hook. */
export class Script {
  readonly statements: Doc[] = [];
  readonly #test: PlannedTest;
  readonly #unit: Unit;
  readonly #file: Stagecraft;
  readonly #voice: Voice;
  readonly #taken: Set<string>;
  /** The expression for each recording callback, in the probe's order. */
  readonly #mocks: string[] = [];
  /** The expression for each stub, by the index that facts give it. */
  readonly #stubs = new Map<number, string>();

  constructor(test: PlannedTest, unit: Unit, file: Stagecraft) {
    this.#test = test;
    this.#unit = unit;
    this.#file = file;
    this.#taken = new Set([...file.names(), "result", "container"]);
    this.#voice = {
      hasMatchers: file.hasMatchers,
      expect: file.expect,
      screen: () => file.library("screen"),
      text: (raw) => quoted(raw, file.style.quote),
      spell: (value) => this.#spell(value),
    };
    for (const [index, step] of test.steps.entries()) {
      const given = step.args.map((arg, at) => this.#withMocks(withElementRefs(arg), this.#nameOfArgument(step, at)));
      const args = index === 0 ? this.#arrange(step, given) : given;
      if (unit.kind === "hook") this.#useHook(step, args, index);
      else if (index === 0) this.#render(step, args[0]);
      else
        for (const [at, gesture] of this.#gesturesOf(index).entries())
          this.#fire(gesture, at === 0 && this.#waits(index - 1));
    }
    for (const fact of test.facts) this.#assert(fact);
  }

  get isAsync(): boolean {
    return this.statements.some((statement) => /(^|\()await /.test(flat(statement)));
  }

  #gesturesOf(index: number): Gesture[] {
    return (this.#test.results[index] as ScreenResult | undefined)?.gestures ?? [];
  }

  #waits(index: number): boolean {
    return this.#test.results[index]?.awaited !== undefined;
  }

  #nameOfArgument({ op, on }: Step, index: number): string {
    return (on === undefined && this.#file.targets[op.target]?.params[index]?.name) || "value";
  }

  #claim(preferred: string): string {
    const name = freeName(preferred, this.#taken);
    this.#taken.add(name);
    return name;
  }

  #declare(preferred: string, value: Doc): string {
    const name = this.#claim(preferred);
    this.statements.push([`const ${name} = `, value]);
    return name;
  }

  /** Turns each recording callback into a reference to a mock function. */
  #withMocks(value: Value, hint: string): Value {
    return mapRecorders(value, hint, (name, isAsync) => {
      const index = this.#mocks.length;
      const made = `${this.#file.mocker()}.fn()${isAsync ? ".mockResolvedValue(undefined)" : ""}`;
      this.#mocks.push(this.#isAsserted(index) || this.#unit.kind === "hook" ? this.#declare(name, made) : made);
      return { t: "ref", step: index };
    });
  }

  #isAsserted(index: number): boolean {
    return this.#test.facts.some((fact) => fact.about === "calls" && fact.index === index);
  }

  /** Tells each stub what to answer, and gives the arguments that are left to pass. */
  #arrange({ op }: Step, args: readonly Value[]): Value[] {
    const { mocks } = this.#file;
    const uses = mocks.plan.uses[op.target] ?? [];
    for (const use of uses) {
      const { path, how } = mocks.plan.stubs[use.stub] as Stub;
      const isIdle = this.#test.results[0]?.idleStubs?.includes(use.arg);
      const answer = { ...args[use.arg], ...(isIdle && { does: "returns", value: undefined }) } as Value;
      const declare = (): string | undefined =>
        this.#isAsserted(stubIndex(use.stub)) ? this.#claim(`${path.at(-1)}Stub`) : undefined;
      const [statement, reference] = mocks.arrange(use, answer, this.#naming, declare);
      // A spy that is never called still keeps the network out of reach.
      if (!isIdle || how === "spy") this.statements.push(statement);
      this.#stubs.set(stubIndex(use.stub), reference);
    }
    return args.filter((_, index) => !uses.some(({ arg }) => arg === index));
  }

  get #naming(): Naming {
    const { style, typed, enumeration } = this.#file;
    const step = (id: number): string => (id === ELEMENT_STEP ? this.#button() : (this.#mocks[id] ?? "undefined"));
    return { style, typed, enumeration, step, recorder: () => undefined };
  }

  #spell(value: Value): Doc {
    return spell(value, this.#naming);
  }

  #button(): string {
    const { text } = this.#voice;
    return this.#file.hasJsx
      ? `<button>${ELEMENT_LABEL}</button>`
      : `${this.#file.createElement()}(${text("button")}, null, ${text(ELEMENT_LABEL)})`;
  }

  #options(): string {
    return this.#unit.isWrapped ? `, { wrapper: ${this.#file.createWrapper()}() }` : "";
  }

  #render({ op }: Step, props: Value = { t: "record", fields: [] }): void {
    const tag = this.#file.entry(op);
    const element = this.#file.hasJsx
      ? this.#markup(tag, props.t === "record" ? props.fields : [])
      : [`${this.#file.createElement()}(${tag}, `, this.#spell(props), ")"];
    const isLookedAt = this.#test.facts.some(({ about, path }) => about === "result" && path[0] === "empty");
    this.statements.push([
      isLookedAt ? "const { container } = " : "",
      `${this.#file.render()}(`,
      element,
      `${this.#options()})`,
    ]);
  }

  #markup(tag: string, fields: readonly [string, Value][]): Doc {
    const isPlain = (value: Value): value is Value & { t: "str" } =>
      value.t === "str" && /^[\w.,:/@!?#-]+( [\w.,:/@!?#-]+)*$/.test(value.v) && !/^\/[/*]/.test(value.v);
    const braced = (name: string, value: Value): string => {
      const doc = this.#spell(value);
      // Named data would lose its literal types, so only what has none to lose is moved out of the way.
      const isBulky = !this.#file.typed && flat(doc).length > LONGEST_TAG / 2 && value.t !== "callback";
      return `{${isBulky ? this.#declare(name, doc) : flat(doc)}}`;
    };
    const attributes = fields.flatMap(([name, value]) => {
      if (name === "children") return [];
      if (value.t === "bool" && value.v) return [name];
      return [`${name}=${isPlain(value) ? `"${value.v}"` : braced(name, value)}`];
    });
    const children = fields.find(([name]) => name === "children")?.[1];
    const inner =
      children && (isPlain(children) ? children.v : braced("children", children).replace(/^\{(<.*>)\}$/, "$1"));
    const { newline, indent } = this.#file.style;
    const isLong = attributes.join(" ").length > LONGEST_TAG;
    const [gap, last] = isLong ? [newline + indent.repeat(3), newline + indent.repeat(2)] : [" ", inner ? "" : " "];
    return `<${tag}${attributes.map((attribute) => gap + attribute).join("")}${last}${inner ? `>${inner}</${tag}>` : "/>"}`;
  }

  #fire({ event, on, value, isOnForm }: Gesture, waits: boolean): void {
    const { text } = this.#voice;
    const found = query(this.#voice, waits ? "find" : "get", on);
    const form = `${waits ? `(${found})` : found}.closest(${text("form")})${this.#file.typed ? " as HTMLFormElement" : ""}`;
    const init =
      value === undefined
        ? ""
        : event === "change"
          ? `, { target: { value: ${text(value)} } }`
          : `, { key: ${text(value)} }`;
    this.statements.push(`${this.#file.library("fireEvent")}.${event}(${isOnForm ? form : found}${init})`);
  }

  #useHook({ op }: Step, args: Value[], index: number): void {
    const { library, entry, style, targets } = this.#file;
    if (index > 0) {
      const callee = `result.current${op.path.map((key) => member(/^\d+$/.test(key) ? Number(key) : key, style)).join("")}`;
      const opening = this.#waits(index)
        ? `await ${library("act")}(async () => { await `
        : `${library("act")}(() => { `;
      this.statements.push([
        `${opening}${callee}(`,
        joined(args.map((arg) => this.#spell(arg))),
        `)${style.semicolon} })`,
      ]);
      return;
    }
    // An object that is made anew for each rendering would set off the effects that depend on it.
    const docs = args.map((arg, at) => {
      if (arg.t !== "record" && arg.t !== "list" && arg.t !== "map" && arg.t !== "callback") return this.#spell(arg);
      const name = this.#declare(targets[op.target]?.params[at]?.name ?? "value", this.#spell(arg));
      const type = this.#file.typed ? `: Parameters<typeof ${entry(op)}>[${at}]` : "";
      this.statements.splice(-1, 1, [`const ${name}${type} = `, this.#spell(arg)]);
      return name;
    });
    const isRead = this.#test.steps.length > 1 || this.#test.facts.some(({ about }) => about === "result");
    this.statements.push([
      `${isRead ? "const { result } = " : ""}${library("renderHook")}(() => ${entry(op)}(`,
      joined(docs),
      `)${this.#options()})`,
    ]);
  }

  #assert(fact: Fact): void {
    const waits = this.#test.results.some(({ awaited }) => awaited) && !fact.weak;
    const isFound = this.#unit.kind === "component" && isPresence(fact);
    const [first = "", ...rest] =
      fact.about === "calls"
        ? this.#callExpectations(fact)
        : [
            this.#unit.kind === "hook"
              ? this.#hookExpectation(fact)
              : screenExpectation(this.#voice, fact, waits ? "find" : "get"),
          ];
    this.statements.push(
      waits && !isFound ? [`await ${this.#file.library("waitFor")}(() => `, first, ")"] : first,
      ...rest,
    );
  }

  #callExpectations(fact: Fact): Doc[] {
    const { mocks, assertions, style } = this.#file;
    const stub = this.#stubs.get(fact.index ?? 0);
    if (stub === undefined) return callExpectations(this.#voice, this.#mocks[fact.index ?? 0] ?? "", fact);
    const part = mocks.callsOf(stub) + fact.path.map((key, depth) => member(key, style, depth > 0)).join("");
    return (
      mocks.expectations(stub, fact, this.#naming) ?? [assertions.equal(part, this.#spell(fact.value), fact.value)]
    );
  }

  #hookExpectation({ path, view, value }: Fact): Doc {
    const { assertions, style } = this.#file;
    const read = `result.current${path.map((key, depth) => member(key, style, depth > 0)).join("")}`;
    const actual = view ? `${view === "text" ? "String" : "Array.from"}(${read})` : read;
    return assertions.equal(actual, this.#spell(value), value);
  }
}
