import type { Fact, Step, StepResult } from "../../../../model/case.ts";
import type { PlannedTest } from "../../../../model/generator.ts";
import { partsOf, type Value } from "../../../../model/value.ts";
import type { Callee, Catalogue } from "../catalogue.ts";
import type { Member } from "../description.ts";
import { argumentsFor, bufferFor, callOf, type Scope, spell } from "../spell.ts";
import { argOf, decapitalised, isArray, OBJECT, rawOf, simpleName, unboxed } from "../types.ts";
import type { Bench } from "./bench.ts";
import type { Imports } from "./imports.ts";
import type { JUnit } from "./junit.ts";
import { Mocks } from "./mocks.ts";
import { freeName, identifier } from "./names.ts";
import { writeRequest } from "./request.ts";

/** A longer call gets a line of its own, before its assertion. */
const LONGEST_INLINE = 70;

/** What all tests of one file share. */
export interface Setting {
  catalogue: Catalogue;
  level: number;
  imports: Imports;
  junit: JUnit;
  /** Where the source's class is built around mocks. */
  bench?: Bench;
}

/** The statements of one test. */
export class Script implements Scope {
  readonly catalogue: Catalogue;
  readonly level: number;
  readonly needsMutable: boolean;
  readonly lines: string[] = [];
  /** The members that it calls. */
  readonly called = new Set<Member>();
  readonly #setting: Setting;
  readonly #test: PlannedTest;
  readonly #variables = new Set<string>();
  /** The code for each step's result, and for the arguments that are looked at afterwards. */
  readonly #results = new Map<number, string>();
  readonly #arguments: string[] = [];
  readonly #recorders: string[] = [];
  /** Names that stand for the last call's arguments and result, in a parameterised test. */
  readonly #columns: readonly string[];

  constructor(test: PlannedTest, setting: Setting, columns: readonly string[] = []) {
    this.catalogue = setting.catalogue;
    this.level = setting.level;
    this.#setting = setting;
    this.#test = test;
    this.#columns = columns;
    for (const name of [...columns, ...(setting.bench?.names ?? [])]) this.#variables.add(name);
    this.needsMutable = test.results.some(
      (result: StepResult & { changesCollections?: boolean }) => result.changesCollections,
    );
    const [first] = test.steps;
    if (first && setting.bench && this.catalogue.callees[first.op.target]?.isWired) {
      this.#writeWired(first, new Mocks(test, this, setting, setting.bench));
      return;
    }
    for (const step of test.steps) this.#write(step);
    for (const fact of test.facts.filter(({ about }) => about === "calls"))
      this.#assert(fact, this.#recorders[fact.index ?? 0] ?? "");
  }

  #writeWired(step: Step, mocks: Mocks): void {
    const { route, member } = this.catalogue.callees[step.op.target] as Callee;
    mocks.arrange();
    if (this.lines.length > 0) this.add("");
    if (route) {
      // MockMvc declares that it throws.
      this.calls({ ...(member as Member), isChecked: true });
      writeRequest(route, step.args[0] as Value, this.#test.facts, this, this.#setting);
    } else {
      this.#write({ ...step, args: step.args.slice(0, -1) });
    }
    mocks.verify();
  }

  type(type: string): string {
    return this.#setting.imports.type(type);
  }

  step(id: number): string {
    return this.#results.get(id) ?? "";
  }

