import type { Operation } from "../../../model/case.ts";
import type { Param, Target } from "../../../model/generator.ts";
import type { Shape } from "../../../model/value.ts";
import { type Abilities, outcomeOf } from "./abilities.ts";
import { holds } from "./answers.ts";
import type { Signature } from "./crate/items.ts";
import { type Form, formsOf, hasReceiver } from "./forms.ts";
import { instantiate, type Parameter } from "./generics.ts";
import { Shapes } from "./shapes.ts";
import { type Bindings, inner, is, keyOf, lastOf, pathCode, referent, type Type, typesIn, unify } from "./types.ts";

const MOST_HELPERS = 150;
const MOST_MAKERS = 6;
const MOST_CHANGERS = 10;
const MOST_ROUTES = 30;
const LONGEST_KEY = 80;

/** A form that the probe can call. Its index is that of its target. */
export interface Callee extends Form {
  op: Operation;
  /** Absent for a literal, and for a derived `default`. */
  signature?: Signature;
  receiver?: Type;
  /** Its parameters but the receiver. */
  inputs: Parameter[];
}

/** What tests can call: the functions of one file, and those of the crate that it takes to call or reach them. */
export class Catalogue {
  readonly abilities: Abilities;
  readonly targets: Target[] = [];
  readonly callees = new Map<number, Callee>();
  /** The own types that occur in them, by key. */
  readonly types = new Map<string, Type>();
  readonly shapes: Shapes;
  readonly #subjects: Signature[];
  readonly #added = new Set<string>();
  readonly #made = new Map<string, Type>();
  readonly #wanted = new Map<string, boolean>();

