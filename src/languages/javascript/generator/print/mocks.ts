import type { Fact } from "../../../../model/case.ts";
import type { Value } from "../../../../model/value.ts";
import {
  FIXED_TIME,
  isMaker,
  MAKES_BY_NEW,
  type Stub,
  type StubbedModule,
  type Stubbing,
  type StubUse,
} from "../../probe/manifest.ts";
import { stubError } from "../../spelling.ts";
import { StandIn } from "../services/stand-in.ts";
import { type Imports, NAMESPACE, WHOLE } from "./imports.ts";
import { type Doc, flat, joined, layOut, type Style } from "./layout.ts";
import { type Naming, quoted, spell } from "./spell.ts";

const REAL_TIMERS = ["nextTick", "queueMicrotask", "setImmediate", "setTimeout", "clearTimeout"];

export interface MockSetting {
  plan: Stubbing;
  framework: string;
  style: Style;
  typed: boolean;
  /** Jest's names are globals, whose types are those of `@types/jest`. */
  hasGlobals: boolean;
  imports: Imports;
  existing: string;
  fromRunner(name: string): string;
  specifier(module: StubbedModule): string;
  usesHelpers: boolean;
  /** The specifier of a file of the project. */
  locate(path: string): string;
}

/** Spells stubs with `vi`, `jest` or the `mock` of `node:test`. */
export class Mocks {
  readonly plan: Stubbing;
  readonly #file: MockSetting;
  readonly #isNodes: boolean;

  constructor(file: MockSetting) {
    this.plan = file.plan;
    this.#file = file;
    this.#isNodes = file.framework !== "jest" && file.framework !== "vitest";
  }

