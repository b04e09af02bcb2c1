import type { Fact, Operation, Step } from "../../../model/case.ts";
import type { PlannedTest, Target } from "../../../model/generator.ts";
import { partsOf, type Value } from "../../../model/value.ts";
import SYNTAX from "../probe/syntax.json" with { type: "json" };
import type { Factories } from "./factories.ts";
import type { Fixtures } from "./fixtures.ts";
import type { Imports } from "./imports.ts";
import { claim, variableFor } from "./names.ts";
import { type Application, isFields, Rig } from "./rig.ts";
import { KEYWORDS, type Naming, quoted, spell } from "./spell.ts";

const FIRST_ITEMS = 4;
const COMPARISON = /^__(eq|ne|lt|le|gt|ge|contains|hash)__$/;

export interface Surroundings {
  targets: readonly Target[];
  /** The source's module, then those of its helpers. */
  modules: readonly string[];
  /** The targets that take a function and may return another. */
  decorators: readonly number[];
  imports: Imports;
  application?: Application;
  fixtures: Fixtures;
  factories: Factories;
}

/**
 * The lines of one test. With `columns`, its inputs and its expected value are named in place of being spelled, and
 * collected there, so that tests whose lines then agree can share one function.
 */
export class Body {
  readonly lines: string[] = [];
  /** The fixtures that the test asks for. */
  readonly fixtures = new Set<string>();
  readonly #rig: Rig | undefined;
  readonly #test: PlannedTest;
  readonly #file: Surroundings;
  readonly #taken: Set<string>;
  readonly #columns: Map<string, string> | undefined;
  readonly #variables = new Map<number, string>();
  readonly #recorders: (string | undefined)[] = [];
  readonly #naming: Naming;

