import type { Node } from "../../../../model/outline.ts";
import { inner, is, isNothing, isReference, lastOf, referent, type Type, typesIn, UNKNOWN } from "../types.ts";
import type { Crate } from "./crate.ts";
import type { Declaration, Impl } from "./items.ts";
import { TypeReader } from "./read-type.ts";

const AUTOMATIC = /^(Send|Sync|Sized|Unpin|Any)$/;
const DERIVED = /^(Clone|Debug)$/;
const READS = /^(get|find|fetch|load|list|read|peek|count|is|has|exists|contains|lookup|search|now|next)(_|$)/;
const WRITES =
  /^(save|store|insert|create|add|put|set|update|upsert|delete|remove|send|post|emit|publish|notify|write|push|charge|commit|execute)(_|$)/;
const OUTSIDE = /\b(fs|File|net|Tcp\w+|Udp\w+|env|process|Command|std(in|out|err)|e?println|now|rand|sleep)\b/;

/** A test's own type, which stands in for the implementors of one of the crate's traits. */
export interface Fake {
  name: string;
  trait: Declaration;
  /** Those that an implementor has to write. */
  methods: Method[];
  /** What the trait, or a place that takes it, also asks for. */
  derives: Set<string>;
}

export interface Method {
  name: string;
  node: Node;
  /** Absent for an associated function, which no fake can answer. */
  self?: Node;
  params: { name: string; type: Type; text: string }[];
  returns: Type;
  /** It changes something, so its calls are asserted. */
  changes: boolean;
}

/** Decides which of a crate's traits are collaborators, and gives each its fake. */
export class Fakes {
  readonly #crate: Crate;
  readonly #known = new Map<Declaration, Fake | undefined>();

  constructor(crate: Crate) {
    this.#crate = crate;
  }

  /** The fake that meets all of these bounds. */
  meeting(bounds: readonly Type[]): Type | undefined {
    const [trait, ...others] = bounds.flatMap(({ declaration }) => declaration ?? []);
    const further = bounds.flatMap(({ declaration, name }) => (declaration ? [] : lastOf(name)));
    if (trait?.kind !== "trait" || others.some((one) => one !== trait) || !further.every(comesFree)) return undefined;
    if (!this.#known.has(trait)) this.#known.set(trait, this.#read(trait));
    const fake = this.#known.get(trait);
    for (const name of further) if (DERIVED.test(name)) fake?.derives.add(name);
    return fake && { k: "fake", name: fake.name, args: [], fake };
  }

  /** A pointer to a fake, where it would turn into this pointer to a trait object. */
  behind(type: Type): Type | undefined {
    const isPointer = isReference(type) || is(type, "Box Rc Arc");
    const fake = isPointer && inner(type).k === "dyn" ? this.meeting(inner(type).args) : undefined;
    return fake && { ...type, args: [fake] };
  }

  #read(trait: Declaration): Fake | undefined {
    const { modules, scopes } = this.#crate;
    const { node, module } = trait;
    const { reader } = new TypeReader(scopes, module).enter(node, () => UNKNOWN);
    const above = (node.parts.right?.children ?? []).flatMap(({ type, text }) =>
      type === "lifetime" ? [] : lastOf(text),
    );
    const members = modules.itemsOf(node.parts.body).flatMap((item) => (item.unmet ? [] : item.node));
    const isOpen = [...node.children, ...members].some(
      ({ type, parts }) => /type_parameters|associated_type/.test(type) || (type === "const_item" && !parts.value),
    );
    if (isOpen || /^[^{]*\bunsafe trait/.test(node.text) || !above.every(comesFree)) return undefined;
    const methods = members
      .filter(({ type }) => type === "function_signature_item")
      .map((one) => methodOf(one, reader));
    if (methods.some(({ returns }) => typesIn(returns).some(({ k }) => k === "impl"))) return undefined;
    if (!this.#isCollaborator(trait, methods)) return undefined;
    const derives = new Set(above.filter((name) => DERIVED.test(name)));
    return { name: this.#nameFor(trait), trait, methods, derives };
  }

  /** A trait whose implementors only compute is better tested with one of them. */
  #isCollaborator(trait: Declaration, methods: readonly Method[]): boolean {
    const impls = this.#crate.impls.filter(
      (impl) => impl.trait?.declaration === trait && !(impl.type.k !== "own" && impl.generics.length > 0),
    );
    if (!methods.some(({ self }) => self)) return false;
    if (impls.some(({ type }) => /primitive|std|slice|tuple/.test(referent(type).k))) return false;
    const canFail = methods.some(({ returns }) => is(returns, "Result"));
    return impls.length === 0 || canFail || impls.some((impl) => this.#reachesOutside(impl));
  }

  #reachesOutside(impl: Impl): boolean {
    const texts = this.#crate.signatures.flatMap((one) => (one.impl === impl ? one.node.text : []));
    const named = (impl.type.declaration?.node.text.match(/\w+(::\w+)*/g) ?? []).map((path) =>
      this.#crate.scopes.resolve(impl.type.declaration?.module ?? impl.module, path.split("::")),
    );
    const holdsDependency = named.some((one) => typeof one === "string" && /^(?!std::)\w+::/.test(one));
    return impl.type.k === "foreign" || holdsDependency || OUTSIDE.test([...texts, ...named.filter(isText)].join(" "));
  }

  #nameFor(trait: Declaration): string {
    const declared = this.#crate.modules.all.flatMap(({ declarations }) => declarations);
    const taken = new Set([...declared, ...this.#known.values()].map((one) => one?.name));
    let name = `Fake${trait.name}`;
    for (let number = 2; taken.has(name); number++) name = `Fake${trait.name}${number}`;
    return name;
  }
}

const isText = (meaning: unknown): boolean => typeof meaning === "string";
const comesFree = (trait: string): boolean => AUTOMATIC.test(trait) || DERIVED.test(trait);

function methodOf(node: Node, outer: TypeReader): Method {
  const { reader } = outer.enter(node);
  const name = node.parts.name?.text ?? "";
  const all = (node.parts.parameters?.children ?? []).filter(({ type }) => type.endsWith("parameter"));
  const self = all.find(({ type, parts }) => type === "self_parameter" || parts.name?.text === "self");
  const params = all
    .filter((one) => one !== self)
    .map(({ parts }, at) => ({
      name: /^[a-z]\w*$/.test(parts.name?.text ?? "") ? (parts.name?.text as string) : `arg${at}`,
      type: reader.read(parts.type),
      text: parts.type?.text ?? "",
    }));
  const returns = reader.read(node.parts.type);
  const givesNothing = isNothing(is(returns, "Result") ? inner(returns) : returns);
  const changes = !READS.test(name) && (givesNothing || WRITES.test(name) || /&.*mut/.test(self?.text ?? ""));
  return { name, node, self, params, returns, changes };
}
