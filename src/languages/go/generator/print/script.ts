import type { Fact, Step } from "../../../../model/case.ts";
import type { PlannedTest } from "../../../../model/generator.ts";
import { partsOf, type Value } from "../../../../model/value.ts";
import type { Callee, Catalogue } from "../catalogue.ts";
import { baseOf, type Description, infoOf, isBytes, isScalar, paramFor, type TypeKey } from "../description.ts";
import { capitalised, freeName, member, packageName, plain, uncapitalised } from "../names.ts";
import { forVersion, type Recorder, type Scope, sliceOf, spell, typed, wrapperOf } from "../spell.ts";
import { type Cell, type Check, discarded, type Failure, type Script, slot } from "./form.ts";

const KEYWORDS = `break case chan const continue default defer else fallthrough for func go goto if import interface map
  package range return select struct switch type var`.split(/\s+/);
const RESERVED = `t tt tests got want err append len make new close nil string int error bytes context errors fmt io
  iotest math reflect strings testing time`
  .split(/\s+/)
  .concat(KEYWORDS);
const STATEFUL = new Set(["buffer", "fake", "empty", "filled", "records", "counts", "fails-once", "cancelled"]);

export function scriptOf(test: PlannedTest, catalogue: Catalogue): Script {
  return new Writer(test, catalogue).write();
}

class Writer implements Scope {
  readonly description: Description;
  readonly #test: PlannedTest;
  readonly #catalogue: Catalogue;
  readonly #cells: Cell[] = [];
  readonly #setUp: Script["setUp"] = [];
  readonly #recorders: Recorder[] = [];
  readonly #objects = new Map<number, { code: string; type: TypeKey }>();
  readonly #arguments: string[] = [];
  readonly #variables = new Set<string>();

  constructor(test: PlannedTest, catalogue: Catalogue) {
    this.#test = test;
    this.#catalogue = catalogue;
    this.description = catalogue.description;
  }

  step(id: number): string {
    return this.#objects.get(id)?.code ?? "nil";
  }

  declare(name: string, statements: (name: string) => string): string {
    const free = this.#variable(name);
    this.#setUp.push(statements(free));
    return free;
  }

  record(recorder: Recorder): void {
    this.#recorders.push(recorder);
  }

