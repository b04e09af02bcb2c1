import type { Fact } from "../../../../model/case.ts";
import { childrenOf, type Field, type Value } from "../../../../model/value.ts";
import type { Route } from "../app/routes.ts";
import { quote } from "../literals.ts";
import { type Scope, spell } from "../spell.ts";
import { OBJECT } from "../types.ts";
import { fieldsOf } from "./mocks.ts";
import type { Setting } from "./script.ts";

const SERVLET = "org.springframework.test.web.servlet";
const NEXT = "\n\t\t";
const NO_ID = /\/null(?=\/|$)/;
const STATUSES: Readonly<Record<string, string>> = {
  200: "Ok",
  201: "Created",
  202: "Accepted",
  204: "NoContent",
  302: "Found",
  400: "BadRequest",
  401: "Unauthorized",
  403: "Forbidden",
  404: "NotFound",
  409: "Conflict",
  500: "InternalServerError",
  502: "BadGateway",
  503: "ServiceUnavailable",
};

/** Writes the request that probe/Web.java sends, and what is expected of it. */
export function writeRequest(
  route: Route,
  request: Value,
  facts: readonly Fact[],
  scope: Scope,
  setting: Setting,
): void {
  const { junit, bench } = setting;
  const perform = `${bench?.mvc}.perform(${requestOf(route, request, setting)})`;
  const error = facts.find(({ about }) => about === "error");
  if (!error) {
    const all = fieldsOf(facts.filter(({ about }) => about === "result"));
    const expected = all.filter((field) => !isImplied(field, all));
    scope.add(
      `${[perform, ...expected.map((field) => `.andExpect(${matcherOf(field, scope, setting)})`)].join(NEXT)};`,
    );
    return;
  }
  // With no handler for it, MockMvc throws the exception inside one of the servlet API's.
  const [kind, message] = partsIn(error.value).map(([, value]) => value as Value & { as?: string });
  const thrown = scope.declare(
    "java.lang.Exception",
    junit.call("assertThrows", "Exception.class", `() -> ${perform}`).slice(0, -1),
    "thrown",
  );
  scope.add(junit.call("assertEquals", `${scope.type(kind?.as ?? OBJECT)}.class`, `${thrown}.getCause().getClass()`));
  if (message)
    scope.add(junit.call("assertEquals", spell(message, OBJECT, scope), `${thrown}.getCause().getMessage()`));
}

/** A form that has errors exists, and a field that has an error code has an error. */
function isImplied([field, value]: Field, all: readonly Field[]): boolean {
  const [kind, form] = field.split(" ");
  const has = (name: string): boolean => all.some(([other]) => other === name);
  if (kind === "errors") return childrenOf(value).every((wrong) => has(`code ${form} ${textOf(wrong)}`));
  return kind === "model" && value.t === "opaque" && has(`errors ${form}`);
}

function partsIn(record: Value | undefined): Field[] {
  return record?.t === "record" ? record.fields : [];
}

function textOf(value: Value): string {
  return "v" in value ? String(value.v) : "";
}

function jsonOf(value: Value): string {
  if (value.t === "list") return `[${value.items.map(jsonOf).join(", ")}]`;
  if (value.t === "record")
    return `{${value.fields.map(([name, field]) => `${JSON.stringify(name)}: ${jsonOf(field)}`).join(", ")}}`;
  return value.t === "str" ? JSON.stringify(value.v) : textOf(value);
}

function requestOf({ method, path }: Route, request: Value, { imports }: Setting): string {
  const { path: variables, params, headers, body } = Object.fromEntries(partsIn(request));
  const values = partsIn(variables).map(([, value]) =>
    value.t === "int" && value.v.length < 10 ? value.v : quote(textOf(value)),
  );
  const pairs = (name: string, record: Value | undefined): string[] =>
    partsIn(record).map(([key, value]) => `${name}(${quote(key)}, ${quote(textOf(value))})`);
  return [
    `${imports.member(`${SERVLET}.request.MockMvcRequestBuilders`, method)}(${[quote(path), ...values].join(", ")})`,
    ...pairs("param", params),
    ...pairs("header", headers),
    ...(body
      ? [
          `contentType(${imports.type("org.springframework.http.MediaType")}.APPLICATION_JSON)`,
          `content(${quote(body.t === "str" ? body.v : jsonOf(body))})`,
        ]
      : []),
  ].join(".");
}

function matcherOf([field, value]: Field, scope: Scope, { imports, catalogue }: Setting): string {
  const matchers = (name: string): string => imports.member(`${SERVLET}.result.MockMvcResultMatchers`, name);
  const [kind = "", ...rest] = field.split(" ");
  const name = quote(rest.join(" "));
  const code = (): string => spell(value, OBJECT, scope);
  switch (kind) {
    case "status":
      return `${matchers("status")}().is${STATUSES[textOf(value)] ? `${STATUSES[textOf(value)]}()` : `(${code()})`}`;
    case "redirect":
      // The database would have given the new entity an id.
      return NO_ID.test(textOf(value)) && !/[?{]/.test(textOf(value))
        ? `${matchers("redirectedUrlPattern")}(${quote(textOf(value).replace(NO_ID, "/*"))})`
        : `${matchers("redirectedUrl")}(${code()})`;
    case "view":
      return `${matchers("view")}().name(${code()})`;
    case "errors":
      return `${matchers("model")}().attributeHasFieldErrors(${[name, ...(value.t === "list" ? value.items : []).map((item) => quote(textOf(item)))].join(", ")})`;
    case "code":
      return `${matchers("model")}().attributeHasFieldErrorCode(${[...rest, textOf(value)].map((part) => quote(part)).join(", ")})`;
    case "model":
    case "flash":
      return `${matchers(kind)}().${value.t === "opaque" ? `attributeExists(${name})` : `attribute(${name}, ${value.t === "null" ? "(Object) " : ""}${code()})`}`;
    default:
      return `${matchers("content")}().${kind === "json" && catalogue.application?.hasJsonAssert ? "json" : "string"}(${code()})`;
  }
}

/** The last word or two of a view's name, which say what kind of page it is. */
function pageIn(view: string): string {
  const words = (view.split("/").at(-1) ?? "").split(/(?=\p{Lu})|[-_]/u);
  return words.slice(words.length > 2 ? -1 : 0).join(" ");
}

/** The outcome of a request, for a test's name. */
export function responseIn(facts: readonly Fact[]): string | undefined {
  const fields = fieldsOf(facts.filter(({ about }) => about === "result"));
  const { status, redirect, view } = Object.fromEntries(fields);
  const flash = fields.find(([name]) => /^flash .*(?:error|warning)/i.test(name));
  if (redirect) return flash ? "redirects with error" : "redirects";
  const wrong = fields.flatMap(([name, value]) => (name.startsWith("errors ") ? childrenOf(value) : []));
  const codes = fields.filter(([name]) => name.startsWith("code "));
  // A case leaves out all that it can, so a field that is merely missing is seldom its point.
  const [field, code] = codes.find(([, one]) => !/required|empty|blank|missing/i.test(textOf(one))) ?? [];
  if (field && code) return `rejects ${field.split(" ").at(-1)} as ${textOf(code).split(".")[0]}`;
  if (wrong.length > 0) return `rejects ${wrong.length > 2 ? "invalid fields" : wrong.map(textOf).join(" and ")}`;
  if (view) return `shows ${pageIn(textOf(view))}`;
  return status && `answers ${STATUSES[textOf(status)] ?? textOf(status)}`;
}
