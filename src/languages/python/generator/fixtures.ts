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

/** The name of the fixture that gives a client. Without `app`, the route is mounted on a bare application. */
export type ClientFor = (route: Route, app?: string) => string;

/** The fixtures that a test file takes from the project, and those that it must define. */
export class Fixtures {
  readonly definitions: string[][] = [];
  readonly #project: readonly Fixture[];
  readonly #imports: Imports;
  readonly #clients = new Map<string, string>();

  constructor(project: readonly Fixture[], existing: string, imports: Imports) {
    this.#project = [...new Map(project.map((fixture) => [fixture.name, fixture])).values()];
    this.#imports = imports;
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

  clientFor(route: Route, app?: string): string {
    const key = app ?? route.owner;
    const known = this.#clients.get(key) ?? this.#newClient(route, app);
    this.#clients.set(key, known);
    return known;
  }

  #newClient({ framework, owner }: Route, app?: string): string {
    const imports = this.#imports;
    const isFlask = framework === "flask";
    const own = this.#project.find(
      ({ name, clientOf, needsService }) => app && clientOf === app && !needsService && !imports.taken.has(name),
    );
    const client = claim(own?.name ?? "client", imports.taken);
    if (!own) {
      const name = app ? imports.use(app) : claim("app", new Set(imports.taken));
      const bare = (): string[] => [
        `${name} = ${isFlask ? `${imports.use("flask:Flask")}(__name__)` : `${imports.use("fastapi:FastAPI")}()`}`,
        `${name}.${isFlask ? "register_blueprint" : "include_router"}(${imports.use(owner)})`,
      ];
      const result = isFlask ? `${name}.test_client()` : `${imports.use("fastapi.testclient:TestClient")}(${name})`;
      const body = [...(app ? [] : bare()), `return ${result}`].map((line) => `    ${line}`);
      this.definitions.push([`@${imports.use("pytest:")}.fixture`, `def ${client}():`, ...body]);
    }
    return client;
  }
}
