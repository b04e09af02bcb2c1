import type { Fact, Step, StepResult } from "../../../model/case.ts";
import type { PlannedTest } from "../../../model/generator.ts";
import { type Field, partsOf, type Value } from "../../../model/value.ts";
import type { Fixtures, Route } from "./fixtures.ts";
import { claim, snakeCase } from "./names.ts";
import { CALLBACK_ERROR, type Naming, quoted, spell } from "./spell.ts";

type Fields = Value & { t: "record" };

/** What `probe/application.py` says of a source file. Paths into a stub look like `.exec().first()`. */
export interface Application {
  stubs: {
    name: string;
    awaited: string[];
    /** The error that the code is ready for, by path. */
    errors: Record<string, string>;
    wraps?: string;
    /** It need not be patched in a test that never calls it. */
    isHarmless?: boolean;
  }[];
  routes: Record<number, Route>;
}

/** What `probe/rigged.py` adds to a step's result. */
interface RiggedResult extends StepResult {
  /** The paths that were called, by the number of the stub's record. */
  used?: Record<number, string[]>;
  place?: { app?: string; path: string };
}

/** The test function that is being written. */
interface Page {
  lines: string[];
  fixtures: Set<string>;
  taken: Set<string>;
  naming: Naming;
}

/** SQLAlchemy's errors that wrap a driver's, and take the statement's parameters and that error too. */
const WRAPPING_ERROR =
  /^sqlalchemy\.exc:(Integrity|Operational|Data|Database|DBAPI|Programming|Interface|Internal)Error$/;

/** Writes what application code adds to a test: stubs, patches, requests, and assertions on what was changed. */
export class Rig {
  readonly #test: PlannedTest;
  readonly #application: Application;
  readonly #page: Page;
  readonly #records: Value[];
  /** Records that an assertion names. */
  readonly #named = new Set<Value | undefined>();
  readonly #variables = new Map<Value, string>();

  constructor(test: PlannedTest, application: Application, page: Page) {
    this.#test = test;
    this.#application = application;
    this.#page = page;
    this.#records = recordsOf(test.steps);
    for (const { about, index = 0, value } of test.facts) {
      if (about === "argument" && index < 0) this.#named.add(this.#records[-1 - index]);
      if (about === "calls" && index < 0) this.#named.add(this.#callsOf(value).stub);
      for (const part of partsOf(value)) if (part.t === "opaque") this.#named.add(this.#referent(part));
    }
  }

