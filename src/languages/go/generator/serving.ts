import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Description, Endpoint, Role, Served, TypeKey } from "./description.ts";
import { freeName, local, member } from "./names.ts";
import { PROBE_SOURCES } from "./toolchain.ts";

const GIN = "github.com/gin-gonic/gin";
const PATHS: Record<string, string> = { gin: GIN, http: "net/http", httptest: "net/http/httptest", strings: "strings" };
const DECLARATION = /^(?:\/\/ .*\n)*(?:func|type) (\w+)[\s\S]*?^\}/gm;
const HANDLER_FUNC = member("net/http", "HandlerFunc");
const SUPPLIED = {
  context: "ginCtx",
  writer: "rw",
  request: "httpReq",
  engine: "router",
  group: "&router.RouterGroup",
  mux: "mux",
};

export const HEADERS: TypeKey = "map[string]string";
export const KEYS: TypeKey = "map[string]any";

/** Turns each handler into a function from a request to a response, by the helpers of probe/helpers. */
export class Serving {
  readonly #names = new Map<string, string>();

  /** Adds the helpers to `sources`, and changes the handlers' signatures in the description. */
  constructor(description: Description, sources: Map<string, string>) {
    const handlers = (description.functions ?? []).filter(({ served }) => served);
    if (handlers.length === 0) return;
    this.#load(description, sources);
    const [request, response] = [this.#helper("testRequest"), this.#helper("testResponse")];
    const texts = (...names: string[]): { name: string; type: TypeKey }[] =>
      names.map((name) => ({ name, type: "string" }));
    const { types } = description;
    types.string ??= { kind: "string", basic: "string" };
    types.any ??= { kind: "interface" };
    types[HEADERS] ??= { kind: "map", key: "string", elem: "string" };
    types[KEYS] ??= { kind: "map", key: "string", elem: "any" };
    types[request] = {
      kind: "struct",
      fields: [...texts("Method", "Target", "Body"), { name: "Header", type: HEADERS }, { name: "Keys", type: KEYS }],
    };
    types[response] = { kind: "struct", fields: [{ name: "Status", type: "int" }, ...texts("Body")] };
    for (const fn of handlers) {
      fn.params.push({ name: "req", type: request });
      fn.results = [{ name: "", type: response }];
      fn.pure = false;
    }
  }

  /** The expression that sends a request, the last of `args`, to the function that `head` names. */
  call(served: Served, head: string, args: readonly string[]): string {
    const { roles, gives, middleware, isRouter } = served;
    const kept = args.slice(0, -1);
    const req = args.at(-1);
    const next = `${HANDLER_FUNC}(${this.#helper("nextHandler")})`;
    const given = roles.map((role) => (role === "" ? kept.shift() : role === "next" ? next : SUPPLIED[role]));
    const call = `${head}(${given.join(", ")})`;
    const has = (role: Role): boolean => roles.includes(role);
    const route = routeOf(served, served.endpoints[0]);
    if (has("engine") || has("group"))
      return `${this.#helper("serveGinRoutes")}(${req}, func(router *${member(GIN, "Engine")}) { ${call} })`;
    if (has("mux"))
      return `${this.#helper("serveMux")}(${req}, func(mux *${member("net/http", "ServeMux")}) { ${call} })`;
    if (isGin(served)) {
      const handler = gives ? call : roles.length === 1 ? head : `func(ginCtx *${member(GIN, "Context")}) { ${call} }`;
      const chain = middleware ? `${handler}, ${this.#helper("nextGinHandler")}` : handler;
      return `${this.#helper("serveGin")}(${JSON.stringify(route)}, ${req}, ${chain})`;
    }
    const closure = `func(rw ${member("net/http", "ResponseWriter")}, httpReq *${member("net/http", "Request")}) { ${call} }`;
    const plain = gives ? call : roles.join() === "writer,request" ? head : closure;
    const handler = gives === "handler" ? call : gives === "wrapper" ? `${call}(${next})` : `${HANDLER_FUNC}(${plain})`;
    return !isRouter && route.includes("{")
      ? `${this.#helper("servePattern")}(${JSON.stringify(route)}, ${req}, ${handler})`
      : `${this.#helper("serveRequest")}(${req}, ${handler})`;
  }

  #helper(name: string): string {
    return local(this.#names.get(name) ?? name);
  }

  #load({ packages, names = [] }: Description, sources: Map<string, string>): void {
    const files = GIN in packages ? ["http.go", "gin.go"] : ["http.go"];
    const found = files.flatMap((file) => [
      ...readFileSync(join(PROBE_SOURCES, "helpers", file), "utf8")
        .replaceAll("\r", "")
        .matchAll(DECLARATION),
    ]);
    for (const [, name = ""] of found)
      this.#names.set(
        name,
        freeName(name, (candidate) => names.includes(candidate)),
      );
    for (const [code, name = ""] of found) {
      const marked = code.replace(/\b(\w+)(?:\.([A-Z]\w*))?/g, (whole, first: string, second?: string) => {
        const path = second && PATHS[first];
        return path ? member(path, second) : this.#names.has(whole) ? this.#helper(whole) : whole;
      });
      sources.set(this.#names.get(name) ?? name, marked);
    }
  }
}

function isGin({ roles, gives }: Served): boolean {
  return gives === "gin" || roles.includes("context");
}

/** The route that the package registers, or else one with the parameters that the handler reads. */
export function routeOf(served: Served, { route, params = [] }: Endpoint): string {
  const isWhole = served.isRouter || params.every(({ name }) => route?.includes(name));
  const made = params.map(({ name }) => (isGin(served) ? `:${name}` : `{${name}}`));
  return route && isWhole ? route : `/${made.join("/")}`;
}
