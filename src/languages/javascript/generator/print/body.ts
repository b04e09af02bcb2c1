import type { Fact, Operation, Step } from "../../../../model/case.ts";
import type { PlannedTest, Target } from "../../../../model/generator.ts";
import { partsOf, type Value } from "../../../../model/value.ts";
import { type Route, type StubUse, stubIndex } from "../../probe/manifest.ts";
import { FIRST_ITEMS, fieldAt } from "../../spelling.ts";
import type { Assertions, Raised } from "./assertions.ts";
import { freeName } from "./imports.ts";
import { type Doc, joined, type Style } from "./layout.ts";
import type { Mocks } from "./mocks.ts";
import type { Requests } from "./requests.ts";
import { member, type Naming, quoted, spell } from "./spell.ts";

/** What the file around a test provides. */
export interface Surroundings {
  style: Style;
  typed: boolean;
  targets: readonly Target[];
  assertions: Assertions;
  mocks: Mocks;
  requests: Requests;
  routes: readonly Route[];
  /** The expression for an operation that has no receiver. */
  entry(op: Operation): string;
  enumeration(type: string): string;
  pipeHelper(): string;
  names(): Set<string>;
}

/** The statements of one test. */
export class Body {
  readonly statements: Doc[] = [];
  readonly #test: PlannedTest;
  readonly #file: Surroundings;
  readonly #taken: Set<string>;
  /** By step: the variable that holds its result, and whether its type admits nothing. */
  readonly #variables = new Map<number, { name: string; nullable: boolean }>();
  readonly #recorders: (string | undefined)[] = [];
  /** By stub: the expression for it. */
  readonly #stubs = new Map<number, string>();
  readonly #naming: Naming;

