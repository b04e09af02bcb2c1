import type { IncomingMessage, ServerResponse } from "node:http";
import { createMcpHandler, isLegacyRequest, type McpServer } from "@modelcontextprotocol/server";
import { type Access, checkAccess } from "./access.ts";
import { type Exchange, receive, send } from "./exchange.ts";
import { LIMITS } from "./limits.ts";
import { busy, Refusal } from "./refusal.ts";
import { Sessions } from "./sessions.ts";

/** Answers /mcp and /healthz. */
export class Endpoint {
  readonly #access: Access;
  /** Serves the protocol versions that have no sessions, and with --stateless all the others too. */
  readonly #perRequest: ReturnType<typeof createMcpHandler>;
  readonly #sessions: Sessions | undefined;
  /** The ends of the requests that await an answer. Streams that only listen are not among them. */
  readonly #unanswered = new Set<Promise<void>>();
  #isDraining = false;

  constructor(createServer: () => McpServer, access: Access, stateless: boolean) {
    this.#access = access;
    this.#perRequest = createMcpHandler(createServer);
    this.#sessions = stateless ? undefined : new Sessions(createServer, LIMITS.sessions);
  }

  async handle(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const response = await this.#route(incoming, outgoing).catch((error: unknown) => {
      if (error instanceof Refusal) return error.toResponse();
      if (!outgoing.destroyed) process.stderr.write(`${error instanceof Error ? error.stack : error}\n`);
      return new Refusal(500, "The request failed through a fault in testloop.").toResponse();
    });
    incoming.resume();
    await send(response, outgoing).catch(() => outgoing.destroy());
  }

  /** Takes no more requests, and settles when those that it has are answered. */
  async drain(): Promise<void> {
    this.#isDraining = true;
    while (this.#unanswered.size > 0) await Promise.all(this.#unanswered);
  }

  async close(): Promise<void> {
    await Promise.all([this.#perRequest.close(), this.#sessions?.close()]);
  }

  async #route(incoming: IncomingMessage, outgoing: ServerResponse): Promise<Response> {
    const path = incoming.url?.split("?")[0];
    if (this.#isDraining) throw busy("The server is shutting down.");
    if (path === "/healthz") {
      allow(incoming, ["GET", "HEAD"]);
      return Response.json({ status: "ok" });
    }
    if (path !== "/mcp" && path !== "/mcp/") throw new Refusal(404, "Not found. MCP is served at /mcp.");
    checkAccess(incoming.headers, this.#access);
    allow(incoming, this.#sessions ? ["POST", "GET", "DELETE"] : ["POST"]);
    return this.#serve(await receive(incoming, outgoing));
  }

  async #serve(exchange: Exchange): Promise<Response> {
    const { request, parsedBody, ended } = exchange;
    if (request.method === "POST" && request.headers.get("mcp-method") !== "subscriptions/listen") {
      this.#unanswered.add(ended);
      void ended.then(() => this.#unanswered.delete(ended));
    }
    if (this.#sessions && (await isLegacyRequest(request, parsedBody))) return this.#sessions.serve(exchange);
    const response = await this.#perRequest.fetch(request, { parsedBody });
    // A request's signal follows ours only while the request itself is alive.
    void ended.then(() => request);
    return response;
  }
}

function allow({ method = "" }: IncomingMessage, methods: readonly string[]): void {
  if (methods.includes(method)) return;
  const listed = methods.join(", ");
  throw new Refusal(405, `${method} is not allowed here. Use ${listed}.`, { headers: { allow: listed } });
}
