import ts from "typescript";
import type { Param, Target } from "../../../../model/generator.ts";
import { clip } from "../../../../model/text.ts";
import type { FieldShape, Shape } from "../../../../model/value.ts";
import { isMaker, type Stub, type StubbedModule, type Stubbing, type StubUse } from "../../probe/manifest.ts";
import { type Callable, codeOf, nameOf } from "../functions.ts";
import { Guess } from "../guess.ts";
import { type Analysis, walk } from "../program.ts";
import type { Describer } from "../targets.ts";
import { type Call, definitionOf, mentionsIn, ownModule } from "./bindings.ts";
import { fetchSites, type ImportUse, importUses, injectedSites, isProvided, type Site } from "./calls.ts";
import { Reach } from "./reach.ts";
import { isHandler } from "./request-shapes.ts";
import { chainAfter, dataShape, HEADROOM, isPromised, resultShape } from "./results.ts";

const READS =
  /^\$?(get|find|fetch|list|count|read|load|exists|has|is|search|select|lookup|aggregate|group|compare|verify|decode|hash|gen|stat)/i;
const SETTING = /\bprocess\.env\b|secret|api_?key/i;

/** Finds a file's collaborators, and makes what they return a parameter of each function that uses them. */
export class Collaborators {
  readonly plan: Stubbing = { modules: [], stubs: [], uses: [] };
  readonly #analysis: Analysis;
  readonly #describer: Describer;
  /** By stub. */
  readonly #sites: Site[][] = [];
  /** What reaches outside and cannot be stubbed under this runner. */
  readonly #unstubbed: Site[] = [];

