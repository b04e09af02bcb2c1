import { type Abilities, outcomeOf } from "./abilities.ts";
import { type Callee, type Catalogue, closureIn } from "./catalogue.ts";
import type { Fake } from "./crate/fakes.ts";
import type { Vantage, Variant } from "./crate/items.ts";
import { FakeCode } from "./fake-code.ts";
import { FINISHED, HASH_OF } from "./forms.ts";
import { itemLens, type Lens, lensCode, lensesOf } from "./lenses.ts";
import { literalCode, wrapClosure } from "./spell.ts";
import {
  baseCode,
  borrows,
  inner,
  isNothing,
  isReference,
  keyOf,
  type Names,
  referent,
  type Type,
  typeCode,
  typesIn,
} from "./types.ts";

export const PROBE_MODULE = "testloop_probe";

/** A line of the dispatch module. Each compiles by itself, so that one which does not can be left out. */
export interface Line {
  code: string;
  isFixed?: boolean;
  /** The target that it calls. */
  target?: number;
}

/** Writes the module that calls a catalogue's functions for the harness. */
export function dispatchLines(catalogue: Catalogue, home: Vantage): Line[] {
  return new Dispatch(catalogue, home).lines();
}

const fixed = (code: string): Line => ({ code, isFixed: true });
const quoted = (text: string): string => `r#"${text}"#`;

class Dispatch {
  readonly #catalogue: Catalogue;
  readonly #abilities: Abilities;
  readonly #names: Names;
  readonly #seen = new Map<string, Type>();
  readonly #traits = new Set<string>();