  constructor(test: PlannedTest, file: Surroundings) {
    this.#test = test;
    this.#file = file;
    this.#taken = file.names();
    this.#naming = {
      style: file.style,
      typed: file.typed,
      enumeration: file.enumeration,
      step: (id) => this.#variables.get(id)?.name ?? "undefined",
      recorder: (hint) => this.#recorder(hint),
    };
    for (const step of test.steps) this.#step(step);
    for (const fact of test.facts) if (fact.about === "calls") this.#calls(fact);
  }

  #calls(fact: Fact): void {
    const { mocks } = this.#file;
    const stub = this.#stubs.get(stubIndex(fact.index ?? 0));
    const worded = stub && mocks.expectations(stub, fact, this.#naming);
    if (worded) this.statements.push(...worded);
    else this.#assert(stub ? mocks.callsOf(stub) : (this.#recorders[fact.index ?? 0] ?? ""), fact);
  }

  /** Sets up the stubs that one argument stands for. An injected object is passed; an imported stub is not. */
  #collaborator(uses: readonly StubUse[], value: Value, hint: string, isIdle: boolean): Doc | undefined {
    const { mocks, typed } = this.#file;
    const [first] = uses;
    const isAsserted = ({ stub }: StubUse): boolean =>
      this.#test.facts.some((fact) => fact.about === "calls" && fact.index === stubIndex(stub));
    if (first?.field.length === 0) {
      const [statement, reference] = mocks.arrange(first, value, this.#naming, () =>
        isAsserted(first) ? this.#declare(`${hint.split(".").at(-1)}Stub`) : undefined,
      );
      // A replaced module is harmless as it is. A spy keeps the real function from ever being reached.
      if (!isIdle || mocks.plan.stubs[first.stub]?.how === "spy") this.statements.push(statement);
      this.#stubs.set(first.stub, reference);
      return undefined;
    }
    const uncalled = this.#test.results.flatMap(({ uncalledStubs = [] }) => uncalledStubs);
    const needed = uses.filter((use) => isAsserted(use) || !uncalled.includes(use.stub));
    if (needed.length === 0) return typed ? "{} as never" : "{}";
    const isNeeded = (path: string[]): boolean =>
      needed.some(({ field }) => path.every((key, at) => field[at] === key));
    const name = this.#declare(hint);
    const build = (path: string[]): Doc => {
      const part = fieldAt(value, path) as Value;
      const use = uses.find(({ field }) => field.join() === path.join());
      if (use) this.#stubs.set(use.stub, [name, ...path].join("."));
      if (use) return mocks.fn(use, part, this.#naming);
      const fields = part.t === "record" ? part.fields.filter(([key]) => isNeeded([...path, key])) : [];
      return { open: "{", items: fields.map(([key]) => [`${key}: `, build([...path, key])]), close: "}" };
    };
    this.statements.push([`const ${name} = `, build([])]);
    return typed ? `${name} as never` : name;
  }

  get isAsync(): boolean {
    return this.#test.results.some((result) => result.awaited);
  }

  #declare(preferred: string): string {
    const name = freeName(preferred, this.#taken);
    this.#taken.add(name);
    return name;
  }

  #recorder(hint: string): string | undefined {
    const index = this.#recorders.length;
    const isAsserted = this.#test.facts.some((fact) => fact.about === "calls" && fact.index === index);
    const name = isAsserted ? this.#declare(`${hint}Calls`) : undefined;
    this.#recorders.push(name);
    if (name) this.statements.push(`const ${name}${this.#file.typed ? ": unknown[][]" : ""} = []`);
    return name;
  }

  #step(step: Step): void {
    const facts = this.#test.facts.filter((fact) => fact.step === step.id);
    const about = (what: Fact["about"]): Fact[] => facts.filter((fact) => fact.about === what);
    const args = step.args.map((value, index) => {
      const uses = this.#file.mocks.plan.uses[step.op.target]?.filter(({ arg }) => arg === index) ?? [];
      const { name: hint = "stub", stub } = this.#file.targets[step.op.target]?.params[index] ?? {};
      const isIdle = this.#test.results.some(({ id, idleStubs }) => id === step.id && idleStubs?.includes(index));
      if ((uses.length > 0 || stub === "injected") && step.op.how !== "pipe")
        return this.#collaborator(uses, value, hint, isIdle);
      return this.#argument(
        step,
        index,
        about("argument").some((fact) => fact.index === index),
      );
    });
    const route = this.#file.routes.find(({ target }) => target === step.op.target);
    if (route) {
      this.#request(route, step, about("result"));
      return;
    }
    const call = this.#call(
      step,
      args.filter((arg) => arg !== undefined),
    );
    const [error] = about("error");
    if (error) this.#raises(step, call, error);
    else this.#returns(step, call, about("result"));
    const receiver = step.on === undefined ? undefined : this.#variables.get(step.on);
    for (const fact of about("receiver")) this.#assert(receiver?.name ?? "", fact, receiver?.nullable);
    for (const fact of about("argument")) this.#assert(args[fact.index ?? 0] ?? "", fact);
  }

  #request(route: Route, { op, args }: Step, facts: readonly Fact[]): void {
    const { requests, entry } = this.#file;
    const [build, request] = requests.spell(route, entry(op), args, this.#declare("app"), this.#naming);
    const response = facts.length > 0 ? this.#declare("response") : undefined;
    this.statements.push(build, [response ? `const ${response} = ` : "", "await ", request]);
    for (const fact of facts) this.#assert(response ?? "", fact);
  }

  /** An argument that the call changes gets a name, so that it can be looked at afterwards. */
  #argument({ op, args, on }: Step, index: number, isWatched: boolean): Doc {
    const value = args[index] as Value;
    const { params } = this.#file.targets[op.target] as Target;
    const hint = (params[index] ?? params.at(-1))?.name ?? "value";
    const doc = spell(value, this.#naming, hint);
    if (!isWatched || value.t === "ref") return doc;
    const name = this.#declare(hint.replace(/^\W*_*$/, "value"));
    const widens = partsOf(value).some((part) => part.t === "str" || (part.t === "list" && part.items.length === 0));
    const isNamed = this.#file.typed && widens && on === undefined && op.how === "call";
    this.statements.push([
      `const ${name}${isNamed ? `: Parameters<typeof ${this.#file.entry(op)}>[${index}]` : ""} = `,
      doc,
    ]);
    return name;
  }

  #call({ op, on }: Step, args: Doc[]): Doc {
    const receiver = on === undefined ? undefined : this.#variables.get(on);
    if (op.how === "pipe") return [`${this.#file.pipeHelper()}(${receiver?.name}, `, joined(args), ")"];
    const path = op.path.map((name) => member(name, this.#file.style, receiver?.nullable && op.how !== "set")).join("");
    const callee = receiver ? receiver.name + path : this.#file.entry(op);
    if (op.how === "get") return callee;
    if (op.how === "set") return [callee, " = ", joined(args)];
    return [op.how === "new" ? "new " : "", callee, "(", joined(args), ")"];
  }

  #returns(step: Step, call: Doc, facts: Fact[]): void {
    const result = this.#test.results.find(({ id }) => id === step.id);
    const value: Doc = result?.awaited === "result" ? ["await ", call] : call;
    const [only] = facts;
    if (only && (only.view === "first-items" || result?.awaited === "items")) {
      this.#assert(this.#gather(value, result?.awaited === "items", only.view === "first-items"), {
        ...only,
        view: undefined,
      });
    } else if (this.#isUsed(step.id) || facts.length > 1 || (only && only.path.length > 0)) {
      const name = this.#declare(this.#nameFor(step, result?.type));
      const declared = this.#file.targets[step.op.target]?.returnType ?? "";
      const nullable = this.#file.typed && step.op.how !== "new" && /null|undefined/.test(declared);
      this.#variables.set(step.id, { name, nullable });
      this.statements.push([`const ${name} = `, value]);
      for (const fact of facts) this.#assert(name, fact, nullable);
    } else if (only) {
      this.#assert(value, only);
    } else {
      this.statements.push(value);
    }
  }

  #raises(step: Step, call: Doc, fact: Fact): void {
    const fields = new Map(fact.value.t === "record" ? fact.value.fields : []);
    const text = (name: string): string | undefined => {
      const field = fields.get(name);
      return field?.t === "str" ? field.v : undefined;
    };
    const codes = [...fields].flatMap(([key, value]) =>
      /^(name|message)$/.test(key) ? [] : [[`${key}: `, spell(value, this.#naming)]],
    );
    const error: Raised = { name: text("name") ?? "Error", message: text("message"), codes };
    const { assertions } = this.#file;
    const awaited = this.#test.results.find(({ id }) => id === step.id)?.awaited;
    if (awaited === "items") {
      const drain = this.#declare("drain");
      this.statements.push(
        [`const ${drain} = async () => { for await (const _ of `, call, ") continue }"],
        ...assertions.rejects(`${drain}()`, error),
      );
    } else if (awaited) {
      this.statements.push(...assertions.rejects(call, error));
    } else {
      const thunk = step.op.how === "set" ? ["(", call, ")"] : fact.view ? ["Array.from(", call, ")"] : call;
      this.statements.push(...assertions.throws(thunk, error, (name) => this.#declare(name)));
    }
  }

  #gather(sequence: Doc, isAsync: boolean, isEndless: boolean): string {
    const [items, item] = [this.#declare("items"), this.#declare("item")];
    const push = `${items}.push(${item})`;
    this.statements.push(`const ${items}${this.#file.typed ? ": unknown[]" : ""} = []`, [
      `for ${isAsync ? "await " : ""}(const ${item} of `,
      sequence,
      isEndless ? `) if (${push} === ${FIRST_ITEMS}) break` : `) ${push}`,
    ]);
    return items;
  }

  #assert(subject: Doc, { about, path, view, value, approximate }: Fact, nullable = false): void {
    const { assertions, style, typed } = this.#file;
    // A recorded argument is `unknown`, and an item may be missing for all that the type checker knows.
    const isOpen = typed && (about === "calls" || path.length > 1);
    if (isOpen && path.length > 0 && !view && !approximate && assertions.property) {
      const keys = path.map((key) => (typeof key === "number" ? key : quoted(key, style.quote)));
      this.statements.push(assertions.property(subject, `[${keys.join(", ")}]`, spell(value, this.#naming)));
      return;
    }
    const owner: Doc = isOpen && path.length > 1 ? ["Object(", subject, ")"] : subject;
    const read: Doc = [owner, ...path.map((key) => member(key, style, nullable && !isOpen))];
    const actual = view === "text" ? ["String(", read, ")"] : view ? ["Array.from(", read, ")"] : read;
    if (approximate && value.t === "float")
      this.statements.push(assertions.close(actual, String(Number(Number(value.v).toFixed(10)))));
    else this.statements.push(assertions.equal(actual, spell(value, this.#naming), value));
  }

  #isUsed(id: number): boolean {
    const { steps, facts } = this.#test;
    const values = [...steps.flatMap((step) => step.args), ...facts.map((fact) => fact.value)].flatMap(partsOf);
    return steps.some((step) => step.on === id) || values.some((value) => value.t === "ref" && value.step === id);
  }

  #nameFor(step: Step, type: string | undefined): string {
    if (!this.#isUsed(step.id) && step.op.how !== "new") return "result";
    const offered = this.#test.steps.find(({ on, op }) => on === step.id && op.how === "call" && op.path.length === 0);
    const inner = offered && this.#file.targets[offered.op.target]?.name;
    const made = /^(?:create|make|build|get|new|to)([A-Z].*)/.exec(this.#file.targets[step.op.target]?.name ?? "")?.[1];
    const name =
      type && type !== "Object" && type !== "Function" ? type : (made ?? (inner?.startsWith("(") ? undefined : inner));
    return (name ?? (type === "Function" ? "fn" : "instance")).replace(/^[A-Z]+(?=[A-Z][a-z]|$)|^[A-Z]/, (head) =>
      head.toLowerCase(),
    );
  }
}