  constructor(abilities: Abilities, source: string, characters: readonly string[]) {
    this.abilities = abilities;
    this.shapes = new Shapes(abilities, abilities.crate.modules.texts.get(source) ?? "", characters, (type) =>
      this.#want(type),
    );
    this.#subjects = abilities.crate.signatures
      .filter(({ module, isConstant }) => module.file === source && !isConstant)
      .sort((a, b) => a.node.start - b.node.start);
    this.targets.push(...this.#subjects.map((signature) => this.#targetOf(signature)));
    for (const signature of this.#subjects) this.#add(signature);
    this.#addMethods();
    const uncalled = this.#subjects.filter((_, index) => !this.callees.has(index));
    for (const signature of this.#routesTo(uncalled)) this.#add(signature);
  }

  #targetOf(signature: Signature): Target {
    const { name, node, impl, params, returns, blocker } = signature;
    const isSubject = this.targets.length === 0;
    const isPublic = signature.visibility === "public" && (impl?.type.declaration?.visibility ?? "public") === "public";
    return {
      name,
      kind: !impl ? "function" : params[0]?.name === "self" ? "method" : "constructor",
      className: impl && (lastOf(referent(impl.type).name) || keyOf(impl.type)),
      params: params.flatMap((one) => (one.name === "self" ? [] : paramOf(one, { k: "any" }))),
      async: false,
      returnType: node.parts.type?.text,
      returnExpressions: [],
      hasErrorPath: is(returns, "Result") || /\b(panic|assert\w*)!/.test(node.text),
      startLine: isSubject ? node.line : 0,
      endLine: isSubject ? node.endLine : 0,
      role: isSubject ? "subject" : "helper",
      trustsCallers: !isPublic,
      collaborators: isSubject ? this.#collaboratorsOf(signature) : undefined,
      blocker: blocker ?? (this.abilities.canCall(signature) ? undefined : "the test file cannot name it"),
    };
  }

  /** The methods that it calls of the traits that its parameters and their fields have fakes for. */
  #collaboratorsOf(signature: Signature): string[] {
    const { crate } = this.abilities;
    const given = instantiate(crate, signature).params.flatMap(({ type }) => typesIn(type));
    const held = given.flatMap((type) => (type.k === "own" && crate.variantsOf(type)[0]?.fields) || []);
    const fakes = [...given, ...held.flatMap(({ type }) => typesIn(type))].flatMap(({ fake }) => fake ?? []);
    return [...new Set(fakes)].flatMap(({ trait, methods }) =>
      methods
        .filter(({ name }) => signature.node.text.includes(`.${name}(`))
        .map(({ node }) => `${trait.name}: ${node.text.replace(/\s+/g, " ").replace(/;$/, "")}`),
    );
  }

  /** Adds each form of a function whose arguments can be made. Says whether there is one. */
  #add(signature: Signature, bindings?: Bindings): boolean {
    const { crate } = this.abilities;
    if (!this.abilities.canCall(signature)) return false;
    const instance = instantiate(crate, signature, bindings);
    const key = `${crate.signatures.indexOf(signature)} ${keyOf(instance.owner ?? instance.returns)}`;
    if (this.#added.has(key)) return !this.#added.has(`failed ${key}`);
    this.#added.add(key);
    const subject = this.#subjects.indexOf(signature);
    const added = formsOf(crate, signature, instance).map((form) =>
      this.#addForm(form, subject >= 0 && !this.callees.has(subject) ? subject : undefined, signature),
    );
    if (!added.includes(true)) this.#added.add(`failed ${key}`);
    return added.includes(true);
  }

  #addForm(form: Form, subject: number | undefined, signature?: Signature, literal?: Shape): boolean {
    const receiver = hasReceiver(form) ? form.params[0]?.type : undefined;
    const inputs = form.params.slice(receiver ? 1 : 0);
    const shapes = inputs.map(({ type, name }) => literal ?? this.shapes.of(type, name));
    const lacking = inputs.find((_, at) => !shapes[at])?.type;
    const own = subject === undefined ? undefined : this.targets[subject];
    if (lacking || (receiver && !this.#wantReceiver(referent(receiver)))) {
      const type = keyOf(referent(lacking ?? (receiver as Type)));
      if (own)
        own.blocker = `it needs a value of ${type === "_" ? "a type" : `type ${type}`} that testloop cannot build`;
      return false;
    }
    if (!own && this.targets.length >= this.#subjects.length + MOST_HELPERS) return false;
    const index = subject !== undefined && !this.callees.has(subject) ? subject : this.targets.length;
    const base = this.targets[index] ?? (signature ? this.#targetOf(signature) : this.#helperFor(form));
    const params = inputs.map((input, at) => paramOf(input, shapes[at] as Shape));
    for (const param of params) if (holds(param.shape, this.shapes.fakes)) param.stub = "injected";
    this.targets[index] = { ...base, params, blocker: undefined };
    const { core } = outcomeOf(form.returns);
    const makes = core.k === "own" && this.abilities.canName(core) ? keyOf(core) : undefined;
    const how = signature?.isConstant ? "get" : "call";
    this.callees.set(index, {
      ...form,
      signature,
      receiver,
      inputs,
      op: { target: index, how, path: [form.name], makes },
    });
    for (const type of [form.returns, ...form.params.map((param) => param.type)]) this.#note(type);
    if (makes && makes.length <= LONGEST_KEY) this.#made.set(makes, core);
    return true;
  }

  #helperFor({ name, returns }: Form): Target {
    const hasInvariants = this.abilities.crate
      .variantsOf(returns)[0]
      ?.fields.some(({ visibility }) => visibility !== "public");
    return {
      ...{ name, kind: "constructor", className: name === "default" ? returns.name : undefined, params: [] },
      ...{ async: false, returnExpressions: [], hasErrorPath: false, startLine: 0, endLine: 0, role: "helper" },
      trustsCallers: name !== "default" && hasInvariants,
    };
  }

  /** The probe needs impls for each own type that is made or read, those in fields among them. */
  #note(type: Type): void {
    for (const part of typesIn(type)) {
      const key = keyOf(part);
      if (part.fake && !this.#added.has(key) && this.abilities.canName(part)) {
        this.#added.add(key);
        for (const { made } of this.shapes.answersOf(part.fake)) this.#note(made);
      }
      if (!/struct|enum/.test(part.declaration?.kind ?? "") || this.types.has(key) || key.length > LONGEST_KEY)
        continue;
      if (!this.abilities.canName(part)) continue;
      this.types.set(key, part);
      for (const { fields } of this.abilities.crate.variantsOf(part))
        for (const field of fields) this.#note(field.type);
      for (const { impl, returns, params } of this.abilities.crate.signatures)
        if (impl?.type.declaration === part.declaration && params.length === 1) this.#note(returns);
    }
  }

  /** The file's own methods, at each type that something makes. */
  #addMethods(): void {
    for (const type of this.#made.values())
      for (const [signature, bindings] of methodsOf(this.#subjects, type)) this.#add(signature, bindings);
  }

  /** A receiver is a step of its own, so a literal one needs an operation that gives it. */
  #wantReceiver(type: Type): boolean {
    const key = `receiver ${keyOf(type)}`;
    if (!this.#wanted.has(key)) {
      this.#wanted.set(key, true);
      const isMade = this.#want(type);
      const literal = this.shapes.literal(type);
      const params = [{ name: "value", type, isGeneric: true }];
      const form: Form = { name: type.name, params, returns: type, turbofish: [], code: ([value = ""]) => value };
      this.#wanted.set(key, (literal !== undefined && this.#addForm(form, undefined, undefined, literal)) || isMade);
    }
    return this.#wanted.get(key) as boolean;
  }

  /** Adds what makes a type, and what changes it. Says whether anything makes it. */
  #want(type: Type): boolean {
    const key = keyOf(type);
    if (this.#wanted.has(key) || key.length > LONGEST_KEY) return this.#wanted.get(key) ?? false;
    this.#wanted.set(key, false);
    const { crate } = this.abilities;
    let made = 0;
    const found = (): void => void this.#wanted.set(key, ++made > 0);
    if (crate.has(type, "Default") && !crate.implOf(type, "Default") && this.abilities.canName(type)) {
      const code: Form["code"] = (_, names) => `${pathCode(type, names)}::default()`;
      if (this.#addForm({ name: "default", params: [], returns: type, turbofish: [], code }, undefined)) found();
    }
    for (const [signature, bindings] of this.#makersOf(type))
      if (made < MOST_MAKERS && this.#add(signature, bindings)) found();
    if (made === 0) return false;
    const changers = methodsOf(crate.signatures, type).filter(
      ([{ impl, params, returns, visibility }]) =>
        !impl?.trait &&
        visibility !== impl?.module &&
        (params[0]?.type.k === "mut" || (params[0]?.type.k === "own" && returns.declaration === type.declaration)),
    );
    const adds = ([{ name }]: [Signature, Bindings]): number => Number(/^(insert|push|add|set|with|put)/.test(name));
    for (const [signature, bindings] of changers.sort((a, b) => adds(b) - adds(a)).slice(0, MOST_CHANGERS))
      this.#add(signature, bindings);
    return true;
  }

  /** Those that need no other object come first, and public ones before private ones. */
  #makersOf(type: Type): [Signature, Bindings][] {
    const { crate } = this.abilities;
    const makers = crate.signatures.flatMap((signature): [Signature, Bindings][] => {
      const { impl, returns, params, attributes } = signature;
      const bindings: Bindings = new Map();
      const { core } = outcomeOf(returns);
      const made = (core.k === "assoc" && impl?.associated.get(core.name)) || core;
      const isCircular = params.some((param) => referent(param.type).declaration === type.declaration);
      const fits = made.k === "own" && !isCircular && !attributes.includes("deprecated") && unify(made, type, bindings);
      return fits ? [[signature, bindings]] : [];
    });
    const rank = ([{ params, visibility, impl }]: [Signature, Bindings]): number =>
      params.filter((param) => typesIn(param.type).some(({ k }) => k === "own")).length +
      (visibility === "public" ? 0 : 2) +
      (impl?.trait ? 0.5 : 0);
    return makers.sort((a, b) => rank(a) - rank(b));
  }

  /** The nearest functions that a test can call and that mention these, directly or through others. */
  #routesTo(uncalled: readonly Signature[]): Signature[] {
    const { signatures } = this.abilities.crate;
    const seen = new Set(uncalled.filter(({ blocker }) => !blocker?.includes("cfg(")));
    const words = new Map(signatures.map((one) => [one, new Set(one.node.text.match(/\w+/g)?.slice(2))]));
    const routes: Signature[] = [];
    for (const { name, impl, params } of seen) {
      // A trait's method is seldom called by name, so whatever mentions its type may lead to it.
      const marks = impl?.trait ? [name === "from_str" ? name : referent(impl.type).name] : [name];
      const owner = params[0]?.name === "self" ? undefined : impl?.type.declaration;
      for (const other of signatures) {
        if (seen.has(other) || routes.includes(other) || !marks.some((mark) => words.get(other)?.has(mark))) continue;
        if (owner && other.impl?.type.declaration !== owner && !words.get(other)?.has(owner.name)) continue;
        if (this.abilities.canCall(other)) routes.push(other);
        else seen.add(other);
      }
    }
    return routes.slice(0, MOST_ROUTES);
  }
}

function methodsOf(signatures: readonly Signature[], type: Type): [Signature, Bindings][] {
  return signatures.flatMap((signature): [Signature, Bindings][] => {
    const { impl, params } = signature;
    const bindings: Bindings = new Map();
    const owner = impl && referent(impl.type);
    return owner?.k === "own" && params[0]?.name === "self" && unify(owner, type, bindings)
      ? [[signature, bindings]]
      : [];
  });
}

function paramOf({ name, type }: Pick<Parameter, "name" | "type">, shape: Shape): Param {
  return { name, shape, optional: false, type: keyOf(type) };
}

/** The closure type of a parameter that takes one, also behind a reference or in a box. */
export function closureIn(type: Type): Type | undefined {
  if (type.k === "fn") return type;
  return type.k === "ref" || type.k === "mut" || is(type, "Box Rc Arc") ? closureIn(inner(type)) : undefined;
}
