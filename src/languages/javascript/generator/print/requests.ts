import type { Value } from "../../../../model/value.ts";
import type { Route } from "../../probe/manifest.ts";
import { requestOf } from "../../request.ts";
import { type Imports, WHOLE } from "./imports.ts";
import { type Doc, joined, type Style } from "./layout.ts";
import { type Naming, quoted, spell } from "./spell.ts";

/** Spells requests to Express routes, with supertest or with a small helper that opens no socket. */
export class Requests {
  readonly #imports: Imports;
  readonly #hasSupertest: boolean;
  readonly #existing: string;
  readonly #helpers = new Map<string, string>();

  constructor(imports: Imports, hasSupertest: boolean, existing: string) {
    this.#imports = imports;
    this.#hasSupertest = hasSupertest;
    this.#existing = existing;
  }

  /** The statement that builds the application, and the request to it. */
  spell(route: Route, entry: string, args: readonly Value[], app: string, naming: Naming): [Doc, Doc] {
    const { url, headers, body, context, error } = requestOf(route, args);
    const text = (raw: string): string => quoted(raw, naming.style.quote);
    const routes = route.isMounted ? entry : this.#mounted(route, entry, error, naming);
    const given = joined([routes, ...(context ? [spell(context, naming)] : [])]);
    const build: Doc = [`const ${app} = ${this.#helper("appWith")}(`, given, ")"];
    const part = (value: Value | undefined, before: string, after = ""): Doc[] =>
      value ? [[before, spell(value, naming), after]] : [];
    if (this.#hasSupertest) {
      const start = `${this.#imports.use("supertest", WHOLE, "request")}(${app}).${route.method}(${text(url)})`;
      return [build, [start, part(headers, ".set(", ")"), part(body, ".send(", ")")]];
    }
    const items = [...part(headers, "headers: "), ...part(body, "body: ")];
    const rest = items.length > 0 ? [{ open: "{", items, close: "}" }] : [];
    return [
      build,
      [`${this.#helper("send")}(`, joined([app, text(route.method.toUpperCase()), text(url), ...rest]), ")"],
    ];
  }

  /** The helpers that the spelled requests call. They are the twins of the probe's `respond`. */
  helpers(style: Style, typed: boolean): string[][] {
    const type = (text: string): string => (typed ? text : "");
    return [...this.#helpers]
      .filter(([kind]) => !this.#isWritten(kind))
      .map(([kind, name]) => (kind === "send" ? this.#sendLines(name, type) : this.#appLines(name, type)))
      .map((lines) =>
        lines.map((line) =>
          line.replaceAll("\t", style.indent).replace(/;$/, style.semicolon).replaceAll('"', style.quote),
        ),
      );
  }

  get #express(): string {
    return this.#imports.use("express", WHOLE, "express");
  }

  #isWritten(kind: string): boolean {
    return this.#existing.includes(kind === "send" ? "function send(app" : "function appWith(routes");
  }

  #helper(kind: string): string {
    const name = this.#helpers.get(kind) ?? (this.#isWritten(kind) ? kind : this.#imports.claim(kind));
    this.#helpers.set(kind, name);
    return name;
  }

  #mounted({ method, path, passesOn }: Route, handler: string, error: Value | undefined, naming: Naming): Doc {
    const { typed, style } = naming;
    const text = (raw: string): string => quoted(raw, style.quote);
    const seen = passesOn?.map((name) => `${name}: ${typed ? `Reflect.get(req, ${text(name)})` : `req.${name}`}`);
    const items: Doc[] = [
      text(path),
      ...(error
        ? [[`(_req, _res, next) => next(Object.assign(new Error(${text("failed")}), `, spell(error, naming), "))"]]
        : []),
      typed ? `${handler} as never` : handler,
      ...(seen
        ? [`(${seen.length > 0 ? "" : "_"}req, res) => void res.json({ ${["next: true", ...seen].join(", ")} })`]
        : []),
    ];
    return [`${this.#express}.Router().${method}`, { open: "(", items, close: ")" }];
  }

  #appLines(name: string, type: (text: string) => string): string[] {
    const express = this.#express;
    return [
      "/** `context` is what earlier middleware leaves on the request. An error that is passed on becomes the answer. */",
      `function ${name}(routes${type(`: ${express}.RequestHandler`)}, context = {}) {`,
      `\tconst prepare${type(`: ${express}.RequestHandler`)} = (req, _res, next) => {`,
      "\t\tObject.assign(req, context);",
      "\t\tnext();",
      "\t};",
      `\tconst report${type(`: ${express}.ErrorRequestHandler`)} = (error, _req, res, _next) => {`,
      "\t\tres.status(error.status ?? error.statusCode ?? 500).json({ error: error.message });",
      "\t};",
      `\treturn ${express}().use(${express}.json(), prepare, routes, report);`,
      "}",
    ];
  }

  #sendLines(name: string, type: (text: string) => string): string[] {
    const use = (from: string, exported: string): string => this.#imports.use(from, exported);
    const answer = "<{ status: number; headers: Record<string, unknown>; text: string; body: unknown }>";
    return [
      "/** Hands the application a request, with no socket. */",
      `function ${name}(app${type(`: ${this.#express}.Express`)}, method${type(": string")}, url${type(": string")}, parts = {}) {`,
      `\tconst req = new ${use("node:http", "IncomingMessage")}(new ${use("node:net", "Socket")}());`,
      `\tconst res = new ${use("node:http", "ServerResponse")}(Object.assign(req, { method, url }, parts));`,
      `\treturn new Promise${type(answer)}((resolve) => {`,
      '\t\tconst end = (chunk = "") => {',
      "\t\t\tconst text = String(chunk);",
      "\t\t\tconst headers = res.getHeaders();",
      '\t\t\tconst body = /json/.test(String(headers["content-type"])) ? JSON.parse(text) : {};',
      "\t\t\tresolve({ status: res.statusCode, headers, text, body });",
      "\t\t};",
      "\t\tapp(req, Object.assign(res, { end }));",
      "\t});",
      "}",
    ];
  }
}