  constructor(analysis: Analysis, describer: Describer, framework: string) {
    this.#analysis = analysis;
    this.#describer = describer;
    const reach = new Reach(analysis);
    if (!reach.isPossible()) return;
    const uses = importUses(analysis, reach);
    for (const specifier of new Set(uses.map(({ binding }) => binding.specifier)))
      this.#addModule(
        uses.filter(({ binding }) => binding.specifier === specifier),
        framework,
      );
    for (const site of fetchSites(analysis)) this.#add(site, { how: "spy" });
  }

  /** Whether this middleware is replaced by one that lets every request through. */
  replaces(node: ts.Node): boolean {
    return this.#sites.flat().some((site) => site.isMiddleware && site.node.getStart() === node.getStart());
  }

  /** Changes the targets, which are those of the callables. */
  supply(callables: readonly Callable[], targets: readonly Target[]): void {
    for (const [index, node] of callables.entries()) {
      const target = targets[index] as Target;
      const uses = this.#inject(node, target);
      const scopes = this.#sites.length + this.#unstubbed.length > 0 ? codeRunBy(node, callables) : [];
      const isRun = (site: Site): boolean =>
        scopes.some(({ pos, end }) => pos <= site.node.pos && site.node.end <= end);
      const at = target.params.findLastIndex((param) => !param.optional) + 1;
      const added: Param[] = [];
      for (const [stub, { how, name }] of this.plan.stubs.entries()) {
        const sites = this.#sites[stub]?.filter((site) => site.call && isRun(site)) ?? [];
        if (how === "injected" || sites.length === 0) continue;
        const { shape, chain } = this.#behaviour(sites);
        uses.push({ stub, chain, arg: at + added.length, field: [] });
        added.push({ name, shape, optional: false, stub: "imported" });
      }
      for (const use of uses) if (use.field.length > 0 && use.arg >= at) use.arg += added.length;
      target.params.splice(at, 0, ...added);
      this.plan.uses[index] = uses;
      const called = [...this.#sites.flat(), ...this.#unstubbed].filter((site) => site.call && isRun(site));
      if (called.length > 0) target.collaborators = [...new Set(called.map((site) => this.#signature(site)))];
      if (uses.length > 0 && !isHandler(node)) this.#takeRows(node, target);
    }
  }

  /** The untyped objects that a service is given are rows, not options. */
  #takeRows(node: Callable, target: Target): void {
    for (const declared of codeOf(node)?.parameters ?? []) {
      const param = target.params.find(({ name }) => name === declared.name.getText());
      if (!param || param.type || param.stub || param.rest || param.shape.k !== "record") continue;
      const guess = new Guess(param.name, HEADROOM);
      this.#describer.usage.study(declared, guess, true);
      param.shape = dataShape(guess, param.name);
    }
  }

  #addModule(uses: readonly ImportUse[], framework: string): void {
    const { specifier, isRequired } = (uses[0] as ImportUse).binding;
    const real = uses.flatMap((use) => use.real);
    const isFiles = /^(node:)?fs\b/.test(specifier);
    // Vitest replaces what is imported, not what is required.
    const canReplace = framework === "jest" || (framework === "vitest" && !isRequired);
    const file = ownModule(this.#analysis, specifier, this.#analysis.file)?.fileName;
    const module: StubbedModule = { specifier, file, isRequired, keepsRest: real.length > 0 || isFiles };
    for (const { binding, sites } of uses) {
      for (const site of sites) {
        const hasOwner = site.path.length > Math.max(binding.path.length, isRequired ? 0 : 1);
        const canSpy = hasOwner && !site.isMiddleware && !site.path.some(isMaker) && (canReplace || !isFiles);
        const isShared = real.includes(site.path[0] ?? "") || isFiles;
        if (!canSpy && (!canReplace || real.includes(site.path[0] ?? ""))) {
          this.#unstubbed.push(site);
          continue;
        }
        if (!this.plan.modules.includes(module)) this.plan.modules.push(module);
        this.#add(site, {
          how: canSpy && (isShared || !canReplace) ? "spy" : "module",
          module: this.plan.modules.indexOf(module),
          local: { name: binding.local.text, depth: binding.path.length },
        });
      }
    }
  }

  #add(site: Site, way: Pick<Stub, "how" | "module" | "local">, from = 0): number {
    const { name, path, call, isMiddleware } = site;
    const { stubs } = this.plan;
    let index = stubs.findIndex(
      (stub, at) => at >= from && stub.how === way.how && stub.module === way.module && `${stub.path}` === `${path}`,
    );
    if (index < 0) {
      const changes = !READS.test(name.split(".").at(-1) ?? "");
      index = stubs.push({ ...way, name, path, isMiddleware, changes, isWatched: changes }) - 1;
    }
    const stub = stubs[index] as Stub;
    stub.isWatched ||= call?.arguments?.some(isComputed) ?? false;
    stub.isConstructor ||= call && ts.isNewExpression(call);
    for (const [at, argument] of call?.arguments?.entries() ?? [])
      if (SETTING.test(`${argument.getText()} ${definitionOf(this.#analysis.checker, argument).getText()}`))
        stub.settings = [...(stub.settings ?? []), at];
    stub.isModel ||= stub.isConstructor && this.plan.modules[stub.module ?? -1]?.file !== undefined;
    stub.hasMembers ||= call && this.#analysis.checker.getTypeAtLocation(call.expression).getProperties().length > 0;
    this.#sites[index] = [...(this.#sites[index] ?? []), site];
    return index;
  }

  #inject(node: Callable, target: Target): StubUse[] {
    const params = codeOf(node)?.parameters ?? [];
    return target.params.flatMap((param, arg) => {
      const declared = params.find(({ name }) => name.getText() === param.name);
      const first = this.plan.stubs.length;
      const provided = declared !== undefined && isProvided(declared, this.#analysis.checker);
      const sites = declared ? injectedSites(declared, provided) : [];
      const stubs = [...new Set(sites.map((site) => this.#add(site, { how: "injected" }, first)))];
      if (stubs.length === 0 && !provided) return [];
      const fields: FieldShape[] = [];
      target.params[arg] = { name: param.name, shape: { k: "record", fields }, optional: false, stub: "injected" };
      return stubs.map((stub) => {
        const field = this.plan.stubs[stub]?.path ?? [];
        const { shape, chain } = this.#behaviour(this.#sites[stub] ?? []);
        place(fields, field, shape);
        return { stub, chain, arg, field };
      });
    });
  }

  #behaviour(sites: readonly Site[]): { shape: Shape; chain: string[] } {
    const { checker } = this.#analysis;
    const chains = sites.map((site) => chainAfter(site.call as Call, checker));
    const ends = chains.map(({ end }) => end);
    const returns = resultShape(ends, sites[0]?.name.split(".").at(-1) ?? "", this.#describer);
    const async = ends.some((end) => isPromised(end, checker)) || undefined;
    return { shape: { k: "callback", params: [], returns, async }, chain: chains[0]?.chain ?? [] };
  }

  #signature({ name, call }: Site): string {
    const { checker } = this.#analysis;
    const signature = call && checker.getResolvedSignature(call);
    return clip(name + (signature?.declaration ? checker.signatureToString(signature) : "(…)"), 160);
  }
}

function place(fields: FieldShape[], [name = "", ...rest]: readonly string[], shape: Shape): void {
  const known = fields.find((field) => field.name === name);
  const field = known ?? { name, optional: false, shape: rest.length > 0 ? { k: "record", fields: [] } : shape };
  if (!known) fields.push(field);
  if (rest.length > 0 && field.shape.k === "record") place(field.shape.fields, rest, shape);
}

/** Whether an argument is worked out, so that it is part of the caller's logic. */
function isComputed(argument: ts.Expression): boolean {
  let found = ts.isPropertyAccessExpression(argument);
  walk(argument, (node) => {
    found ||=
      ts.isBinaryExpression(node) ||
      ts.isConditionalExpression(node) ||
      ts.isTemplateExpression(node) ||
      ts.isCallExpression(node) ||
      (ts.isIdentifier(node) && /quer|filter|where.|criteria/i.test(node.text));
  });
  return found;
}

/** A function's own code, and that of the file's functions that it names, however indirectly. */
function codeRunBy(node: Callable, callables: readonly Callable[]): ts.Node[] {
  const own = codeOf(node);
  const found = new Set<ts.Node>(own ? [own] : []);
  // A route's handler runs after the middleware that is listed beside it.
  if (own && isHandler(own) && ts.isCallExpression(own.parent)) found.add(own.parent);
  for (const code of found) {
    const names = new Set(mentionsIn(code).map(({ text }) => text));
    for (const [, member = ""] of code.getText().matchAll(/\b(?:this|exports)\.(#?[\w$]+)/g)) names.add(member);
    for (const other of callables) if (names.has(nameOf(other).name)) found.add(other);
  }
  return [...found];
}