  get #api(): string {
    const { framework, imports, fromRunner } = this.#file;
    return this.#isNodes ? imports.use("node:test", "mock") : fromRunner(framework === "jest" ? "jest" : "vi");
  }

  /** What the top of the file needs and does not have yet. */
  preamble(): string[][] {
    return this.plan.modules.map((module, index) => this.#replacement(module, index));
  }

  /** The hooks that the tests need, less what `existing` already does. */
  hooks(existing: string): string[][] {
    const { plan, style, fromRunner } = this.#file;
    const has = (how: Stub["how"]): boolean => plan.stubs.some((stub) => stub.how === how);
    const hook = (name: string, calls: (string | false | undefined)[]): string[] => {
      const missing = calls.filter((call) => call && !existing.includes(call.replace(/\(.*/, "(")));
      const body = missing.map((call) => style.indent + call + style.semicolon);
      return body.length > 0 ? [`${fromRunner(name)}(() => {`, ...body, `})${style.semicolon}`] : [];
    };
    const [restore, release] = this.#isNodes ? ["restoreAll", "timers.reset"] : ["restoreAllMocks", "useRealTimers"];
    return [
      hook("beforeEach", [
        has("module") && `${this.#api}.${plan.keepsOtherMocks ? "clear" : "reset"}AllMocks()`,
        plan.holdsClock && this.#holdClock(),
      ]),
      hook("afterEach", [has("spy") && `${this.#api}.${restore}()`, plan.holdsClock && `${this.#api}.${release}()`]),
    ];
  }

  /** The statement that tells an imported stub what to do, and the expression for it afterwards. */
  arrange(use: StubUse, behaviour: Value, naming: Naming, declare: () => string | undefined): [Doc, string] {
    const stub = this.plan.stubs[use.stub] as Stub;
    if (stub.how === "module") {
      const reference = this.#reference(stub, stub.path);
      return [
        [this.#asMock(reference, !stub.hasMembers && !stub.isConstructor), this.#behaviour(use, behaviour, naming)],
        reference,
      ];
    }
    const where = `${this.#reference(stub, stub.path.slice(0, -1))}, ${this.#text(stub.path.at(-1) ?? "")}`;
    const spy: Doc = this.#isNodes
      ? [`${this.#api}.method(${where}, `, this.#implementation(use, behaviour, naming), ")"]
      : [`${this.#api}.spyOn(${where})`, this.#behaviour(use, behaviour, naming)];
    const name = declare();
    return [name ? [`const ${name} = `, spy] : spy, name ?? ""];
  }

  /** A function of an injected object. */
  fn(use: StubUse, behaviour: Value, outer: Naming): Doc {
    const naming = { ...outer, recorder: () => undefined };
    const { typed, hasGlobals, framework } = this.#file;
    return this.#isNodes || (typed && framework === "jest" && !hasGlobals)
      ? [`${this.#api}.fn(`, this.#implementation(use, behaviour, naming), ")"]
      : [`${this.#api}.fn()`, this.#behaviour(use, behaviour, naming, false)];
  }

  /** The list of a stub's argument lists. */
  callsOf(reference: string): string {
    return this.#isNodes
      ? `${reference}.mock.calls.map((call) => call.arguments)`
      : `${this.#file.typed ? this.#asMock(reference) : reference}.mock.calls`;
  }

  /** The runner's own words for a fact about a stub's calls, where it has some. */
  expectations(reference: string, { path, value }: Fact, naming: Naming): Doc[] | undefined {
    if (this.#isNodes) return undefined;
    const that = `${this.#file.fromRunner("expect")}(${reference})`;
    if (path.join() === "length" && value.t === "float") return [`${that}.toHaveBeenCalledTimes(${value.v})`];
    if (path.length === 2) {
      const argument = `${this.callsOf(reference)}[${path[0]}]${this.#file.typed ? "?." : ""}[${path[1]}]`;
      return [[`${this.#file.fromRunner("expect")}(${argument}).toEqual(`, spell(value, naming), ")"]];
    }
    if (path.length > 0 || value.t !== "list") return undefined;
    const { length } = value.items;
    if (length === 0) return [`${that}.not.toHaveBeenCalled()`];
    const calls = value.items.map((call, index): Doc => {
      const args = call.t === "list" ? call.items.map((arg) => spell(arg, naming)) : [];
      return length === 1
        ? [`${that}.toHaveBeenCalledWith(`, joined(args), ")"]
        : [`${that}.toHaveBeenNthCalledWith(`, joined([String(index + 1), ...args]), ")"];
    });
    return [`${that}.toHaveBeenCalledTimes(${length})`, ...calls];
  }

  #text(raw: string): string {
    return quoted(raw, this.#file.style.quote);
  }

  #asMock(reference: string, isPlain = false): string {
    const { typed, hasGlobals, framework, style } = this.#file;
    if (!typed) return reference;
    return framework === "jest" && hasGlobals && style.semicolon
      ? `(${reference} as ${isPlain ? "" : "unknown as "}jest.Mock)`
      : `${this.#api}.mocked(${reference})`;
  }

  #behaviour(use: StubUse, behaviour: Value, naming: Naming, isDeclared = true): Doc {
    const stub = this.plan.stubs[use.stub] as Stub;
    const { does, async, value } = behaviour as Value & { t: "callback" };
    // A stub returns the fields that the code reads, which is less than the declared type asks for.
    const isLoose = stub.how === "module" && this.#asMock("").startsWith("(");
    const cast = this.#file.typed && isDeclared && !isLoose ? " as never" : "";
    if (use.chain.length > 0 || stub.isConstructor || (does === "throws" && !async)) {
      const code = this.#implementation(use, behaviour, naming);
      return [".mockImplementation(", cast ? ["(", code, ")", cast] : code, ")"];
    }
    if (does === "throws") return `.mockRejectedValue(new Error(${this.#text(stubError(stub.name))}))`;
    return [async ? ".mockResolvedValue(" : ".mockReturnValue(", this.#value(value, naming), cast, ")"];
  }

  #implementation({ stub: index, chain }: StubUse, behaviour: Value, naming: Naming): Doc {
    const { name, isConstructor, isModel } = this.plan.stubs[index] as Stub;
    const { does, async, value } = behaviour as Value & { t: "callback" };
    const result = this.#value(value, naming);
    const fails = `{ throw new Error(${this.#text(stubError(name))}) }`;
    if (isModel && chain.length === 0 && does !== "throws") {
      const own = value?.t === "record" ? (result as { items: Doc[] }).items : [];
      const row = { open: "{", items: [...own, "...fields"], close: "}" };
      const params = this.#file.typed ? "(fields: object)" : "(fields)";
      // Only Jest lets an arrow function stand in for a constructor.
      return this.#file.framework === "jest"
        ? [`${params} => (`, row, ")"]
        : [`function ${params} { return `, row, " }"];
    }
    if (isConstructor && chain.length === 0)
      return ["function () ", does === "throws" ? fails : ["{ return ", result, " }"]];
    const body = does === "throws" ? fails : flat(result).startsWith("{") ? ["(", result, ")"] : result;
    return chain.reduceRight<Doc>(
      (inner, step, at) =>
        isConstructor && at === 0
          ? [`function () { return { ${step}: `, inner, " } }"]
          : [`() => ({ ${step}: `, inner, " })"],
      [async ? "async () => " : "() => ", body],
    );
  }

  #value(value: Value | undefined, naming: Naming): Doc {
    return value ? spell(value, naming) : "undefined";
  }

  #reference({ module: index, local }: Stub, path: readonly string[]): string {
    const { imports, specifier, typed } = this.#file;
    const module = this.plan.modules[index ?? -1];
    if (!module || !local) return "globalThis";
    const [first] = path;
    const isWhole = local.depth === 0 || first === undefined;
    const base = isWhole
      ? imports.use(specifier(module), module.isRequired ? WHOLE : NAMESPACE, local.name)
      : imports.use(specifier(module), first, local.depth === 1 ? local.name : first);
    return path.slice(isWhole ? 0 : 1).reduce((outer, step) => {
      if (!isMaker(step)) return `${outer}.${step}`;
      if (step !== MAKES_BY_NEW) return `${outer}()`;
      return typed ? `Reflect.construct(${outer}, [])` : `new ${outer}()`;
    }, base);
  }

  #replacement(module: StubbedModule, index: number): string[] {
    const { style, typed, framework, existing } = this.#file;
    const stubs = this.plan.stubs.filter((stub) => stub.module === index && stub.how === "module");
    if (stubs.length === 0) return [];
    const name = this.#text(this.#file.specifier(module));
    const opening = `${this.#api}.mock(${name}`;
    if (existing.replace(/'/g, '"').includes(opening.replace(/'/g, '"'))) return [];
    // The helper has to load before the source does, which only a new file can promise.
    const helper = module.mockedBy && this.#file.locate(module.mockedBy);
    if (helper && existing.includes(this.#text(helper))) return [];
    if (helper && this.#file.usesHelpers && existing.trim() === "") {
      this.#file.imports.loadFirst(helper);
      return [];
    }
    const passOn = typed
      ? "(_req: unknown, _res: unknown, next: () => void) => next()"
      : "(_req, _res, next) => next()";
    const standIn = new StandIn((stub) => (stub.isMiddleware ? passOn : `${this.#api}.fn()`));
    const isJest = framework === "jest";
    const type = typed ? "<object>" : "";
    const actual = isJest
      ? `...${this.#api}.requireActual${type}(${name})`
      : `...(await ${this.#api}.importActual${type}(${name}))`;
    const isCallable = stubs.some(({ path }) => path.length === 0 || isMaker(path[0] ?? ""));
    const items = [
      ...(isJest && !module.isRequired && (module.file || !module.keepsRest) ? ["__esModule: true"] : []),
      ...(module.keepsRest ? [actual] : []),
      ...(isCallable ? [] : standIn.members(stubs).map(([key, value]) => [`${key}: `, value])),
    ];
    const value: Doc = isCallable ? standIn.value(stubs) : { open: "{", items, close: "}" };
    const head = `${opening}, ${module.keepsRest && !isJest ? "async " : ""}() => `;
    if (standIn.declarations.length === 0)
      return layOut([head, isCallable ? value : ["(", value, ")"], ")", style.semicolon], "", style);
    const body = [...standIn.declarations, ["return ", value]];
    return [
      `${head}{`,
      ...body.flatMap((line) => layOut([line, style.semicolon], style.indent, style)),
      `})${style.semicolon}`,
    ];
  }

  #holdClock(): string {
    const now = `now: new Date(${this.#text(FIXED_TIME)})`;
    const date = `[${this.#text("Date")}]`;
    if (this.#isNodes) return `${this.#api}.timers.enable({ apis: ${date}, ${now} })`;
    const real = `doNotFake: [${REAL_TIMERS.map((name) => this.#text(name)).join(", ")}]`;
    return `${this.#api}.useFakeTimers({ ${now}, ${this.#file.framework === "jest" ? real : `toFake: ${date}`} })`;
  }
}