  constructor(catalogue: Catalogue, home: Vantage) {
    this.#catalogue = catalogue;
    this.#abilities = catalogue.abilities;
    const { crate, vantage } = catalogue.abilities;
    this.#names = {
      lifetime: "'static",
      own: (item) =>
        ["crate", ...(crate.scopes.pathTo(item, vantage) ?? crate.scopes.pathTo(item, home) ?? [])].join("::"),
      foreign: (path) => path.replace(/^std::/, "h::std::"),
      bring: (trait) => void this.#traits.add(baseCode(trait, this.#names).replace(/^h::/, "self::h::")),
    };
  }

  lines(): Line[] {
    const arms = [...this.#catalogue.callees].map(([target, callee]) => ({ target, code: this.#arm(target, callee) }));
    return [
      fixed(`#[cfg(test)] mod ${PROBE_MODULE} {`),
      fixed("use crate::testloop_harness as h; use self::h::{AsDebug as _, AsDisplay as _, NoText as _, Plain as _};"),
      fixed("use self::h::std::{boxed::Box, string::ToString as _, vec, vec::Vec};"),
      fixed(`use self::h::{${FINISHED}, ${HASH_OF}};`),
      ...[...this.#catalogue.types.values()].flatMap((type) => this.#impls(type)),
      ...[...this.#catalogue.shapes.fakes.values()].flatMap((fake) => this.#fake(fake)),
      ...[...this.#seen.values()].flatMap((type, index) => [
        fixed(`fn see_${index}(x: &${this.#type(type)}, s: &mut h::Seen) {`),
        ...lensesOf(this.#abilities, type).map((lens) => ({ code: this.#look(lens) })),
        fixed("}"),
      ]),
      fixed("#[test] fn serve() { let mut arms: Vec<(usize, h::Arm)> = Vec::new();"),
      ...arms,
      fixed("h::serve(arms); } }"),
    ];
  }

  #type(type: Type): string {
    return typeCode(type, this.#names);
  }

  #impls(type: Type): Line[] {
    const abilities = this.#abilities;
    const base = baseCode(type, this.#names);
    const literals = abilities.literalsOf(type);
    const built = literals
      .filter(({ fields }) => fields.every((field) => this.#catalogue.shapes.of(field.type, undefined, 1)))
      .map((variant) => {
        const parts = variant.fields.map(({ type: held }, at) => {
          // A field may be declared as a trait object, so the fake has to be named.
          const named = typesIn(held).some(({ fake }) => fake) ? `::<${this.#type(held)}>` : "";
          return `h::make${named}(v.part(${at}), s)?`;
        });
        return `"${variant.name}" => Some(${literalCode(base, variant, parts)}),`;
      });
    const build = `fn build(v: &h::Json, s: &mut h::Slots) -> Option<Self> { match v.name() { ${built.join(" ")} _ => None } }`;
    const clone = "fn duplicate(&self) -> Option<Self> { Some(Clone::clone(self)) }";
    const encoded = (variant: Variant): string => {
      const parts = variant.fields.map((_, at) => `f${at}`);
      const values = variant.fields.map(({ name }, at) =>
        variant.name ? `h::Plain::encode(f${at})` : `("${name}", h::Plain::encode(f${at}))`,
      );
      const head = variant.name ? `variant("${keyOf(type)}", "${variant.name}"` : `record("${keyOf(type)}"`;
      return `${literalCode(base, variant, parts)} => h::${head}, vec![${values.join(", ")}]),`;
    };
    const encode = `fn encode(&self) -> h::Json { match self { ${literals.map(encoded).join(" ")} } }`;
    return [
      fixed(`impl h::Make for ${this.#type(type)} { const IS_COPY: bool = ${abilities.has(type, "Copy")};`),
      { code: build },
      ...(abilities.has(type, "Clone") ? [{ code: clone }] : []),
      fixed("}"),
      ...(abilities.isPlain(type) ? [{ code: `impl h::Plain for ${this.#type(type)} { ${encode} }` }] : []),
    ];
  }

  #fake(fake: Fake): Line[] {
    const code = new FakeCode(this.#abilities, fake, this.#names);
    const answers = this.#catalogue.shapes.answersOf(fake);
    const methods = fake.methods.map((method) => {
      const answer = answers.find((one) => one.method === method);
      if (!method.self || !(answer || isNothing(method.returns))) return `${code.head(method, false)} { h::refuse() }`;
      const log = method.changes ? `self.0.log(${code.logEntry(method)});` : "";
      const given =
        answer && `self.0.answer${answer.isOnce ? "_once" : ""}::<${this.#type(answer.made)}>("${method.name}")`;
      const error = answer && answer.made !== method.returns && (answer.failure?.(this.#names) ?? "h::refuse()");
      return `${code.head(method, method.changes)} { ${log} ${given ?? ""}${error ? `.map_err(|()| ${error})` : ""} }`;
    });
    const prepared = answers.flatMap(({ isOnce, made, method }) =>
      isOnce ? `fake.prepare::<${this.#type(made)}>("${method.name}", s)?;` : [],
    );
    const isLogged = fake.methods.some(({ changes, self }) => changes && self);
    const build = `let fake = h::Fake::new(v, ${isLogged}); ${prepared.join(" ")} Some(Self(fake))`;
    return [
      fixed(`#[derive(${[...fake.derives].join(", ")})] struct ${fake.name}(h::Fake);`),
      fixed(`impl h::Make for ${fake.name} {`),
      { code: `fn build(v: &h::Json, s: &mut h::Slots) -> Option<Self> { ${build} }` },
      fixed("}"),
      { code: [...code.opening(), ...methods, "}"].join(" ") },
    ];
  }

  #look(lens: Lens): string {
    const place = `"path":${JSON.stringify(lens.path)}${lens.text ? ',"view":"text"' : ""}`;
    const subject = `&${lens.code("(*x)", this.#names)}`;
    const value = lens.text
      ? `(&h::Text(${subject})).${lens.text}().map(|t| t.encode())`
      : `Some(h::Plain::encode(${subject}))`;
    const guard = ["true", ...lens.guards.map((code) => code("(*x)", this.#names))].join(" && ");
    return `s.see(${quoted(place)}, ${lens.isFallback ?? false}, &|| if ${guard} { ${value} } else { None });`;
  }

  /** A function that looks at a type. An own type has one for all arms. */
  #seer(type: Type): string {
    if (type.k !== "own" || !this.#abilities.canName(type))
      return `|x, s| { ${lensesOf(this.#abilities, type)
        .map((lens) => this.#look(lens))
        .join(" ")} }`;
    this.#seen.set(keyOf(type), type);
    return `see_${[...this.#seen.keys()].indexOf(keyOf(type))}`;
  }

  #arm(target: number, callee: Callee): string {
    const { receiver, inputs, returns } = callee;
    const statements = breaksInvariants(callee) ? ["if !c.is_last() { return None; }"] : [];
    const args: string[] = [];
    if (receiver) {
      const type = isReference(inner(receiver)) && isReference(receiver) ? inner(receiver) : receiver;
      statements.push(`let mut it: ${this.#type(type)} = c.receiver()?;`);
      args.push(isReference(type) ? "(*it)" : "it");
    }
    for (const [at, { type }] of inputs.entries()) {
      const closure = closureIn(type);
      if (!closure) statements.push(`let a${at}: ${this.#type(type)} = c.arg(${at})?;`);
      args.push(closure ? wrapClosure(type, this.#closure(closure, at), this.#names) : `a${at}`);
    }
    if (receiver && isWatched(callee)) statements.push(`c.watch(None, &*it, ${this.#seer(referent(receiver))});`);
    if (receiver?.k === "mut" && borrows(inner(receiver))) statements.push("c.store_loans();");
    for (const [at, { type }] of inputs.entries()) {
      if (type.k === "mut" && !closureIn(type))
        statements.push(`c.watch(Some(${at}), &*a${at}, ${this.#seer(inner(type))});`);
    }
    this.#traits.clear();
    statements.push(`let x = ${callee.code(args, this.#names)};`, ...this.#report(callee, returns));
    const uses = [...this.#traits].filter((path) => path.includes("::")).map((path) => `use ${path} as _;`);
    return `arms.push((${target}, |c| { ${[...uses, ...statements].join(" ")} Some(()) }));`;
  }

  #closure({ args }: Type, index: number): string {
    const params = args.slice(0, -1);
    const values = params.map((type, at) =>
      this.#abilities.isPlain(type) ? `h::Plain::encode(&p${at})` : "h::Json::Null",
    );
    const result = this.#type(args.at(-1) as Type);
    return `|${params.map((_, at) => `p${at}`).join(", ")}| h::call_back::<${result}>(${index}, vec![${values.join(", ")}])`;
  }

  #report(callee: Callee, returns: Type): string[] {
    const abilities = this.#abilities;
    const { core, error, isOptional } = outcomeOf(returns);
    const isWrapped = error !== undefined || isOptional;
    const statements = [
      ...(error ? [`let x = match x { Ok(x) => x, Err(e) => return ${this.#failure(error)} };`] : []),
      ...(isOptional ? ["let x = match x { Some(x) => x, None => return c.none() };"] : []),
      ...(callee.op.makes ? [`c.makes("${callee.op.makes}");`] : []),
    ];
    const keep = callee.op.makes ? `c.keep(x, ${borrows(core)});` : "";
    const item = abilities.itemOf(core);
    const lens = item && itemLens(abilities, item);
    if (!callee.signature && callee.inputs.length > 0) return [...statements, keep];
    if (returnsItself(callee) || (isNothing(core) && !isWrapped)) return statements;
    if (lens) {
      const items = `&mut x.map(|x| h::Plain::encode(&${lensCode(lens, "x", this.#names)}))`;
      return [...statements, `if c.is_last() { c.items(${items}); } else { ${keep} }`];
    }
    if (abilities.isPlain(core)) return [...statements, "c.value(&x);", keep];
    const subject = isReference(core) ? "&*x" : "&x";
    return [
      ...statements,
      `c.object(${subject}, ${isWrapped}, ${this.#seer(isReference(core) ? inner(core) : core)});`,
      keep,
    ];
  }

  #failure(error: Type): string {
    const text = (how: string, label: string): string => `(&h::Text(&e)).${how}().map(|t| ("${label}", t.encode()))`;
    const shown = this.#abilities.isPlain(error)
      ? 'Some(("value", h::Plain::encode(&e)))'
      : `${text("displayed", "text")}.or_else(|| ${text("debugged", "debug")})${this.#variantOf(error)}`;
    return `c.fail("${error.k === "own" ? error.name : "an error"}", ${shown})`;
  }

  /** An enum that has no text still has a variant. */
  #variantOf(error: Type): string {
    const isBare = error.declaration?.kind === "enum" && !this.#abilities.hasDebug(error);
    if (!isBare || !this.#abilities.canName(error)) return "";
    const arms = this.#abilities.crate
      .variantsOf(error)
      .map(({ name }) => `${baseCode(error, this.#names)}::${name} { .. } => Some("${name}"),`);
    return `.or_else(|| match &e { ${arms.join(" ")} _ => None }.map(|n| ("variant", h::variant("", n, vec![]))))`;
  }
}

/** A call that takes `&self` and gives nothing can only be there to change something inside. */
function isWatched({ receiver, returns }: Callee): boolean {
  return receiver?.k === "mut" || (receiver?.k === "ref" && isNothing(outcomeOf(returns).core));
}

/** A private method may leave a public type half changed, so nothing is called after it. */
function breaksInvariants({ receiver, signature }: Callee): boolean {
  return (
    receiver?.k === "mut" &&
    inner(receiver).declaration?.visibility === "public" &&
    signature?.visibility === signature?.module
  );
}

/** A builder's `&mut Self`, which says no more than the receiver does. */
export function returnsItself({ receiver, returns }: Callee): boolean {
  return receiver?.k === "mut" && keyOf(returns) === keyOf(receiver);
}
