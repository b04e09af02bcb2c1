import { HEADER } from "../../../model/generator.ts";
import type { Imports } from "./imports.ts";
import { claim } from "./names.ts";
import { quoted } from "./spell.ts";

/** A fixture of one of the project's conftest.py files. */
export interface Fixture {
  name: string;
  /** Of its file, from the project's root. */
  folder: string;
  scope?: string;
  isAutomatic: boolean;
  /** It reaches a database or the network, itself or through another fixture. */
  needsService: boolean;
  /** The application, as `module:name`, that it gives a plain test client of. */
  clientOf?: string;
}

export interface Route {
  framework: "fastapi" | "flask";
  /** The router, blueprint or application that it is declared on, as `module:name`. */
  owner: string;
  handler: string;
}

/** The fixtures that a test file takes from the project, and those that it must define. */
export class Fixtures {
  readonly definitions: string[][] = [];
  readonly #project: readonly Fixture[];
  readonly #imports: Imports;
  readonly #existing: string;
  /** The names of the fixtures in use, by what they give. */
  readonly #names = new Map<string, string>();

  constructor(project: readonly Fixture[], existing: string, imports: Imports) {
    this.#project = [...new Map(project.map((fixture) => [fixture.name, fixture])).values()];
    this.#imports = imports;
    this.#existing = existing.replaceAll("\r\n", "\n");
    // A person's tests in the same file may rely on the service.
    if (existing.trim() !== "" && !existing.includes(HEADER)) return;
    for (const { name, scope, isAutomatic, needsService } of this.#project) {
      if (!isAutomatic || !needsService || imports.taken.has(name)) continue;
      imports.taken.add(name);
      this.definitions.push([
        `@${imports.use("pytest:")}.fixture${scope ? `(scope=${quoted(scope)})` : ""}`,
        `def ${name}():`,
        `    """Replaces the fixture in conftest.py, whose service these tests do not need."""`,
      ]);
    }
  }

  /** The fixture that gives a client. Without `app`, the route is mounted on a bare application. */
  clientFor(route: Route, app?: string): string {
    return this.#once(app ?? route.owner, () => this.#projectClient(app) ?? this.#newClient(route, app));
  }

  /** The fixture that replaces a dependency of that client's application, for one test. */
  overrideFor(client: string): string {
    return this.#once(`override ${client}`, () =>
      this.#define(["override", "override_dependency"], `${client}, monkeypatch`, [
        `"""Gives the routes a value in place of a dependency's result."""`,
        `overrides = ${client}.app.dependency_overrides`,
        "return lambda target, value: monkeypatch.setitem(overrides, target, lambda: value)",
      ]),
    );
  }

  #once(key: string, make: () => string): string {
    const name = this.#names.get(key) ?? make();
    this.#names.set(key, name);
    return name;
  }

  #projectClient(app?: string): string | undefined {
    const { taken } = this.#imports;
    const own = this.#project.find(
      ({ name, clientOf, needsService }) => app && clientOf === app && !needsService && !taken.has(name),
    );
    return own && claim(own.name, taken);
  }

  #newClient({ framework, owner }: Route, app?: string): string {
    const imports = this.#imports;
    const isFlask = framework === "flask";
    const name = app ? imports.use(app) : claim("app", new Set(imports.taken));
    const bare = (): string[] => [
      `${name} = ${isFlask ? `${imports.use("flask:Flask")}(__name__)` : `${imports.use("fastapi:FastAPI")}()`}`,
      `${name}.${isFlask ? "register_blueprint" : "include_router"}(${imports.use(owner)})`,
    ];
    const result = isFlask ? `${name}.test_client()` : `${imports.use("fastapi.testclient:TestClient")}(${name})`;
    return this.#define(["client", "plain_client"], "", [...(app ? [] : bare()), `return ${result}`]);
  }

  /** A fixture that an earlier call wrote is used again. A new one never hides another from the tests that are there. */
  #define(names: readonly [string, string], params: string, body: readonly string[]): string {
    const lines = (name: string): string[] => [`def ${name}(${params}):`, ...body.map((line) => `    ${line}`)];
    const written = names.find((name) => this.#existing.includes(lines(name).slice(0, 3).join("\n")));
    if (written) return written;
    const { taken } = this.#imports;
    const inUse = new Set([
      ...taken,
      ...this.#project.map(({ name }) => name),
      ...(this.#existing.match(/\w+/g) ?? []),
    ]);
    const name = claim(names.find((one) => !inUse.has(one)) ?? names[0], inUse);
    taken.add(name);
    this.definitions.push([`@${this.#imports.use("pytest:")}.fixture`, ...lines(name)]);
    return name;
  }
}
