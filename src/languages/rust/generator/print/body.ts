import type { Fact, Step, StepResult } from "../../../../model/case.ts";
import type { PlannedTest } from "../../../../model/generator.ts";
import { childrenOf, partsOf, type Value } from "../../../../model/value.ts";
import { type Outcome, outcomeOf } from "../abilities.ts";
import type { Callee, Catalogue } from "../catalogue.ts";
import type { Fake } from "../crate/fakes.ts";
import { returnsItself } from "../dispatch.ts";
import { borrowed, textCode } from "../forms.ts";
import type { Parameter } from "../generics.ts";
import { atom, Speller, textLiteral } from "../spell.ts";
import {
  baseCode,
  borrows,
  inner,
  is,
  isNothing,
  isReference,
  type Names,
  referent,
  STRING,
  std,
  type Type,
} from "../types.ts";
import { Asserter } from "./assert.ts";
import { assertsCalls, type FakePrinter } from "./fakes.ts";
import { snakeCase } from "./title.ts";
import { usesOf } from "./trim.ts";

const LONGEST_INLINED = 60;
const MOST_INLINED_PARTS = 3;
const KEYWORDS =
  `as async await box break const continue crate do dyn else enum extern false final fn for gen if impl in
  let loop macro match mod move mut override priv pub ref return self static struct super trait true try type typeof
  unsafe use virtual where while yield abstract become item drop`.split(/\s+/);

/** The result of a step, as later code refers to it. */
interface Held {
  code: string;
  /** The index of the statement that declares it. Absent where its code is put in the place of its one use. */
  declared?: number;
}

/** The statements of one test. */
export class Body {
  readonly attributes: string[] = [];
  readonly statements: string[] = [];
  readonly #catalogue: Catalogue;
  readonly #test: PlannedTest;
  readonly #names: Names;
  readonly #speller: Speller;
  readonly #asserter: Asserter;
  readonly #fakes: FakePrinter;
  /** The variable that the fakes write their calls to. */
  #log: string | undefined;
  readonly #held = new Map<number, Held>();
  readonly #taken: Set<string>;
  /** A step for each use of its result that is still to be written. */
  readonly #usesAhead: number[];

  constructor(catalogue: Catalogue, test: PlannedTest, names: Names, fakes: FakePrinter) {
    const { abilities } = catalogue;
    this.#catalogue = catalogue;
    this.#test = test;
    this.#names = names;
    this.#fakes = fakes;
    this.#speller = new Speller(abilities.crate, names, (value, type) =>
      borrowed(value.t === "ref" ? this.#use(value.step, type) : this.#fake(value, type), type),
    );
    this.#asserter = new Asserter(abilities, names, this.#speller);
    this.#usesAhead = test.steps.flatMap(usesOf);
    const functions = test.steps.map((step) => this.#calleeOf(step).signature?.declaration?.name ?? "");
    this.#taken = new Set([...KEYWORDS, ...functions]);
    for (const step of test.steps) this.#step(step);
    const calls = test.facts.find(({ about }) => about === "calls");
    if (calls && this.#log) this.statements.push(callsAssertion(this.#log, calls.value));
  }

  #fake(value: Value & { t: "record" }, type: Type): string {
    const fake = referent(type).fake as Fake;
    const log = (): string => {
      this.#log ??= this.#declare("calls", this.#fakes.emptyLog()).code;
      return this.#log;
    };
    const code = this.#fakes.literal(fake, value, this.#speller, assertsCalls(this.#test) ? log : undefined);
    return this.#declare(fake.trait.name, code, type.k === "mut").code;
  }

  #calleeOf({ op }: Step): Callee {
    return this.#catalogue.callees.get(op.target) as Callee;
  }