  varying(name: string, value: Value, type: TypeKey): string {
    return isStateful(value) ? spell(value, type, this) : slot(this.#cell(name, value, type, false), true);
  }

  write(): Script {
    const { steps, facts } = this.#test;
    const last = steps.at(-1) as Step;
    this.#restoreVariables();
    for (const step of steps.slice(0, -1)) this.#prepare(step);
    const callee = this.#calleeOf(last);
    const call = this.#call(last, true);
    const own = facts.filter((fact) => fact.step === last.id);
    const label = `${callee.name || "the function"}()`;
    const values = valuesOf(callee);
    const read = own.filter((fact) => fact.about === "result" && isAboutValue(fact, callee));
    const results = values.map(({ name }, index) => {
      const isCounted = index === 0 && own.some(({ view }) => view === "first-items");
      if (!isCounted && !read.some((fact) => fact.index === index)) return "_";
      const isObject = read.some(
        (fact) => fact.index === index && fact.path.some((part) => String(part).endsWith("()")),
      );
      if (isObject) return this.#variable(this.#initialOf(values[index]?.type ?? ""));
      return values.length === 1
        ? "got"
        : this.#variable(`got${capitalised(name) || (index === 0 ? "" : index + 1)}`, true);
    });
    const checks = [
      ...read.flatMap((fact) => this.#resultChecks(fact, callee, results, label)),
      ...own.flatMap((fact) => this.#stateChecks(fact, last, results[0] ?? "")),
    ];
    const failure = failureOf(own.find(({ about }) => about === "error"));
    const canFail = values.length < callee.results.length;
    return { test: this.#test, cells: this.#cells, setUp: this.#setUp, call, label, results, canFail, failure, checks };
  }

  /** The package's other tests must not meet what a setter has set. A function with results may be filling a cache. */
  #restoreVariables(): void {
    const setters = this.#test.steps
      .map((step) => this.#calleeOf(step))
      .filter((callee) => valuesOf(callee).length === 0 || /^Set/.test(callee.name));
    const names = new Set(setters.flatMap(({ assigns = [] }) => assigns));
    for (const { name, reference, type } of this.description.variables ?? []) {
      if (names.has(name))
        this.#setUp.push(
          `defer func(saved ${forVersion(this.description, type)}) { ${reference} = saved }(${reference})`,
        );
    }
  }

  #calleeOf({ op }: Step): Callee {
    return this.#catalogue.callees[op.target] as Callee;
  }

  #variable(name: string, mayBeReserved = false): string {
    const { names = [], packages } = this.description;
    const isTaken = (candidate: string): boolean =>
      this.#variables.has(candidate) ||
      names.includes(candidate) ||
      (!mayBeReserved && RESERVED.includes(candidate)) ||
      (candidate.length > 3 && Object.keys(packages).some((path) => packageName(this.description, path) === candidate));
    const free = freeName(name, isTaken);
    this.#variables.add(free);
    return free;
  }

  #cell(name: string, value: Value, type: TypeKey, isCentral: boolean): Cell {
    const isTaken = (candidate: string): boolean =>
      candidate === "name" || candidate === "wantErr" || this.#cells.some((cell) => cell.name === candidate);
    const base = name === "name" ? "argName" : KEYWORDS.includes(name) ? `${name}Value` : name;
    const cell = {
      name: freeName(base, isTaken),
      type,
      text: spell(value, type, this),
      typed: typed(value, type, this),
      isCentral,
    };
    this.#cells.push(cell);
    return cell;
  }