  constructor(planned: PlannedTest, file: Surroundings, columns?: Map<string, string>) {
    // The rig knows a value by its identity, which the search may have shared between two places.
    const test: PlannedTest = file.application ? JSON.parse(JSON.stringify(planned)) : planned;
    this.#test = test;
    this.#file = file;
    this.#columns = columns;
    this.#taken = new Set(file.imports.taken);
    this.#naming = {
      use: (qualified) => file.imports.use(qualified),
      step: (id) => this.#variables.get(id) ?? "None",
      recorder: (hint) => this.#recorder(hint),
      standIn: (value, hint) => this.#rig?.standIn(value, hint) ?? file.factories.call(value, this.#naming),
    };
    const { lines, fixtures } = this;
    this.#rig =
      file.application &&
      new Rig(test, file.application, { lines, fixtures, taken: this.#taken, naming: this.#naming });
    for (const step of test.steps) this.#step(step);
    for (const { about, index = 0, value } of test.facts) {
      if (about !== "calls" || value.t !== "list" || index < 0) continue;
      const calls = value.items.map(
        (args) => `${this.#naming.use("unittest.mock:call")}(${spell(args, this.#naming).slice(1, -1)})`,
      );
      this.lines.push(`assert ${this.#recorders[index]}.call_args_list == [${calls.join(", ")}]`);
    }
    this.#rig?.assertEffects();
  }

  #column(name: string, code: string): string {
    if (!this.#columns) return code;
    const column = claim(name, this.#taken);
    this.#columns.set(column, code);
    return column;
  }

  #recorder(hint: string): string | undefined {
    const index = this.#recorders.length;
    const isAsserted = this.#test.facts.some((fact) => fact.about === "calls" && fact.index === index);
    const name = isAsserted ? claim(hint, this.#taken) : undefined;
    this.#recorders.push(name);
    if (name) this.lines.push(`${name} = ${this.#naming.use("unittest.mock:Mock")}(return_value=None)`);
    return name;
  }

  #step(step: Step): void {
    const about = (what: Fact["about"]): Fact[] =>
      this.#test.facts.filter((fact) => fact.step === step.id && fact.about === what && (fact.index ?? 0) >= 0);
    const isPatched = this.#rig?.patch(step);
    if (this.#rig?.request(step, about("result"), this.#file.fixtures)) return;
    const args = step.args.map((_, index) =>
      isPatched && index === 0
        ? ""
        : this.#argument(
            step,
            index,
            about("argument").some((fact) => fact.index === index),
          ),
    );
    const isNamed = (index: number): boolean => (step.args[index] as { type?: string }).type === KEYWORDS;
    const ordered = [
      ...args.filter((_, index) => !isNamed(index) && args[index]),
      ...args.filter((arg, index) => arg && isNamed(index)),
    ];
    const statements = this.#call(step, ordered).split("\n");
    if (statements[0]?.startsWith("class ") && this.lines.at(-1)) this.lines.push("");
    const call = this.#awaited(step, statements.pop() ?? "");
    const [error] = about("error");
    // A block's own variable needs no second name, and no statement of its own.
    const isBound = statements.length > 0 && /^\w*$/.test(call);
    if (error) {
      this.#raises([...statements, ...(isBound ? [] : [discarded(error.view ? `list(${call})` : call)])], error.value);
    } else if (isBound) {
      this.lines.push(...statements);
      this.#variables.set(step.id, call);
      for (const fact of about("result")) this.#assert(call, fact);
    } else if (!this.#decorates(step, call, ordered, about("result"))) {
      this.lines.push(...statements);
      this.#returns(step, call, about("result"));
    }
    for (const fact of about("receiver")) this.#assert(this.#naming.step(step.on ?? -1), fact);
    for (const fact of about("argument")) this.#assert(args[fact.index ?? 0] ?? "", fact);
  }

  #argument({ op, args }: Step, index: number, isWatched: boolean): string {
    const value = args[index] as Value;
    if (value.t === "record" && value.type === KEYWORDS) {
      return value.fields
        .map(([name, field]) => `${name}=${this.#column(name, spell(field, this.#naming, name))}`)
        .join(", ");
    }
    const { params } = this.#file.targets[op.target] as Target;
    const hint = (params[index] ?? params.at(-1))?.name.replace(/^_+/, "") || "value";
    const code = spell(value, this.#naming, hint);
    const lambda = index === 0 && this.#file.decorators.includes(op.target) && /^lambda (.*?): (.*)$/s.exec(code);
    if (lambda) {
      const name = claim("example", this.#taken);
      this.lines.push(...(this.lines.at(-1) ? [""] : []), `def ${name}(${lambda[1]}):`, `    return ${lambda[2]}`, "");
      return name;
    }
    if (!isWatched || value.t === "ref") return this.#column(hint, code);
    const name = claim(hint, this.#taken);
    this.lines.push(`${name} = ${code}`);
    return name;
  }

  /** Where the call is given just the function that was defined for it, writes it as a decorator above that. */
  #decorates(step: Step, call: string, [name, ...others]: string[], facts: Fact[]): boolean {
    if (!name || others.length > 0 || facts.length > 0 || !call.endsWith(`(${name})`)) return false;
    if (!this.lines.at(-3)?.startsWith(`def ${name}(`)) return false;
    this.lines.splice(-3, 0, `@${call.slice(0, -name.length - 2)}`);
    this.#variables.set(step.id, name);
    return true;
  }

  #call({ op, on }: Step, args: string[]): string {
    const [member = ""] = op.path;
    const receiver = on === undefined ? undefined : this.#naming.step(on);
    if (receiver && Object.hasOwn(SYNTAX, member)) {
      const operands = [
        receiver,
        ...args.map((arg) =>
          /^lambda|" [+*] /.test(arg) || (/pow/.test(member) && arg[0] === "-") ? `(${arg})` : arg,
        ),
      ];
      return SYNTAX[member as keyof typeof SYNTAX]
        .replace(/\b(copy|math|operator|pickle)\./g, (_, module) => `${this.#naming.use(`${module}:`)}.`)
        .replace(/\{(\d)\}/g, (_, at) => operands[Number(at)] ?? "None");
    }
    const callee = receiver ? [receiver, ...op.path].join(".") : this.#entry(op);
    return op.how === "get" ? callee : op.how === "set" ? `${callee} = ${args[0]}` : `${callee}(${args.join(", ")})`;
  }

  #entry({ module = 0, path: [name, ...rest] }: Operation): string {
    return [this.#naming.use(`${this.#file.modules[module]}:${name}`), ...rest].join(".");
  }

  #awaited({ id }: Step, call: string): string {
    const awaited = this.#test.results.find((result) => result.id === id)?.awaited;
    if (!awaited) return call;
    if (awaited === "result") return `${this.#naming.use("asyncio:")}.run(${call})`;
    const collect = claim("collect", this.#taken);
    this.lines.push(`async def ${collect}():`, `    return [item async for item in ${call}]`, "");
    return `${this.#naming.use("asyncio:")}.run(${collect}())`;
  }

  #returns(step: Step, call: string, facts: Fact[]): void {
    const { steps, facts: all, results } = this.#test;
    const values = [...steps.flatMap(({ args }) => args), ...all.map((fact) => fact.value)].flatMap(partsOf);
    const isUsed =
      steps.some(({ on }) => on === step.id) || values.some((value) => value.t === "ref" && value.step === step.id);
    const [only] = facts;
    if (isUsed || facts.length > 1 || (only && (only.path.length > 0 || isFields(only.value)))) {
      const type = results.find(({ id }) => id === step.id)?.type;
      const isDecorator = steps.some(({ on, op }) => on === step.id && this.#file.decorators.includes(op.target));
      const named =
        isDecorator && type === "function" ? "decorator" : type && variableFor(type, [...this.#variables.values()]);
      const name = claim(named && (isUsed || step.op.how === "new") ? named : "result", this.#taken);
      this.#variables.set(step.id, name);
      this.lines.push(`${name} = ${call}`);
      for (const fact of facts) this.#assert(name, fact);
    } else if (only && COMPARISON.test(step.op.path[0] ?? "")) {
      if (only.value.t !== "bool") this.#assert(`(${call})`, only);
      else this.lines.push(`assert ${only.value.v ? call : negated(call, step)}`);
    } else if (only) {
      this.#assert(call, only);
    } else {
      this.lines.push(discarded(call));
    }
  }

  #raises(statements: string[], error: Value): void {
    if (error.t !== "record") return;
    const message = error.fields.find(([name]) => name === "message")?.[1];
    const text = message?.t === "str" ? this.#column("message", quoted(message.v)) : undefined;
    const isPlain = !this.#columns && message?.t === "str" && !/[\\^$*+?()[\]{}|.]/.test(message.v);
    const match = text === undefined ? "" : `, match=${isPlain ? text : `${this.#naming.use("re:")}.escape(${text})`}`;
    this.lines.push(
      `with ${this.#naming.use("pytest:")}.raises(${this.#naming.use(error.type ?? "")}${match}):`,
      ...statements.map((line) => line && `    ${line}`),
    );
  }

  #assert(subject: string, { path, view, value, approximate }: Fact): void {
    const read = path.reduce<string>((code, key) => {
      if (key === "length") return `len(${code})`;
      return typeof key === "number"
        ? `${code}[${key}]`
        : key.startsWith("[")
          ? `${code}[${quoted(key.slice(1, -1))}]`
          : `${code}.${key}`;
    }, subject);
    if (this.#rig && (isFields(value) || value.t === "opaque")) {
      this.#rig.assertThat(read, value);
      return;
    }
    const first = (): string => `list(${this.#naming.use("itertools:islice")}(${read}, ${FIRST_ITEMS}))`;
    const actual = view === "text" ? `str(${read})` : view === "items" ? `list(${read})` : view ? first() : read;
    const rounded =
      approximate && value.t === "float" ? { ...value, v: String(Number(Number(value.v).toPrecision(10))) } : value;
    const expected = this.#column("expected", spell(rounded, this.#naming));
    const isIdentity = value.t === "null" || value.t === "bool" || value.t === "ref";
    this.lines.push(
      `assert ${actual} ${isIdentity ? "is" : "=="} ${approximate ? `${this.#naming.use("pytest:")}.approx(${expected})` : expected}`,
    );
  }
}

/** `a != b` would call another method than `a == b` does. */
function negated(comparison: string, { op }: Step): string {
  return op.path[0] === "__contains__" ? comparison.replace(/ in (\w+)$/, " not in $1") : `not (${comparison})`;
}

/** An expression that is there for its effect, in a form that linters accept as a statement. */
function discarded(code: string): string {
  return /^del |^[\w.]+(\[.*\])? = |^(?!hash\()[\w.]+\(.*\)$/s.test(code) ? code : `_ = ${code}`;
}