  #step(step: Step): void {
    const callee = this.#calleeOf(step);
    const facts = this.#test.facts.filter((fact) => fact.step === step.id);
    const result: (StepResult & { dropped?: number[] }) | undefined = this.#test.results.find(
      ({ id }) => id === step.id,
    );
    for (const held of (result?.dropped ?? []).map((id) => this.#held.get(id)))
      if (held?.declared !== undefined) this.statements.push(`drop(${held.code});`);

    const self = callee.receiver && step.on !== undefined ? [atom(this.#use(step.on, callee.receiver))] : [];
    const outlives = keepsLoans(callee) && (step !== this.#test.steps.at(-1) || facts.length > 1);
    const args = callee.inputs.map((input, at) => {
      const isAsserted = facts.some(({ about, index }) => about === "argument" && index === at);
      return this.#argument(step.args[at] as Value, input, isAsserted, outlives);
    });
    const call = callee.code([...self, ...args], this.#names);
    const error = facts.find(({ about }) => about === "error");
    if (error) this.#failure(call, callee, error.value);
    else this.#success(call, step, facts);

    for (const fact of this.attributes.length > 0 ? [] : facts.filter(({ about }) => about !== "calls")) {
      const [code, type] =
        fact.about === "receiver"
          ? [self[0], callee.receiver]
          : [args[fact.index ?? -1], callee.inputs[fact.index ?? -1]?.type];
      if (code && type)
        this.statements.push(this.#asserter.fact(code.replace(/^&mut |\[\.\.\]$/g, ""), placeOf(type), fact));
    }
  }

  /** A literal gets a variable where it is looked at afterwards, or borrowed for longer than its statement. */
  #argument(
    value: Value,
    { name, type, isGeneric, isSlice }: Parameter,
    isAsserted: boolean,
    outlives: boolean,
  ): string {
    const manner = { isTyped: isGeneric, isExact: isGeneric && !isSlice };
    const isFake = [referent(type), inner(type)].some(({ fake }) => fake) && referent(type).k !== "own";
    if (value.t === "ref" || value.t === "callback" || isFake) return this.#speller.spell(value, type, manner);
    const isBulky = partsOf(value).some((part) => part.t === "record") && partsOf(value).length > MOST_INLINED_PARTS;
    if (!isReference(type)) {
      const code = this.#speller.spell(value, type, manner);
      return isBulky && !isGeneric ? this.#declare(name, code).code : code;
    }
    const held = inner(type);
    const isConstant =
      type.k === "ref" && (is(held, "str Path OsStr") || (held.k === "slice" ? inner(held) : held).k === "primitive");
    if (!isAsserted && !isBulky && (!outlives || isConstant)) return this.#speller.spell(value, type, manner);
    const code =
      held.k === "slice" ? this.#speller.array(value, held, manner) : this.#speller.spell(value, held, manner);
    const variable = this.#declare(name, code, type.k === "mut").code;
    return `${borrowed(variable, { ...type, args: [STRING] })}${held.k === "slice" && manner.isExact ? "[..]" : ""}`;
  }

  #failure(call: string, callee: Callee, error: Value): void {
    const { abilities } = this.#catalogue;
    const { core, error: type = STRING } = outcomeOf(callee.returns);
    const [how, shown] = (error.t === "record" && error.fields[2]) || [];
    if (how === "panic") {
      const message = shown?.t === "str" ? shown.v : "";
      this.attributes.push(message ? `#[should_panic(expected = ${textLiteral(message)})]` : "#[should_panic]");
      this.statements.push(discarded(call, callee));
    } else if (!shown) {
      this.statements.push(`assert!(${atom(call)}.is_err());`);
    } else if (how === "variant" && shown.t === "variant") {
      const style = abilities.crate.variantsOf(type).find(({ name }) => name === shown.name)?.style;
      const rest = style === "unit" ? "" : style === "tuple" ? "(..)" : " { .. }";
      const { code } = this.#declare("result", call);
      this.statements.push(`assert!(matches!(${code}, Err(${baseCode(type, this.#names)}::${shown.name}${rest})));`);
    } else if (how === "value" && abilities.isPlain(callee.returns)) {
      this.statements.push(this.#asserter.equal(call, callee.returns, wrapped("Err", shown)));
    } else {
      const taken = `${atom(call)}.${abilities.hasDebug(core) ? "unwrap_err()" : "err().unwrap()"}`;
      const { code } = this.#declare("error", taken);
      const seen = how === "value" ? code : textCode(code, how === "debug" ? "?" : "", this.#names);
      this.statements.push(this.#asserter.equal(seen, how === "value" ? type : STRING, shown));
    }
  }

  #success(call: string, step: Step, all: readonly Fact[]): void {
    const callee = this.#calleeOf(step);
    const outcome = outcomeOf(callee.returns);
    const { core, error, isOptional } = outcome;
    const facts = all.filter(({ about }) => about === "result");
    const succeeded = error
      ? `${atom(call)}${this.#catalogue.abilities.hasDebug(error) ? "" : ".ok()"}.unwrap()`
      : call;
    const value = isOptional ? `${atom(succeeded)}.unwrap()` : succeeded;
    const isUsed = this.#usesAhead.includes(step.id);
    const [only] = facts;
    if (!isUsed && !only) {
      this.statements.push(error && !isOptional ? `${succeeded};` : discarded(succeeded, callee));
    } else if (!isUsed && only && facts.length === 1) {
      this.statements.push(
        this.#whole(call, succeeded, outcome, callee.returns, only) ?? this.#asserter.fact(value, core, only),
      );
    } else if (!only && this.#fitsInline(step, value)) {
      this.#held.set(step.id, { code: value });
    } else {
      const held = this.#declare(isUsed || core.k === "own" ? core.name : "result", value);
      this.#held.set(step.id, held);
      this.statements.push(...facts.map((fact) => this.#asserter.fact(held.code, core, fact)));
      const ownsResources =
        borrows(core) && !isReference(core) && core.k === "own" && this.#catalogue.abilities.crate.has(core, "Drop");
      if (!isUsed && ownsResources && all.length > facts.length) this.statements.push(`drop(${held.code});`);
    }
  }

  /** One assertion on the result with its `Ok` and `Some`, where that can be written. */
  #whole(call: string, succeeded: string, outcome: Outcome, returns: Type, fact: Fact): string | undefined {
    const { abilities } = this.#catalogue;
    const { core, error, isOptional } = outcome;
    if (fact.path.length > 0 || fact.view || fact.approximate) return undefined;
    if (fact.value.t === "opaque" || (isNothing(core) && !isOptional && !abilities.isPlain(returns)))
      return `assert!(${isOptional ? `${atom(succeeded)}.is_some` : `${atom(call)}.is_ok`}());`;
    if (!abilities.isPlain(core)) return fact.value.t === "null" ? `assert!(${atom(succeeded)}.is_none());` : undefined;
    const value = isOptional && fact.value.t !== "null" ? wrapped("Some", fact.value) : fact.value;
    if (error && abilities.isPlain(error)) return this.#asserter.equal(call, returns, wrapped("Ok", value));
    return this.#asserter.equal(succeeded, error ? inner(returns) : returns, value);
  }

  /** A link of a builder's chain, or a short value that is made from literals and used once without being changed. */
  #fitsInline(step: Step, code: string): boolean {
    const { steps } = this.#test;
    const user = steps.find((other) => usesOf(other).includes(step.id)) as Step;
    const callee = this.#calleeOf(user);
    const users = steps.filter((other) => usesOf(other).includes(step.id));
    const isInLiterals = users.every(
      (other) => other.on !== step.id && !other.args.some((arg) => arg.t === "ref" && arg.step === step.id),
    );
    if (isInLiterals && step.args.length === 0 && step.on === undefined && !keepsLoans(callee)) return true;
    if (this.#usesAhead.filter((id) => id === step.id).length > 1) return false;
    const at = user.args.findIndex((arg) => arg.t === "ref" && arg.step === step.id);
    const type = user.on === step.id ? callee.receiver : callee.inputs[at]?.type;
    const isNext = steps[steps.indexOf(step) + 1] === user;
    if (user.on === step.id && type?.k === "own" && isNext && !code.endsWith("}")) return true;
    const isWatched = this.#test.facts.some((fact) => fact.step === user.id && fact.about === "receiver");
    const isLent = type !== undefined && isReference(type) && (type.k === "mut" || isWatched || keepsLoans(callee));
    const isValue =
      !this.#calleeOf(step).signature ||
      step.op.how === "get" ||
      (user.on !== step.id && (!type || code.length <= LONGEST_INLINED / 2));
    return isValue && !isLent && usesOf(step).length === 0 && code.length <= LONGEST_INLINED && !code.endsWith("}");
  }

  #use(step: number, type: Type): string {
    const held = this.#held.get(step) as Held;
    this.#usesAhead.splice(this.#usesAhead.indexOf(step), 1);
    if (type.k === "mut" && held.declared !== undefined)
      this.statements[held.declared] = this.statements[held.declared]?.replace(/^let (mut )?/, "let mut ") ?? "";
    const stays =
      held.declared !== undefined &&
      !isReference(type) &&
      this.#usesAhead.includes(step) &&
      !this.#catalogue.abilities.has(type, "Copy");
    return stays ? `${held.code}.clone()` : held.code;
  }

  #declare(wish: string, code: string, isMutable = false): Held {
    const base = snakeCase(wish) || "value";
    let name = base;
    for (let number = 2; this.#taken.has(name); number++)
      name = KEYWORDS.includes(name) ? `the_${base}` : `${base}${number}`;
    this.#taken.add(name);
    return { code: name, declared: this.statements.push(`let ${isMutable ? "mut " : ""}${name} = ${code};`) - 1 };
  }
}

function callsAssertion(log: string, calls: Value): string {
  const texts = childrenOf(calls).map((call) => (call.t === "str" ? call.v : ""));
  const literals = texts.map((text) =>
    /["\\]/.test(text) && !/"#|[^ -~]/.test(text) ? `r#"${text}"#` : textLiteral(text),
  );
  return texts.length === 0
    ? `assert!(${log}.lock().unwrap().is_empty());`
    : `assert_eq!(*${log}.lock().unwrap(), [${literals.join(", ")}]);`;
}

/** Whether its result or its receiver may hold on to what it is lent. */
function keepsLoans({ returns, receiver }: Callee): boolean {
  return borrows(returns) || (receiver !== undefined && borrows(referent(receiver)));
}

function wrapped(name: string, value: Value): Value {
  return { t: "variant", type: "", name, items: [value] };
}

/** The type of the variable behind a `&mut`. That of a slice is an array or a vector. */
function placeOf(type: Type): Type {
  const held = inner(type);
  return held.k === "slice" ? std("Vec", inner(held)) : held;
}

/** A call whose result is not wanted, in a way that the compiler does not warn of. */
function discarded(call: string, callee: Callee): string {
  const { signature, returns, trait, name } = callee;
  const isMarked = `${signature?.attributes}${returns.declaration?.attributes}`.includes("must_use");
  const isQuiet =
    !isMarked && /primitive|ref|mut|own|tuple|std/.test(returns.k) && !is(returns, "Result Chars IntoIter");
  const isPlainCall =
    atom(call) === call && signature !== undefined && !signature.isConstant && (!trait || name.startsWith("next"));
  return isNothing(returns) || returnsItself(callee) || (isQuiet && isPlainCall) ? `${call};` : `let _ = ${call};`;
}