  standIn(value: Value, hint: string): string | undefined {
    if (isFields(value)) return this.#mock("ANY");
    if (value.t === "opaque") {
      const referent = this.#referent(value);
      return referent ? this.standIn(referent, hint) : this.#mock("ANY");
    }
    if (value.t !== "record") return undefined;
    if (this.#variables.has(value)) return this.#variables.get(value);
    if (value.type?.startsWith("stub#")) return this.#stub(value);
    const kind = snakeCase(value.type?.split(":")[1] ?? hint);
    return this.#named.has(value) ? this.#define(value, hint.endsWith(`_${kind}`) ? hint : kind) : undefined;
  }

  /** Replaces what the step's function imports, and says whether its first argument was that. */
  patch(step: Step): boolean {
    const patches = partOf(step, "patches");
    for (const [place, stub] of patches?.fields ?? []) {
      if (this.#specOf(stub).isHarmless && this.#used(stub).length === 0 && !this.#named.has(stub)) continue;
      const args = [
        quoted(place.replace(":", ".")),
        this.#spell(stub),
        ...(/:open$/.test(place) ? ["raising=False"] : []),
      ];
      this.#page.fixtures.add("monkeypatch");
      this.#page.lines.push(`monkeypatch.setattr(${args.join(", ")})`);
    }
    return patches !== undefined;
  }

  /** Writes the step, if it is a request. */
  request(step: Step, facts: readonly Fact[], available: Fixtures): boolean {
    const route = this.#application.routes[step.op.target];
    const place = this.#test.results.find(({ id }) => id === step.id) as RiggedResult | undefined;
    if (!route || !place?.place) return false;
    const { lines, fixtures, naming, taken } = this.#page;
    const client = available.clientFor(route, place.place.app);
    fixtures.add(client);
    for (const [dependency, value] of partOf(step, "overrides")?.fields ?? []) {
      const override = available.overrideFor(client);
      const hint = dependency.replace(/.*:(get_)?/, "");
      fixtures.add(override);
      lines.push(`${override}(${naming.use(dependency)}, ${spell(value, naming, hint)})`);
    }
    const isFlask = route.framework === "flask";
    const call = `${client}.${this.#sending(partOf(step, "request")?.fields ?? [], place.place.path, isFlask)}`;
    const response = claim("response", taken);
    lines.push(...(lines.length > 0 ? [""] : []), facts.length > 0 ? `${response} = ${call}` : call, "");
    const readers: Record<string, string> = { status: "status_code", text: "text", body: isFlask ? "json" : "json()" };
    for (const { path, value } of facts) {
      const parts = path.length === 0 && value.t === "record" ? value.fields : [[String(path[0]), value] as Field];
      const keys = path.slice(1).map((key) => `[${quoted(String(key))}]`);
      for (const [part, expected] of parts) this.assertThat(`${response}.${readers[part]}${keys.join("")}`, expected);
    }
    return true;
  }

  /** The calls that changed something, and the models that were edited. */
  assertEffects(): void {
    for (const { about, index = 0, path, value } of this.#test.facts) {
      if (index >= 0) continue;
      if (about === "calls") this.#assertCalls(value);
      else this.assertThat([this.#spell(this.#records[-1 - index] as Value), ...path].join("."), value);
    }
  }

  assertThat(subject: string, expected: Value): void {
    if (expected.t === "record" && isFields(expected)) {
      for (const [name, field] of expected.fields) this.assertThat(`${subject}.${name}`, field);
    } else if (expected.t !== "opaque" || this.#referent(expected)) {
      const isIdentity = expected.t === "null" || expected.t === "bool" || expected.t === "opaque";
      this.#page.lines.push(`assert ${subject} ${isIdentity ? "is" : "=="} ${this.#spell(expected)}`);
    }
  }

  #sending(request: readonly Field[], template: string, isFlask: boolean): string {
    const { method, path, ...parts } = Object.fromEntries(request);
    const values = new Map(path?.t === "record" ? path.fields : []);
    const url = template.replace(/\{(\w+)[^}]*\}|<(?:\w+:)?(\w+)>/g, (_, fastapi, flask) => {
      const value = values.get(fastapi ?? flask);
      return value?.t === "str" || value?.t === "int" ? value.v : value ? this.#spell(value) : "";
    });
    const options = Object.entries(parts)
      .filter(([name, part]) => name === "json" || part.t !== "record" || part.fields.length > 0)
      .map(([name, part]) => `${isFlask && name === "params" ? "query_string" : name}=${this.#spell(part)}`);
    const verb = method?.t === "str" ? method.v : "get";
    // httpx gives these two no body.
    const isGeneral = !isFlask && /^(get|delete)$/.test(verb) && ("json" in parts || "data" in parts);
    const args = [...(isGeneral ? [quoted(verb.toUpperCase())] : []), quoted(url), ...options];
    return `${isGeneral ? "request" : verb}(${args.join(", ")})`;
  }

  #assertCalls(fact: Value): void {
    const { stub, path, calls } = this.#callsOf(fact);
    const { lines, taken } = this.#page;
    const method = this.#spell(stub) + attributes(path.slice(0, -2));
    // A model that is the only argument is looked at below, field by field.
    const isLone =
      calls.length === 1 &&
      calls[0]?.length === 2 &&
      isFields(calls[0][0] as Value) &&
      !this.#spell(calls[0][1] as Value);
    const listed = (isLone ? [] : calls).map((args) =>
      args
        .map((arg) => this.#spell(arg))
        .filter(Boolean)
        .join(", "),
    );
    if (calls.length === 0) lines.push(`${method}.assert_not_called()`);
    else if (isLone) lines.push(`${method}.assert_called_once()`);
    else if (calls.length === 1) lines.push(`${method}.assert_called_once_with(${listed[0]})`);
    else
      lines.push(
        `assert ${method}.call_args_list == [${listed.map((args) => `${this.#mock("call")}(${args})`).join(", ")}]`,
      );
    for (const [at, args] of calls.entries()) {
      const call = `${method}.${calls.length === 1 ? "call_args" : `call_args_list[${at}]`}`;
      const places = [
        ...args.map(
          (arg, index) => [/add|save|insert/.test(path) ? "saved" : "passed", `${call}.args[${index}]`, arg] as const,
        ),
        ...(args.at(-1) as Fields).fields.map(([name, arg]) => [name, `${call}.kwargs[${quoted(name)}]`, arg] as const),
      ];
      for (const [hint, place, arg] of places.filter(([, , arg]) => isFields(arg))) {
        const name = claim(hint, taken);
        lines.push(`${name} = ${place}`);
        this.assertThat(name, arg);
      }
    }
  }

  #callsOf(fact: Value): { stub: Value; path: string; calls: Value[][] } {
    const [number, path, ...calls] = (fact as Value & { t: "list" }).items as (Value & { v: string; items: Value[] })[];
    return {
      stub: this.#records[Number(number?.v)] as Value,
      path: path?.v ?? "",
      calls: calls.map(({ items }) => items),
    };
  }

  #stub(stub: Fields): string {
    const { name: hint, awaited, errors, wraps } = this.#specOf(stub);
    const { lines, taken, naming } = this.#page;
    const used = this.#used(stub);
    const original = wraps ? `wraps=${naming.use(wraps)}` : "";
    const name = claim(wraps ? "clock" : hint === "open" ? "opener" : snakeCase(hint), taken);
    this.#variables.set(stub, name);
    const settings = stub.fields.flatMap(([path, answer]) => {
      const method = name + attributes(path.slice(0, -2));
      if (!used.includes(path)) return [];
      if (answer.t !== "callback") return `${name}${attributes(path)} = ${this.#spell(answer)}`;
      if (used.includes(`${path}=`)) return `${method}.side_effect = lambda row: setattr(row, "id", 1)`;
      if (answer.does !== "throws") return answer.value ? `${method}.return_value = ${this.#spell(answer.value)}` : [];
      const error = errors[path] ?? "builtins:RuntimeError";
      return `${method}.side_effect = ${naming.use(error)}(${quoted(CALLBACK_ERROR)}${WRAPPING_ERROR.test(error) ? ", None, None" : ""})`;
    });
    // What an AsyncMock returns by itself would have to be awaited too.
    const coroutine = (path: string): string =>
      `${this.#mock("AsyncMock")}(${used.some((other) => other.startsWith(`${path}.`)) ? `return_value=${this.#mock("MagicMock")}()` : ""})`;
    const coroutines = [...new Set(awaited)].filter((path) => path !== "()" && used.includes(path)).sort();
    // The answer to a call of the stub itself goes into its constructor.
    const own = settings.find((line) => /^\w+\.(return_value|side_effect) = /.test(line));
    const options = own?.slice(name.length + 1).replace(" = ", "=") ?? original;
    const made =
      awaited.includes("()") && !own
        ? coroutine("()")
        : `${this.#mock(awaited.includes("()") ? "AsyncMock" : "MagicMock")}(${options})`;
    const rest = [
      ...coroutines.map((path) => `${name}${attributes(path.slice(0, -2))} = ${coroutine(path)}`),
      ...settings.filter((line) => line !== own),
    ];
    if (rest.length === 0 && !this.#named.has(stub)) {
      taken.delete(name);
      this.#variables.set(stub, made);
      return made;
    }
    lines.push(`${name} = ${made}`, ...rest);
    return name;
  }

  #define(value: Fields, hint: string): string {
    this.#named.delete(value);
    const code = this.#spell(value);
    const name = claim(hint, this.#page.taken);
    this.#variables.set(value, name);
    this.#page.lines.push(`${name} = ${code}`);
    return name;
  }

  #specOf(stub: Value): Application["stubs"][number] {
    return this.#application.stubs[
      Number((stub as Fields).type?.slice("stub#".length))
    ] as Application["stubs"][number];
  }

