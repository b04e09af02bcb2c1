import type { PlannedTest } from "../../../../model/generator.ts";
import { partsOf, type Value } from "../../../../model/value.ts";
import type { Answer } from "../answers.ts";
import type { Catalogue } from "../catalogue.ts";
import type { Fake, Method } from "../crate/fakes.ts";
import { FakeCode } from "../fake-code.ts";
import type { Speller } from "../spell.ts";
import { isNothing, type Names } from "../types.ts";
import { panics } from "./title.ts";

type Given = Value & { t: "record" };

/** The fakes of one test module. Each has only the fields that some test sets, since the compiler warns of others. */
export class FakePrinter {
  readonly #catalogue: Catalogue;
  readonly #names: Names;
  readonly #answered = new Map<Fake, Set<string>>();
  readonly #logging = new Set<Fake>();

  constructor(catalogue: Catalogue, tests: readonly PlannedTest[], names: Names) {
    this.#catalogue = catalogue;
    this.#names = names;
    for (const test of tests) {
      for (const value of test.steps.flatMap(({ args }) => args.flatMap(partsOf))) {
        const fake = value.t === "record" ? catalogue.shapes.fakes.get(value.type ?? "") : undefined;
        if (!fake || value.t !== "record") continue;
        this.#answered.set(fake, new Set([...(this.#answered.get(fake) ?? []), ...value.fields.map(([name]) => name)]));
        if (assertsCalls(test)) this.#logging.add(fake);
      }
    }
    for (const fake of this.#logging)
      if (!fake.methods.some((method) => isLogged(method) && this.#isAnswered(fake, method)))
        this.#logging.delete(fake);
  }

  /** The blocks that declare them. */
  blocks(): string[][] {
    const fakes = [...this.#answered.keys()].sort((a, b) => a.name.localeCompare(b.name));
    return fakes.flatMap((fake) => [this.#struct(fake), this.#impl(fake)]);
  }

  /** `log` gives the variable that a test's fakes write their calls to, where the test asserts those. */
  literal(fake: Fake, { fields }: Given, speller: Speller, log?: () => string): string {
    const members = this.#answersOf(fake).flatMap((answer) => {
      const given = fields.find(([name]) => name === answer.method.name)?.[1];
      if (given?.t !== "callback" || !given.value) return [];
      const fails = answer.failure && given.value.t === "variant" && given.value.name === "Err";
      const code = fails ? `Err(${answer.failure?.(this.#names)})` : speller.spell(given.value, answer.made);
      const field = answer.isOnce ? `${this.#mutex()}::new(Some(${code}))` : `Some(|| ${code})`;
      return `${answer.method.name}: ${field}${answer.isOnce && fake.derives.has("Clone") ? ".into()" : ""}`;
    });
    if (log && this.#logging.has(fake)) members.push(`${logOf(fake)}: ${log()}.clone()`);
    const size = this.#answersOf(fake).length + Number(this.#logging.has(fake));
    if (members.length === 0) return size === 0 ? fake.name : `${fake.name}::default()`;
    return `${fake.name} { ${[...members, ...(members.length < size ? ["..Default::default()"] : [])].join(", ")} }`;
  }

  emptyLog(): string {
    return `${this.#names.foreign("std::sync::Arc")}::new(${this.#mutex()}::new(${this.#names.foreign("std::vec::Vec")}::new()))`;
  }

  #mutex(): string {
    return this.#names.foreign("std::sync::Mutex");
  }

  #shared(type: string): string {
    return `${this.#names.foreign("std::sync::Arc")}<${type}>`;
  }

  #answersOf(fake: Fake): Answer[] {
    return this.#catalogue.shapes.answersOf(fake).filter(({ method }) => this.#answered.get(fake)?.has(method.name));
  }

  #isAnswered(fake: Fake, { name, self, returns }: Method): boolean {
    return self !== undefined && (isNothing(returns) || this.#answered.get(fake)?.has(name) === true);
  }

  #struct(fake: Fake): string[] {
    const code = new FakeCode(this.#catalogue.abilities, fake, this.#names);
    const fields = this.#answersOf(fake).map(({ method, isOnce }) => {
      const result = code.moved(method.node.parts.type?.text ?? "").replace(/&('\w+ )?/g, "&'static ");
      if (!isOnce) return `${method.name}: Option<fn() -> ${result}>`;
      const cell = `${this.#mutex()}<Option<${result}>>`;
      return `${method.name}: ${fake.derives.has("Clone") ? this.#shared(cell) : cell}`;
    });
    if (this.#logging.has(fake)) {
      const [list, text] = ["std::vec::Vec", "std::string::String"].map((path) => this.#names.foreign(path));
      fields.push(`${logOf(fake)}: ${this.#shared(`${this.#mutex()}<${list}<${text}>>`)}`);
    }
    const derives = [...fake.derives, ...(fields.length > 0 ? ["Default"] : [])].sort();
    const body = fields.length > 0 ? [`struct ${fake.name} {`, ...fields.map((one) => `    ${one},`), "}"] : undefined;
    return [...(derives.length > 0 ? [`#[derive(${derives.join(", ")})]`] : []), ...(body ?? [`struct ${fake.name};`])];
  }

  #impl(fake: Fake): string[] {
    const code = new FakeCode(this.#catalogue.abilities, fake, this.#names);
    const methods = fake.methods.flatMap((method) => {
      const answer = this.#answersOf(fake).find((one) => one.method === method);
      const isAnswered = this.#isAnswered(fake, method);
      const logs = isAnswered && isLogged(method) && this.#logging.has(fake);
      const statements = [
        ...(logs ? [`let call = ${code.logEntry(method)};`, `self.${logOf(fake)}.lock().unwrap().push(call);`] : []),
        ...(answer ? [`self.${method.name}${answer.isOnce ? ".lock().unwrap().take().unwrap()" : ".unwrap()()"}`] : []),
        ...(isAnswered ? [] : ["unimplemented!()"]),
      ];
      return ["", `${code.head(method, logs)} {`, ...statements.map((line) => `    ${line}`), "}"];
    });
    return [...code.opening(), ...methods.slice(1).map((line) => line && `    ${line}`), "}"];
  }
}

/** Nothing runs after a panic. */
export function assertsCalls(test: PlannedTest): boolean {
  return test.facts.some(({ about }) => about === "calls") && !panics(test);
}

function isLogged({ changes, self }: Method): boolean {
  return changes && self !== undefined;
}

function logOf({ methods }: Fake): string {
  return methods.some(({ name }) => name === "calls") ? "call_log" : "calls";
}
