import type { Operation } from "../../../model/case.ts";
import type { Param, Target } from "../../../model/generator.ts";
import {
  baseOf,
  type Description,
  type GoFunction,
  infoOf,
  isScalar,
  paramFor,
  type Served,
  type Signature,
  type TypeKey,
} from "./description.ts";
import { Fakes } from "./fakes.ts";
import { isExported, member, plain, referencesIn } from "./names.ts";
import { idSamples, requestShape } from "./requests.ts";
import { Serving } from "./serving.ts";
import { type Makers, Shapes } from "./shapes.ts";

const MOST_HELPERS_PER_TYPE = 12;
const GETTER = /^(?!Clone|Copy|New|GoString)\p{Lu}/u;

/** What a target is in Go. A literal, a variable and a field are there to set up a call. */
export interface Callee extends Signature {
  kind: "function" | "method" | "literal" | "variable" | "field" | "closure";
  /** The expression that names it, or for a literal its type. */
  reference?: string;
  assigns?: string[];
  typeArgs?: string;
  inferable?: boolean;
  served?: Served;
  receiver?: TypeKey;
}

/** All that a case can do, in the terms of the search. `targets` and `callees` run in parallel. */
export class Catalogue implements Makers {
  readonly description: Description;
  readonly fakes: Fakes;
  readonly serving: Serving;
  readonly targets: Target[] = [];
  readonly callees: Callee[] = [];
  readonly entries: Operation[] = [];
  /** By the type of the receiver, without its pointer. */
  readonly offers: Record<TypeKey, Operation[]> = {};
  readonly getters: Record<TypeKey, Operation[]> = {};
  readonly #functions: GoFunction[];
  readonly #shapes: Shapes;
  readonly #indexes = new Map<GoFunction, number>();

  constructor(description: Description) {
    this.description = description;
    this.#functions = description.functions ?? [];
    this.fakes = new Fakes(description);
    this.serving = new Serving(description, this.fakes.sources);
    this.#shapes = new Shapes(description, this, this.fakes);
    const own = this.#functions.filter((fn) => fn.inSource);
    for (const fn of own) this.#indexOf(fn);
    for (const fn of own) this.#offer(fn);
    // Setting one type up may call for others, which this loop then meets too.
    const needed = new Set(own.flatMap((fn) => (fn.receiver ? [fn.receiver] : [])));
    const meet = (key: TypeKey | undefined, depth: number): void => {
      const { kind, elem, fields = [], implementers = [] } = infoOf(description, key);
      if (key !== undefined && kind !== "pointer") needed.add(key);
      if (depth > 0)
        for (const inner of [elem, ...implementers, ...fields.map(({ type }) => type)]) meet(inner, depth - 1);
    };
    for (const { params } of own) for (const { type } of params) meet(type, 3);
    for (const type of needed)
      for (const { params } of this.#setUp(type)) for (const param of params) meet(param.type, 2);
    for (const fn of own) this.#offerClosure(fn);
    for (const fn of this.#functions) this.#addGetter(fn);
  }

  isMade(key: TypeKey): boolean {
    const { kind, name } = infoOf(this.description, baseOf(this.description, key));
    if (name === undefined || key === "error" || (kind !== "struct" && kind !== "func" && kind !== "interface"))
      return false;
    if (kind === "interface" && !infoOf(this.description, key).own) return false;
    return (
      this.#functions.some((fn) => fn.reference && fn.results[0]?.type === key && !this.#isInternal(fn)) ||
      this.#variablesOf(baseOf(this.description, key)).some(({ type }) => type === key)
    );
  }

  /** Whether a test may write the struct as a literal. One with hidden state is left to the code that makes it. */
  isOpen(key: TypeKey): boolean {
    const { kind, sealed, own, name = "", fields = [], hidden } = infoOf(this.description, key);
    if (kind !== "struct" || hidden) return false;
    if (!sealed) return true;
    const makers = this.#constructorsOf(key);
    // A timer works only if the runtime has made it.
    if (!own) return name === "" || (fields.length > 0 && makers.length === 0 && !key.startsWith(member("time", "")));
    const isPlainData = !isExported(name) && fields.every(({ type }) => isScalar(infoOf(this.description, type)));
    const isHandedOut = this.#functions.some(
      (fn) => isExported(name) && fn.receiver && fn.receiver !== key && this.#gives(fn, key),
    );
    return isPlainData || (makers.length === 0 && !isHandedOut);
  }

  /** Whether only its unexported fields can tell what became of a value of the type. */
  isMute(key: TypeKey): boolean {
    const tells = ({ receiver, name, results }: GoFunction): boolean =>
      receiver === key &&
      isExported(name) &&
      results.some(({ type }) => type !== "error" && baseOf(this.description, type) !== key);
    return infoOf(this.description, key).own === true && !this.#functions.some(tells);
  }

  #gives({ results: [first], builds = [] }: GoFunction, key: TypeKey): boolean {
    if (!first || first.type === "error") return false;
    const { kind, implementers = [] } = infoOf(this.description, first.type);
    const isBehind = kind === "interface" && implementers.some((type) => baseOf(this.description, type) === key);
    return (
      baseOf(this.description, first.type) === key ||
      (isBehind && builds.includes(infoOf(this.description, key).name ?? ""))
    );
  }