  #used(stub: Value): string[] {
    return pathsUsed(this.#test, this.#records.indexOf(stub));
  }

  #referent({ type }: Value & { t: "opaque" }): Value | undefined {
    return type.startsWith("#") ? this.#records[Number(type.slice(1))] : undefined;
  }

  #mock(name: string): string {
    return this.#page.naming.use(`unittest.mock:${name}`);
  }

  #spell(value: Value): string {
    return spell(value, this.#page.naming);
  }
}

/** A record that stands for an object whose fields are asserted one by one. */
export function isFields(value: Value): boolean {
  return value.t === "record" && value.type === "fields";
}

/** A record's place here is the number that the probe knows it by. */
export function recordsOf(steps: readonly Step[]): Value[] {
  return steps.flatMap(({ args }) => args.flatMap(partsOf)).filter(({ t }) => t === "record");
}

/** The paths that were called, of the stub with that number. */
export function pathsUsed({ results }: PlannedTest, number: number): string[] {
  return (results.at(-1) as RiggedResult | undefined)?.used?.[number] ?? [];
}

/** For messages: a stub by its name alone. */
export function inBrief(value: Value, { stubs }: Application): string | undefined {
  if (value.t !== "record") return undefined;
  if (value.type === "patches" || value.type === "overrides") return value.type;
  return value.type?.startsWith("stub#") ? stubs[Number(value.type.slice("stub#".length))]?.name : undefined;
}

function partOf({ args }: Step, type: string): Fields | undefined {
  return args.find((arg): arg is Fields => arg.t === "record" && arg.type === type);
}

function attributes(path: string): string {
  return path.replaceAll("()", ".return_value");
}
