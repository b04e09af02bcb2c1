import type { Operation } from "../../../model/case.ts";
import { type Param, qualifiedName, type Target } from "../../../model/generator.ts";
import { ownNodes } from "../../../model/outline.ts";
import { escapeRegex } from "../../../model/text.ts";
import type { Shape } from "../../../model/value.ts";
import type { Build } from "../build/types.ts";
import { Application } from "./app/application.ts";
import type { Route } from "./app/routes.ts";
import { type Declaration, declarationFor, type SourceUnit } from "./declarations.ts";
import type { Description, Member } from "./description.ts";
import { Shapes, union } from "./shapes.ts";
import { decapitalised, isPrimitive, OBJECT, rawOf, shortName, simpleName } from "./types.ts";

/** Whoever passes a position is expected to know that it is in range. */
const POSITION = /^(?:index|idx|offset|off|pos|position|start|end|from|to|len|length|avail|size|count|[ijn])\d?$/i;

/** What a target runs. Without a member, it only hands on its one argument, an object that is built in place. */
export interface Callee {
  member?: Member;
  returns: string;
  declaration?: Declaration;
  /** Its receiver is the application's component, and its last argument says what the stubs do. */
  isWired?: boolean;
  route?: Route;
}

/** All that cases can call: the source's own functions first, in its order, and then the helpers. */
export class Catalogue {
  readonly targets: Target[];
  readonly callees: (Callee | undefined)[];
  readonly entries: Operation[] = [];
  /** By the short name of a type. */
  readonly offers: Record<string, Operation[]> = {};
  readonly shapes: Shapes;
  readonly unit: SourceUnit;
  readonly description: Description;
  readonly application: Application | undefined;

  constructor(unit: SourceUnit, description: Description, characters: readonly string[], build: Build) {
    this.unit = unit;
    this.description = description;
    this.shapes = new Shapes(description, characters);
    this.application = Application.of(unit, description, this.shapes, build);
    this.targets = unit.declarations.map(targetOf);
    this.callees = this.targets.map(() => undefined);
    for (const type of description.own) this.#addOwn(type);
    for (const type of this.#resultTypes()) this.#addOffers(type);
    for (const type of this.shapes.wanted) this.#addBuilt(type);
  }

  /** A constructor goes by its class. An object that is built in place spells itself. */
  nameOf(op: Operation): string {
    const target = this.targets[op.target] as Target;
    return op.path.length === 0 ? "" : (op.how === "new" && target.className) || qualifiedName(target);
  }

  #addOwn(type: string): void {
    const info = this.description.types[type];
    if (!info) return;
    if (this.application?.component.type === type) {
      for (const member of info.members) this.#addWired(member, this.application);
      return;
    }
    for (const member of info.members) {
      const op = member.kind === "method" ? undefined : this.#operation(member);
      if (op && (member.kind === "constructor" || this.targets[op.target]?.role === "subject")) this.entries.push(op);
    }
    this.#addOffers(type);
    if (this.offers[shortName(type)]?.length) this.shapes.wanted.add(type);
  }