  declare(type: string, code: string, name = nameFor(type)): string {
    if (this.#variables.has(code)) return code;
    const free = this.spare(name);
    this.#variables.add(free);
    // An anonymous class sees only final variables.
    const isFinal = this.level < 8 && name === "calls";
    this.add(`${isFinal ? "final " : ""}${this.type(type)} ${free} = ${code};`);
    return free;
  }

  add(statement: string): void {
    this.lines.push(statement);
  }

  spare(name: string): string {
    return freeName(identifier(name), this.#variables);
  }

  calls(member: Member): void {
    this.called.add(member);
  }

  recorder(): string {
    const name = this.declare(`java.util.List<${OBJECT}>`, `new ${this.type("java.util.ArrayList")}<>()`, "calls");
    this.#recorders.push(name);
    return name;
  }

  #write(step: Step): void {
    const { steps, facts } = this.#test;
    const { member, returns } = this.catalogue.callees[step.op.target] as Callee;
    const own = facts.filter((fact) => fact.step === step.id && fact.about !== "calls");
    const code = member ? this.#call(step, member, own) : spell(step.args[0] as Value, returns, this);
    const error = own.find(({ about }) => about === "error");
    if (error) {
      this.lines.push(...this.#setting.junit.throwing(error, code, this, this.spare("thrown")));
      return;
    }
    const results = own.filter(({ about, value }) => about === "result" && value.t !== "unit");
    const next = steps[steps.findIndex(({ id }) => id === step.id) + 1];
    const uses = this.#usesOf(step.id);
    const isChained =
      uses === 1 && results.length === 0 && next?.on === step.id && steps.length === 2 && this.#canChain(code, next);
    const isConstant = !member && /^[\w.]+$/.test(code) && !code.includes("->");
    const isVague = member?.isGeneric && unboxed(returns) !== returns;
    const isInline =
      uses === 0 && results.length === 1 && !isVague && code.length <= LONGEST_INLINE && !/^new [\w.]+<>/.test(code);
    const isLast = next === undefined && member?.kind !== "constructor";
    if (isChained || isConstant || isInline) this.#results.set(step.id, code);
    else if (uses > 0 || results.length > 0)
      this.#results.set(step.id, this.declare(returns, code, isLast ? "result" : undefined));
    else if (own.some(({ value }) => value.t === "unit") && this.#setting.junit.isJupiter)
      this.add(this.#setting.junit.call("assertDoesNotThrow", `() -> ${code}`));
    else if (member) this.add(`${code};`);
    else this.declare(returns, code);
    for (const fact of results) this.#assert(fact, this.step(step.id), returns);
    for (const fact of own) {
      if (fact.about === "receiver") this.#assert(fact, this.step(step.on ?? -1));
      if (fact.about === "argument") this.#assert(fact, this.#arguments[fact.index ?? 0] ?? "");
    }
  }

  #canChain(code: string, next: Step): boolean {
    const isLookedAt = this.#test.facts.some(({ step, about }) => step === next.id && about !== "result");
    return !isLookedAt && code.length <= LONGEST_INLINE / 2 && !/<>|->|\{/.test(code);
  }

  #usesOf(id: number): number {
    const { steps, facts } = this.#test;
    const values = [...steps.flatMap(({ args }) => args), ...facts.map(({ value }) => value)].flatMap(partsOf);
    return (
      steps.filter(({ on }) => on === id).length +
      values.filter((value) => value.t === "ref" && value.step === id).length
    );
  }

  #call(step: Step, member: Member, facts: readonly Fact[]): string {
    const isLast = step === this.#test.steps.at(-1);
    const spelled = step.args.map((arg, at) => {
      if (isLast && this.#columns.length > 0) return this.#columns[at];
      const isLookedAt = facts.some(({ about, index }) => about === "argument" && index === at);
      return isLookedAt ? this.#hold(arg, at, step, member) : undefined;
    });
    return callOf(
      member,
      argumentsFor(member, step.args, this, spelled),
      this,
      step.on !== undefined ? this.step(step.on) : member.kind === "method" ? this.#setting.bench?.subject : undefined,
    );
  }

  /** Puts an argument in a variable, for an assertion to read after the call. */
  #hold(arg: Value, at: number, { op }: Step, member: Member): string {
    const type = arg.t === "native" ? arg.type : (member.params[at] ?? OBJECT);
    const name = this.catalogue.targets[op.target]?.params[at]?.name;
    const buffer = bufferFor(type);
    const code = buffer ? `new ${this.type(buffer)}()` : spell(arg, type, this, name);
    const held = arg.t === "ref" ? code : this.declare(buffer ?? type, code, name);
    this.#arguments[at] = held;
    return buffer ? `new ${this.type(type)}(${held})` : held;
  }

  #assert(fact: Fact, subject: string, type = OBJECT): void {
    const { junit } = this.#setting;
    const start = fact.view ? this.#collected(subject, type) : subject;
    const actual = start + fact.path.map((part) => (String(part).startsWith("[") ? part : `.${part}`)).join("");
    const expected = this.#columns.at(-1);
    this.add(
      expected
        ? junit.call("assertEquals", expected, actual, ...(fact.approximate ? ["1e-9"] : []))
        : junit.assertion(fact, actual, this),
    );
  }

  /** A list of what an iterator, an iterable or a stream gives. */
  #collected(code: string, type: string): string {
    if (type.startsWith("java.util.stream."))
      return `${code}${rawOf(type).endsWith(".Stream") ? "" : ".boxed()"}.collect(${this.type("java.util.stream.Collectors")}.toList())`;
    const list = this.declare(`java.util.List<${OBJECT}>`, `new ${this.type("java.util.ArrayList")}<>()`, "items");
    const isIterable = rawOf(type) === "java.lang.Iterable";
    if (this.level >= 8) this.add(`${code}.${isIterable ? "forEach" : "forEachRemaining"}(${list}::add);`);
    else if (isIterable) this.add(`for (Object item : ${code}) ${list}.add(item);`);
    else {
      const iterator = this.declare(type, code);
      this.add(`while (${iterator}.hasNext()) ${list}.add(${iterator}.next());`);
    }
    return list;
  }
}

function nameFor(type: string): string {
  if (isArray(type)) return `${nameFor(argOf(type))}s`;
  return type.includes(".") || /^\p{Lu}/u.test(type) ? decapitalised(simpleName(type)) : "value";
}
