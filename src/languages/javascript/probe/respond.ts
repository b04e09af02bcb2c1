// The twin of the helpers that `print/requests.ts` writes.

import { IncomingMessage, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { Socket } from "node:net";
import type { Value } from "../../../model/value.ts";
import { requestOf } from "../request.ts";
import { decode } from "./decode.ts";
import { describe, type Sighting } from "./describe.ts";
import type { Route } from "./manifest.ts";
import { isCrash } from "./runtime.ts";
import { obstruct, state } from "./state.ts";

/** How the runtime words a slip, which an application's own error handler may have put in its answer. */
const SLIP = /Cannot (read|set) propert|Cannot destructure|is not (a function|iterable|defined)/;

type Next = (error?: unknown) => void;
type Reply = { status(code: number): Reply; json(body: unknown): void };
type App = ((request: object, response: object) => void) & Record<string, (...args: unknown[]) => App>;
type Express = (() => App) & { json(): unknown; Router(): App };

export interface Answer {
  status: number;
  location: unknown;
  isJson: boolean;
  text: string;
}

let express: Express;

export function loadExpress(source: string): void {
  express ??= createRequire(source)("express");
}

export function respond(route: Route, exported: unknown, args: readonly Value[]): Promise<Answer> {
  const { url, ...parts } = requestOf(route, args);
  const [headers = {}, body, context, error] = [parts.headers, parts.body, parts.context, parts.error].map(
    (value) => value && decode(value, { results: new Map(), record: () => () => {} }),
  );
  // Express looks at the working folder as it starts, which is no doing of the code under test.
  state.active = false;
  const app = appWith(route.isMounted ? exported : mounted(route, exported, error), context);
  state.active = true;
  const request = Object.assign(new IncomingMessage(new Socket()), {
    method: route.method.toUpperCase(),
    url,
    headers,
  });
  if (body !== undefined) Object.assign(request, { body: JSON.parse(JSON.stringify(body)) });
  const response = new ServerResponse(request);
  return new Promise((resolve) => {
    const end = (chunk: unknown = ""): void => {
      const text = String(chunk);
      if (SLIP.test(text)) obstruct("crash", text.slice(0, 200));
      const isJson = /json/.test(String(response.getHeader("content-type")));
      resolve({ status: response.statusCode, location: response.getHeader("location"), isJson, text });
    };
    app(request, Object.assign(response, { end }));
  });
}

function mounted({ method, path, passesOn }: Route, handler: unknown, error: unknown): unknown {
  const fail = (_request: object, _reply: Reply, next: Next): void => next(Object.assign(new Error("failed"), error));
  const last = (request: object, reply: Reply): void =>
    reply.json({
      next: true,
      ...Object.fromEntries((passesOn ?? []).map((name) => [name, Reflect.get(request, name)])),
    });
  return express.Router()[method]?.(path, ...(error ? [fail] : []), handler, ...(passesOn ? [last] : []));
}

function appWith(routes: unknown, context: unknown): App {
  const app = express();
  const prepare = (request: object, _reply: Reply, next: Next): void => {
    Object.assign(request, context);
    next();
  };
  const report = (
    error: Error & { status?: number; statusCode?: number },
    _request: object,
    reply: Reply,
    _next: Next,
  ): void => {
    if (isCrash(error)) obstruct("crash", `${error.name}: ${error.message}`.slice(0, 200));
    reply.status(error.status ?? error.statusCode ?? 500).json({ error: error.message });
  };
  app.use?.(express.json(), prepare, routes, report);
  return app;
}

/** What a test asserts of an answer, under the names that supertest gives. */
export function sightingsIn({ status, location, isJson, text }: Answer): Sighting[] {
  const within = (path: string[], value: unknown): Sighting[] =>
    describe(value).map((seen) => ({ ...seen, path: [...path, ...seen.path] }));
  if (/<pre>Cannot [A-Z]+ /.test(text)) obstruct("crash", "no route answers the request");
  const content = location
    ? within(["headers", "location"], location)
    : text === ""
      ? []
      : within([isJson ? "body" : "text"], isJson ? JSON.parse(text) : text);
  return [...within(["status"], status), ...content];
}