  #addWired(member: Member, application: Application): void {
    const declaration = declarationFor(member, this.unit);
    const place = declaration ? this.unit.declarations.indexOf(declaration) : -1;
    const target = this.targets[place];
    if (!declaration || !target) return;
    if (member.kind === "constructor" || application.isAround(member)) {
      target.blocker = "it runs only as part of another test";
      return;
    }
    const slots = application.slotsFor(member, declaration);
    target.collaborators = slots.map((slot) => application.signatureOf(slot));
    const route = application.routes.get(member);
    const op = route ? { target: place, how: "call" as const, path: [member.name] } : this.#operation(member);
    if (!op) return;
    if (route) {
      const params = [{ name: "request", shape: route.request, optional: false }];
      Object.assign(target, {
        name: `${route.method.toUpperCase()} ${route.path}`,
        className: undefined,
        params,
        blocker: undefined,
      });
    }
    const isWired = member.kind === "method";
    if (isWired) target.params.push(application.stubsOf(slots));
    this.callees[place] = { member, returns: member.returns, declaration, isWired, route };
    this.entries.push(isWired ? { ...op, makes: undefined } : op);
  }

  /** The types under which the source hands out objects that may be its own, such as an interface. */
  #resultTypes(): Set<string> {
    const words = new Set(
      this.unit.text.match(/(?<=\b(?:implements|extends|new) )[\w., ]+/g)?.flatMap((list) => list.split(/\W+/)),
    );
    return new Set(
      this.callees.flatMap((callee) => (callee && words.has(simpleName(callee.returns)) ? callee.returns : [])),
    );
  }

  #addOffers(type: string): void {
    const methods = this.description.types[type]?.members.filter(({ kind }) => kind === "method") ?? [];
    this.offers[shortName(type)] ??= methods.flatMap((member) => {
      const isOwn = declarationFor(member, this.unit) !== undefined;
      return ((isOwn || (member.isPublic && !member.isDeprecated)) && this.#operation(member, type)) || [];
    });
  }

  /** An object of the source's own is made by its own calls where it can be, so that those are tested as they go. */
  #addBuilt(type: string): void {
    const makes = shortName(type);
    const info = this.description.types[type];
    const isMade = this.entries.some((entry) => entry.makes === makes);
    const hasOtherWays = info?.constants.length || info?.members.some(({ returns }) => returns.includes("Builder"));
    const shape = isMade && !hasOtherWays ? undefined : this.shapes.built(type, 0);
    if (!shape) return;
    const params = [{ name: makes, shape, optional: false, type: makes }];
    const target = this.#addHelper({ name: makes, kind: "function", params }, { returns: type });
    this.entries.push({ target, how: "call", path: [], makes });
  }

  #addHelper(head: Pick<Target, "name" | "kind" | "params" | "className" | "trustsCallers">, callee: Callee): number {
    this.callees.push(callee);
    const body = { returnExpressions: [], hasErrorPath: false, startLine: 0, endLine: 0 };
    return this.targets.push({ ...head, ...body, async: false, role: "helper" }) - 1;
  }

  #operation(member: Member, receiver = member.owner): Operation | undefined {
    const declaration = declarationFor(member, this.unit);
    const params = member.params.map((type, at) => this.#param(type, declaration?.params[at]?.name, declaration));
    const place = declaration ? this.unit.declarations.indexOf(declaration) : -1;
    const own = this.targets[place];
    const missing = member.params[params.indexOf(undefined)];
    if (missing) {
      if (own) own.blocker = `it needs a ${shortName(missing)}, which testloop cannot build`;
      return undefined;
    }
    const { kind, name, returns } = member;
    const callee = { member, returns, declaration };
    const known = this.callees[place]?.member;
    let target = place;
    if (own && (!known || String([known.params, known.returns]) === String([member.params, returns]))) {
      const takesPosition = declaration?.params.some(
        (param) => param.type === "int" && param.name.split(/(?=\p{Lu})/u).some((word) => POSITION.test(word)),
      );
      Object.assign(own, { params, blocker: undefined, trustsCallers: !member.isPublic || takesPosition });
      this.callees[place] = callee;
    } else {
      const head = { name, className: shortName(rawOf(receiver)), params: params as Param[] };
      const trustsCallers = !member.isPublic;
      target = this.#addHelper({ ...head, trustsCallers, kind: kind === "static" ? "function" : kind }, callee);
    }
    const makes = this.description.types[returns]?.members.length ? shortName(returns) : undefined;
    return { target, how: kind === "constructor" ? "new" : "call", path: [name], makes };
  }

  #param(type: string, given: string | undefined, declaration: Declaration | undefined): Param | undefined {
    const name = given ?? decapitalised(simpleName(type).replace(/\[\]/g, "s"));
    const word = escapeRegex(name);
    const body = declaration?.node.parts.body?.text ?? "";
    const isChecked = new RegExp(
      `\\b${word} ?[!=]= ?null|null ?[!=]= ?${word}\\b|(?:Null|Empty|Blank)\\(${word}\\b`,
    ).test(body);
    // A case among stubs is a single call, so its objects are built in place.
    const depth = this.application && declaration?.owner === rawOf(this.application.component.type) ? 1 : 0;
    const usual = this.shapes.of(type, depth, name);
    if (!usual && !isChecked) return undefined;
    // `equals` and its like are given an object of their own class.
    const owner = rawOf(type) === OBJECT && this.description.own.find((one) => rawOf(one) === declaration?.owner);
    const peer = owner && body.includes(simpleName(owner)) ? this.shapes.of(owner, 0) : undefined;
    const nothing: Shape = { k: "const", value: { t: "null" }, odd: true };
    const nullWeight = isPrimitive(type) || !declaration ? 0 : isChecked ? 0.12 : 0.02;
    const shape = union([
      [1, usual],
      [3, peer],
      [nullWeight, nothing],
    ]);
    return shape && { name, shape, optional: false, type: shortName(type) };
  }
}

function targetOf({ node, name, owner, isConstructor, isPrivate, params }: Declaration): Target {
  const nodes = ownNodes(node);
  return {
    name,
    kind: isConstructor ? "constructor" : "method",
    className: owner && shortName(owner),
    params: params.map((param) => ({ ...param, shape: { k: "any" }, optional: false })),
    async: false,
    returnType: node.parts.type?.text,
    returnExpressions: nodes.flatMap(({ role, parts }) => (role === "return" && parts.value?.text) || []),
    hasErrorPath: nodes.some(({ role }) => role === "throw"),
    startLine: node.parts.name?.line ?? node.line,
    endLine: node.endLine,
    role: owner ? "subject" : "nested",
    blocker: isPrivate ? "it is private" : "no constructor or factory that a test can call gives an object that has it",
  };
}
