import type { Fact, StepResult } from "../../../../model/case.ts";
import type { PlannedTest } from "../../../../model/generator.ts";
import type { Field, Value } from "../../../../model/value.ts";
import type { Slot } from "../app/component.ts";
import { type Scope, type Seen, spell } from "../spell.ts";
import { BOXES, decapitalised, isPrimitive, OPTIONAL, rawOf, simpleName } from "../types.ts";
import type { Bench } from "./bench.ts";
import type { Setting } from "./script.ts";

const MOCKITO = "org.mockito.Mockito";
const MATCHERS = "org.mockito.ArgumentMatchers";

/** What probe/Execution.java adds to the result of a call among stubs. */
type Stubbed = StepResult & { stubbed?: Record<string, Seen[]>; isVolatile?: boolean };

/** The fields that facts about one record give, whether it was kept whole or in parts. */
export function fieldsOf(facts: readonly Fact[]): Field[] {
  return facts.flatMap(({ path, value }): Field[] =>
    path.length > 0 ? [[String(path[0]), value]] : value.t === "record" ? value.fields : [],
  );
}

type Behaviour = Value & { t: "callback" };
const FINDS_NOTHING: Behaviour = {
  t: "callback",
  does: "returns",
  value: { t: "variant", type: OPTIONAL, name: "empty", items: [] },
};

/** What the stubs that a test calls do. A reader should not have to know that a mock finds nothing by default. */
export function behavioursIn({ steps, results }: PlannedTest, slots: readonly Slot[]): [Slot, Behaviour][] {
  const { stubbed = {} }: Partial<Stubbed> = results[0] ?? {};
  const stubs = steps[0]?.args.at(-1);
  const given = new Map(stubs?.t === "record" ? stubs.fields : []);
  return slots.flatMap((slot): [Slot, Behaviour][] => {
    const behaviour = given.get(slot.name);
    if (!stubbed[slot.name]) return [];
    if (behaviour?.t === "callback" && behaviour.does !== "records") return [[slot, behaviour]];
    return rawOf(slot.member.returns) === OPTIONAL ? [[slot, FINDS_NOTHING]] : [];
  });
}

/** The Mockito of one test. */
export class Mocks {
  readonly #test: PlannedTest;
  readonly #scope: Scope;
  readonly #setting: Setting;
  readonly #bench: Bench;

  constructor(test: PlannedTest, scope: Scope, setting: Setting, bench: Bench) {
    this.#test = test;
    this.#scope = scope;
    this.#setting = setting;
    this.#bench = bench;
  }

  /** Stubs what the case calls. An answer holds for the arguments that were seen, where those can be spelled. */
  arrange(): void {
    const { stubbed = {}, isVolatile }: Partial<Stubbed> = this.#test.results[0] ?? {};
    for (const [slot, behaviour] of behavioursIn(this.#test, this.#bench.slots)) {
      const { name } = slot;
      const answer = this.#answer(slot, behaviour);
      const call = this.#call(slot, isVolatile ? [] : (stubbed[name] ?? []));
      const mock = this.#bench.nameOf(slot.part);
      const isDoForm = slot.member.returns === "void" || slot.member.returns.includes("?");
      this.#scope.add(
        isDoForm
          ? `${this.#mockito(`do${answer.verb}`)}(${answer.code}).when(${mock}).${call};`
          : `${this.#mockito("when")}(${mock}.${call}).then${answer.verb}(${answer.code});`,
      );
    }
  }

  verify(): void {
    for (const [index, slot] of this.#bench.slots.entries()) {
      const fields = fieldsOf(this.#test.facts.filter((fact) => fact.about === "calls" && fact.index === index));
      if (fields.length > 0) this.#verify(slot, fields);
    }
  }

  #verify(slot: Slot, fields: readonly Field[]): void {
    const scope = this.#scope;
    const known = new Map(fields);
    const checks: string[] = [];
    const args = slot.member.params.map((type, at): Value | string | undefined => {
      const properties = fields.filter(([name]) => name.startsWith(`${at}.`));
      if (properties.length === 0) return known.get(String(at));
      const maker = `${scope.type("org.mockito.ArgumentCaptor")}.forClass(${scope.type(rawOf(type))}.class)`;
      const captor = scope.declare(
        `org.mockito.ArgumentCaptor<${type}>`,
        maker,
        `${decapitalised(simpleName(type).replace(/\W/g, ""))}Captor`,
      );
      for (const [name, value] of properties) {
        const actual = `${captor}.getValue()${name.slice(String(at).length)}`.replace(".[", "[");
        checks.push(this.#setting.junit.assertion({ value }, actual, scope));
      }
      return `${captor}.capture()`;
    });
    const times = known.get("times");
    const count = times?.t === "int" ? times.v : undefined;
    const mode =
      count === "1"
        ? ""
        : `, ${this.#mockito(count === "0" ? "never" : count ? "times" : "atLeastOnce")}(${Number(count) || ""})`;
    scope.add(`${this.#mockito("verify")}(${this.#bench.nameOf(slot.part)}${mode}).${this.#call(slot, args)};`);
    for (const check of checks) scope.add(check);
  }

  #answer({ member, failure }: Slot, { does, value }: Behaviour): { verb: string; code: string } {
    const scope = this.#scope;
    if (does === "throws")
      return { verb: "Throw", code: `new ${scope.type(failure.type)}(${failure.takesText ? '"unavailable"' : ""})` };
    if (value) return { verb: "Return", code: spell(value, member.returns, scope) };
    return {
      verb: "Answer",
      code: `${this.#setting.imports.member("org.mockito.AdditionalAnswers", "returnsFirstArg")}()`,
    };
  }

  /** An argument is a value, a matcher's code, or unknown. Mockito takes either values only or matchers only. */
  #call({ member }: Slot, args: readonly (Value | string | undefined)[]): string {
    const scope = this.#scope;
    scope.calls(member);
    const matcher = (name: string, arg = ""): string => `${this.#setting.imports.member(MATCHERS, name)}(${arg})`;
    const isValue = (arg: Value | string | undefined): arg is Value =>
      typeof arg === "object" && arg.t !== "opaque" && arg.t !== "null";
    const isPlain = member.params.every((_, at) => isValue(args[at]));
    const all = member.params.map((type, at) => {
      const arg = args[at];
      if (typeof arg === "string") return arg;
      if (isValue(arg)) return isPlain ? spell(arg, type, scope) : matcher("eq", spell(arg, type, scope));
      if (isPrimitive(type)) return matcher(`any${type === "int" ? "Int" : type === "char" ? "Char" : BOXES[type]}`);
      const isRest = member.isVarargs && at === member.params.length - 1;
      if ((args[at] as Value | undefined)?.t === "null")
        return `${member.isOverloaded ? `(${scope.type(type)}) ` : ""}${matcher("isNull")}`;
      return matcher("any", member.isOverloaded || isRest ? `${scope.type(rawOf(type))}.class` : "");
    });
    return `${member.name}(${all.join(", ")})`;
  }

  #mockito(name: string): string {
    return this.#setting.imports.member(MOCKITO, name);
  }
}