  #isUsed({ id }: Step): boolean {
    const { steps, facts } = this.#test;
    const values = [...steps.flatMap(({ args }) => args), ...facts.map(({ value }) => value)].flatMap(partsOf);
    return steps.some(({ on }) => on === id) || values.some((value) => value.t === "ref" && value.step === id);
  }

  /** A step before the last. Whether it fails is always checked, since all that follows depends on it. */
  #prepare(step: Step): void {
    const callee = this.#calleeOf(step);
    const values = valuesOf(callee);
    const type = callee.results[0]?.type ?? "";
    const call = this.#call(step, false);
    if (callee.kind === "variable" && infoOf(this.description, type).kind === "pointer") {
      this.#objects.set(step.id, { code: call, type });
      return;
    }
    const label = `${callee.name}()`;
    const facts = this.#test.facts.filter((fact) => fact.step === step.id && isAboutValue(fact, callee));
    const names = values.map((value, index) => {
      if (index === 0 && this.#isUsed(step)) return this.#variable(this.#initialOf(type));
      return facts.some((fact) => fact.index === index) ? this.#variable(value.name || "result") : "_";
    });
    this.#objects.set(step.id, { code: names[0] ?? "_", type });
    const isKept = names.some((name) => name !== "_");
    const raised = this.#test.results.find(({ id }) => id === step.id)?.raised;
    const refusal = raised
      ? `err == nil {\nt.Fatal("${label} did not fail")\n}`
      : `err != nil {\nt.Fatalf("${label} failed: %v", err)\n}`;
    const canFail = values.length < callee.results.length;
    const assignment = `${[...names, ...(canFail ? ["err"] : [])].join(", ")} := ${call}`;
    if (canFail) this.#setUp.push(isKept ? `${assignment}\nif ${refusal}` : `if ${assignment}; ${refusal}`);
    else if (isKept) this.#setUp.push(assignment);
    else if (callee.kind !== "literal" && callee.kind !== "variable") this.#setUp.push(discarded(call, callee));
    for (const fact of facts) {
      const index = fact.index ?? 0;
      this.#setUp.push(this.#check(fact, names[index] ?? "", values[index]?.type ?? "", label, callee.name));
    }
  }

  #initialOf(type: TypeKey): string {
    const { name = "value", kind } = infoOf(this.description, baseOf(this.description, type));
    const initial = name.charAt(0).toLowerCase();
    return kind === "func" ? "fn" : initial === "t" ? uncapitalised(name).slice(0, 3) : initial;
  }

  #call(step: Step, isLast: boolean): string {
    const callee = this.#calleeOf(step);
    const { kind, name, reference = "", typeArgs = "" } = callee;
    const args = step.args.map((arg, index) => this.#argument(arg, index, callee, isLast));
    const receiver = step.on === undefined ? "" : this.step(step.on);
    if (isLast) this.#arguments.push(...args);
    if (kind === "variable") return reference;
    if (kind === "literal") return args.join();
    if (kind === "field") return `${receiver}.${name} = ${args.join()}`;
    const isInferred =
      callee.inferable &&
      step.args.length >= callee.params.length &&
      step.args.every(({ t }) => t !== "null" && t !== "float");
    const head =
      kind === "function"
        ? reference + (isInferred ? "" : typeArgs)
        : kind === "closure"
          ? receiver
          : `${receiver}.${name}`;
    if (callee.served) return this.#catalogue.serving.call(callee.served, head, args);
    return `${head}(${args.join(", ")})`;
  }

  #argument(value: Value, index: number, callee: Callee, isLast: boolean): string {
    const param = paramFor(this.description, callee, index);
    const { type } = param;
    const name = /^_?$/.test(param.name) ? "in" : uncapitalised(param.name);
    const isChecked = isLast && this.#test.facts.some((fact) => fact.about === "argument" && fact.index === index);
    const isTyped = isChecked || callee.kind === "literal";
    const wrapper = value.t === "variant" ? wrapperOf(value, type) : undefined;
    let code: string;
    if (isStateful(value)) {
      code = (isTyped ? typed : spell)(value, type, this);
    } else if (wrapper && value.t === "variant" && value.items[0]) {
      code = wrapper[0](slot(this.#cell(wrapper[1] === "int" ? "size" : "input", value.items[0], wrapper[1], true)));
    } else if (value.t === "str" && infoOf(this.description, type).kind === "slice") {
      code = `${type}(${slot(this.#cell(name, value, "string", isLast))})`;
    } else {
      code = slot(this.#cell(name, value, type, isLast), isTyped);
    }
    return isChecked && value.t !== "ref" ? this.declare(name, (variable) => `${variable} := ${code}`) : code;
  }

  #resultChecks(fact: Fact, callee: Callee, results: readonly string[], label: string): Script["checks"] {
    const index = fact.index ?? 0;
    const { name, type } = callee.results[index] ?? { name: "", type: "" };
    const got = results[index] ?? "";
    if (fact.view === "text") {
      const [text, err] = [this.#variable("text"), this.#variable("readErr")];
      const reading = `${text}, ${err} := ${member("io", "ReadAll")}(${got})\nif ${err} != nil {\nt.Fatalf("reading failed: %v", ${err})\n}`;
      return [reading, this.#check(fact, `string(${text})`, "string", "text", "")];
    }
    if (fact.view === "items") {
      const all = sliceOf(this.description, infoOf(this.description, type).elem ?? "");
      const items = this.#variable("items");
      return [
        `var ${items} ${all}\nfor item := range ${got} {\n${items} = append(${items}, item)\n}`,
        this.#check(fact, items, all, "items", ""),
      ];
    }
    const which = results.length === 1 ? label : `${label} ${name || `result ${index + 1}`}`;
    return [this.#check(fact, got, type, which, /^got/.test(got) ? got.slice("got".length) : "")];
  }

  #stateChecks(fact: Fact, last: Step, count: string): Check[] {
    const index = fact.index ?? 0;
    const recorder = this.#recorders[index];
    const receiver = this.#objects.get(last.on ?? -1);
    if (fact.about === "calls" && recorder) {
      if (recorder.type === "[]string") sliceOf(this.description, "string");
      return [this.#check(fact, recorder.read, recorder.type, recorder.label, recorder.label.replace(" c", "C"))];
    }
    if (fact.about === "receiver" && receiver) {
      return [
        this.#check(
          fact,
          receiver.code,
          receiver.type,
          plain(this.description, receiver.code),
          fact.path.length > 0 ? "" : "after",
        ),
      ];
    }
    if (fact.about !== "argument") return [];
    const code = this.#arguments[index] ?? "";
    const { type } = paramFor(this.description, this.#calleeOf(last), index);
    const name = plain(this.description, code);
    return [this.#check(fact, fact.view === "first-items" ? `${code}[:${count}]` : code, type, name, name)];
  }

  #check(fact: Fact, subject: string, subjectType: TypeKey, subjectLabel: string, title: string): Check {
    let [got, type, label] = [subject, subjectType, subjectLabel];
    for (const part of fact.path.map(String)) {
      [got, label] = [got, label].map((code) => follow(code, part)) as [string, string];
      type = this.#typeAfter(type, part);
    }
    const { value, approximate } = fact;
    const info = infoOf(this.description, type);
    const name = `want${[title, ...fact.path].map((part) => capitalised(String(part).replace(/^Header\.Get|\W/g, ""))).join("")}`;
    if (value.t === "ref") return { fact, got, label, type, want: this.step(value.step) };
    if (isBytes(this.description, info)) {
      return {
        fact,
        got: `string(${got})`,
        label,
        type: "string",
        want: this.#cell(name, value.t === "null" ? { t: "str", v: "" } : value, "string", true),
      };
    }
    const isOnlyNil = value.t === "null" && info.kind !== "slice" && info.kind !== "map" && !this.#isSpelled(type);
    return { fact, got, label, type, approximate, want: isOnlyNil ? "nil" : this.#cell(name, value, type, true) };
  }

  /** Whether other values of a type that can be nil are written as literals too. */
  #isSpelled(type: TypeKey): boolean {
    const base = baseOf(this.description, type);
    return base !== type && (this.#catalogue.isOpen(base) || isScalar(infoOf(this.description, base)));
  }

  #typeAfter(type: TypeKey, part: string): TypeKey {
    const base = baseOf(this.description, type);
    const { elem = "", fields = [], methods = [] } = infoOf(this.description, base);
    if (part === "len") return "int";
    if (part.startsWith("Header.Get(")) return "string";
    if (part === "[0]") return elem;
    if (!part.endsWith("()")) return fields.find(({ name }) => name === part.replace(".", ""))?.type ?? "";
    const getters = (this.#catalogue.getters[base] ?? []).map(({ target }) => this.#catalogue.callees[target]);
    return [...methods, ...getters].find((method) => `${method?.name}()` === part)?.results[0]?.type ?? "";
  }
}

function isStateful(value: Value): boolean {
  return partsOf(value).some((part) => part.t === "ref" || (part.t === "variant" && STATEFUL.has(part.name)));
}

function follow(code: string, part: string): string {
  return part === "len" ? `len(${code})` : /^[.[]/.test(part) ? code + part : `${code}.${part}`;
}

/** A function's results without its error. */
function valuesOf({ results, kind }: Callee): Callee["results"] {
  return results.at(-1)?.type === "error" && kind !== "variable" ? results.slice(0, -1) : results;
}

/** The probe also reports whether a call failed, which a script checks in any case. */
function isAboutValue({ about, index = 0, view, value }: Fact, callee: Callee): boolean {
  return about === "result" && index < valuesOf(callee).length && !(view === "text" && value.t === "null");
}

function failureOf(fact: Fact | undefined): Failure | undefined {
  if (fact?.value.t !== "record") return undefined;
  const { name, message, is, wraps } = Object.fromEntries(
    fact.value.fields.map(([key, value]) => [
      key,
      value.t === "str" ? value.v : value.t === "variant" ? value.type : "",
    ]),
  );
  return { panics: name === "panic", message, is, wraps };
}