  #constructorsOf(key: TypeKey): GoFunction[] {
    const needsOne = (fn: GoFunction): boolean => fn.params.some(({ type }) => baseOf(this.description, type) === key);
    const all = this.#functions.filter((fn) => fn.reference && !fn.receiver && this.#gives(fn, key) && !needsOne(fn));
    return all.some(({ name }) => isExported(name)) ? all.filter(({ name }) => isExported(name)) : all;
  }

  #variablesOf(key: TypeKey): NonNullable<Description["variables"]> {
    const { own, kind } = infoOf(this.description, key);
    return (this.description.variables ?? []).filter(
      ({ type, name, changes }) =>
        own && kind === "struct" && baseOf(this.description, type) === key && (isExported(name) || !changes),
    );
  }

  /** A step in the middle of an object's work, which makes sense only when its own methods call it. */
  #isInternal({ name, receiver, hasCallers, pure, results, served }: GoFunction): boolean {
    if (isExported(name) || served || !receiver || !hasCallers) return false;
    return infoOf(this.description, receiver).sealed === true && (!pure || results.length === 0);
  }

  /** Adds the ways to make and to drive a value of the type, and returns the functions among them. */
  #setUp(type: TypeKey): GoFunction[] {
    const { name, fields = [], own, kind, sealed } = infoOf(this.description, type);
    if (name === undefined || (kind === "interface" && !own)) return [];
    const isReceiver = this.#functions.some((fn) => fn.inSource && fn.receiver === type);
    const makers = isReceiver || this.isMade(type) || this.isMade(`*${type}`) ? this.#constructorsOf(type) : [];
    const drivers = this.#functions.filter(
      (fn) =>
        own &&
        isExported(fn.name) &&
        fn.receiver &&
        !fn.served &&
        (fn.receiver === type ? sealed && !fn.pure : this.#gives(fn, type)),
    );
    const helpers = [...makers, ...drivers].filter((fn) => !this.#indexes.has(fn)).slice(0, MOST_HELPERS_PER_TYPE);
    for (const fn of helpers) this.#offer(fn);
    for (const { name: variable, reference, type: held } of this.#variablesOf(type).slice(0, MOST_HELPERS_PER_TYPE)) {
      const target = this.#add({
        kind: "variable",
        name: variable,
        reference,
        params: [],
        results: [{ name: "", type: held }],
      });
      this.entries.push({ target, how: "get", path: [variable], makes: held });
    }
    if (isReceiver) this.#addLiteral(type, name);
    for (const field of own && sealed && !this.isOpen(type) ? fields : []) {
      if (!isExported(field.name) || !this.#shapes.of(field)) continue;
      const target = this.#add({ kind: "field", name: field.name, params: [field], results: [] });
      this.#addOffer(type, { target, how: "set", path: [field.name] });
    }
    return [...helpers, ...makers];
  }

  /** Whether the package's own code makes values of the type, and so may keep them to rules that we do not know. */
  #isBuiltWithin(key: TypeKey): boolean {
    const { name = "" } = infoOf(this.description, key);
    return this.#functions.some((fn) => fn.receiver !== key && fn.builds?.includes(name));
  }

  #addLiteral(base: TypeKey, name: string): void {
    const { fields = [] } = infoOf(this.description, base);
    // A lock must not be copied, as a table's rows are.
    const type = fields.some((field) => referencesIn(field.type).some(({ path }) => path.startsWith("sync")))
      ? `*${base}`
      : base;
    this.description.types[type] ??= { kind: "pointer", elem: base };
    const slot = { name: "receiver", type };
    const shape = this.#shapes.literal(slot);
    if (!shape) return;
    const target = this.#add({ kind: "literal", name, reference: type, params: [slot], results: [slot] });
    // Hidden state that we made up proves nothing by crashing.
    const needsInit = this.#functions.some((fn) => fn.receiver === base && fn.name === "Init");
    const isSound =
      !needsInit &&
      (isExported(name) || this.description.package === "main" || !this.#isBuiltWithin(base)) &&
      fields.every(
        (field) =>
          isExported(field.name) || !["pointer", "func", "chan"].includes(infoOf(this.description, field.type).kind),
      );
    (this.targets[target] as Target).params = [
      { name: "receiver", shape, optional: false, type: isSound ? name : undefined },
    ];
    this.entries.push({ target, how: "call", path: [], makes: type });
  }

  #offerClosure({ name, className, results }: GoFunction): void {
    const type = results[0]?.type;
    const { signature } = infoOf(this.description, type);
    const isOption = this.#functions.some(({ params }) =>
      params.some((param) => [type, `[]${type}`].includes(param.type)),
    );
    if (type === undefined || !signature || this.offers[type]?.some(({ path }) => path.length === 0)) return;
    if (isOption && signature.results.length === 0) return;
    const target = this.#add({ ...signature, kind: "closure", name: "" }, { name: `${name}()`, className });
    this.#addOffer(type, { target, how: "call", path: [] });
  }

  #addGetter(fn: GoFunction): void {
    const { receiver, name, params, results, pure, reference } = fn;
    if (!receiver || !reference || !pure || params.length > 0 || results.length !== 1) return;
    if (
      !GETTER.test(name) ||
      ["error", receiver, `*${receiver}`].includes(results[0]?.type ?? "") ||
      this.targets[this.#indexes.get(fn) ?? -1]?.blocker
    )
      return;
    this.getters[receiver] = [
      ...(this.getters[receiver] ?? []),
      { target: this.#indexOf(fn), how: "call", path: [name] },
    ];
  }

  #offer(fn: GoFunction): void {
    const target = this.#indexOf(fn);
    if (this.targets[target]?.blocker) return;
    const op: Operation = { target, how: "call", path: [fn.name], makes: fn.results[0]?.type };
    if (fn.receiver) this.#addOffer(fn.receiver, op);
    else this.entries.push(op);
  }

  #addOffer(type: TypeKey, op: Operation): void {
    this.offers[type] = [...(this.offers[type] ?? []), op];
  }

  /** A helper relies on the code around it, and one that fills a buffer relies on its size. */
  #trustsCallers({ name, hasCallers, params }: GoFunction): boolean {
    const fills = params.some(({ type, written }) => written && infoOf(this.description, type).kind === "slice");
    return (
      (fills && name !== "Read") || (!isExported(name) && hasCallers === true && this.description.package !== "main")
    );
  }

  #indexOf(fn: GoFunction): number {
    const index =
      this.#indexes.get(fn) ??
      this.#add(
        { ...fn, kind: fn.receiver ? "method" : "function" },
        {
          kind: fn.className ? "method" : "function",
          className: fn.className,
          returnExpressions: fn.returns ?? [],
          hasErrorPath: fn.panics === true || fn.results.at(-1)?.type === "error",
          startLine: fn.inSource ? fn.startLine : 0,
          endLine: fn.inSource ? fn.endLine : 0,
          role: fn.inSource ? "subject" : "helper",
          collaborators: fn.collaborators,
          trustsCallers: this.#trustsCallers(fn),
          blocker: fn.blocker ?? (this.#isInternal(fn) ? "it is a step of its type's other methods" : undefined),
        },
      );
    this.#indexes.set(fn, index);
    return index;
  }

  #add(callee: Callee, known: Partial<Target> = {}): number {
    const results = callee.results.map(({ type }) => plain(this.description, type)).join(", ");
    this.callees.push(callee);
    this.targets.push({
      name: callee.name,
      kind: "function",
      params: callee.params.map((_, index) => this.#param(callee, index)),
      async: false,
      returnType: callee.results.length > 1 ? `(${results})` : results || undefined,
      returnExpressions: [],
      hasErrorPath: false,
      startLine: 0,
      endLine: 0,
      role: "helper",
      ...known,
    });
    return this.targets.length - 1;
  }

  #param(callee: Callee, index: number): Param {
    const slot = paramFor(this.description, callee, index);
    const type = plain(this.description, slot.type);
    const rest = callee.variadic === true && index === callee.params.length - 1;
    const served = index === callee.params.length - 1 ? callee.served : undefined;
    const given = served
      ? requestShape(served, slot.type, this.#shapes, idSamples(this.description.imports ?? []))
      : this.#shapes.of(slot);
    // Nothing makes an object of this name, which is how the search learns that the type is the obstacle.
    const shape = given ?? { k: "object", type };
    return { name: slot.name || "_", shape, optional: false, rest, type: rest ? `...${type}` : type };
  }
}
